"""Cobalt Market as a `Business`. `SupportStack()` and `SupportAgent(engine)` mean this one."""

from support_kit.agent.business import Business
from support_kit.agent.case import Case
from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.agent.tools import Refused, writes
from support_kit.base import SCENARIOS
from support_kit.cobalt.guards import GUARDS, separate
from support_kit.cobalt.judge import ASKED_FOR, judge
from support_kit.cobalt.questions import INTENT, MENU, SECOND_REQUEST, TRIAGE
from support_kit.cobalt.recipe import CobaltModel
from support_kit.cobalt.routes import ROUTES
from support_kit.cobalt.world import TOOLS, World, cancellation_facts, refund_facts
from support_kit.files.storage import PathLike
from support_kit.records import Facts, Handoff
from support_kit.text.rules import RULE_PROVIDER

POLICY = """\
Our own rules:
- A charge twice: read the order and its payments. A duplicate is a repeated captured amount that takes the payments \
above the order's total; instalments, split, pending and failed payments are not. With none: no_duplicate_found, or \
already_refunded if one was paid back. Up to and including {limit} {currency}: call refund_payment, then done. Above \
that: refund_needs_approval, with the queue `billing`. If the customer wants no refund: escalate_support.
- Where an order is, also one that is marked delivered: read it, then order_status.
- Both need one order. Post codes, phone numbers, amounts and tracking codes are no order numbers. With no number, \
look at list_orders, and if no single order fits: ask_order_id. If the number is not on this account: order_not_found.
- A plain, present request to end the paid membership: read it. If it is active, call cancel_subscription, then done. \
If not: no_subscription_found. A negation, a threat, a condition, a later date, a pause or a how-to question is no \
such request."""


def policy(case: Case) -> str:
    return POLICY.format(limit=case.world.settings.auto_refund_limit, currency=case.world.settings.currency)


def find_customer(world: World, sender: str) -> str | None:
    customer = world.find_customer(sender)
    return customer.id if customer else None


def open_store(db: PathLike | None) -> World:
    return World(db=db)


# What a person's approval does. The records are read again, since time has passed.


@writes(undoable=True)
def approve_refund(world: World, handoff: Handoff) -> Facts:
    """Also over the limit."""
    if not (order_id := (handoff.proposal and handoff.proposal.order_id) or handoff.order_id):
        raise Refused("it names no order")
    return refund_facts(world.pay_back(handoff.customer_id, order_id, limit=None))


@writes(undoable=True)
def approve_cancellation(world: World, handoff: Handoff) -> Facts:
    return cancellation_facts(world.cancel_subscription(handoff.customer_id))


# A hand-off that the first release made holds no proposal, and is known by its queue.
APPROVALS = {"refund_issued": approve_refund, "billing": approve_refund, "subscription_cancelled": approve_cancellation}

COBALT = Business(
    name="Cobalt Market",
    intents=INTENT.options,
    questions=TRIAGE[1:],
    follow_ups=(SECOND_REQUEST, ARTICLE_ANSWERS),
    rules=RULE_PROVIDER,
    floors={"article_answers": 0.2},  # the other questions have the usual ones
    # These are set by hand. The first two only move a ticket up a queue; the third only sends it to a person.
    stated={"urgency": 0.2, "churn_risk": 0.5, "second_request": 0.75, "unmistakable": 0.8},
    policy=policy,
    test=SCENARIOS / "tickets.jsonl",
    recipe=CobaltModel,
    find_customer=find_customer,
    separate=separate,
    guards=GUARDS,
    routes=ROUTES,
    tools=TOOLS,
    approvals=APPROVALS,
    records=open_store,
    stock_replies=None,
    menu=MENU,
    asked_for=ASKED_FOR,
    judge=judge,
)
