"""Choosing a threshold that keeps its promise."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput


def rows_needed(target: float = 0.95, risk: float = 0.05) -> int:
    """The fewest accepted answers, every one right, that can show the target accuracy."""
    if not (0 < target < 1 and 0 < risk < 1):
        raise BadInput(f"The target and the risk must lie between 0 and 1, such as 0.95; got {target} and {risk}.")
    return math.ceil(math.log(risk) / math.log(target))


def interval(right: int, total: int, risk: float = 0.05) -> tuple[float, float]:
    """The true shares under which `right` out of `total` is no surprise (Clopper and Pearson's exact interval)."""
    from scipy.special import betaincinv

    def lowest(count: int) -> float:
        return float(betaincinv(count, total - count + 1, risk / 2)) if count else 0.0

    return lowest(right), 1 - lowest(total - right)


def convincing(right: int, total: int, target: float = 0.95, risk: float = 0.05) -> bool:
    """Would so few errors be a surprise, from a model that is only just at the target?"""
    from scipy.special import bdtr as chance_of_at_most

    errors = total - right
    return bool(chance_of_at_most(errors, total, 1 - target) <= risk)


def choose_threshold(
    confidence: Iterable[float],
    correct: Iterable[bool],
    target: float = 0.95,
    risk: float = 0.05,
    floor: float = -math.inf,
) -> float | None:
    """The loosest threshold shown to give `target` accuracy, wrong with probability `risk` at most; else None.

    Thresholds are tried from strict to loose, and the search ends at the first that fails. It can end too late only by
    passing the first bad threshold it meets, so many tries cost no more risk than one. The `floor` is tested like
    any other threshold, because a model can be worse above it than below.
    """
    scores, right = as_arrays(confidence, correct)
    strict_first = np.sort(scores)[::-1]
    chosen = None
    for count in counts_to_try(len(scores), target, risk):
        threshold = max(float(strict_first[count - 1]), floor)
        accepted = scores >= threshold  # rows of equal confidence stand or fall together
        if not convincing(right[accepted].sum(), accepted.sum(), target, risk):
            break
        chosen = threshold
    return chosen


def as_arrays(confidence: Iterable[float], correct: Iterable[bool]) -> tuple[NDArray[np.float64], NDArray[np.bool]]:
    scores, right = np.array(list(confidence), dtype=float), np.array(list(correct), dtype=bool)
    if scores.shape != right.shape:
        raise BadInput(f"Got {len(scores)} confidences but {len(right)} right-or-wrong marks.")
    if not np.isfinite(scores).all():
        raise BadInput("Every confidence must be a number, but one is missing or infinite.")
    return scores, right


@lru_cache
def counts_to_try(rows: int, target: float, risk: float = 0.05) -> tuple[int, ...]:
    """How many rows to accept at each try. The list is fixed before any answer is marked.

    It starts at a quarter of the rows, where one wrong label cannot end the search, and stops only at counts that can
    afford one more error than the last.
    """
    from scipy.stats import binom

    if rows < (fewest := rows_needed(target, risk)):
        return ()
    counts = np.arange(max(fewest, rows // 4), rows + 1)
    errors_allowed = binom.ppf(risk, counts, 1 - target)
    return (*counts[np.diff(errors_allowed, prepend=-1) > 0].tolist(), rows)
