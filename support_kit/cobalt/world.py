"""The store and its tools. Each tool takes the signed-in customer and enforces the rules itself, whoever calls it."""

from decimal import Decimal
from functools import partial
from typing import NamedTuple, Self

from support_kit.agent.ledger import Ledger
from support_kit.agent.tools import Refused, Tool, writes
from support_kit.base import BadInput, Frozen
from support_kit.cobalt.duplicates import doubts, duplicate_amount, repeats
from support_kit.cobalt.store import (
    MEMBERSHIP_STATUSES,
    Card,
    Customer,
    Order,
    Payment,
    Settings,
    Store,
    Subscription,
    load_store,
)
from support_kit.cobalt.tables import cobalt_market, fill, fingerprint
from support_kit.cobalt.unmistakable import refund_needs_a_yes
from support_kit.decide import Question
from support_kit.files.articles import Article
from support_kit.files.storage import PathLike
from support_kit.records.facts import Facts
from support_kit.records.writes import Handoff


class Refund(Frozen):
    customer_id: str
    order_id: str
    amount: Decimal
    payment_ids: tuple[str, ...] = ()
    card: Card = None


class Changes(NamedTuple):
    refunds: list[Refund]
    cancellations: list[Subscription]
    handoffs: list[Handoff]


def refund_facts(refund: Refund) -> Facts:
    if not refund.amount:  # the same complaint got there first
        return Facts(action="already_refunded", order_id=refund.order_id)
    return Facts(action="refund_issued", order_id=refund.order_id, amount=refund.amount, card=refund.card)


def cancellation_facts(ended: Subscription | None) -> Facts:
    if not ended:
        return Facts(action="no_subscription_found")
    account = {"account": ended.customer_id}
    return Facts(action="subscription_cancelled", plan=ended.plan, ends_at=ended.renews_at, extra=account)


class World(Ledger):
    settings: Settings

    def __init__(self, store: Store | None = None, db: PathLike | None = None) -> None:
        """Cobalt Market unless another store is given; in memory unless `db` names a file, which keeps its state."""
        super().__init__(db, fill=partial(fill, store or cobalt_market()))
        if db and store and self.stored_settings.get("source") not in (None, fingerprint(store)):
            raise BadInput(
                f"{db}: was filled from another store file, and has kept its own records since. "
                "Name a new database for this store file, or leave the store file out."
            )
        self.settings = Settings.model_validate(self.stored_settings)
        self.articles = self.find(Article, "articles")

    @classmethod
    def from_file(cls, path: PathLike, db: PathLike | None = None) -> Self:
        return cls(load_store(path), db)

    def pattern_of(self, question: Question) -> str:
        return question.pattern or self.settings.order_id_pattern

    # The tools

    def find_customer(self, id_or_email: str | None) -> Customer | None:
        if not (key := (id_or_email or "").strip()):
            return None
        found = self.find(Customer, "customers WHERE id = ?", key) or self.find(
            Customer, "customers WHERE email = ?", key
        )
        return found[0] if len(found) == 1 else None  # an address that two customers share identifies neither

    def lookup_order(self, customer_id: str, order_id: str) -> Order | None:
        """One of the customer's orders. Someone else's looks exactly like one that does not exist.

        An `eta` that has passed is left out.
        """
        found = self._orders("id = ? AND customer_id = ?", order_id, customer_id)
        return found[0] if found else None

    def list_orders(self, customer_id: str) -> list[Order]:
        """The customer's own orders, oldest first."""
        return sorted(self._orders("customer_id = ?", customer_id), key=lambda order: str(order.placed_at or ""))

    def _orders(self, condition: str, *values: str) -> list[Order]:
        found, today = self.find(Order, f"orders WHERE {condition}", *values), self.settings.today
        return [order.replacing(eta=None) if order.eta and order.eta < today else order for order in found]

    def get_payments(self, customer_id: str, order_id: str) -> list[Payment]:
        """The payments for one of the customer's orders, oldest first."""
        order = self.lookup_order(customer_id, order_id)
        return self._payments(order) if order else []

    def _payments(self, order: Order) -> list[Payment]:
        payments = self.find(Payment, "payments WHERE order_id = ? ORDER BY rowid", order.id.strip())
        return sorted(payments, key=lambda payment: payment.captured_at.timestamp() if payment.captured_at else 0)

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
                record = payment.replacing(paid_back=back, status=status).model_dump_json()
                self.db.query("UPDATE payments SET record = ? WHERE id = ?", record, payment.id)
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
            self.db.query("INSERT INTO refunds (record) VALUES (?)", refund.model_dump_json())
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
            record = ended.model_dump_json()
            self.db.query("UPDATE subscriptions SET record = ? WHERE customer_id = ?", record, customer_id)
            self.db.query("INSERT INTO cancellations (record) VALUES (?)", record)
            return ended

    # For the people who run the store. The agent does not call these.

    def changes(self, since: tuple[int, int, int] = (0, 0, 0)) -> Changes:
        """The refunds, cancellations and hand-offs made so far, or since a `mark()`."""
        return Changes(
            self.find(Refund, "refunds WHERE number > ?", since[0]),
            self.find(Subscription, "cancellations WHERE number > ?", since[1]),
            self.find(Handoff, "handoffs WHERE number > ?", since[2]),
        )

    def mark(self) -> tuple[int, int, int]:
        latest = ", ".join(f"(SELECT coalesce(max(number), 0) FROM {table})" for table in Changes._fields)
        refunds, cancellations, handoffs = self.db.query(f"SELECT {latest}")[0]
        return refunds, cancellations, handoffs

    @property
    def customers(self) -> list[Customer]:
        return self.find(Customer, "customers")

    @property
    def orders(self) -> list[Order]:
        return self.find(Order, "orders")

    def __repr__(self) -> str:
        return f"<World: {self.settings.store}>"


TOOLS: dict[str, Tool] = {
    "lookup_order": World.lookup_order,
    "list_orders": World.list_orders,
    "get_payments": World.get_payments,
    "refund_payment": World.refund_payment,
    "get_subscription": World.get_subscription,
    "cancel_subscription": World.cancel_subscription,
}
