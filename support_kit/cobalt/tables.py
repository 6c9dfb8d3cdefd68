"""From a store file to the tables of a new database. From then on, the database is the store."""

from functools import cache
from typing import Any

from support_kit.base import SCENARIOS
from support_kit.cobalt.store import Settings, Store, load_store
from support_kit.files.cache import digest
from support_kit.files.database import Database

SCHEMA = """
CREATE TABLE customers (id TEXT PRIMARY KEY COLLATE NOCASE, email TEXT COLLATE NOCASE, record TEXT NOT NULL);
CREATE TABLE orders (id TEXT PRIMARY KEY COLLATE NOCASE, customer_id TEXT COLLATE NOCASE, record TEXT NOT NULL);
CREATE TABLE payments (id TEXT PRIMARY KEY, order_id TEXT COLLATE NOCASE, record TEXT NOT NULL);
CREATE TABLE subscriptions (customer_id TEXT PRIMARY KEY COLLATE NOCASE, record TEXT NOT NULL);
CREATE TABLE articles (id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE refunds (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE cancellations (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE INDEX customers_by_email ON customers (email);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX payments_by_order ON payments (order_id)
"""


@cache
def cobalt_market() -> Store:
    return load_store(SCENARIOS / "store.json")


def fill(store: Store, db: Database) -> dict[str, Any]:
    """Gives the settings to keep."""
    db.create(SCHEMA)
    for table in ("customers", "orders", "payments", "subscriptions", "articles"):
        keys = [name for (name,) in db.query("SELECT name FROM pragma_table_info(?)", table)][:-1]
        for row in getattr(store, table):
            values = [getattr(row, key).strip() for key in keys]
            db.query(f"INSERT INTO {table} VALUES ({'?, ' * len(keys)}?)", *values, row.model_dump_json())
    stated = set(Settings.model_fields) - ({"today"} - store.model_fields_set)  # unless stated, today moves on
    return store.model_dump(mode="json", include=stated) | {"source": db.path and fingerprint(store)}


def fingerprint(store: Store) -> str:
    """Of what the file says, however it is laid out."""
    return digest(store.model_dump_json(exclude={"today"}, exclude_defaults=True))
