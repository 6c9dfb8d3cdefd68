"""What a person's approval does at Cobalt Market. The records are read again, since time has passed."""

from support_kit.agent.ledger import Handoff
from support_kit.agent.tools import Refused
from support_kit.cobalt.world import World
from support_kit.records.facts import Facts


def approve_refund(world: World, handoff: Handoff) -> Facts:
    if not handoff.order_id:
        raise Refused("it names no order")
    refund = world.pay_back(handoff.customer_id, handoff.order_id, limit=None)
    if not refund.amount:
        return Facts(action="already_refunded", order_id=refund.order_id)
    return Facts(action="refund_issued", order_id=refund.order_id, amount=refund.amount, card=refund.card)


def approve_cancellation(world: World, handoff: Handoff) -> Facts:
    if not (ended := world.cancel_subscription(handoff.customer_id)):
        return Facts(action="no_subscription_found")
    return Facts(action="subscription_cancelled", plan=ended.plan, ends_at=ended.renews_at)


# A hand-off that an earlier release made holds no proposal, and is known by its queue.
APPROVALS = {"refund_issued": approve_refund, "billing": approve_refund, "subscription_cancelled": approve_cancellation}
