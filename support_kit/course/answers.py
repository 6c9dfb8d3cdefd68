"""Comparing a learner's answer with the expected one, and putting either into words."""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real

import numpy as np

MAX_SHOWN = 600  # characters


def same(answer: object, expected: object) -> bool:
    """Lenient about rounding and the kind of container. Strict about None, True and False, and exact money."""
    answer, expected = (x.tolist() if isinstance(x, np.ndarray | np.generic) else x for x in (answer, expected))
    if isinstance(expected, type):  # a kind of error
        return isinstance(answer, expected)
    if expected is None or isinstance(expected, bool) or isinstance(answer, bool):
        return answer is expected
    if isinstance(expected, Decimal):
        return isinstance(answer, Decimal | int) and answer == expected
    if isinstance(expected, int | float):
        return isinstance(answer, Real | Decimal) and math.isclose(answer, expected, rel_tol=0, abs_tol=1e-6)
    if isinstance(expected, Mapping):
        return (
            isinstance(answer, Mapping)
            and set(answer) == set(expected)
            and all(same(answer[key], value) for key, value in expected.items())
        )
    if isinstance(expected, list | tuple):
        return isinstance(answer, list | tuple) and len(answer) == len(expected) and all(map(same, answer, expected))
    return isinstance(answer, type(expected)) and answer == expected


def shown(value: object) -> str:
    if isinstance(value, BaseException):
        return shortened(f"raised {type(value).__name__}: {value}")
    return shortened(getattr(value, "__name__", None) or repr(value))


def shortened(words: str) -> str:
    return words if len(words) <= MAX_SHOWN else words[:MAX_SHOWN] + " ..."
