"""The trace: who decided what, in which order, and how long it took."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from support_kit import moved
from support_kit.base import Displayed
from support_kit.base import describe as describe

FORMAT = 1

Plane = Literal["rule", "model", "llm", "tool"]
Kind = Literal["step", "attempt", "rule", "tool", "llm", "note"]


@dataclass(slots=True)
class Event:
    kind: Kind
    name: str
    plane: Plane
    start: float  # seconds since the ticket came in
    seconds: float
    data: dict[str, Any]


class Trace(BaseModel, Displayed):
    format: int = FORMAT
    ticket_id: str = ""
    mode: str = ""
    message: str = ""
    action: str = ""
    reply: str = ""
    events: list[Event] = Field(default_factory=list)

    def of_kind(self, kind: Kind) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def __repr__(self) -> str:
        return f"<Trace of {self.ticket_id!r}: {self.action}>"


@dataclass(slots=True)
class _Recorder:
    events: list[Event]
    zero: float


# Providers, tools and writers are plain functions. They find the running trace here, not in an argument.
_running: ContextVar[_Recorder | None] = ContextVar("trace", default=None)


@contextmanager
def tracing(trace: Trace) -> Iterator[Trace]:
    token = _running.set(_Recorder(trace.events, time.perf_counter()))
    try:
        yield trace
    finally:
        _running.reset(token)


def now() -> float:
    recorder = _running.get()
    return time.perf_counter() - recorder.zero if recorder else 0.0


def add_replayed_time(seconds: float) -> None:
    """Move the trace's clock on by what a recorded call took when it was live."""
    if recorder := _running.get():
        recorder.zero -= seconds


def record(kind: Kind, name: str, plane: Plane = "rule", since: float | None = None, /, **data: Any) -> Event:
    """Add an event to the running trace, if there is one. It began at `since` and ends now."""
    end = now()
    start = end if since is None else since
    event = Event(kind, name, plane, start, end - start, data)
    if recorder := _running.get():
        recorder.events.append(event)
    return event


@contextmanager
def span(kind: Kind, name: str, plane: Plane = "rule", /, **data: Any) -> Iterator[dict[str, Any]]:
    """Time a block as one event. The block may add to the event's data."""
    event = record(kind, name, plane, **data)
    try:
        yield event.data
    except Exception as error:
        event.data["error"] = describe(error)
        raise
    finally:
        event.seconds = now() - event.start


__getattr__ = partial(moved.attribute, __name__)
