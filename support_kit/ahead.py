"""Keeping both cores busy: while Python works on one text, the encoder reads the next ones."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

AHEAD = 32  # well within what the encoder remembers


def read_ahead(items: Iterable[T], prepare: Callable[[T], object]) -> Iterator[T]:
    """The items in order, each after `prepare` has run on it in the background. It may only warm a cache."""
    waiting: deque[tuple[T, Future[object]]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for item in items:
            waiting.append((item, pool.submit(prepare, item)))
            if len(waiting) > AHEAD:
                yield _next(waiting)
        while waiting:
            yield _next(waiting)


def _next(waiting: deque[tuple[T, Future[object]]]) -> T:
    item, future = waiting.popleft()
    future.exception()  # waits; a failure will come up again, and be dealt with, when the item is really used
    return item
