"""Records that the agent must not misread. Each case is Cobalt Market's order 7730, paid twice, with one change."""

import json
from datetime import date
from decimal import Decimal

import pytest
from scripted import ticket, told
from stores import parse_store

from support_kit import BadInput, World
from support_kit.agent.tools import Refused
from support_kit.base import SCENARIOS

FIRST, SECOND, ORDER, SHIPPED = ("payments", 0), ("payments", 1), ("orders", 0), ("orders", 1)
MEMBERSHIP = ("subscriptions", 1)


def store(*records, **changes):
    document = json.loads((SCENARIOS / "store.json").read_bytes())
    for table, row in records:
        document[table][row].update(changes)
    return document


def world_with(*records, **changes):
    return World(parse_store(store(*records, **changes)))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (store(SECOND, currency="EUR"), "payments, row 2: 'EUR' is not the store's currency, USD"),
        (store(ORDER, **{"Currency Code": "gbp"}), "orders, row 1: 'GBP' is not"),
        (store(SECOND, paid_back="49.01"), "payments, row 2: paid_back, 49.01, is more than the amount"),
    ],
)
def test_refused(document, cause):
    with pytest.raises(BadInput, match=cause):
        parse_store(document)


def test_unknown_fields_are_named(caplog):
    parse_store(store(FIRST, SECOND, currency="usd"))
    assert not caplog.text
    parse_store({**store(SECOND, ORDER, amount_refunded="49.00"), "refunds": []})
    assert "not read: refunds, orders.amount_refunded, payments.amount_refunded." in caplog.text


@pytest.mark.parametrize(
    ("records", "changes", "reason"),
    [
        ([SECOND], {"amount_refunded": "49.00"}, "unknown field amount_refunded"),
        ([SECOND], {"dispute": "dp_1"}, "unknown field dispute"),
        ([FIRST, SECOND], {"refunded": True}, "unknown field refunded"),
        ([FIRST, SECOND], {"credit": "$10.00"}, "unknown field credit"),
        ([SECOND], {"status": "Chargeback"}, "status of P-502 is chargeback"),
        ([SECOND], {"status": "pending"}, "a further charge is pending"),
        ([SECOND], {"status": "authorized"}, "a further charge is pending"),
        ([SECOND], {"status": "refunded", "paid_back": 9}, "9.00 of 49.00 paid back"),
        ([SECOND], {"amount": "49.50"}, "49.50 too much was paid"),
        ([ORDER], {"status": "lost"}, "order's status is lost"),
    ],
)
def test_a_refund_on_unclear_records_goes_to_a_person(records, changes, reason):
    world = world_with(*records, **changes)
    outcome, _ = told().handle(ticket(), world)
    refunds, _, [handoff] = world.changes()
    assert outcome.action == "escalate_support" and not refunds and reason in handoff.reason


@pytest.mark.parametrize("changes", [{"method": "visa"}, {"amount_refunded": "0.00", "disputed": False, "notes": {}}])
def test_a_harmless_unknown_field_stops_no_refund(changes):
    assert told().handle(ticket(), world_with(FIRST, SECOND, **changes))[0].refunded == Decimal("49.00")


def test_the_tools_refuse_whoever_calls_them():
    with pytest.raises(Refused, match="amount_refunded"):
        world_with(SECOND, amount_refunded=49).pay_back("C-1002", "7730", limit=None)
    with pytest.raises(Refused, match="status is trialing"):
        world_with(MEMBERSHIP, status="trialing").cancel_subscription("C-1002")


@pytest.mark.parametrize(
    ("record", "status", "intent", "action"),
    [
        (MEMBERSHIP, "trialing", "cancel_subscription", "escalate_support"),
        (MEMBERSHIP, "Past due", "cancel_subscription", "escalate_support"),
        (MEMBERSHIP, "canceled", "cancel_subscription", "no_subscription_found"),
        (ORDER, "lost", "order_status", "escalate_support"),
    ],
)
def test_statuses(record, status, intent, action):
    assert told(intent).handle(ticket(), world_with(record, status=status))[0].action == action


@pytest.mark.parametrize(("eta", "is_said"), [("2026-11-19", False), ("2026-11-20", True)])
def test_a_past_day_is_not_expected(eta, is_said):
    outcome, _ = told("order_status", order="7731").handle(ticket("Where is 7731?"), world_with(SHIPPED, eta=eta))
    assert outcome.action == "order_status" and ("expected" in outcome.reply) == is_said


def test_a_database_does_not_freeze_today():
    world = World(parse_store({**store(), "today": None}))
    assert world.settings.today == date.today() and "today" not in world.db.query("SELECT * FROM settings")[0][0]


@pytest.mark.parametrize(
    ("card", "shown"),
    [
        ("4111111111114274", "4274"),
        (4111111111114274, "4274"),
        ("Visa 4111-1111-1111-4274 exp 12/2027", "4274"),
        ("4111 1111 1111 4274 12/27", "4274"),
        ("3782 822463 10005", "0005"),
        ("**** 4274 (debit)", "4274"),
        (74, "0074"),
        ("4111 11** **** ****", None),
        ("PayPal", None),
    ],
)
def test_only_the_last_four_digits_of_a_card_are_kept(card, shown):
    assert [p.card for p in world_with(FIRST, SECOND, card=card).get_payments("C-1002", "7730")] == [shown] * 2


def test_a_database_with_what_a_file_may_no_longer_hold_still_opens(tmp_path):
    change = (
        "UPDATE payments SET record = json_set(record, '$.card', '4111111111114274', '$.paid_back', ?) WHERE id = ?"
    )
    World(db=tmp_path / "s.db").db.query(change, "60.00", "P-502")
    world = World(db=tmp_path / "s.db")
    assert told().handle(ticket(), world)[0].action == "escalate_support"
    assert world.get_payments("C-1002", "7730")[1].card == "4274"
