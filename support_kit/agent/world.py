"""The store and its tools. Each tool takes the signed-in customer and enforces the rules itself, whoever calls it."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel

from support_kit.agent.database import Database
from support_kit.agent.duplicates import duplicate_amount, repeats
from support_kit.agent.store import Article, Customer, Order, Payment, Settings, Store, Subscription, load_store
from support_kit.base import SCENARIOS, Displayed, Frozen
from support_kit.decide.engine import Similarity
from support_kit.decide.ngrams import spelling_similarity
from support_kit.files.cache import digest
from support_kit.files.storage import PathLike

M = TypeVar("M", bound=BaseModel)
Tool = Callable[..., Any]  # tool(world, customer_id, **arguments)
T = TypeVar("T", bound=Tool)


class Refused(Exception):
    """A tool would not do what it was asked."""


class Refund(Frozen):
    customer_id: str
    order_id: str
    amount: Decimal
    payment_ids: tuple[str, ...] = ()
    card: str | None = None


class Handoff(Frozen):
    """A ticket for a person, with all they need to carry on."""

    id: str
    customer_id: str
    queue: str
    priority: str
    message: str
    reason: str
    order_id: str | None = None
    evidence: tuple[str, ...] = ()


class Changes(NamedTuple):
    refunds: list[Refund]
    cancellations: list[Subscription]
    handoffs: list[Handoff]


def writes(tool: T) -> T:
    """Mark a tool that changes a customer's money or account. The agent will not call it under suspicion."""
    tool.writes = True  # type: ignore[attr-defined]
    return tool


@cache
def cobalt_market() -> Store:
    return load_store(SCENARIOS / "store.json")


class World(Displayed):
    def __init__(self, store: Store | None = None, db: PathLike | None = None) -> None:
        """Cobalt Market unless another store is given; in memory unless `db` names a file, which keeps its state."""
        self.db = Database(db, store or cobalt_market())
        self.settings = self._find(Settings, "settings")[0]
        self.articles = self._find(Article, "articles")
        self._in_language: dict[str, list[Article]] = {}

    @classmethod
    def from_file(cls, path: PathLike, db: PathLike | None = None) -> Self:
        return cls(load_store(path), db)

    # The tools

    def find_customer(self, id_or_email: str | None) -> Customer | None:
        if not (key := (id_or_email or "").strip()):
            return None
        found = self._find(Customer, "customers WHERE id = ?", key) or self._find(
            Customer, "customers WHERE email = ?", key
        )
        return found[0] if len(found) == 1 else None  # an address that two customers share identifies neither

    def lookup_order(self, customer_id: str, order_id: str) -> Order | None:
        """Someone else's order looks exactly like one that does not exist."""
        return next(iter(self._find(Order, "orders WHERE id = ? AND customer_id = ?", order_id, customer_id)), None)

    def get_payments(self, customer_id: str, order_id: str) -> list[Payment]:
        owned = "SELECT id FROM orders WHERE id = ? AND customer_id = ?"
        payments = self._find(Payment, f"payments WHERE order_id = ({owned}) ORDER BY rowid", order_id, customer_id)
        return sorted(payments, key=lambda payment: payment.captured_at.timestamp() if payment.captured_at else 0)

    @writes
    def refund_payment(self, customer_id: str, order_id: str) -> Refund:
        """Pay back an order's duplicate charges. The records set the amount, so a second call pays 0.00."""
        with self.transaction():
            if not (order := self.lookup_order(customer_id, order_id)):
                raise Refused(f"{customer_id} has no order {order_id}")
            payments = self.get_payments(customer_id, order_id)
            amount = owed = duplicate_amount(order, payments)
            if amount > self.settings.auto_refund_limit:
                raise Refused(f"{amount} is over the limit of {self.settings.auto_refund_limit}")
            repaid = []
            # A payment of exactly the amount owed goes first, so that no other is refunded in part.
            for payment in sorted(repeats(payments), key=lambda payment: payment.amount != amount):
                if part := min(owed, payment.amount - payment.paid_back):
                    owed, back = owed - part, payment.paid_back + part
                    status = "refunded" if back == payment.amount else "captured"
                    record = payment.model_copy(update={"paid_back": back, "status": status}).model_dump_json()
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
        return next(iter(self._find(Subscription, "subscriptions WHERE customer_id = ?", customer_id)), None)

    @writes
    def cancel_subscription(self, customer_id: str) -> Subscription | None:
        """End the customer's membership and return it, or return None if none is active."""
        with self.transaction():
            membership = self.get_subscription(customer_id)
            if not membership or membership.status != "active":
                return None
            ended = membership.model_copy(update={"status": "cancelled"})
            record = ended.model_dump_json()
            self.db.query("UPDATE subscriptions SET record = ? WHERE customer_id = ?", record, customer_id)
            self.db.query("INSERT INTO cancellations (record) VALUES (?)", record)
            return ended

    def search_kb(self, query: str, language: str = "en", similarity: Similarity | None = None) -> Article | None:
        """The help article most like the query. It may still not answer it."""
        if language not in self._in_language:
            self._in_language[language] = [article.in_language(language) for article in self.articles]
        if not (articles := self._in_language[language]):
            return None
        scores = (similarity or spelling_similarity)(query, [article.text for article in articles])
        return articles[max(range(len(articles)), key=scores.__getitem__)]

    def create_ticket(
        self,
        customer_id: str,
        queue: str,
        message: str,
        reason: str,
        priority: str = "normal",
        order_id: str | None = None,
        evidence: tuple[str, ...] = (),
        about: str | None = None,
    ) -> Handoff:
        """Hand the message to a person. The same message, or another `about` the same thing, gets the same ticket."""
        complaint = digest(customer_id.lower(), queue, order_id or "", " ".join((about or message).lower().split()))
        with self.transaction():
            if earlier := self._find(Handoff, "handoffs WHERE complaint = ?", complaint):
                handoff = earlier[0]
                if about and message not in handoff.message:  # new words on an open matter are added, not dropped
                    handoff = handoff.model_copy(update={"message": f"{handoff.message}\n\n{message}"})
                    record = handoff.model_dump_json()
                    self.db.query("UPDATE handoffs SET record = ? WHERE complaint = ?", record, complaint)
                return handoff
            [(number,)] = self.db.query("SELECT coalesce(max(number), 1000) + 1 FROM handoffs")
            handoff = Handoff(
                id=f"HO-{number}",
                customer_id=customer_id,
                queue=queue,
                priority=priority,
                message=message,
                reason=reason,
                order_id=order_id,
                evidence=evidence,
            )
            self.db.query("INSERT INTO handoffs VALUES (?, ?, ?)", number, complaint, handoff.model_dump_json())
            return handoff

    # For the people who run the store. The agent does not call these.

    def transaction(self) -> AbstractContextManager[None]:
        return self.db.transaction()

    def rehearsal(self) -> AbstractContextManager[None]:
        """Whatever happens to the store inside this block is undone at its end."""
        return self.db.transaction(keep=False)

    def copy(self) -> Self:
        """The store as it is now, in memory."""
        return copy.deepcopy(self)

    def changes(self, since: tuple[int, int, int] = (0, 0, 0)) -> Changes:
        """The refunds, cancellations and hand-offs made so far, or since a `mark()`."""
        return Changes(
            self._find(Refund, "refunds WHERE number > ?", since[0]),
            self._find(Subscription, "cancellations WHERE number > ?", since[1]),
            self._find(Handoff, "handoffs WHERE number > ?", since[2]),
        )

    def mark(self) -> tuple[int, int, int]:
        latest = ", ".join(f"(SELECT coalesce(max(number), 0) FROM {table})" for table in Changes._fields)
        refunds, cancellations, handoffs = self.db.query(f"SELECT {latest}")[0]
        return refunds, cancellations, handoffs

    @property
    def customers(self) -> list[Customer]:
        return self._find(Customer, "customers")

    @property
    def orders(self) -> list[Order]:
        return self._find(Order, "orders")

    def __repr__(self) -> str:
        return f"<World: {self.settings.store}>"

    def _find(self, model: type[M], source: str, *values: object) -> list[M]:
        return [model.model_validate_json(row) for (row,) in self.db.query(f"SELECT record FROM {source}", *values)]


TOOLS: dict[str, Tool] = {
    "lookup_order": World.lookup_order,
    "get_payments": World.get_payments,
    "refund_payment": World.refund_payment,
    "get_subscription": World.get_subscription,
    "cancel_subscription": World.cancel_subscription,
    "search_kb": lambda world, customer_id, **search: world.search_kb(**search),
    "create_ticket": World.create_ticket,
}
