"""Comparing a question with a passage. Of the passage only its likeness is measured, so any passage will do."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.decide.classifier import Features
from support_kit.decide.features import Reader
from support_kit.decide.ngrams import Vocabulary


class _Sparse(NamedTuple):
    columns: NDArray[np.intp]
    weights: NDArray[np.float64]


class Matcher:
    def __init__(self, reader: Reader, vocabularies: Sequence[Vocabulary]) -> None:
        self.reader, self.vocabularies = reader, vocabularies
        self._weighed = lru_cache(maxsize=10_000)(self._weigh)
        self._shelf = lru_cache(maxsize=8)(self._shelve)

    def __reduce__(self) -> tuple[object, ...]:
        return Matcher, (self.reader, self.vocabularies)

    def similarity(self, text: str, passages: Sequence[str]) -> list[float]:
        """A score for each passage, good for ranking them."""
        vectors, bags = self._shelf(tuple(passages))
        scores = np.zeros(len(passages))
        for vocabulary, own, (owners, columns, weights) in zip(self.vocabularies, self._weighed(text), bags, strict=True):
            query = np.zeros(len(vocabulary.grams))
            query[own.columns] = own.weights
            scores += np.bincount(owners, query[columns] * weights, len(passages))
        if self.reader.encoder:
            scores += (2.0 if self.reader.encodes(text) else 0.5) * vectors @ self.reader.encoder.encode(text).vector
        return [float(score) for score in scores]

    def features(self, text: str, passage: str) -> Features:
        title = passage.partition("\n")[0]
        found = []
        for other in (passage, title):
            for own, theirs in zip(self._weighed(text), self._weighed(other), strict=True):
                _, here, there = np.intersect1d(own.columns, theirs.columns, assume_unique=True, return_indices=True)
                # How alike the two are, and how much of the question the passage covers.
                found += [own.weights[here] @ theirs.weights[there], own.weights[here] @ own.weights[here]]
        found += [np.log(1 + len(text.split())) / 3, 1.0]
        if encoder := self.reader.encoder:
            question, answer = encoder.encode(text), encoder.encode(passage)
            # "Can you engrave a gift?" is close to an article on gift wrapping, but "engrave" finds no partner in it.
            partners = (question.tokens @ answer.tokens.T).max(axis=1)
            weights, rarity = question.weights / 5, question.rarity
            heaviest = partners[np.argsort(-weights, kind="stable")]
            found += [question.vector @ answer.vector, question.vector @ encoder.encode(title).vector]
            found += [np.average(partners, weights=each) for each in (weights**4, rarity, rarity * weights**2)]
            found += [((1 - partners) * each).max() for each in (weights, rarity / 2, weights * rarity / 2)]
            found += [partners.max(), heaviest[0], heaviest[:4].mean(), np.average(partners < 0.4, weights=weights**2)]
        # Likenesses run differently in a language that the encoder does not read, so they get weights of their own.
        likeness, readable = 2 * np.array(found), self.reader.encodes(text)
        # The question's own meaning helps too: help pages tend to answer ordinary questions, and not exotic ones.
        return Features((), np.concatenate([likeness * readable, likeness * (not readable), self.reader.read(text).numbers / 2]))

    def _weigh(self, text: str) -> list[_Sparse]:
        bags = self.reader.spelling(text).bags
        return [_Sparse(*vocabulary.weigh(bag)) for vocabulary, bag in zip(self.vocabularies, bags, strict=True)]

    def _shelve(self, passages: tuple[str, ...]) -> tuple[NDArray[np.float32], list[list[NDArray[np.generic]]]]:
        encoder = self.reader.encoder
        vectors = np.array([encoder.encode(passage).vector for passage in passages if encoder], dtype=np.float32)
        bags = []
        for bag in zip(*map(self._weighed, passages), strict=True):
            owners = np.repeat(np.arange(len(passages)), [len(each.columns) for each in bag])
            bags.append([owners, *(np.concatenate(part) for part in zip(*bag, strict=True))])
        return vectors, bags
