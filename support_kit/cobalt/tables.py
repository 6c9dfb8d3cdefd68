"""The store in SQLite. A store file fills a new database, and from then on the database is the store."""

from functools import cache, partial
from typing import Any, NamedTuple, Self

from support_kit.agent.ledger import Ledger
from support_kit.base import SCENARIOS, BadInput, Frozen
from support_kit.cobalt.store import KEYS, Customer, Order, Payment, Refund, Settings, Store, Subscription, load_store
from support_kit.decide import Question
from support_kit.files.articles import Article
from support_kit.files.cache import digest
from support_kit.files.database import Database
from support_kit.files.storage import PathLike, is_path
from support_kit.records import Handoff


class Changes(NamedTuple):
    refunds: list[Refund]
    cancellations: list[Subscription]
    handoffs: list[Handoff]


class Tables(Ledger):
    """`World` adds the tools, which ask whose a record is. Nothing here does."""

    settings: Settings

    def __init__(self, store: Store | None = None, db: PathLike | None = None) -> None:
        """Cobalt Market unless another store is given; in memory unless `db` names a file, which keeps its state."""
        if is_path(store):
            raise BadInput(f"{store}: open a store file with World.from_file(path), or a database with World(db=path).")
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

    def find_customer(self, id_or_email: str | None) -> Customer | None:
        if not (key := (id_or_email or "").strip()):
            return None
        by_id = self.find(Customer, "customers WHERE id = ?", key)
        found = by_id or self.find(Customer, "customers WHERE email = ?", key)
        return found[0] if len(found) == 1 else None  # an address that two customers share identifies neither

    def _orders(self, condition: str, *values: str) -> list[Order]:
        found, today = self.find(Order, f"orders WHERE {condition}", *values), self.settings.today
        return [order.replacing(eta=None) if order.eta and order.eta < today else order for order in found]

    def _payments(self, order: Order) -> list[Payment]:
        payments = self.find(Payment, "payments WHERE order_id = ? ORDER BY rowid", order.id)
        return sorted(payments, key=lambda payment: payment.captured_at.timestamp() if payment.captured_at else 0)

    def _add(self, table: str, record: Frozen) -> None:
        self.db.query(f"INSERT INTO {table} (record) VALUES (?)", record.model_dump_json())

    def _update(self, table: str, key: str, record: Frozen) -> None:
        self.db.query(f"UPDATE {table} SET record = ? WHERE {KEYS[table][0]} = ?", record.model_dump_json(), key)

    # For the people who run the store. The agent does not call these.

    def changes(self) -> Changes:
        return Changes(self.find(Refund, "refunds"), self.find(Subscription, "cancellations"), self.handoffs)

    @property
    def customers(self) -> list[Customer]:
        return self.find(Customer, "customers")

    @property
    def orders(self) -> list[Order]:
        return self.find(Order, "orders")

    def __repr__(self) -> str:
        return f"<World: {self.settings.store}>"


@cache
def cobalt_market() -> Store:
    return load_store(SCENARIOS / "store.json")


def fill(store: Store, db: Database) -> dict[str, Any]:
    """Make the tables, and give the settings to keep. A row holds its record as JSON, beside its keys."""
    for table in ("refunds", "cancellations"):
        db.query(f"CREATE TABLE {table} (number INTEGER PRIMARY KEY, record TEXT NOT NULL)")
    for table, keys in KEYS.items():
        columns = ", ".join(f"{key} TEXT COLLATE NOCASE" for key in keys)
        db.query(f"CREATE TABLE {table} ({columns}, record TEXT NOT NULL, PRIMARY KEY ({keys[0]}))")
        for key in keys[1:]:
            db.query(f"CREATE INDEX {table}_by_{key} ON {table} ({key})")
        for row in getattr(store, table):
            values = [getattr(row, key).strip() for key in keys]
            db.query(f"INSERT INTO {table} VALUES ({'?, ' * len(keys)}?)", *values, row.model_dump_json())
    stated = set(Settings.model_fields) - ({"today"} - store.model_fields_set)  # unless stated, today moves on
    return store.model_dump(mode="json", include=stated) | {"source": db.path and fingerprint(store)}


def fingerprint(store: Store) -> str:
    """Of what the file says, however it is laid out."""
    return digest(store.model_dump_json(exclude={"today"}, exclude_defaults=True))
