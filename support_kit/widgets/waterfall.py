"""A trace as HTML. It needs no script, so the same view works in a notebook and as a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_core import to_jsonable_python

from support_kit.decide.trace import Event, Trace
from support_kit.evaluate.scoring import timed
from support_kit.widgets.markup import (
    MARKS,
    PALETTE,
    card,
    chip,
    columns,
    meter,
    milliseconds,
    quote,
    said,
    table,
    text,
    track,
)

PLANES = ("rule", "model", "llm", "tool")
_FILTERS = "".join(f".sk-trace:has(.show-{plane}:not(:checked)) .is-{plane}{{display:none}}" for plane in PLANES)


def traces_html(traces: Sequence[Trace], marks: Sequence[str] = ()) -> str:
    """Traces side by side, under one row of filters. Each may have a mark, in HTML, beside its action."""
    differences = _differences(traces)
    sides = [_one(trace, mark, differences) for trace, mark in zip(traces, marks or [""] * len(traces), strict=True)]
    boxes = " ".join(f'<label><input type="checkbox" class="show-{p}" checked> {chip(p)}</label>' for p in PLANES)
    return f'<div class="sk-trace"><style>{_FILTERS}</style><p>Show {boxes}</p>{columns(*sides)}</div>'


def traces_page(traces: Sequence[Trace]) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>support-kit trace</title>'
        "<style>body{margin:20px}@media(prefers-color-scheme:dark){body{background:#111;"
        "--jp-layout-color0:#111;--jp-content-font-color1:#eee}}</style>"
        f"<body>{card(traces_html(traces))}</body></html>\n"
    )


def _differences(traces: Sequence[Trace]) -> set[str]:
    """Questions that were settled differently, rules with different verdicts, and tools that only some called."""
    found = [{event.name: _result(event) for event in trace.events if event.kind in _COMPARED} for trace in traces]
    tools = {event.name for trace in traces for event in trace.of_kind("tool")}
    names = {name for each in found for name in each}
    return {name for name in names if len({each.get(name) for each in found if name in each or name in tools}) > 1}


_COMPARED = ("attempt", "rule", "tool")


def _result(event: Event) -> str:
    accepted = event.data.get("status") == "accepted"
    return repr((accepted, accepted and event.data["value"], event.data.get("verdict")))


def _one(trace: Trace, mark: str, differences: set[str]) -> str:
    total = max((event.start + event.seconds for event in trace.events), default=0) or 1
    events = list(_merged(trace.events))
    last = {event.name: event for event in events if event.kind in _COMPARED}
    rows = "".join(
        _row(event, total, _same_batch(before, event), event.name in differences and last.get(event.name) is event)
        for before, event in zip([None, *events], events, strict=False)
    )
    llms = "".join({f"<br><small>LLM: {text(call.data.get('model'))}</small>" for call in trace.of_kind("llm")})
    untimed = "" if timed(trace) else "<br><small>The times below leave the LLM out.</small>"
    return (
        f"<p><b>{text(trace.ticket_id or 'Ticket')}</b> in mode <b>{text(trace.mode)}</b> → "
        f"{chip(trace.action)} {mark}{llms}{untimed}</p>"
        f'{quote(trace.message)}<table style="width:100%"><tr><th>Who</th><th>When</th><th>What</th></tr>{rows}</table>'
        f"<p><b>Reply</b></p>{quote(trace.reply)}"
    )


def _merged(events: Sequence[Event]) -> Iterator[Event]:
    """A provider's abstentions for one reason take one line."""
    for reason, run in groupby(events, lambda e: e.data.get("status") == "abstained" and (e.plane, e.data["reason"])):
        group = list(run)
        yield from [replace(group[0], name=", ".join(event.name for event in group))] if reason else group


def _same_batch(before: Event | None, event: Event) -> bool:
    """A provider answers its questions in one go, so only the first of them shows the time."""
    return before is not None and before.kind == event.kind == "attempt" and before.start == event.start


def _row(event: Event, total: float, same_batch: bool, differs: bool) -> str:
    step = event.kind == "step"
    colour = "#888" if step else PALETTE[event.plane][0]
    time = f"{track(event.start / total, event.seconds / total, colour)} <small>{milliseconds(event.seconds)}</small>"
    time = time if event.data.get("timed", True) else "<small>not timed</small>"
    when = f'<td class="sk-when">{"" if same_batch else time}</td>'
    mark = f"{chip('≠ differs')} " if differs else ""
    if step:
        return f"<tr><td></td>{when}<th>Step: {text(event.name)}</th></tr>"
    who = f'<td style="width:52px">{chip(event.plane)}</td>'
    return f'<tr class="is-{event.plane}">{who}{when}<td>{mark}{_what(event)}</td></tr>'


def _what(event: Event) -> str:
    data: dict[str, Any] = to_jsonable_python(event.data, fallback=str)
    name = text(event.name)
    failure = f" {chip('✗ failed', 'bad')} {text(data['error'])}" if "error" in data else ""
    match event.kind:
        case "attempt" if data["status"] == "abstained":
            return f"<small>{MARKS['abstained']} ({text(data['reason'])}): {name}</small>"
        case "attempt":
            bar = meter(data["confidence"], data["threshold"], event.plane)
            return f"{name} = <b>{said(data['value'])}</b> &ensp;{bar} {MARKS[data['status']].replace(' ', '&nbsp;')}"
        case "rule":
            verdict = f"{name}? <b>{said(data.get('verdict'))}</b> <small>{text(data.get('detail', ''))}</small>"
            return verdict + (quote(data["draft"]) + claims_html(data["claims"]) if "draft" in data else "")
        case "tool":
            arguments = text(_brief(data.get("arguments"), 60))
            full = _details({"arguments": data.get("arguments"), "result": data.get("result")})
            summary = f"<b>{name}</b>({arguments}) → <small>{text(_brief(data.get('result'), 70))}</small>{failure}"
            return f"<details><summary>{summary}</summary>{full}</details>"
        case "llm":
            tokens = f"{'about ' * bool(data.get('estimated'))}{text(data.get('tokens'))} tokens"
            cost = f"{'replayed' if data.get('replayed') else 'live'}, {tokens}"
            return f"call for {name} " + (failure or f"<small>({cost})</small>")
    facts = {key: value for key, value in data.get("facts", {}).items() if value and key not in _SETTINGS}
    return f"{name}{failure} <small>{text(_brief(facts, 300))}</small>"


_SETTINGS = ("action", "language", "currency", "today", "article")


def claims_html(claims: Sequence[dict[str, Any]]) -> str:
    return " ".join(
        chip(f"{'✓' if c['backed'] else '✗'} {c['kind']}: {c['text']}", "plain" if c["backed"] else "bad")
        for c in claims
    )


def _details(values: dict[str, Any]) -> str:
    return table([text(key), text(_brief(value, 5000))] for key, value in values.items())


def _brief(value: object, limit: int) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{key}={_brief(item, limit)}" for key, item in value.items() if item not in (None, [], {}))
    elif isinstance(value, list):
        value = "; ".join(_brief(item, limit) for item in value)
    shown = "nothing" if value is None else str(value)
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"
