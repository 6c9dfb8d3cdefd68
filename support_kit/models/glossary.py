"""A glossary maps words to concepts, so that "twice", "doppelt" and "dos veces" become one feature."""

import json
import re
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from support_kit.base import SCENARIOS
from support_kit.text.ngrams import Hashes
from support_kit.text.sentences import fold

GLOSSARY = SCENARIOS / "glossary.json"
NEAR = 6  # concepts this close in one sentence also count as a pair, in order: "not ... cancel"

_AROUND = re.compile(r"[a-z]+|0+|[$€£,(]|[.!?](?= \w{3})")
_TOKEN = re.compile(r"[a-z]+|0+|[.!?\n]")


class Glossary:
    def __init__(self) -> None:
        """Each concept lists its words and phrases, with commas between. A final * matches any ending."""
        concepts, entries = json.loads(GLOSSARY.read_bytes()), defaultdict(list)
        for number, words in enumerate(concepts.values(), start=2):
            for entry in words.split(","):
                entries[fold(entry)].append(number)
        self._entries = {**entries, "?": [1]}
        self._filler = list(concepts).index("filler") + 2
        self._starts = {entry.split()[0] for entry in entries if " " in entry}

    def features(self, text: str) -> Hashes:
        """A number for each concept in the text, and for each pair of concepts that stand close together."""
        tokens = _TOKEN.findall(fold(text.replace("\n", " . ")).replace("'", ""))
        found, recent = [0], list[int]()
        for place, token in enumerate(tokens):
            concepts = self._of_word(token)
            if token in self._starts:
                for length in (2, 3):
                    concepts = concepts + self._entries.get(" ".join(tokens[place : place + length]), [])
            for concept in concepts:
                found.append(concept)
                found += [earlier | concept for earlier in recent]
            if token in ".!?":
                recent = []
            elif concepts:
                recent = (recent + [concept << 16 for concept in concepts])[-NEAR:]
        return np.array(found, dtype=np.uint64)

    def around(self, before: str, after: str, reach: int = 3) -> Hashes:
        """The concepts nearest to a spot in a text, by side and distance. Words such as "is" and "no." are skipped."""
        found = [0]
        for side, words in enumerate([_AROUND.findall(fold(before))[::-1], _AROUND.findall(fold(after))]):
            telling = [word for word in words[:8] if self._filler not in self._of_word(word)]
            for distance, word in enumerate(telling[:reach]):
                concepts = self._of_word(word) or [0 if word[0].isalpha() else 1000 + ord(word[0])]
                found += [(1 + 3 * side + distance) << 16 | concept for concept in concepts] * (3 - distance)
        return np.array(found, dtype=np.uint64)

    @lru_cache(maxsize=100_000)  # noqa: B019  (there is only one glossary)
    def _of_word(self, word: str) -> list[int]:
        forms = [word, *(word[:length] + "*" for length in range(3, min(len(word), 30) + 1))]
        return sorted({concept for form in forms for concept in self._entries.get(form, ())})


glossary = cache(Glossary)
