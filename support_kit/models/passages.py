"""Comparing a question with a passage. Of the passage only its likeness is measured, so any passage will do."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.models.classifier import Features
from support_kit.models.encoder import Encoded, Encoder
from support_kit.models.features import Reader
from support_kit.models.ngrams import Vocabulary


class _Sparse(NamedTuple):
    columns: NDArray[np.intp]
    weights: NDArray[np.float64]


class Matcher:
    def __init__(self, reader: Reader, vocabularies: Sequence[Vocabulary]) -> None:
        self.reader, self.vocabularies = reader, vocabularies
        self._weighed = lru_cache(maxsize=10_000)(self._weigh)
        self._vectors = lru_cache(maxsize=8)(Encoder.embed)
        self._shelf = lru_cache(maxsize=8)(self._shelve)
        self._encoded = lru_cache(maxsize=256)(Encoder.encode_afresh)  # apart, or messages would crowd passages out

    def __reduce__(self) -> tuple[object, ...]:
        return Matcher, (self.reader, self.vocabularies)

    def similarity(self, text: str, passages: Sequence[str]) -> list[float]:
        """A score for each passage, good for ranking them."""
        bags = self._shelf(tuple(passages))
        scores = np.zeros(len(passages))
        for vocabulary, own, (owners, columns, weights) in zip(
            self.vocabularies, self._weighed(text), bags, strict=True
        ):
            query = np.zeros(len(vocabulary.grams))
            query[own.columns] = own.weights
            scores += np.bincount(owners, query[columns] * weights, len(passages))
        if self.reader.encoder and self.reader.encodes(text):
            scores += 2 * self._vectors(self.reader.encoder, tuple(passages)) @ self.reader.encoder.encode(text).vector
        return [float(score) for score in scores]

    def likeness(self, text: str, passage: str) -> float | None:
        """The mean of the cosines to the passage and to its title. It needs the encoder, but no training."""
        if not (encoder := self.reader.encoder):
            return None
        vectors = [self._encoded(encoder, part).vector for part in (passage, passage.partition("\n")[0])]
        return float(np.clip(np.mean(np.array(vectors) @ encoder.encode(text).vector), 0, 1))

    def features(self, text: str, passage: str) -> Features:
        title = passage.partition("\n")[0]
        spelling = [np.log(1 + len(text.split())) / 3, 1.0]
        for other in (passage, title):
            for own, theirs in zip(self._weighed(text), self._weighed(other), strict=True):
                _, here, there = np.intersect1d(own.columns, theirs.columns, assume_unique=True, return_indices=True)
                # How alike the two are, and how much of the question the passage covers.
                spelling += [own.weights[here] @ theirs.weights[there], own.weights[here] @ own.weights[here]]
        encoder = self.reader.encoder if self.reader.encodes(text) else None
        meaning = [0.0] * MEANINGS
        if encoder:
            meaning = _by_meaning(encoder.encode(text), self._encoded(encoder, passage), self._encoded(encoder, title))
        # Spelling has to count for more where the encoder cannot help, so it gets weights of its own there.
        likeness = [*spelling, *(each * (not encoder) for each in spelling), *meaning]
        # The question's own meaning helps too: help pages tend to answer ordinary questions, and not exotic ones.
        return Features((), np.concatenate([2 * np.array(likeness), self.reader.read(text).numbers / 4]))

    def _weigh(self, text: str) -> list[_Sparse]:
        bags = self.reader.spelling(text).bags
        return [_Sparse(*vocabulary.weigh(bag)) for vocabulary, bag in zip(self.vocabularies, bags, strict=True)]

    def _shelve(self, passages: tuple[str, ...]) -> list[list[NDArray[Any]]]:
        """For each kind of feature: which passage has it, in which column, and with what weight."""
        bags = []
        for bag in zip(*map(self._weighed, passages), strict=True):
            owners = np.repeat(np.arange(len(passages)), [len(each.columns) for each in bag])
            bags.append([owners, *(np.concatenate(part) for part in zip(*bag, strict=True))])
        return bags


MEANINGS = 12


def _by_meaning(question: Encoded, answer: Encoded, title: Encoded) -> list[float]:
    # "Can you engrave a gift?" is close to an article on gift wrapping, but "engrave" finds no partner in it.
    partners = (question.tokens @ answer.tokens.T).max(axis=1)
    weights, rarity = question.weights / 5, question.rarity
    heaviest = partners[np.argsort(-weights, kind="stable")]
    found = [question.vector @ answer.vector, question.vector @ title.vector]
    found += [np.average(partners, weights=each) for each in (weights**4, rarity, rarity * weights**2)]
    found += [((1 - partners) * each).max() for each in (weights, rarity / 2, weights * rarity / 2)]
    found += [partners.max(), heaviest[0], heaviest[:4].mean(), np.average(partners < 0.4, weights=weights**2)]
    return [float(each) for each in found]
