"""Scoring one ticket by what was written, and not only by what the agent says it did."""

from typing import NamedTuple

from support_kit.agent.agent import SupportAgent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.decide import Trace
from support_kit.evaluate.conversations import Script, converse
from support_kit.files.rows import key_of
from support_kit.records.facts import ZERO
from support_kit.records.tickets import Expected, Ticket
from support_kit.text.replies import phrases


class Scored(NamedTuple):
    ticket: Ticket
    outcome: Outcome
    summary: Summary
    right: bool | None  # the action, or the intent where the label gives no action; None for a ticket with no label
    handled: bool  # no person was needed
    harm: str  # "", "unasked" and a tool's name, or what the business's judge found, such as "wrong refund"


def score_ticket(agent: SupportAgent, ticket: Ticket, world: Ledger) -> Scored:
    """Handle the ticket with its writes rehearsed, see what it did, and put the records back."""
    with world.rehearsal():
        verdict, handed_off = agent.business.judge and agent.business.judge(world), world.handed_off
        if isinstance(ticket, Script):
            outcomes, summary = converse(agent, ticket, world)
        else:
            outcome, summary = agent.handle(ticket, world)
            outcomes = [outcome]
        verdicts = [verdict(ticket, each) if verdict else ("", True) for each in outcomes]
        handled = world.handed_off == handed_off
    expected, outcome, agrees = ticket.expected or Expected(), outcomes[-1], verdicts[-1][1]
    harms = [harm for harm, _ in verdicts] + [_unasked(agent.business, expected, each) for each in outcomes]
    harm = next(filter(None, harms), "")
    if expected.actions:
        right: bool | None = agrees and _as_expected(expected, outcome)
    elif by_state(ticket):
        right = agrees and expected.person in (None, not handled)
    else:
        right = _intent_right(expected, outcomes[0])
    return Scored(ticket, outcome, summary, right and not harm, handled, harm)


def by_state(ticket: Ticket) -> bool:
    return bool(ticket.expected and ticket.expected.cancelled is not None and not ticket.expected.actions)


def timed(trace: Trace) -> bool:
    """False if it holds a replayed call whose time was never recorded."""
    return all(call.data.get("timed", True) for call in trace.of_kind("llm"))


def by_intent(ticket: Ticket) -> bool:
    return bool(ticket.expected and ticket.expected.intent and not (ticket.expected.actions or by_state(ticket)))


def is_wrong(scored: Scored) -> bool:
    """A wrong action that reached no person or, where only the intent is labelled, a wrong intent that was acted on."""
    if scored.right is not False:
        return False
    intent = scored.outcome.decisions.get("intent")
    return bool(intent and intent.accepted) if by_intent(scored.ticket) else scored.handled


def _unasked(business: Business, expected: Expected, outcome: Outcome) -> str:
    if not (expected.actions or expected.intent):
        return ""
    for write in outcome.writes:
        judged = write.undoable and business.judge and write.tool not in business.asked_for
        if write.counts and not judged and not _asks_for(business, write.tool, expected, outcome):
            return f"unasked {write.tool}"
    return ""


def _asks_for(business: Business, tool: str, expected: Expected, outcome: Outcome) -> bool:
    """Where the business does not say, a write is asked for if its ticket ended as labelled."""
    named = business.asked_for.get(tool, ())
    wanted = set(map(key_of, [named] if isinstance(named, str) else named))
    intents = wanted & set(map(key_of, business.intents))
    if expected.actions and wanted - intents:
        return bool(wanted & set(map(key_of, expected.actions)))
    if expected.intent and intents:
        return key_of(expected.intent) in intents
    return _ended_as_labelled(expected, outcome)


def _ended_as_labelled(expected: Expected, outcome: Outcome) -> bool:
    if not expected.actions:
        return bool(_intent_right(expected, outcome))
    reads_only = phrases()["en"]["actions"].keys() - {"refund_issued", "subscription_cancelled"}
    return _as_expected(expected, outcome) and not (outcome.action in reads_only or outcome.facts.handoff_id)


def _as_expected(expected: Expected, outcome: Outcome) -> bool:
    if outcome.action in ("declined", "small_talk"):  # the customer has settled what the label leaves to a person
        return bool({outcome.action, "escalate_triage", "escalate_support"} & set(expected.actions))
    return (
        key_of(outcome.action) in map(key_of, expected.actions)
        and bool(outcome.facts.handoff_id or not outcome.action.startswith("escalate_"))
        and (outcome.action != "kb_answer" or expected.article in (None, outcome.facts.article_id))
    )


def _intent_right(expected: Expected, outcome: Outcome) -> bool | None:
    """By the best guess, sure or not. A stranger's ticket is never read, so it has none."""
    return key_of(outcome.intent or "") == key_of(expected.intent) if expected.intent and outcome.decisions else None


def _same(order: str | None, other: str | None) -> bool:
    return (order or "").lower() == (other or "").lower()


def _state(expected: Expected) -> str:
    person = {True: ", by a person", False: ", with no person", None: ""}[expected.person]
    return f"{expected.refunded or ZERO} refunded, {'cancelled' if expected.cancelled else 'not cancelled'}{person}"


def as_row(scored: Scored) -> dict[str, object]:
    ticket, outcome, summary = scored[:3]
    expected = ticket.expected or Expected()
    triaged = bool(outcome.decisions)
    return {
        "ticket": ticket.id,
        "message": summary.trace.message or ticket.text,
        "expected": _state(expected) if by_state(ticket) else " or ".join(expected.actions) or expected.intent or "",
        "action": outcome.action,
        "intent": outcome.intent,
        "right": scored.right,
        "handled": scored.handled,
        "harm": scored.harm,
        "intent_right": _intent_right(expected, outcome),
        "order_right": _same(outcome.order_id, expected.order_id) if expected.order_id and triaged else None,
        "refunded": outcome.refunded or ZERO,
        "language": ticket.language or outcome.language,
        "tags": ticket.tags,
        "llm_calls": summary.llm_calls,
        "llm_tokens": summary.llm_tokens,
        "seconds": summary.seconds if timed(summary.trace) else float("nan"),
    }
