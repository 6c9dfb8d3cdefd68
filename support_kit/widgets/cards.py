"""How tickets, decisions, outcomes and the rest look when a notebook cell ends in one."""

from collections.abc import Iterable
from functools import singledispatch

from support_kit.agent.conversation import Conversation
from support_kit.agent.desk import Desk
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.cobalt.world import Changes, World
from support_kit.decide import Decision, Thresholds, Trace
from support_kit.evaluate import Report, Scoreboard
from support_kit.evaluate.mistakes import failures
from support_kit.evaluate.scoring import timed
from support_kit.records.tickets import Ticket
from support_kit.widgets.charts import cost_bars
from support_kit.widgets.markup import (
    MARKS,
    PALETTE,
    alerts,
    card,
    chip,
    meter,
    milliseconds,
    quote,
    said,
    table,
    text,
    track,
)
from support_kit.widgets.waterfall import traces_html


def to_html(thing: object) -> str:
    return card(body(thing))


@singledispatch
def body(thing: object) -> str:
    return text(repr(thing))


@body.register
def _(ticket: Ticket) -> str:
    expected = " or ".join(map(chip, ticket.expected.actions)) if ticket.expected else ""
    sender = text(ticket.customer_id or "someone not signed in")
    return f"<p><b>{text(ticket.id or 'Ticket')}</b> from {sender}</p>{quote(ticket.text)}" + (
        f"<p>The right action: {expected}</p>" if expected else ""
    )


@body.register
def _(decision: Decision) -> str:
    rows = [
        [chip(a.provider, a.plane), "", text(a.reason), MARKS[a.status]]
        if a.status == "abstained"
        else [chip(a.provider, a.plane), said(a.value), meter(a.confidence, a.threshold, a.plane), MARKS[a.status]]
        for a in decision.attempts
    ]
    answer = "" if decision.status == "abstained" else f" = <b>{said(decision.value)}</b>"
    heading = f"<p>{text(decision.question)}{answer} &ensp;{MARKS[decision.status]}</p>"
    return heading + table(rows, ["Asked", "Answer", "Confidence against threshold", ""])


def decisions_html(decisions: Iterable[Decision]) -> str:
    rows = []
    for decision in decisions:
        best = [a for a in decision.attempts if (a.plane, a.status) == (decision.plane, decision.status)]
        found = [said(decision.value), chip(decision.plane)] if best else ["", ""]
        bar = meter(decision.confidence, best[-1].threshold, best[-1].plane) if best else ""
        rows.append([text(decision.question), *found, bar, MARKS[decision.status]])
    return table(rows, ["Question", "Answer", "By", "Confidence against threshold", ""]) if rows else ""


@body.register
def _(outcome: Outcome) -> str:
    details = {"refunded": outcome.refunded, "queue": outcome.queue, "priority": outcome.queue and outcome.priority}
    notes = [f"{name}: {text(value)}" for name, value in details.items() if value]
    notes += [chip(flag, "bad" if flag != "follow_up" else None) for flag in outcome.flags]
    notes += [chip(f"{write.tool}: {write.status}", "tool") for write in outcome.writes if not write.undoable]
    answered = [decision for decision in outcome.decisions.values() if decision.status != "abstained"]
    heading = f"<p>Action: <b>{chip(outcome.action)}</b> &ensp;{' · '.join(notes)}</p>"
    return heading + alerts(failures(outcome), "failed") + quote(outcome.reply) + decisions_html(answered)


@body.register
def _(summary: Summary) -> str:
    planes = " ".join(f"{chip(plane)} {count}" for plane, count in summary.decisions_by_plane.items()) or "none"
    time = milliseconds(summary.seconds) if timed(summary.trace) else "not recorded"
    return f"<p>Decisions: {planes or 'none'} · LLM calls: {summary.llm_calls} · time: {time}</p>"


@body.register
def _(trace: Trace) -> str:
    return traces_html([trace])


@body.register
def _(thresholds: Thresholds) -> str:
    providers = list(dict.fromkeys(provider for row in thresholds.table.values() for provider in row))
    rows = [
        [text(question), *("never" if (t := thresholds.get(question, p)) is None else f"{t:.2f}" for p in providers)]
        for question in thresholds.table
    ]
    return table(rows, ["Question", *providers])


@body.register
def _(world: World) -> str:
    store = world.settings
    counts = f"{len(world.customers)} customers, {len(world.orders)} orders, {len(world.articles)} help articles"
    limit = f"automatic refunds up to {store.auto_refund_limit} {text(store.currency)}"
    return f"<p><b>{text(store.store)}</b>: {counts}; {limit}.</p>{changes_html(world.changes())}"


@body.register
def _(ledger: Ledger) -> str:
    return changes_html(Changes([], [], ledger.handoffs))


def changes_html(changes: Changes) -> str:
    rows = [["refund", f"{r.amount} paid back on order {r.order_id}"] for r in changes.refunds]
    rows += [["cancellation", f"{s.plan} of {s.customer_id}"] for s in changes.cancellations]
    rows += [["hand-off", f"{h.id} to {h.queue}, priority {h.priority}: {h.reason}"] for h in changes.handoffs]
    return table([chip(kind, "tool"), text(what)] for kind, what in rows) if rows else "<p>Nothing has changed.</p>"


@body.register
def _(talk: Conversation) -> str:
    return "".join(turn_html(outcome) for outcome in talk.outcomes) or "<p>Nothing has been said.</p>"


def turn_html(outcome: Outcome) -> str:
    customer = bubble("Customer", outcome.said) if outcome.said else ""
    return customer + bubble("Agent" if outcome.said else "Staff", outcome.reply, chip(outcome.action))


def bubble(who: str, words: str, remark: str = "") -> str:
    side = "0 15% 0 0" if who == "Customer" else "0 0 0 15%"
    return f'<div style="margin:{side}"><small><b>{text(who)}</b></small> {remark}{quote(words)}</div>'


@body.register
def _(desk: Desk) -> str:
    rows = [list(map(text, [h.id, h.priority, h.queue, h.customer_id, h.reason])) for h in desk.queue()]
    return table(rows, ["Hand-off", "Priority", "Queue", "Customer", "Why"]) if rows else "<p>Nobody is waiting.</p>"


@body.register
def _(report: Report) -> str:
    return _scores({"this agent": report})


@body.register
def _(board: Scoreboard) -> str:
    return _scores(board.reports) + cost_bars({name: report.counts for name, report in board.reports.items()})


def _scores(reports: dict[str, Report]) -> str:
    rows, talks = [], any("questions" in report.counts for report in reports.values())
    for name, report in reports.items():
        counts = report.counts
        share = counts["right"] / counts["tickets"]
        bar = track(0, share, PALETTE["model"][0])
        harmful = chip(f"✗ {counts['harmful']}", "bad") if counts["harmful"] else "0"
        right = f"{bar} {counts['right']} of {counts['tickets']}" if report.scores else "no labels"
        right = f'<span class="sk-score" style="white-space:nowrap">{right}</span>'
        row = [text(name), right, *(str(counts[k]) for k in ("escalated", "wrong")), harmful, str(counts["llm_calls"])]
        rows.append(row + [str(counts.get("questions", 0))] * talks + [f"{report.cost():,.0f}"])
    by_intent = all(report.scores == "intent" for report in reports.values())
    right, wrong = ("Right intent", "Wrong, but accepted") if by_intent else ("Right action", "Wrong, unseen")
    header = ["Agent", right, "Sent to a person", wrong, "Harmful", "LLM calls", *["Questions asked"] * talks]
    mistakes = "".join(alerts(report.mistakes, name) for name, report in reports.items())
    return mistakes + table(rows, [*header, "Cost per 1,000"])
