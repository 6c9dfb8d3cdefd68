"""A Gymnasium space for any text, and how its wrappers and vector environments turn such text into numbers.

NumPy keeps a text as one 32-bit number for each character, padded with zeros, so each way is a view of the same bytes.
"""

import string
import sys
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory
from numpy.typing import NDArray

from support_kit.simulator.models import MAX_REPLY


class AnyText(spaces.Text):
    """Gymnasium's `Text` wants its alphabet listed. This one samples from ASCII and holds any text."""

    def __init__(self, max_length: int = MAX_REPLY) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " .,?!'")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


@spaces.flatten_space.register(AnyText)
def _flat_space(space: AnyText) -> spaces.Box:
    return spaces.Box(0, sys.maxunicode, (space.max_length,), np.int32)


@spaces.flatten.register(AnyText)
def _numbers(space: AnyText, text: str) -> NDArray[np.int32]:  # type: ignore[misc]
    return np.array([text], dtype=f"U{space.max_length}").view(np.int32)


@spaces.unflatten.register(AnyText)
def _text(space: AnyText, numbers: NDArray[Any]) -> str:  # type: ignore[misc]
    return str(numbers.astype(np.int32).view(f"U{space.max_length}")[0])


@read_from_shared_memory.register(AnyText)
def _shared(space: AnyText, shared_memory: Any, n: int = 1) -> NDArray[np.str_]:
    return np.frombuffer(shared_memory.get_obj(), dtype=f"U{space.max_length}", count=n)
