"""A trace told line by line. The terminal and every page of HTML show these same lines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from support_kit.display import against, card, macros, said

if TYPE_CHECKING:
    from support_kit.decide.trace import Event, Trace

START_UP = 0.1  # seconds. Rules and small models take a few thousandths, unless they are loading something.
PRIORITY_ONLY = ("urgency", "churn_risk")  # these order the desk's queue, and change no action
ROUTE_BEGINS = "intent is clear"  # the last check of the flow
MARKS = {"accepted": "accepted", "uncertain": "unsure"}


@dataclass
class Line:
    event: Event
    text: str  # "intent = order_status"
    remark: str  # "accepted, 0.98 ≥ 0.80"
    turn: int
    start: float  # in seconds, with start-up left out
    end: float
    decided: bool = False  # it is one of the few lines that explain the outcome

    @property
    def plane(self) -> str:
        return self.event.plane

    def __str__(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


def lines(trace: Trace) -> list[Line]:
    clock, turn, told = _without_start_up(trace.events), 0, []
    for event in _checks_first(trace.events):
        if (event.kind, event.name) == ("step", "authenticate"):
            turn += 1
        if event.data.get("reason") != "no answer":
            text, remark = _words(event)
            told.append(Line(event, text, remark, turn, clock(event.start), clock(event.start + event.seconds)))
    for number in range(turn + 1):
        _mark_what_decided([line for line in told if line.turn == number], trace.mode)
    return told


def _checks_first(events: Sequence[Event]) -> list[Event]:
    """The gate's checks happen inside the call of a tool, and are told before it."""
    last_child = {event.parent: event.id for event in events}
    return sorted(events, key=lambda e: last_child.get(e.id, e.id) + 0.5 if e.kind == "tool" and e.id else e.id)


def _words(event: Event) -> tuple[str, str]:
    data = to_jsonable_python(event.data, fallback=str)
    failure = f"failed: {data['error']}" if "error" in data else ""
    match event.kind:
        case "attempt" if data["status"] == "abstained":
            return f"{event.name}: abstained", data["reason"]
        case "attempt":
            verdict = f"{MARKS[data['status']]}, {against(data['confidence'], data['threshold'])}"
            return f"{event.name} = {said(data['value'])}", verdict
        case "rule":
            unbacked = ", ".join(claim["text"] for claim in data.get("claims", ()) if not claim["backed"])
            remark = f"not backed: {unbacked}" if unbacked else data.get("detail", "")
            return f"{event.name}? {said(data.get('verdict'))}", remark
        case "tool":
            arguments = data.get("arguments", {})
            if handoff := arguments.get("handoff"):
                return f"{event.name} for {handoff['queue']}", failure or handoff["reason"]
            result = f"gave {_brief(data['result'], 70)}" if "result" in data else "stopped at the gate"
            return f"{event.name}({_brief(arguments, 60)})", failure or result
        case "llm":
            tokens = f"{'about ' if data.get('estimated') else ''}{data.get('tokens')} tokens"
            how = "replayed" if data.get("replayed") else "live"
            return f"call for {event.name}", failure or f"{data.get('model')}, {how}, {tokens}"
    return event.name, failure


def _brief(value: object, limit: int) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{key}={_brief(item, limit)}" for key, item in value.items() if item not in (None, [], {}))
    elif isinstance(value, list):
        value = "; ".join(_brief(item, limit) for item in value) or None
    shown = "nothing" if value is None else str(value)
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def _mark_what_decided(turn: Sequence[Line], mode: str) -> None:
    """Answers that found something, checks that gave a reason or stopped a route, failures, and what was done."""
    on_route = False  # before the route, a no only lets the ticket pass a guard
    for line in turn:
        event, data = line.event, line.event.data
        if event.kind == "attempt" and data["status"] == "abstained":
            line.decided = data["reason"].startswith(("failed", "malformed"))
        elif event.kind == "attempt":
            routine = event.name in PRIORITY_ONLY or line.text == "turn = request"
            line.decided = on_route or (bool(data["value"]) and not routine)
        elif event.kind == "rule":
            line.decided = bool(line.remark) or (on_route and not data["verdict"])
            on_route = on_route or event.name == ROUTE_BEGINS
        else:
            line.decided = "error" in data or (mode == "tools" and event.kind == "tool")
    checks = [line for line in turn if line.event.kind in ("rule", "attempt") and "draft" not in line.event.data]
    calls = [line for line in turn if line.event.kind == "tool"]
    for line in checks[-1:] + calls[-1:]:
        line.decided = line.text != f"{ROUTE_BEGINS}? yes"


def _without_start_up(events: Sequence[Event]) -> Callable[[float], float]:
    """A clock that stands still through each long pause that is neither an LLM's nor a tool's."""
    moments = sorted({0.0, *(event.start for event in events), *(event.start + event.seconds for event in events)})
    pauses = []
    for start, end in pairwise(moments):
        if end - start > START_UP:
            running = [event.plane for event in events if event.start <= start and end <= event.start + event.seconds]
            if not running or running[-1] not in ("llm", "tool"):
                pauses.append((start, end))
    return lambda moment: moment - sum(end - start for start, end in pauses if end <= moment)


def first_difference(stories: Sequence[Sequence[Line]]) -> list[Line]:
    """The first decision that mattered and came out differently, as each story tells it. The rest follows from it."""
    settled = [
        {(line.turn, line.event.name): line for line in story if line.event.kind in ("attempt", "rule", "tool")}
        for story in stories
    ]
    differences = []
    for key in dict.fromkeys(key for each in settled for key in each):
        found = [each[key] for each in settled if key in each]
        one_sided = found[0].event.kind == "tool" and len(found) < len(stories)
        if any(line.decided for line in found) and (one_sided or len(set(map(_result, found))) > 1):
            differences.append(found)
    code = " ".join(line.text for story in stories for line in story if line.event.kind in ("rule", "tool"))
    used = [found for found in differences if _was_used(found[0].event, code)]
    return next(iter(used or differences), [])


def _was_used(event: Event, code: str) -> bool:
    """Every ticket is searched for an order. That explains nothing unless a check or a call then names one."""
    return isinstance(event.data.get("value"), bool) or event.name in ("turn", "menu") or event.name in code


def _result(line: Line) -> tuple[object, ...]:
    """An unsure guess settles nothing, unless it leans to yes."""
    data = line.event.data
    value = data.get("value") if data.get("status") == "accepted" else data.get("value") is True
    return data.get("status") == "accepted", value, data.get("verdict")


def side_by_side(traces: Sequence[Trace], scored: Sequence[Any] = (), names: Sequence[str] = ()) -> str:
    """Traces of one ticket as HTML. With the `Scored` of each, it says which was right."""
    stories = [lines(trace) for trace in traces]
    return str(macros("trace.html").traces(traces, stories, first_difference(stories), scored, names))


def page(traces: Sequence[Trace], scored: Sequence[Any] = ()) -> str:
    """A whole web page. The traces of each message stand side by side."""
    openings, sections = [each.turns[0].said for each in scored] or [trace.message for trace in traces], []
    for opening in dict.fromkeys(openings):
        places = [place for place, each in enumerate(openings) if each == opening]
        sections.append(side_by_side([traces[at] for at in places], [scored[at] for at in places if scored]))
    return str(macros("trace.html").page(card("<hr>".join(sections))))
