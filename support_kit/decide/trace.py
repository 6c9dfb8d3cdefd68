"""Tracing: a note of who decided what, in which order, and how long it took. story.py tells it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from support_kit.base import describe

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
    id: int = 0  # counts from 1 in a trace
    parent: int | None = None  # the id of the span that it happened in

    @property
    def end(self) -> float:
        return self.start + self.seconds


@dataclass(slots=True)
class _Recorder:
    events: list[Event]
    zero: float
    open_spans: list[int] = field(default_factory=list)


# Providers, tools and writers are plain functions. They find the running trace here, not in an argument.
_running: ContextVar[_Recorder | None] = ContextVar("trace", default=None)


@contextmanager
def tracing(events: list[Event]) -> Iterator[list[Event]]:
    """What happens in this block is added to `events`."""
    token = _running.set(_Recorder(events, time.perf_counter()))
    try:
        yield events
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
        event.id = len(recorder.events) + 1
        event.parent = recorder.open_spans[-1] if recorder.open_spans else None
        recorder.events.append(event)
    return event


@contextmanager
def span(kind: Kind, name: str, plane: Plane = "rule", /, **data: Any) -> Iterator[dict[str, Any]]:
    """Time a block as one event. The block may add to the event's data."""
    event = record(kind, name, plane, **data)
    open_spans = recorder.open_spans if (recorder := _running.get()) else []
    open_spans.append(event.id)
    try:
        yield event.data
    except Exception as error:
        event.data["error"] = describe(error)
        raise
    finally:
        open_spans.pop()
        event.seconds = now() - event.start
