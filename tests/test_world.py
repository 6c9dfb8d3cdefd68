import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from scripted import ticket, told
from stores import parse_store

from support_kit import BadInput, World
from support_kit.agent.tools import Refused
from support_kit.files.database import ReadOnly


def store_with(total, *payments):
    rows = [
        {"id": f"P{n}", "order_id": "1000", "amount": p.rstrip("rf"), "status": STATUS.get(p[-1], "captured")}
        for n, p in enumerate(payments)
    ]
    order = {"id": "1000", "customer_id": "A", "total": total, "status": "delivered"}
    document = {"store": "S", "auto_refund_limit": "100", "customers": [{"id": "A"}], "orders": [order]}
    return World(parse_store({**document, "payments": rows}))


STATUS = {"r": "refunded", "f": "failed"}


@pytest.mark.parametrize(
    ("total", "payments", "owed"),
    [
        ("49", "49 49", "49"),
        ("30", "30 30 30", "60"),
        ("98", "49 49", "0"),
        ("90", "30 30 30", "0"),
        ("90", "30 30 30 30", "30"),
        ("49", "49f 49", "0"),
        ("49", "49 49r", "0"),
        ("49", "49 49r 49", "49"),
        ("49", "49 5", "0"),
        ("50", "30 30", "10"),
        ("70", "50 10 50 10", "50"),
        ("100", "100 100", "100"),
    ],
)
def test_the_records_set_the_refund_and_it_is_paid_once(total, payments, owed):
    world = store_with(total, *payments.split())
    assert world.refund_payment("A", "1000").amount == Decimal(owed)
    assert world.refund_payment("A", "1000").amount == 0
    assert sum(refund.amount for refund in world.changes().refunds) == Decimal(owed)


def test_the_tool_itself_enforces_the_limit():
    world = store_with("100.01", "100.01", "100.01")
    with pytest.raises(Refused, match="over the limit"):
        world.refund_payment("A", "1000")
    assert not world.changes().refunds


def test_the_tools_themselves_enforce_ownership():
    world = World()
    assert world.lookup_order("C-1001", "7730") is None
    assert world.get_payments("C-1001", "7730") == []
    with pytest.raises(Refused):
        world.refund_payment("C-1001", "7730")
    assert world.lookup_order("C-1002", "7730' OR '1'='1") is None


def test_one_complaint_from_many_threads_pays_once_and_each_reply_is_true():
    world, agent = World(), told()
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda n: agent.handle(ticket(id=f"t{n}"), world)[0], range(32)))
    assert sorted(o.action for o in outcomes) == ["already_refunded"] * 31 + ["refund_issued"]
    assert sum(o.refunded for o in outcomes) == Decimal("49.00") == world.changes().refunds[0].amount


def test_one_complaint_from_many_threads_opens_one_handoff():
    world, agent = World(), told("technical_issue")
    with ThreadPoolExecutor(8) as pool:
        replies = set(pool.map(lambda _: agent.handle(ticket(), world)[0].reply, range(16)))
    [handoff] = world.changes().handoffs
    assert len(replies) == 1 and handoff.id in replies.pop()


def test_a_reworded_complaint_joins_its_open_approval():
    world, agent = World(), told(order="6215")
    for message in ("6215 charged twice", "still waiting on 6215"):
        agent.handle(ticket(message, "C-1003"), world)
    [handoff] = world.changes().handoffs
    assert handoff.message == "6215 charged twice\n\nstill waiting on 6215"


def test_a_database_keeps_its_own_state(tmp_path):
    World(db=tmp_path / "s.db").refund_payment("C-1002", "7730")
    again = World(db=tmp_path / "s.db")
    assert again.settings.store == "Cobalt Market"
    assert again.refund_payment("C-1002", "7730").amount == 0


def test_a_rehearsal_and_a_copy_leave_the_store_alone():
    world = World()
    with world.rehearsal():
        assert world.cancel_subscription("C-1002").status == "cancelled"
    world.copy().cancel_subscription("C-1002")
    assert world.get_subscription("C-1002").status == "active"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 4", "database format 4 is newer"), ("PRAGMA application_id = 1", "not made by")],
)
def test_a_newer_or_foreign_database_is_refused_by_name(tmp_path, statement, cause):
    World(db=tmp_path / "s.db").db.close()
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.execute(statement)
    with pytest.raises(BadInput, match=cause):
        World(db=tmp_path / "s.db")


def test_a_file_that_is_no_database_is_left_as_it_was(tmp_path):
    (path := tmp_path / "notes.txt").write_bytes(b"my notes " * 50)
    with pytest.raises(BadInput, match="cannot be used as a database"):
        World(db=path)
    assert path.read_bytes() == b"my notes " * 50


def test_a_database_is_read_after_a_kill_in_the_middle_of_a_write(tmp_path):
    world = World(db=tmp_path / "s.db")
    world.db.query("PRAGMA cache_size = 1")  # so the half-made change reaches the file
    with world.db.transaction(keep=False):
        world.db.query("UPDATE orders SET record = zeroblob(9000)")
        for suffix in ("", "-journal"):
            (tmp_path / f"killed.db{suffix}").write_bytes((tmp_path / f"s.db{suffix}").read_bytes())
    assert World(db=ReadOnly(tmp_path / "killed.db")).orders == world.orders
