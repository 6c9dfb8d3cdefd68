import json
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stores import parse_store

from support_kit.base import BadInput
from support_kit.cobalt.store import load_store
from support_kit.cobalt.world import World

WORLD = Path(__file__).parent / "exports" / "world.json"


def store_with(table=None, row=0, **changes):
    document = json.loads(WORLD.read_bytes())
    (document[table][row] if table else document).update(changes)
    return document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "store.json"
    path.write_bytes(json.dumps(store_with(store="Café Müller"), ensure_ascii=False).encode(encoding))
    assert load_store(path).store == "Café Müller"


@pytest.mark.parametrize(
    "typed",
    [1249, 1249.0, "1,249.00", "1.249,00", "1\xa0249", "$1,249", "USD 1249", "1249 dollars", "1249,-", "1.249E+03"],
)
def test_amounts(typed):
    assert parse_store(store_with("orders", total=typed)).orders[0].total == Decimal("1249.00")


@pytest.mark.parametrize(
    "typed",
    [
        "2026-11-02",
        "2026/11/2",
        "2.11.2026",
        "Nov 2, 2026",
        "2-Nov-26",
        "2 de noviembre de 2026",
        "2026-11-02 09:00 CET",
    ],
)
def test_dates(typed):
    assert parse_store(store_with("orders", placed_at=typed)).orders[0].placed_at == date(2026, 11, 2)


@pytest.mark.parametrize("typed", ["2026-11-02 09:00", "2026-11-02T10:00+01:00", "2 Nov 2026 11:00 GMT+2"])
def test_moments(typed):
    payment = parse_store(store_with("payments", captured_at=typed)).payments[0]
    assert payment.captured_at == datetime(2026, 11, 2, 9, tzinfo=UTC)


def test_keys_ids_and_labels_as_typed():
    order = {"ID": 7730.0, "customerId": "c-1", "Total": "1.249 €", "Status": "Shipped ", "Items": "Kettle", "eta": ""}
    document = {
        "Store": "S",
        "Currency": "eur",
        "Auto refund limit": 50,
        "Customers": [{"id": "C-1"}],
        "Orders": [order],
    }
    (read,) = parse_store(document).orders
    assert (read.id, read.total, read.status, read.items, read.eta) == ("7730", 1249, "shipped", ("Kettle",), None)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (store_with("orders", total="1.249"), "orders, row 1, total: '1.249' is ambiguous"),
        (store_with("orders", total="$0,249"), "ambiguous"),
        (store_with("orders", total="49 €"), "not the store's currency"),
        (store_with("orders", total=-1), "not an amount"),
        (store_with("orders", total="٤٩"), "not an amount"),
        (store_with("orders", placed_at="02/11/2026"), "ambiguous"),
        (store_with("orders", placed_at="November 2026"), "incomplete"),
        (store_with("orders", customer_id="H-9"), "orders, row 1: refers to the customer H-9"),
        (store_with("payments", order_id="99999"), "payments, row 1: refers to the order 99999"),
        (store_with("customers", 1, id="h-1"), "customers, row 2: the id h-1 is repeated"),
        (store_with(order_id_pattern="("), "not a regular expression"),
        (store_with(order_id_pattern=r"A\d+"), "does not match order_id_pattern"),
        (store_with(format=2), "format 2 is newer"),
        ([], "one JSON object"),
    ],
)
def test_a_refusal_names_the_cause(document, cause):
    with pytest.raises(BadInput, match=cause):
        parse_store(document)


PIECES = [*"0129.,-/:+ $€ETZ(", "2026", "Nov", "UTC", "am", "9" * 30]
VALUES = (
    st.none() | st.booleans() | st.floats() | st.integers() | st.lists(st.integers(), max_size=2) | st.text(max_size=9)
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.sampled_from([None, "orders", "payments"]),
    st.sampled_from(["id", "total", "amount", "eta", "captured_at", "today", "format", "currency", "orders", "status"]),
    VALUES | st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
)
def test_any_value_ends_in_a_store_or_a_refusal(table, field, value):
    with suppress(BadInput):
        assert parse_store(store_with(table, **{field: value})).customers


def test_a_path_in_place_of_a_store_names_the_two_ways_to_open_a_file():
    with pytest.raises(BadInput, match=r"World\.from_file\(path\).*World\(db=path\)"):
        World("store.json")
