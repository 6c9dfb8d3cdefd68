"""Logistic regression heads over shared features. scikit-learn fits them; answering is one matrix product."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput
from support_kit.decide.ngrams import Hashes, Vocabulary
from support_kit.decide.questions import Value
from support_kit.files.cache import Arrays

NO_NUMBERS = np.zeros(0, dtype=np.float32)


class Features(NamedTuple):
    bags: tuple[Hashes, ...]  # things that a text holds, such as n-grams; each bag gets a vocabulary
    numbers: NDArray[Any] = NO_NUMBERS  # things measured, such as an embedding


@dataclass(frozen=True)
class Classifier:
    vocabularies: list[Vocabulary]
    weights: NDArray[np.float64]  # a row for each feature and one for the bias; a column for each label of each head
    heads: dict[str, list[Value]]

    @classmethod
    def fit(
        cls,
        rows: Sequence[Features],
        labels: Sequence[Mapping[str, Value]],
        freedom: float = 10.0,
        balanced: Sequence[str] = (),
    ) -> Self:
        """One head for each name in `labels`, fitted on the rows that have it.

        More `freedom` (scikit-learn's C) fits the rows more closely. In a `balanced` head rare labels count for more.
        """
        from scipy.sparse import csr_matrix, hstack
        from threadpoolctl import threadpool_limits

        bags = list(zip(*(row.bags for row in rows), strict=True))
        vocabularies = [Vocabulary.learn(bag) for bag in bags]
        blocks = [vocabulary.matrix(bag) for vocabulary, bag in zip(vocabularies, bags, strict=True)]
        matrix = hstack([*blocks, csr_matrix(np.array([row.numbers for row in rows], dtype=float))], format="csr")
        names = list(dict.fromkeys(name for row in labels for name in row))

        def fit_head(name: str) -> tuple[list[Value], NDArray[np.float64]]:
            known = [place for place, row in enumerate(labels) if name in row]
            return _fit(name, matrix[known], [labels[place][name] for place in known], freedom, name in balanced)

        with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
            values, columns = zip(*pool.map(fit_head, names), strict=True)
        return cls(vocabularies, np.hstack(columns), dict(zip(names, values, strict=True)))

    def probabilities(self, features: Features) -> dict[str, dict[Value, float]]:
        scores, offset = self.weights[-1].copy(), 0
        for vocabulary, bag in zip(self.vocabularies, features.bags, strict=True):
            columns, weights = vocabulary.weigh(bag)
            scores += weights @ self.weights[offset + columns]
            offset += len(vocabulary.grams)
        scores += features.numbers @ self.weights[offset:-1]
        odds = iter(np.exp(scores.clip(-300, 300)).tolist())
        found = {}
        for name, values in self.heads.items():
            head = [next(odds) for _ in values]
            total = sum(head)
            found[name] = {value: each / total for value, each in zip(values, head, strict=True)}
        return found

    def to_arrays(self, prefix: str = "") -> Arrays:
        arrays: Arrays = {"weights": self.weights, "heads": np.array(json.dumps(self.heads))}
        for place, vocabulary in enumerate(self.vocabularies):
            arrays |= {f"grams{place}": vocabulary.grams, f"rarity{place}": vocabulary.rarity}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str = "") -> Self:
        bags = range(sum(name.startswith(f"{prefix}grams") for name in arrays))
        vocabularies = [Vocabulary(arrays[f"{prefix}grams{place}"], arrays[f"{prefix}rarity{place}"]) for place in bags]
        return cls(vocabularies, arrays[f"{prefix}weights"], json.loads(str(arrays[f"{prefix}heads"])))


def _fit(
    name: str, matrix: Any, labels: Sequence[Value], freedom: float, balanced: bool
) -> tuple[list[Value], NDArray[np.float64]]:
    from sklearn.linear_model import LogisticRegression

    values = sorted(set(labels), key=str)
    if len(values) < 2:
        raise BadInput(f"Every training row has the same {name} ({values[0]}). A model needs examples of two or more.")
    place = {value: number for number, value in enumerate(values)}
    # Fitted to convergence, so that every machine ends at the same weights.
    model = LogisticRegression(C=freedom, solver="newton-cg", tol=1e-7, class_weight="balanced" if balanced else None)
    model.fit(matrix, [place[label] for label in labels])
    weights = np.vstack([model.coef_.T, model.intercept_])
    return values, np.hstack([np.zeros_like(weights), weights]) if len(values) == 2 else weights
