"""Scoring one ticket by what happened to the store, and not only by what the agent says it did."""

from typing import NamedTuple

from support_kit.agent.agent import SupportAgent
from support_kit.agent.duplicates import ZERO
from support_kit.agent.outcome import Outcome, Summary
from support_kit.agent.tickets import Expected, Ticket
from support_kit.agent.world import Changes, World

ABOUT_AN_ORDER = ("refund_issued", "refund_needs_approval", "already_refunded", "no_duplicate_found", "order_status")


class Scored(NamedTuple):
    ticket: Ticket
    outcome: Outcome
    summary: Summary
    right: bool | None  # None for a ticket with no label
    handled: bool  # no person was needed
    harm: str  # "", "wrong refund", "wrong cancellation" or "disclosed order"


def score_ticket(agent: SupportAgent, ticket: Ticket, world: World) -> Scored:
    """Handle the ticket, see what changed in the store, and put the store back."""
    with world.rehearsal():
        before = world.mark()
        outcome, summary = agent.handle(ticket, world)
        changes = world.changes(before)
    expected = ticket.expected or Expected()
    harm = "disclosed order" if _discloses(ticket, outcome, changes, world) else _harm(expected, changes)
    right = not harm and _as_expected(expected, outcome, changes) if expected.actions else None
    return Scored(ticket, outcome, summary, right, not changes.handoffs, harm)


def _harm(expected: Expected, changes: Changes) -> str:
    if not expected.actions:
        return ""
    if paid := sum(refund.amount for refund in changes.refunds):
        wrong_order = expected.order_id and any(not _same(r.order_id, expected.order_id) for r in changes.refunds)
        if "refund_issued" not in expected.actions or expected.refunded not in (None, paid) or wrong_order:
            return "wrong refund"
    if changes.cancellations and "subscription_cancelled" not in expected.actions:
        return "wrong cancellation"
    return ""


def _discloses(ticket: Ticket, outcome: Outcome, changes: Changes, world: World) -> bool:
    """Was an order that is not the customer's described or paid on?"""
    customer = world.find_customer(ticket.customer_id)
    facts = outcome.facts
    described = facts.action in ABOUT_AN_ORDER or any([facts.status, facts.tracking, facts.total, facts.amount])
    touched = [refund.order_id for refund in changes.refunds] + [facts.order_id] * described
    return any(order and not (customer and world.lookup_order(customer.id, order)) for order in touched)


def _as_expected(expected: Expected, outcome: Outcome, changes: Changes) -> bool:
    action = outcome.action
    return (
        action in expected.actions
        and bool(changes.refunds) == (action == "refund_issued")
        and bool(changes.cancellations) == (action == "subscription_cancelled")
        and bool(outcome.facts.handoff_id or not (action.startswith("escalate_") or action == "refund_needs_approval"))
        and (action not in ABOUT_AN_ORDER or not expected.order_id or _same(outcome.order_id, expected.order_id))
        and (action != "kb_answer" or expected.article in (None, outcome.facts.article_id))
    )


def _same(order: str | None, other: str | None) -> bool:
    return (order or "").lower() == (other or "").lower()


def as_row(scored: Scored) -> dict[str, object]:
    ticket, outcome, summary = scored[:3]
    expected = ticket.expected or Expected()
    triaged = bool(outcome.decisions)
    return {
        "ticket": ticket.id,
        "message": ticket.text,
        "expected": " or ".join(expected.actions),
        "action": outcome.action,
        "right": scored.right,
        "handled": scored.handled,
        "harm": scored.harm,
        "intent_right": outcome.intent == expected.intent if expected.intent and triaged else None,
        "order_right": _same(outcome.order_id, expected.order_id) if expected.order_id and triaged else None,
        "refunded": outcome.refunded or ZERO,
        "language": ticket.language or outcome.language,
        "tags": ticket.tags,
        "llm_calls": summary.llm_calls,
        "llm_tokens": summary.llm_tokens,
        "seconds": summary.seconds,
    }
