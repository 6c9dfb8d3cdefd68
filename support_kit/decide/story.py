"""A ticket's trace, told line by line. The terminal and every page of HTML show these same lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from support_kit.decide.trace import Event, Kind
from support_kit.display import against, card, macros, said
from support_kit.files.storage import PathLike, json_lines, parse, read_text, write_file

START_UP = 0.1  # seconds. Rules and small models take a few thousandths, unless they are loading something.
# Lines that begin so explain no outcome. They only order the desk's queue, or let a ticket pass on to its route.
PRIORITY = ("urgency =", "churn_risk =")
PASSING = ("turn = request", "injection_suspected? no", "asks for a person? no", "intent is clear? yes")
MARKS = {"accepted": "accepted", "uncertain": "unsure"}


class Trace(BaseModel):
    format: int = 1
    ticket_id: str = ""
    mode: str = ""
    message: str = ""
    action: str = ""
    reply: str = ""
    events: list[Event] = Field(default_factory=list)

    def of_kind(self, kind: Kind) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def _repr_html_(self) -> str:
        return card(side_by_side([self]))

    def __repr__(self) -> str:
        return f"<Trace of {self.ticket_id!r}: {self.action}>"


def save_traces(traces: Iterable[Trace], path: PathLike) -> None:
    write_file(path, "".join(trace.model_dump_json(fallback=str) + "\n" for trace in traces))


def load_traces(path: PathLike) -> list[Trace]:
    return [parse(Trace, row, f"{path}, row {number}") for number, row in json_lines(read_text(path), path)]


@dataclass
class Line:
    event: Event
    text: str  # "intent = order_status"
    remark: str  # "accepted, 0.98 ≥ 0.80"
    turn: int
    start: float  # in seconds, with start-up left out
    end: float
    decided: bool = False  # it is one of the few lines that explain the outcome

    def __str__(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


def lines(trace: Trace) -> list[Line]:
    """A step is told when it begins, and all else when it ends. So the gate's checks come before their write."""
    clock, turn, told = _without_start_up(trace), 0, []
    for event in sorted(trace.events, key=lambda event: event.start if event.kind == "step" else event.end):
        if (event.kind, event.name) == ("step", "authenticate"):
            turn += 1
        if event.data.get("reason") != "no answer":
            told.append(Line(event, *_words(event), turn, clock[event.start], clock[event.end]))
    for number in range(turn + 1):
        _mark_what_decided([line for line in told if line.turn == number], trace.mode)
    return told


def _mark_what_decided(turn: Sequence[Line], mode: str) -> None:
    """Failures, answers that found something, checks that said no or gave a reason, and the last check and call."""
    checks = [line for line in turn if line.event.kind in ("rule", "attempt") and "draft" not in line.event.data]
    calls = [line for line in turn if line.event.kind == "tool"]
    for line in turn:
        kind, data = line.event.kind, line.event.data
        failed = line.remark.startswith(("failed", "malformed"))
        objects = kind == "rule" and (line.remark or not data.get("verdict"))
        in_the_loop = mode == "tools" and kind in ("llm", "tool")  # there, each of the LLM's steps is a decision
        if failed or data.get("value") or objects or in_the_loop or line in checks[-1:] + calls[-1:]:
            line.decided = not line.text.startswith(PRIORITY + PASSING)


def _without_start_up(trace: Trace) -> dict[float, float]:
    """Each moment on a clock that stands still through a long pause, unless an LLM or a tool is at work."""
    moments = sorted({0.0, *(event.start for event in trace.events), *(event.end for event in trace.events)})
    calls, clock = trace.of_kind("llm") + trace.of_kind("tool"), {moments[0]: 0.0}
    for start, end in pairwise(moments):
        counts = end - start <= START_UP or any(call.start <= start < call.end for call in calls)
        clock[end] = clock[start] + (end - start if counts else 0)
    return clock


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
            return f"call for {event.name}", failure or f"{_brief(data.get('model'), 40)}, {how}, {tokens}"
    return event.name, failure


def _brief(value: object, limit: int) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{key}={_brief(item, limit)}" for key, item in value.items() if item not in (None, [], {}))
    elif isinstance(value, list):
        value = "; ".join(_brief(item, limit) for item in value) or None
    shown = "nothing" if value is None else str(value)
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def first_difference(stories: Sequence[Sequence[Line]]) -> list[Line]:
    """The first decision that mattered and came out differently, as each story tells it. The rest follows from it."""
    decisions = [
        {(line.turn, line.event.name): line for line in story if line.event.kind in ("attempt", "rule", "tool")}
        for story in stories
    ]
    code = " ".join(line.text for story in stories for line in story if line.event.kind in ("rule", "tool"))
    for key in dict.fromkeys(chain(*decisions)):
        found = [each[key] for each in decisions if key in each]
        event = found[0].event
        # Every ticket is searched for an order. That explains nothing unless a check or a call then names one.
        used = isinstance(event.data.get("value"), bool) or event.name in ("turn", "menu") or event.name in code
        differs = len(set(map(_result, found))) > 1 or (event.kind == "tool" and len(found) < len(stories))
        if used and differs and any(line.decided for line in found):
            return found
    return []


def _result(line: Line) -> object:
    """An unsure guess settles nothing, unless it leans to yes."""
    data = line.event.data
    if data.get("status") == "accepted":
        return "accepted", data["value"]
    return data.get("verdict") or data.get("value") is True


def side_by_side(traces: Sequence[Trace], scored: Sequence[Any] = (), names: Sequence[str] = ()) -> str:
    """Traces of one ticket as HTML. With the `Scored` of each, it says which was right."""
    stories = [lines(trace) for trace in traces]
    return str(macros("trace.html").traces(traces, stories, first_difference(stories), scored, names))


def page(traces: Sequence[Trace], scored: Sequence[Any] = ()) -> str:
    """A whole web page. Scored traces are of one ticket, and stand side by side. A chat's follow one another."""
    sections = [side_by_side(traces, scored)] if scored else [side_by_side([trace]) for trace in traces]
    return str(macros("trace.html").page(card("<hr>".join(sections))))
