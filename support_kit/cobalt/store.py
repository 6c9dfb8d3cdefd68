"""The store file: its records, and the checks that they hang together."""

import re
from collections.abc import Container
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationInfo, model_validator

from support_kit.base import Frozen, log, naming
from support_kit.files.articles import Article
from support_kit.files.cache import digest
from support_kit.files.storage import PathLike, load
from support_kit.files.values import CURRENCY_KEYS, Amount, Day, Id, Label, Moment, Record, key_of, to_id

# The statuses that the agent can act on. A record with any other is kept, and its case goes to a person.
ORDER_STATUSES = ("processing", "shipped", "delayed", "delivered", "cancelled", "returned")
PAYMENT_STATUSES = ("captured", "refunded", "failed", "pending", "authorized", "voided")
MEMBERSHIP_STATUSES = ("active", "cancelled", "expired")
# Each list's own key, and then the other column that its records are looked up by.
KEYS = {
    "customers": ("id", "email"),
    "orders": ("id", "customer_id"),
    "payments": ("id", "order_id"),
    "subscriptions": ("customer_id",),
    "articles": ("id",),
}
_NOTHING = re.compile(r"[\W0]*|false|no|none|null", re.IGNORECASE)
_FIGURE_OR_YES = re.compile(r"\W*\d[\W\d]*|true|yes", re.IGNORECASE)


def _last_four(card: object) -> str | None:
    """Of `Visa 4111 1111 1111 4274, 12/27` only 4274 is kept, so nothing can show more."""
    text = re.sub(r"\b\d\d?/\d{2,4}\b|[\s-]", "", str(to_id(card)))
    found = re.search(r"(\d{4})(?![*•xX]{2})\D*$", text.zfill(4) if text.isdigit() else text)
    return found[1] if found else None


def _usable(pattern: str) -> str:
    pattern = pattern.strip().removeprefix("(?i)").removeprefix("^").removesuffix("$")
    try:
        if re.fullmatch(f"(?:{pattern})", ""):
            raise ValueError(f"{pattern!r} matches an empty text")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
    return pattern


Card = Annotated[str | None, BeforeValidator(_last_four)]
Status = Annotated[Label, AfterValidator(lambda status: "cancelled" if status == "canceled" else status)]


class Customer(Record):
    id: Id
    name: str = ""
    email: str = ""


class Order(Record):
    id: Id
    customer_id: Id
    items: Annotated[tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)] = ()
    total: Amount
    status: Status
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
    card: Card = None
    status: Status
    captured_at: Moment | None = None
    paid_back: Amount = Decimal("0.00")  # the part of a captured payment that has been refunded
    # The file's fields that the kit does not know. Of a text, a digest is kept, to compare it with other payments'.
    unread: dict[str, str] = Field(default={}, repr=False, exclude_if=lambda unread: not unread)

    @model_validator(mode="before")
    @classmethod
    def _note_unread(cls, data: Any) -> Any:
        unread = {}
        for name in cls.unknown(data) if isinstance(data, dict) else ():
            if key_of(name) not in CURRENCY_KEYS and (value := data[name]) and not _NOTHING.fullmatch(str(value)):
                unread[name] = digest(value) if isinstance(value, str) and not _FIGURE_OR_YES.fullmatch(value) else ""
        return {**data, "unread": unread} if unread else data


class Subscription(Record):
    customer_id: Id
    plan: str
    price: Amount | None = None
    status: Status
    renews_at: Day | None = None


class Refund(Frozen):
    customer_id: str
    order_id: str
    amount: Decimal
    payment_ids: tuple[str, ...] = ()
    card: Card = None


class Settings(Record):
    store: str
    today: Day = Field(default_factory=date.today)
    currency: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern="^[A-Za-z]{3}$")] = "USD"
    auto_refund_limit: Amount
    order_id_pattern: Annotated[str, AfterValidator(_usable)] = r"\d{4,6}"


class Store(Settings):
    format: int = Field(default=1, le=1, exclude=True)
    customers: tuple[Customer, ...]
    orders: tuple[Order, ...] = ()
    payments: tuple[Payment, ...] = ()
    subscriptions: tuple[Subscription, ...] = ()
    articles: tuple[Article, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _note_currency(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, dict) and info.context:
            stated = {key_of(name): value for name, value in data.items()}.get("currency")
            info.context["currency"] = str(stated or "USD").strip().upper()
        return data

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        rows: dict[tuple[str, str], int] = {}  # where each list has each key
        for table, (column, *_) in KEYS.items():
            for row, record in enumerate(getattr(self, table), start=1):
                with naming(f"{table}, row {row}"):
                    key = getattr(record, column)
                    if (first := rows.setdefault((table, key.lower()), row)) != row:
                        raise ValueError(f"the {column} {key} is repeated (first in row {first})")
                    self._check(record, rows)
        if info.context and "unknown" in info.context:
            names = ", ".join(dict.fromkeys(name.removeprefix("stores.") for name in info.context["unknown"]))
            log.warning("%s: these fields are unknown, and are not read: %s.", info.context["where"], names[:600])
        return self

    def _check(self, record: Record, known: Container[tuple[str, str]]) -> None:
        for kind in ("customer", "order"):
            if (key := getattr(record, f"{kind}_id", None)) and (f"{kind}s", key.lower()) not in known:
                raise ValueError(f"refers to the {kind} {key}, which the store does not have")
        if isinstance(record, Payment) and record.paid_back > record.amount:
            raise ValueError(f"paid_back, {record.paid_back}, is more than the amount")
        if isinstance(record, Order) and not re.fullmatch(self.order_id_pattern, record.id, re.IGNORECASE):
            raise ValueError(f"the id {record.id} does not match order_id_pattern ({self.order_id_pattern})")


def load_store(path: PathLike) -> Store:
    return load(Store, path, needs=())
