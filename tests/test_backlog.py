"""Tickets from a file never write: they are rehearsed, or they become proposals."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import DATA
from library import Library
from scripted import told

from support_kit import BadInput, Desk, Ticket, World, load_tickets
from support_kit.agent.backlog import propose, rehearse
from support_kit.files.database import ReadOnly

RELEASED = Path(__file__).parent / "released"
TWICE = Ticket(id="1", own_id=False, customer_id="C-1002", message="Order 7730 was charged twice")


def released(name, tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as old:
        old.executescript((RELEASED / name / "store.sql").read_text(encoding="utf-8"))
    return db


@pytest.mark.parametrize(("fresh", "second"), [(False, "already_refunded"), (True, "refund_issued")])
def test_a_rehearsal_shows_the_amount_and_keeps_nothing(fresh, second):
    outcomes = list(rehearse(told(), [TWICE, TWICE.model_copy(update={"id": "2"})], world := World(), fresh))
    assert [each.action for each in outcomes] == ["refund_issued", second] and outcomes[0].refunded == 49
    assert "rehearsed" in outcomes[0].flags and world.changes() == ([], [], [])


def test_a_write_becomes_a_proposal_that_a_person_carries_out():
    [outcome] = propose(told(), [TWICE], world := World())
    assert (outcome.action, outcome.refunded, world.changes().refunds) == ("needs_approval", 0, [])
    reply = Desk(world).approve(outcome.facts.handoff_id, "ada", "Sorry!").reply
    assert "refunded $49.00" in reply and reply.endswith("Sorry!") and len(world.changes().refunds) == 1


def test_a_proposal_that_the_records_have_overtaken_says_so():
    [outcome] = propose(told(), [TWICE], world := World())
    world.refund_payment("C-1002", "7730")
    assert "already been refunded" in Desk(world).approve(outcome.facts.handoff_id, "ada").reply


def test_a_proposal_holds_its_call_and_its_reply(tmp_path):
    library = Library(tmp_path / "loans.db", confirm=False)
    world, yes = library.business.world(), TWICE.model_copy(update={"message": "Renew\n\nYes"})
    list(propose(library.agent("renew"), [yes], world))
    list(propose(library.agent("both"), [TWICE.model_copy(update={"customer_id": "M-2"})], world))
    assert not library.made
    desk = Desk(world, library.business)
    replies = [desk.approve(each.id, "ada").reply for each in desk.queue()]
    assert replies[0] == "Due on day 21." and library.made == ["renew", "renew", "waive"] and not desk.queue()


@pytest.mark.parametrize(("customer", "order"), [("C-1002", "7730"), ("C-1003", "6215")])
def test_neither_a_new_row_nor_a_new_comment_reopens_a_rejected_refund(customer, order):
    first = Ticket(id="1", own_id=False, customer_id=customer, message=f"Order {order} was charged twice")
    [outcome] = propose(agent := told(order=order), [first], world := World())
    Desk(world).reject(outcome.facts.handoff_id, "ada")
    moved = first.model_copy(update={"id": "2"})
    grown = first.model_copy(update={"message": f"{first.message}\n\nHello?", "parts": (first.message, "Hello?")})
    again = list(propose(agent, [moved, grown], world))
    assert "already_handled" in again[0].flags and len(world.handoffs) == 1


@pytest.mark.parametrize("release", ["0.1.0", "763c01e"])
def test_what_an_earlier_release_handled_stays_handled(release, tmp_path):
    world = World(db=released(release, tmp_path))
    before, tickets = world.changes(), load_tickets(RELEASED / release / "tickets.jsonl")
    moved = [each.model_copy(update={"id": str(row), "own_id": False}) for row, each in enumerate(tickets, start=70)]
    assert all("already_handled" in each.flags for each in propose(told(), tickets + moved, world))
    assert world.changes() == before


def test_reading_never_migrates_and_works_on_a_read_only_file(tmp_path):
    before = (db := released("0.1.0", tmp_path)).read_bytes()
    db.chmod(0o400)
    world = World(db=ReadOnly(db))
    assert Desk(world).queue() and list(rehearse(told(), [TWICE], world)) and db.read_bytes() == before


def test_a_database_refuses_another_store_file_and_is_private(tmp_path):
    World.from_file(DATA / "harbor_lane.json", db := tmp_path / "s.db")
    (other := tmp_path / "s.json").write_text((DATA / "harbor_lane.json").read_text().replace("200.00", "900.00"))
    with pytest.raises(BadInput, match="another store file"):
        World.from_file(other, db)
    assert World.from_file(DATA / "harbor_lane.json", db).orders == World(db=db).orders
    assert os.name == "nt" or db.stat().st_mode & 0o077 == 0
