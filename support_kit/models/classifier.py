"""Linear heads over shared features. scikit-learn fits them; answering is one matrix product."""

import json
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput
from support_kit.decide.questions import Value
from support_kit.files.cache import Arrays
from support_kit.progress import progress
from support_kit.text.ngrams import Hashes, Vocabulary

NO_NUMBERS = np.zeros(0, dtype=np.float32)
LATER_BAGS = 0.7  # the first bag counts most
MANY_LABELS = 20  # from here on, starting processes pays
FEW_ROWS = 1000  # below this, every row takes its turn at being held back
STEPS = 32  # weights are stored in steps of 1/32, which moves a chance by half a point at most, as a rule
LOOSE = 0.3  # the solver's tolerance for so many labels: a tighter one is slower, and no more accurate

_ONE_AT_A_TIME = threading.Lock()  # two fits would share the solver's random numbers, and differ from run to run


def rounded(array: NDArray[Any], bits: int = 11) -> NDArray[Any]:
    """To the nearest multiple of 2**-bits, which compresses well. Adding zero turns -0.0 into 0.0."""
    return np.asarray(np.rint(array * 2**bits) / 2**bits + 0.0)


def softmax(scores: Mapping[Value, float]) -> dict[Value, float]:
    """From scores of any size to probabilities that add up to 1."""
    best = max(scores.values())  # taking it off changes no result, and keeps exp from overflowing
    odds = {option: math.exp(score - best) for option, score in scores.items()}
    total = sum(odds.values())
    return {option: each / total for option, each in odds.items()}


class Features(NamedTuple):
    bags: tuple[Hashes, ...]  # things that a text holds, such as n-grams; each bag gets a vocabulary
    numbers: NDArray[Any] = NO_NUMBERS  # things measured, such as an embedding


@dataclass(frozen=True)
class Classifier:
    vocabularies: list[Vocabulary]
    weights: NDArray[Any]  # a row for each feature and one for the bias; a column for each label of each head
    heads: dict[str, list[Value]]

    @classmethod
    def fit(
        cls,
        rows: Sequence[Features],
        labels: Sequence[Mapping[str, Value]],
        freedom: float = 0.4,
        balanced: Sequence[str] = (),
    ) -> Self:
        """One head for each name in `labels`, fitted on the rows that have it.

        More `freedom` (scikit-learn's C) fits the rows more closely. In a `balanced` head rare labels count for more.
        """
        from scipy.sparse import csr_matrix, hstack

        bags = list(zip(*(row.bags for row in rows), strict=True))
        vocabularies = [Vocabulary.learn(bag) for bag in bags]
        first, *later = [vocabulary.matrix(bag) for vocabulary, bag in zip(vocabularies, bags, strict=True)]
        numbers = csr_matrix(np.array([row.numbers for row in rows], dtype=float))
        matrix = hstack([first, *(block * LATER_BAGS for block in later), numbers], format="csr")
        heads, columns = {}, []
        for name in progress(dict.fromkeys(name for row in labels for name in row), "Fitting"):
            known = [place for place, row in enumerate(labels) if name in row]
            heads[name] = values = sorted({labels[place][name] for place in known}, key=str)
            if len(values) < 2:
                raise BadInput(f"Every training row has the same {name} ({values[0]}). A model needs two or more.")
            answers = np.array([values.index(labels[place][name]) for place in known])
            fit = partial(_fit, freedom=freedom, balanced=name in balanced)
            columns.append(_sharpness(fit, matrix[known], answers) * fit(matrix[known], answers, 1e-4))
        weights = np.ascontiguousarray(np.hstack(columns))  # a feature's weights lie together
        weights[first.shape[1] : matrix.shape[1] - numbers.shape[1]] *= LATER_BAGS
        return cls(vocabularies, weights, heads)

    def probabilities(self, features: Features) -> dict[str, dict[Value, float]]:
        scores, offset = self.weights[-1].astype(float), 0
        for vocabulary, bag in zip(self.vocabularies, features.bags, strict=True):
            columns, weights = vocabulary.weigh(bag)
            scores += weights @ self.weights[offset:].take(columns, axis=0)
            offset += len(vocabulary.grams)
        if len(features.numbers):
            scores += features.numbers @ self.weights[offset:-1]
        each = iter(scores.tolist())  # the heads' scores stand one after the other
        return {name: softmax({value: next(each) for value in values}) for name, values in self.heads.items()}

    def to_arrays(self, prefix: str = "") -> Arrays:
        """Rounded, so that a model is the same whether it was trained here or came with the kit."""
        arrays: Arrays = {"weights": _in_steps(self.weights), "heads": np.array(json.dumps(self.heads))}
        for place, vocabulary in enumerate(self.vocabularies):
            arrays |= {f"grams{place}": vocabulary.grams, f"rarity{place}": _in_steps(vocabulary.rarity)}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str = "") -> Self:
        bags = range(sum(name.startswith(f"{prefix}grams") for name in arrays))
        vocabularies = [Vocabulary(arrays[f"{prefix}grams{n}"], arrays[f"{prefix}rarity{n}"] / STEPS) for n in bags]
        weights = arrays[f"{prefix}weights"] / np.float32(STEPS)
        return cls(vocabularies, weights, json.loads(str(arrays[f"{prefix}heads"])))


def _in_steps(array: NDArray[Any]) -> NDArray[np.int16]:
    return np.asarray(np.rint(array * STEPS), dtype=np.int16)


def _fit(matrix: Any, answers: NDArray[Any], tolerance: float, freedom: float, balanced: bool) -> NDArray[Any]:
    """The weights of one head. Its labels are numbered from 0."""
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import LinearSVC

    model = LinearSVC(C=freedom, dual=True, tol=tolerance, max_iter=20_000, random_state=0)
    with _ONE_AT_A_TIME:
        if answers.max() + 1 >= MANY_LABELS:  # each is fitted against the rest, so every core can take some
            fitted = OneVsRestClassifier(model.set_params(tol=LOOSE), n_jobs=-1).fit(matrix, answers).estimators_
        else:
            fitted = [model.set_params(class_weight="balanced" if balanced else None).fit(matrix, answers)]
    weights = np.hstack([np.vstack([each.coef_.T, each.intercept_]) for each in fitted])
    return np.hstack([-weights, weights]) / 2 if answers.max() == 1 else weights


def _sharpness(fit: Callable[..., NDArray[Any]], matrix: Any, answers: NDArray[Any]) -> float:
    """A score is not yet a probability. This is the factor under which held-back answers are least surprising."""
    from scipy.special import log_softmax

    quarter = np.full(len(answers), -1)  # a label's first row is never held back, so every trial knows every label
    for label in set(answers):
        rows = np.flatnonzero(answers == label)[1:]
        quarter[rows] = np.arange(len(rows)) % 4
    held_back, scores = [], []
    for turn in range(4 if len(answers) < FEW_ROWS else 1):
        trial = fit(matrix[quarter != turn], answers[quarter != turn], 1e-2)
        scores.append(matrix[quarter == turn] @ trial[:-1] + trial[-1])
        held_back += list(answers[quarter == turn])
    doubt = 1 / (len(held_back) + 2)  # ten right answers out of ten do not show that the next is certain

    def surprise(factor: float) -> float:
        logs = log_softmax(factor * np.vstack(scores), axis=1)
        return -float((1 - doubt) * logs[range(len(logs)), held_back].sum() + doubt * logs.mean(axis=1).sum())

    return min([step / 2 for step in range(2, 25)], key=surprise)
