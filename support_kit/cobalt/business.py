"""Cobalt Market as a `Business`. `SupportStack()` and `SupportAgent(engine)` mean this one."""

from support_kit.agent.business import Business
from support_kit.agent.case import Case
from support_kit.base import SCENARIOS
from support_kit.cobalt.approvals import APPROVALS
from support_kit.cobalt.guards import GUARDS, separate
from support_kit.cobalt.judge import ASKED_FOR, judge
from support_kit.cobalt.questions import FLOORS, FOLLOW_UPS, INTENT, MENU, STATED, TRIAGE
from support_kit.cobalt.recipe import CobaltModel
from support_kit.cobalt.routes import ROUTES
from support_kit.cobalt.world import TOOLS, World
from support_kit.files.storage import PathLike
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


COBALT = Business(
    name="Cobalt Market",
    intents=INTENT.options,
    questions=TRIAGE[1:],
    follow_ups=FOLLOW_UPS,
    rules=RULE_PROVIDER,
    floors=FLOORS,
    stated=STATED,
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
