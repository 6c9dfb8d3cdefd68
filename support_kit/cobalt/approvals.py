"""What a person's approval does at Cobalt Market. The records are read again, since time has passed."""

from support_kit.agent.tools import Refused, writes
from support_kit.cobalt.world import World, cancellation_facts, refund_facts
from support_kit.records.facts import Facts
from support_kit.records.writes import Handoff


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
