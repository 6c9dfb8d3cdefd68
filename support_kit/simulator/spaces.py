"""A Gymnasium space for any text, and how its wrappers and vector environments turn such text into numbers."""

import string
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory
from numpy.typing import NDArray

from support_kit.simulator.models import MAX_REPLY

END = sys.maxunicode + 1  # pads a flattened text: no character has this number


class AnyText(spaces.Text):
    """Gymnasium's `Text` wants its alphabet listed. This one samples from ASCII and holds any text."""

    def __init__(self, max_length: int = MAX_REPLY) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " .,?!'")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


@spaces.flatten_space.register(AnyText)
def _flat_space(space: AnyText) -> spaces.Box:
    return spaces.Box(0, END, (space.max_length,), np.int32)


@spaces.flatten.register(AnyText)
def _numbers(space: AnyText, text: str) -> NDArray[np.int32]:  # type: ignore[misc]
    numbers = np.full(space.max_length, END, dtype=np.int32)
    numbers[: len(text)] = [ord(letter) for letter in text]
    return numbers


@spaces.unflatten.register(AnyText)
def _text(_space: AnyText | None, numbers: NDArray[Any]) -> str:  # type: ignore[misc]
    return "".join(map(chr, numbers[numbers < END].astype(int)))


@read_from_shared_memory.register(AnyText)
def _shared(space: AnyText, shared_memory: Any, n: int = 1) -> Sequence[str]:
    return _SharedTexts(np.frombuffer(shared_memory.get_obj(), dtype=np.int32).reshape(n, space.max_length))


class _SharedTexts(Sequence[str]):
    """An async vector environment reads its shared memory once and copies the result at each step. Strings would stay
    as they were at the start, so this is a live view, whose copy is a tuple of strings."""

    def __init__(self, rows: NDArray[np.int32]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, place: Any) -> Any:
        return tuple(self)[place] if isinstance(place, slice) else _text(None, self._rows[place])

    def __deepcopy__(self, _memo: object) -> tuple[str, ...]:
        return tuple(self)
