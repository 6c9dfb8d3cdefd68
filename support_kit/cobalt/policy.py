"""What Cobalt Market's routes do in code, said in words: its own part of the system prompt in mode `tools`."""

from support_kit.agent.case import Case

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
