"""Linear heads over shared features. scikit-learn fits them; answering is one matrix product."""

import json
import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
        scales = [1.0, *[LATER_BAGS] * len(bags)]
        blocks = [v.matrix(bag) * scale for v, bag, scale in zip(vocabularies, bags, scales, strict=False)]
        matrix = hstack([*blocks, csr_matrix(np.array([row.numbers for row in rows], dtype=float))], format="csr")
        names = list(dict.fromkeys(name for row in labels for name in row))

        def fit_head(name: str) -> tuple[list[Value], NDArray[np.float64]]:
            known = [place for place, row in enumerate(labels) if name in row]
            return _fit(name, matrix[known], [labels[place][name] for place in known], freedom, name in balanced)

        values, columns = zip(*map(fit_head, progress(names, "Fitting")), strict=True)
        weights = np.ascontiguousarray(np.hstack(columns))  # a feature's weights lie together
        weights[sum(len(v.grams) for v in vocabularies[:1]) : sum(len(v.grams) for v in vocabularies)] *= LATER_BAGS
        return cls(vocabularies, weights, dict(zip(names, values, strict=True)))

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


def _fit(
    name: str, matrix: Any, labels: Sequence[Value], freedom: float, balanced: bool
) -> tuple[list[Value], NDArray[np.float64]]:
    from sklearn.svm import LinearSVC

    values = sorted(set(labels), key=str)
    if len(values) < 2:
        raise BadInput(f"Every training row has the same {name} ({values[0]}). A model needs examples of two or more.")
    place = {value: number for number, value in enumerate(values)}
    answers = np.array([place[label] for label in labels])

    def weights_from(rows: NDArray[np.bool_], tolerance: float) -> NDArray[np.float64]:
        model = LinearSVC(C=freedom, dual=True, tol=tolerance, max_iter=20_000, random_state=0)
        model.set_params(class_weight="balanced" if balanced else None)
        if len(values) >= MANY_LABELS and not balanced:
            return _in_processes(model.set_params(tol=LOOSE), matrix[rows], answers[rows])
        with _ONE_AT_A_TIME:
            model.fit(matrix[rows], answers[rows])
        weights = np.vstack([model.coef_.T, model.intercept_])
        return np.hstack([-weights, weights]) / 2 if len(values) == 2 else weights

    # A score is not yet a probability. Trial fits, with a quarter of each label held back, show how to scale it.
    quarter = np.full(len(answers), -1)  # a label's first row is never held back, so every trial knows every label
    for number in range(len(values)):
        rows = np.flatnonzero(answers == number)[1:]
        quarter[rows] = np.arange(len(rows)) % 4
    scores, truths = [], []
    for turn in range(4 if len(answers) < FEW_ROWS else 1):
        trial = weights_from(quarter != turn, 1e-2)
        scores.append(matrix[quarter == turn] @ trial[:-1] + trial[-1])
        truths.append(answers[quarter == turn])
    sharpness = _sharpness(np.vstack(scores), np.concatenate(truths))
    return values, sharpness * weights_from(np.ones(len(answers), dtype=bool), 1e-4)


def _in_processes(model: Any, matrix: Any, answers: NDArray[np.int_]) -> NDArray[np.float64]:
    """Each label is fitted against the rest, so every core can take some. Threads would share random numbers."""
    from sklearn.multiclass import OneVsRestClassifier

    with _ONE_AT_A_TIME:
        fitted = OneVsRestClassifier(model, n_jobs=-1).fit(matrix, answers).estimators_
    return np.column_stack([np.append(each.coef_, each.intercept_) for each in fitted])


def _sharpness(scores: NDArray[np.float64], answers: NDArray[np.int_]) -> float:
    """The factor under which the held-back answers are least surprising."""
    from scipy.special import log_softmax

    doubt = 1 / (len(answers) + 2)  # ten right answers out of ten do not show that the next is certain

    def surprise(factor: float) -> float:
        logs = log_softmax(factor * scores, axis=1)
        return -float((1 - doubt) * logs[np.arange(len(answers)), answers].sum() + doubt * logs.mean(axis=1).sum())

    return min([step / 2 for step in range(2, 25)], key=surprise)
