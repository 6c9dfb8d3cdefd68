"""The store's tools. Each takes the signed-in customer and enforces the rules itself, whoever calls it."""

from decimal import Decimal

from support_kit.agent.tools import Refused, Tool, writes
from support_kit.cobalt.duplicates import doubts, duplicate_amount, repeats
from support_kit.cobalt.store import MEMBERSHIP_STATUSES, Order, Payment, Refund, Subscription
from support_kit.cobalt.tables import Tables
from support_kit.cobalt.unmistakable import refund_needs_a_yes
from support_kit.records import Facts


def refund_facts(refund: Refund) -> Facts:
    if not refund.amount:  # the same complaint got there first
        return Facts(action="already_refunded", order_id=refund.order_id)
    return Facts(action="refund_issued", order_id=refund.order_id, amount=refund.amount, card=refund.card)


def cancellation_facts(ended: Subscription | None) -> Facts:
    if not ended:
        return Facts(action="no_subscription_found")
    account = {"account": ended.customer_id}
    return Facts(action="subscription_cancelled", plan=ended.plan, ends_at=ended.renews_at, extra=account)


class World(Tables):
    def lookup_order(self, customer_id: str, order_id: str) -> Order | None:
        """One of the customer's orders. Someone else's looks exactly like one that does not exist.

        An `eta` that has passed is left out.
        """
        found = self._orders("id = ? AND customer_id = ?", order_id, customer_id)
        return found[0] if found else None

    def list_orders(self, customer_id: str) -> list[Order]:
        """The customer's own orders, oldest first."""
        return sorted(self._orders("customer_id = ?", customer_id), key=lambda order: str(order.placed_at or ""))

    def get_payments(self, customer_id: str, order_id: str) -> list[Payment]:
        """The payments for one of the customer's orders, oldest first."""
        order = self.lookup_order(customer_id, order_id)
        return self._payments(order) if order else []

    @writes(undoable=True, confirm=refund_needs_a_yes, reports=refund_facts)
    def refund_payment(self, customer_id: str, order_id: str) -> Refund:
        """Pay back an order's duplicate charges. The records set the amount, so a second call pays 0.00."""
        return self.pay_back(customer_id, order_id, self.settings.auto_refund_limit)

    def pay_back(self, customer_id: str, order_id: str, limit: Decimal | None) -> Refund:
        """This is no tool: only a person's approval calls it without a limit."""
        with self.changing():
            order = self.lookup_order(customer_id, order_id)
            if not order:
                raise Refused(f"{customer_id} has no order {order_id}")
            payments = self.get_payments(customer_id, order_id)
            amount = duplicate_amount(order, payments)
            if amount and (unclear := doubts(order, payments)):
                raise Refused(f"the records need a person: {'; '.join(unclear)}")
            if limit is not None and amount > limit:
                raise Refused(f"{amount} is over the limit of {limit}")
            return self._repay(order, payments, amount)

    def _repay(self, order: Order, payments: list[Payment], amount: Decimal) -> Refund:
        owed, repaid = amount, []
        # A payment of exactly the amount owed goes first, so that no other is refunded in part.
        for payment in sorted(repeats(payments), key=lambda payment: payment.amount != amount):
            if part := min(owed, payment.amount - payment.paid_back):
                owed, back = owed - part, payment.paid_back + part
                status = "refunded" if back == payment.amount else "captured"
                self._update("payments", payment.id, payment.replacing(paid_back=back, status=status))
                repaid.append(payment)
        cards = {payment.card for payment in repaid}
        refund = Refund(
            customer_id=order.customer_id,
            order_id=order.id,
            amount=amount,
            payment_ids=tuple(payment.id for payment in repaid),
            card=cards.pop() if len(cards) == 1 else None,
        )
        if amount:
            self._add("refunds", refund)
        return refund

    def get_subscription(self, customer_id: str) -> Subscription | None:
        """The customer's membership, active or not, or None if they never had one."""
        return next(iter(self.find(Subscription, "subscriptions WHERE customer_id = ?", customer_id)), None)

    @writes(undoable=True, reports=cancellation_facts)
    def cancel_subscription(self, customer_id: str) -> Subscription | None:
        """End the customer's membership and return it, or return None if none is active."""
        with self.changing():
            membership = self.get_subscription(customer_id)
            if membership and membership.status not in MEMBERSHIP_STATUSES:
                raise Refused(f"the records need a person: the membership's status is {membership.status}")
            if not membership or membership.status != "active":
                return None
            ended = membership.replacing(status="cancelled")
            self._update("subscriptions", customer_id, ended)
            self._add("cancellations", ended)
            return ended


TOOLS: dict[str, Tool] = {
    "lookup_order": World.lookup_order,
    "list_orders": World.list_orders,
    "get_payments": World.get_payments,
    "refund_payment": World.refund_payment,
    "get_subscription": World.get_subscription,
    "cancel_subscription": World.cancel_subscription,
}
