"""Which language a text is in."""

import json
import math
import re
from collections import Counter
from functools import cache, lru_cache

from support_kit.base import SCENARIOS

LANGUAGES = ("en", "es", "de")

_WORD = re.compile(r"[^\W\d_]+|[¿¡]")


@lru_cache(maxsize=128)
def language_of(text: str) -> str:
    """The language in whose training messages these words are most common. English wins a tie."""
    scores = [0.0] * len(LANGUAGES)
    for word in _WORD.findall(text.lower()):
        for place, score in enumerate(_word_scores().get(word, ())):
            scores[place] += score
    scores[0] += 1.0
    return LANGUAGES[scores.index(max(scores))]


@cache
def _word_scores() -> dict[str, list[float]]:
    counts: dict[str, Counter[str]] = {language: Counter() for language in LANGUAGES}
    for path in sorted((SCENARIOS / "training").glob("*.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            if "text" in row:
                counts[row["language"]].update(_WORD.findall(row["text"].lower()))
    totals = [(count, count.total()) for count in counts.values()]
    words = {word for count in counts.values() for word in count}
    return {word: [math.log(count[word] / total + 2e-6) for count, total in totals] for word in words}
