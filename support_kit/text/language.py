"""Which language a text is in."""

import json
import math
import re
from collections import Counter
from functools import cache, lru_cache

from support_kit.base import SCENARIOS
from support_kit.files.cache import digest, remembered

LANGUAGES = ("en", "es", "de")
UNKNOWN = "unknown"
FAMILIAR = 0.75  # a text is in a known language if this share of its words is in that language's training messages
LEAD = 1.5  # how far the detector must put another language ahead, on its scale, which allows for length

_WORD = re.compile(r"[^\W\d_]+|[¿¡]")
_NO_WORD = re.compile(r"@|://|[0-9][A-Za-z]|[A-Za-z]-?[0-9]")  # addresses and codes
_UNSEEN = 2e-6  # the share given to a word that no message has
# The detector also knows dialects, and takes careless English or Spanish for them.
_OTHERS = "ca cs da et fi fr hr hu id it lt lv nl no pl pt ro sk sl sq sv sw tl tr vi".split()  # noqa: SIM905


@lru_cache(maxsize=128)
def language_of(text: str) -> str:
    """One of `LANGUAGES`, or `UNKNOWN`. The opening decides, since a footer may be in another language."""
    opening = _opening(text)
    nearest = nearest_language(opening)
    return UNKNOWN if _is_foreign(opening, nearest) else nearest


def reply_language(text: str) -> str:
    return "en" if (language := language_of(text)) == UNKNOWN else language


@lru_cache(maxsize=128)
def nearest_language(text: str) -> str:
    """The language in whose training messages these words are most common. English wins a tie."""
    totals, (scores, _) = [0.0] * len(LANGUAGES), _counted()
    for word in _WORD.findall(text.lower()):
        for place, score in enumerate(scores.get(word, ())):
            totals[place] += score
    totals[0] += 1.0
    return LANGUAGES[totals.index(max(totals))]


def is_english(text: str) -> bool:
    return nearest_language(text) == "en"


def _opening(text: str) -> str:
    """Up to the end of the first paragraph that is more than a greeting."""
    for end in re.finditer(r"(?m)^(.*[^,:\s]) *\n\n", text):
        if len(end[1].split()) > 3 or (len(end[1].split()) > 2 and end[1].endswith(("?", "."))):
            return text[: end.end()]
    return text


def _is_foreign(text: str, nearest: str) -> bool:
    """A detector alone takes "quit Plus" for Latin. So it is asked only about unfamiliar words, and must be sure."""
    pieces = [piece for piece in text[:2000].lower().split() if not _NO_WORD.search(piece)]
    words, place, (scores, _) = _WORD.findall(" ".join(pieces)), LANGUAGES.index(nearest), _counted()
    familiar = sum(word in scores and scores[word][place] > math.log(2 * _UNSEEN) for word in words)
    if familiar >= FAMILIAR * len(words):
        return False
    sample = " ".join(words)
    if sum(letter > "\u036f" for letter in sample) > len(sample) / 2:  # not the Latin alphabet
        return True
    if len(words) < (3 if sample.isascii() else 2) or text.istitle():  # "jep passt", or a name
        return False
    from py3langid import rank  # slow to load, and seldom needed

    ranked = dict(rank(sample))
    lead = max(ranked[other] for other in _OTHERS) - max(ranked[known] for known in LANGUAGES)
    return bool(lead / math.sqrt(len(sample)) > LEAD)


def everyday_words() -> frozenset[str]:
    """Those that the training messages often write in lower case, as they do no name."""
    return _counted()[1]


@cache
def _counted() -> tuple[dict[str, list[float]], frozenset[str]]:
    files = [path.read_bytes() for path in sorted((SCENARIOS / "training").glob("*.jsonl"))]
    scores, everyday = remembered(f"words-{digest(*files)}", lambda: _count(b"".join(files).splitlines()))
    return scores, frozenset(everyday)


def _count(lines: list[bytes]) -> tuple[dict[str, list[float]], list[str]]:
    """How common each word is in each language, as a logarithm; and the everyday words."""
    counts, seen = {language: Counter[str]() for language in LANGUAGES}, Counter[str]()
    for row in map(json.loads, lines):
        if "text" in row:
            counts[row["language"]].update(_WORD.findall(row["text"].lower()))
            seen.update(_WORD.findall(row["text"]))
    totals = [(count, count.total()) for count in counts.values()]
    words = sorted({word for count in counts.values() for word in count})
    scores = {word: [round(math.log(count[word] / total + _UNSEEN), 2) for count, total in totals] for word in words}
    return scores, [word for word in seen if word.islower() and seen[word] > max(4, seen[word.title()] / 4)]
