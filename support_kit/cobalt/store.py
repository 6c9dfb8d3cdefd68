"""The store file: its records, and the checks that they hang together."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, field_validator, model_validator

from support_kit.base import BadInput, explain
from support_kit.files.articles import Article
from support_kit.files.records import Record
from support_kit.files.rows import key_of
from support_kit.files.storage import PathLike, check_format, parse_json, read_text
from support_kit.files.values import Amount, Day, Id, Label, Moment, to_label

FORMAT = 1


class Customer(Record):
    id: Id
    name: str = ""
    email: str = ""


class Order(Record):
    id: Id
    customer_id: Id
    items: Annotated[tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)] = ()
    total: Amount
    status: Label
    placed_at: Day | None = None
    delivered_at: Day | None = None
    carrier: str | None = None
    tracking: Id | None = None
    eta: Day | None = None
    note: str | None = None


class Payment(Record):
    id: Id
    order_id: Id
    amount: Amount
    card: Id | None = None
    status: Annotated[
        Literal["captured", "refunded", "failed", "pending", "authorized", "voided"], BeforeValidator(to_label)
    ]
    captured_at: Moment | None = None
    paid_back: Amount = Decimal("0.00")  # the part of a captured payment that has been refunded


class Subscription(Record):
    customer_id: Id
    plan: str
    price: Amount | None = None
    status: Label
    renews_at: Day | None = None


class Settings(Record):
    store: str
    today: Day = Field(default_factory=date.today)
    currency: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern="^[A-Za-z]{3}$")] = "USD"
    auto_refund_limit: Amount
    order_id_pattern: str = r"\d{4,6}"

    @field_validator("order_id_pattern")
    @classmethod
    def _usable(cls, pattern: str) -> str:
        pattern = pattern.strip().removeprefix("(?i)").removeprefix("^").removesuffix("$")
        try:
            if re.fullmatch(f"(?:{pattern})", ""):
                raise ValueError(f"{pattern!r} matches an empty text")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
        return pattern


class Store(Settings):
    customers: tuple[Customer, ...]
    orders: tuple[Order, ...] = ()
    payments: tuple[Payment, ...] = ()
    subscriptions: tuple[Subscription, ...] = ()
    articles: tuple[Article, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        customers = _unique("customers", "id", (customer.id for customer in self.customers))
        orders = _unique("orders", "id", (order.id for order in self.orders))
        _unique("payments", "id", (payment.id for payment in self.payments))
        _unique("articles", "id", (article.id for article in self.articles))
        _unique("subscriptions", "customer_id", (member.customer_id for member in self.subscriptions))
        _known("orders", "customer", (order.customer_id for order in self.orders), customers)
        _known("payments", "order", (payment.order_id for payment in self.payments), orders)
        _known("subscriptions", "customer", (member.customer_id for member in self.subscriptions), customers)
        for row, order in enumerate(self.orders, start=1):
            if not re.fullmatch(self.order_id_pattern, order.id, re.IGNORECASE):
                raise ValueError(
                    f"orders, row {row}: the id {order.id} does not match order_id_pattern "
                    f"({self.order_id_pattern}), so no message could name it"
                )
        return self


def _unique(table: str, column: str, ids: Iterable[str]) -> set[str]:
    seen: Counter[str] = Counter()
    for row, key in enumerate(ids, start=1):
        if first := seen[key.lower()]:
            raise ValueError(f"{table}, row {row}: the {column} {key} is repeated (first in row {first})")
        seen[key.lower()] = row
    return set(seen)


def _known(table: str, kind: str, references: Iterable[str], ids: set[str]) -> None:
    for row, key in enumerate(references, start=1):
        if key.lower() not in ids:
            raise ValueError(f"{table}, row {row}: refers to the {kind} {key}, which the store does not have")


def parse_store(document: Any, where: PathLike = "the store") -> Store:
    if not isinstance(document, dict):
        raise BadInput(f"{where}: a store is one JSON object, with customers, orders and payments in it.")
    settings = {key_of(str(key)): value for key, value in document.items()}
    check_format({"format": FORMAT, **settings}, "store", FORMAT, where)
    try:
        currency = str(settings.get("currency") or "USD").strip().upper()
        return Store.model_validate(document, context={"currency": currency})
    except ValidationError as error:
        raise BadInput(f"{where}: {explain(error)}") from None


def load_store(path: PathLike) -> Store:
    return parse_store(parse_json(read_text(path), str(path)), path)
