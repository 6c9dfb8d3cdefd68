"""Tools are plain functions. One that changes something says so, and is then guarded, logged and rehearsed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar, cast, overload

Tool = Callable[..., Any]  # tool(world, customer_id, **arguments)
T = TypeVar("T", bound=Tool)

MEASURING = ContextVar("measuring", default=False)
ON_WRITE: ContextVar[Tool | None] = ContextVar("on_write", default=None)  # the running case sees every write here


class Refused(Exception):
    """A tool would not do what it was asked, and changed nothing."""


@dataclass
class WriteTool:
    function: Tool
    rehearsal: Tool | None
    undoable: bool
    warned: bool = False

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        on_write = ON_WRITE.get()
        return on_write(self, arguments, named) if on_write else self.function(*arguments, **named)

    def __str__(self) -> str:
        return str(getattr(self.function, "__name__", "a write"))


@overload
def writes(tool: T, *, rehearsal: Tool | None = None, undoable: bool = False) -> T: ...
@overload
def writes(*, rehearsal: Tool | None = None, undoable: bool = False) -> Callable[[T], T]: ...
def writes(tool: Tool | None = None, *, rehearsal: Tool | None = None, undoable: bool = False) -> Any:
    """Mark a tool that changes a customer's money or account. The agent will not call it under suspicion.

    Whenever the kit measures, `rehearsal` is called in its place, with the same arguments. An `undoable` tool changes
    nothing but `world.db`, where a transaction takes it back, so it needs no rehearsal.
    """
    if tool is None:
        return partial(writes, rehearsal=rehearsal, undoable=undoable)
    write = WriteTool(tool, rehearsal, undoable)
    watched = cast(Any, wraps(tool)(lambda *arguments, **named: write(*arguments, **named)))
    watched.writes = True
    with suppress(AttributeError):  # for `writes(tool)` with its result unused; a bound method takes no attribute
        cast(Any, tool).watched = watched
    return watched


@contextmanager
def setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
