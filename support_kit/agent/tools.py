"""Tools are plain functions. One that changes something says so with `@writes`, and must then pass the gate."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar, overload

from support_kit.records import Facts

Tool = Callable[..., Any]  # tool(world, customer_id, **arguments)
Confirm = bool | Callable[..., object]  # confirm(case, **arguments): must the customer be asked first?
T = TypeVar("T", bound=Tool)

# While this is set, nothing may change outside the kit's database.
MEASURING = ContextVar("measuring", default=False)
# While this is set, the code that runs has no authority to write. Each write goes to this function instead.
ON_WRITE: ContextVar[Tool | None] = ContextVar("on_write", default=None)


class Refused(Exception):
    """A tool would not do what it was asked, and changed nothing."""


@dataclass(frozen=True)
class WriteTool:
    function: Tool
    rehearsal: Tool
    undoable: bool
    confirm: Confirm
    reports: Callable[[Any], Facts] | None

    def __call__(self, *given: Any, **named: Any) -> Any:
        if on_write := ON_WRITE.get():  # not in `gated`, which must be fit to send to another process
            return on_write(self, given, named)
        if MEASURING.get() and not self.undoable:
            return self.rehearsal(*given, **named)
        return self.function(*given, **named)


@overload
def writes(tool: T) -> T: ...
@overload
def writes(
    *,
    rehearsal: Tool | None = None,
    undoable: bool = False,
    confirm: Confirm = True,
    reports: Callable[[Any], Facts] | None = None,
) -> Callable[[T], T]: ...
def writes(
    tool: Tool | None = None,
    *,
    rehearsal: Tool | None = None,
    undoable: bool = False,
    confirm: Confirm = True,
    reports: Callable[[Any], Facts] | None = None,
) -> Any:
    """Mark a tool that changes something. The customer is asked first, unless `confirm` says that there is no need.

    `rehearsal` takes the tool's arguments and gives its result, but changes nothing. It runs before an offer, and in
    the tool's place when the kit measures. An `undoable` tool changes only `world.db`, so it is its own rehearsal.
    `reports` turns the result into the facts that an offer and the desk tell the customer.
    """
    if tool is None:
        return partial(writes, rehearsal=rehearsal, undoable=undoable, confirm=confirm, reports=reports)
    write = WriteTool(tool, rehearsal or (lambda *given, **named: None), undoable, confirm, reports)

    @wraps(tool)
    def gated(*given: Any, **named: Any) -> Any:
        return write(*given, **named)

    vars(gated)["writes"] = write
    return gated


def write_tool(tool: Tool | None) -> WriteTool | None:
    """What `@writes` has said about a tool, or None for one that only reads."""
    return getattr(tool, "writes", None)


@contextmanager
def setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
