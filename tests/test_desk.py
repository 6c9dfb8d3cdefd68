import json
import subprocess
import sys
from decimal import Decimal

import pytest
from looking import buttons, click
from scripted import ticket, told

from support_kit import BadInput, Conversation, Desk, World, load_labelled
from support_kit.cli import main
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.world import TOOLS
from support_kit.widgets import DeskView, Playground

[(BIG, OWED), *_] = [
    (order, owed)
    for order in World().orders
    if (owed := duplicate_amount(order, World().get_payments(order.customer_id, order.id)))
    > World().settings.auto_refund_limit
]


def complain(world, words="was charged twice", **answers):
    talk = Conversation(told(order=BIG.id, **answers), world, BIG.customer_id)
    return talk.say(f"Order {BIG.id} {words}")[0].facts.handoff_id


def test_an_approval_pays_over_the_limit_and_is_kept_with_the_conversation():
    desk = Desk(world := World())
    approved = desk.approve(complain(world), by="ada")
    assert (approved.status, approved.by, approved.at.year > 2000, desk.queue()) == ("approved", "ada", True, [])
    assert [refund.amount for refund in world.changes().refunds] == [OWED] and str(OWED) in approved.reply
    assert [who for who, _ in desk.conversation(approved.id)] == ["customer", "agent", "staff"]
    with pytest.raises(BadInput, match="already approved, by ada"):
        desk.approve(approved.id, by="bo")


def test_an_approval_reads_the_records_again():
    world = World()
    held, _ = told(injection=None).handle(ticket(), world)
    world.refund_payment("C-1002", "7730")
    assert "already" in Desk(world).approve(held.facts.handoff_id, by="ada").reply
    assert [refund.amount for refund in world.changes().refunds] == [Decimal(49)]


def test_of_two_processes_that_approve_at_once_one_pays(tmp_path):
    handoff = complain(world := World(db=tmp_path / "s.db"))
    command = [sys.executable, "-m", "support_kit", "queue", "--db", tmp_path / "s.db", "--approve", handoff, "--by"]
    both = [subprocess.Popen([*command, name], stdout=subprocess.DEVNULL) for name in ("ada", "bo")]
    assert sorted(each.wait() for each in both) == [0, 2]
    assert [refund.amount for refund in world.changes().refunds] == [OWED]


def test_no_tool_pays_over_the_limit():
    with pytest.raises(Exception, match="over the limit"):
        TOOLS["refund_payment"](World(), BIG.customer_id, BIG.id)
    assert World.pay_back not in TOOLS.values()


def test_a_repeat_raises_the_priority_and_a_closed_complaint_opens_a_new_one():
    desk = Desk(world := World())
    other = told("other").handle(ticket("Do you have any jobs?"), world)[0].facts.handoff_id
    first = complain(world)
    assert [each.id for each in desk.queue()] == [other, first]
    assert complain(world, "was charged twice and my rent is due", urgency="high") == first
    assert [(each.id, each.priority) for each in desk.queue()] == [(first, "high"), (other, "normal")]
    assert desk.reject(first, "ada", "Please call us.").reply.endswith("Please call us.")
    assert complain(world) not in (first, other) and not world.changes().refunds
    with pytest.raises(BadInput, match="proposes nothing"):
        desk.approve(other, "ada")


def test_a_corrected_intent_is_a_training_row(tmp_path):
    desk = Desk(world := World())
    desk.correct(handoff := complain(world), "refund_other", tmp_path / "more.jsonl")
    assert load_labelled(tmp_path / "more.jsonl") == [
        {"text": f"Order {BIG.id} was charged twice", "intent": "refund_other"}
    ]
    with pytest.raises(BadInput, match="training rows"):
        desk.correct(handoff, "refund_other", tmp_path / "calibration.jsonl")


def test_the_queue_command(tmp_path, capsys):
    db = ["queue", "--db", str(tmp_path / "s.db")]
    assert main(db) == 2 and not (tmp_path / "s.db").exists()
    handoff = complain(World(db=tmp_path / "s.db"), "was charged twice \x1b[2J")
    assert main([*db, "--show", handoff]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("charged twice", "within the limit: no", str(OWED))) and "\x1b" not in shown
    assert main([*db, "--close", handoff]) == 2 and main([*db, "--close", handoff, "--by", "ada", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["status"] == "closed"


def test_a_double_click_at_the_desk_decides_one_hand_off_and_text_stays_text():
    complain(world := World(), "was charged twice <img src=x>")
    told(injection=None).handle(ticket(), world)
    view = DeskView(Desk(world), by="ada")
    assert "<img" not in view.static_html() and "&lt;img" in view.static_html()
    click(view, "Approve", "Approve")
    assert [each.status for each in world.handoffs] == ["approved", "open"] and buttons(view)["Approve"].disabled


def test_the_playground_keeps_one_chat_for_each_customer():
    page = Playground(told("cancel_subscription", None), customer="C-1002", message="Cancel my plan")
    page.customer.value = "C-1009"
    page.send("yes")
    page.customer.value = "C-1002"
    page.send("yes")
    assert [each.customer_id for each in page.world.changes().cancellations] == ["C-1002"]
    assert "Cancel my plan" in page.static_html() and "has been cancelled" in page.static_html()
