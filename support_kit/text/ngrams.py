"""Character n-grams: every run of two to five letters. They shrug off typos and work in any language."""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from support_kit.text.sentences import fold

Hashes = NDArray[np.uint64]
Weighed = tuple[NDArray[np.intp], NDArray[np.float64]]  # the columns of a text's known n-grams, and their weights

_WORD = re.compile(rb"[\w\x80-\xff]+|\?")
_MIX = np.uint64(1_099_511_628_211)


def ngrams(*fields: str) -> Hashes:
    """A number for each n-gram, since numbers are much faster than strings. Each field gets numbers of its own."""
    found = []
    for place, text in enumerate(fields):
        letters = np.frombuffer(f" {fold(text)} ".encode("utf-32-le", "replace"), dtype=np.uint32).astype(np.uint64)
        grams = letters + np.uint64((place + 1) << 32)
        for extra in range(1, 5):
            grams = grams[:-1] * _MIX + letters[extra:]
            found.append(grams)
    return np.concatenate(found)


def word_grams(text: str) -> Hashes:
    """A number for each word, and for each pair of neighbouring words."""
    words = np.array([0, *map(zlib.crc32, _WORD.findall(fold(text).encode(errors="replace")))], dtype=np.uint64)
    return np.concatenate([words, words[:-1] * _MIX + words[1:] + _MIX])


@dataclass(frozen=True)
class Vocabulary:
    """The n-grams seen in training, each weighted by how rare it is (TF-IDF)."""

    grams: Hashes  # sorted
    rarity: NDArray[np.float64]

    @classmethod
    def learn(cls, texts: Sequence[Hashes], at_least: int = 2) -> Self:
        grams, counts = np.unique(np.concatenate([np.unique_counts(text).values for text in texts]), return_counts=True)
        keep = counts >= min(at_least, counts.max())
        return cls(grams[keep], np.log((1 + len(texts)) / (1 + counts[keep])) + 1)

    def weigh(self, text: Hashes) -> Weighed:
        # This runs many times for each ticket, so it counts by hand: np.unique takes twice as long on so few.
        grams = np.sort(text)
        columns = self.grams.searchsorted(grams)
        columns = columns[self.grams.take(columns, mode="clip") == grams]
        changes = np.empty(len(columns) + 1, dtype=bool)
        changes[0] = changes[-1] = True
        changes[1:-1] = columns[1:] != columns[:-1]
        edges = changes.nonzero()[0]
        columns = columns[edges[:-1]]
        weights = (1 + np.log(edges[1:] - edges[:-1])) * self.rarity[columns]
        return columns, weights / (math.sqrt(weights @ weights) or 1.0)

    def matrix(self, texts: Sequence[Hashes]) -> Any:
        from scipy.sparse import csr_matrix

        columns, weights = zip(*map(self.weigh, texts), strict=True)
        starts = np.cumsum([0, *map(len, columns)])
        return csr_matrix((np.concatenate(weights), np.concatenate(columns), starts), (len(texts), len(self.grams)))


def spelling_similarity(text: str, passages: Sequence[str]) -> list[float]:
    """How many rare n-grams each passage shares with the text, from 0 to 1. A search that needs no model."""
    vocabulary, weighed = _shelved(tuple(passages))
    grams, counts = np.unique(ngrams(text), return_counts=True)
    places = vocabulary.grams.searchsorted(grams)
    known = vocabulary.grams.take(places, mode="clip") == grams
    # An n-gram that no passage has still counts, as the rarest: it is a part of the text that none of them covers.
    own = (1 + np.log(counts)) * np.where(known, vocabulary.rarity.take(places, mode="clip"), vocabulary.rarity.max())
    query = np.zeros(len(vocabulary.grams))
    query[places[known]] = own[known] / np.linalg.norm(own)
    return [float(query[columns] @ weights) for columns, weights in weighed]


@lru_cache(maxsize=8)
def _shelved(passages: tuple[str, ...]) -> tuple[Vocabulary, list[Weighed]]:
    bags = [ngrams(passage) for passage in passages]
    vocabulary = Vocabulary.learn(bags, at_least=1)
    return vocabulary, [vocabulary.weigh(bag) for bag in bags]
