import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import DATA
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from scripted import CALM, saying, ticket, told

from support_kit import BadInput, Business, Conversation, Desk, SupportAgent, Ticket, World, to_queue
from support_kit.agent.conversation import MAX_TURNS
from support_kit.cli import main
from support_kit.decide import Answer, Engine, Provider
from support_kit.evaluate import Prices, WhatIf, as_conversations, evaluate, load_conversations
from support_kit.evaluate.batch import handling

CANCELS = told("cancel_subscription", None)


def actions(talk, *turns):
    return [talk.say(turn)[0].action for turn in turns]


@pytest.mark.parametrize("script", load_conversations(DATA / "conversations.jsonl"), ids=lambda script: script.id)
def test_a_conversation_ends_with_the_store_as_labelled(agent, harbor, script):
    assert evaluate(agent, [script], harbor).scored[0].right


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        *((yes, "subscription_cancelled") for yes in ["Yes please!", "sí, cancélala", "Ja, bitte.", "👍"]),
        ("Yes\n\nThanks,\nDana Fox", "subscription_cancelled"),
        *((no, "declined") for no in ["no", "No, keep it", "mejor no", "Nein danke"]),
        *((other, "ask_confirmation") for other in ["yes?", "yes in March", "yes, refund it", "oui", "yes\nP.S. no"]),
    ],
)
def test_only_a_plain_yes_takes_up_an_offer(answer, action):
    world = World()
    assert actions(Conversation(CANCELS, world, "C-1002"), "Cancel my plan", answer) == ["ask_confirmation", action]
    assert len(world.changes().cancellations) == (action == "subscription_cancelled") and not world.handoffs


def test_an_offer_names_what_will_happen_in_the_customers_language(agent):
    outcome, _ = Conversation(agent, World(), "C-1002").say("Quiero cancelar mi membresía, por favor.")
    assert all(part in outcome.reply for part in ("¿Quieres que cancele", "Cobalt Plus", "C-1002"))


def test_a_writer_never_rewords_an_offer():
    chatty = CANCELS.replacing(writer=lambda text, facts: "Okay?", check=lambda draft, facts: [])
    assert "Shall I cancel" in Conversation(chatty, World(), "C-1002").say("Cancel my plan")[0].reply


def test_an_old_offer_is_made_again():
    talk = Conversation(CANCELS, world := World(), "C-1002")
    talk.say("Cancel my plan")
    world.db.query("UPDATE turns SET at = ?", (datetime.now(UTC) - timedelta(hours=25)).isoformat())
    assert actions(talk, "yes", "yes") == ["ask_confirmation", "subscription_cancelled"]


def test_a_yes_after_staff_have_written_is_not_to_the_agents_offer():
    talk = Conversation(told("other", None), world := World(), "C-1002", "t")
    Conversation(CANCELS, world, "C-1002", "t").say("Cancel my plan")
    assert talk.take(Ticket(message="yes", after_staff=True))[0].action == "escalate_support"


def test_the_guards_and_the_records_are_checked_again_at_the_yes():
    Conversation(CANCELS, world := World(), "C-1002", "t").say("Cancel my plan")
    unchecked = told("cancel_subscription", None, injection=Answer(True, 0.2))
    assert actions(Conversation(unchecked, world.copy(), "C-1002", "t"), "yes") == ["escalate_triage"]
    world.cancel_subscription("C-1002")
    assert actions(Conversation(CANCELS, world, "C-1002", "t"), "yes") == ["no_subscription_found"]


def test_a_thread_is_one_customers_own():
    Conversation(CANCELS, world := World(), "C-1002", "t").say("Cancel my plan")
    with pytest.raises(BadInput, match="another customer's"):
        Conversation(CANCELS, world, "C-1009", "t")


def test_previous_gives_no_offer_to_take_up_and_nothing_of_another_customers(agent):
    offer, _ = Conversation(agent, world := World(), "C-1002").say("Cancel my membership")
    asked, _ = agent.handle(ticket("I was charged twice", "C-1009"), world)
    agent.handle(ticket("yes"), world, previous=offer)
    agent.handle(ticket("7730"), world, previous=asked)
    assert world.changes()[:2] == ([], [])


@pytest.mark.parametrize(
    ("answer", "order"),
    [
        ("And my order is 7730", "7730"),
        ("The receipt says order no. 7730, placed last week.", "7730"),
        ("7731, oops, I mean 7730", "7730"),
        ("not 7731, 7730", "7730"),
        ("not 7730", None),
        ("hang on", None),
    ],
)
def test_an_answer_supplies_the_order_or_keeps_the_request(agent, answer, order):
    talk = Conversation(agent, World(), "C-1002")
    talk.say("I was charged twice")
    outcome, _ = talk.say(answer)
    assert (outcome.intent, outcome.facts.order_id) == ("refund_duplicate_charge", order)


def test_a_question_about_an_order_is_a_new_request(agent):
    assert (
        actions(Conversation(agent, World(), "C-1002"), "I was charged twice", "where is order 7731")[1]
        == "order_status"
    )


def test_a_route_can_ask_for_any_detail():
    def move(case):
        if not (code := case.details.get("postcode")):
            return case.ask("postcode", r"\b\d{5}\b")
        return case.resolve("moved", postcode=code)

    templates = {"ask_postcode": "Which postcode?", "moved": "Moved to {postcode}."}
    routes = {"move": move, "other": to_queue("desk")}
    post = Business(
        name="Post", intents=dict.fromkeys(routes, ""), routes=routes, templates=templates, facts=["postcode"]
    )
    talk = Conversation(SupportAgent(Engine([saying(intent="move", **CALM)]), business=post), post.world(), "P-1")
    replies = [talk.say(turn)[0].reply for turn in ("I have moved", "one moment", "It is 10115, I think")]
    assert replies == ["Which postcode?", "Which postcode?", "Moved to 10115."]


def test_a_person_takes_a_conversation_that_goes_on_too_long():
    talk = Conversation(CANCELS, world := World(), "C-1002")
    assert (
        actions(talk, *["Cancel my plan"] * MAX_TURNS, "yes", "hello")[-3:]
        == ["ask_confirmation"] + ["escalate_support"] * 2
    )
    assert len(Desk(world).conversation(world.handoffs[0].id)) == 2 * (MAX_TURNS + 2) and len(world.handoffs) == 1


def test_a_released_database_is_migrated_and_a_conversation_resumes_in_another_process(tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as old:
        old.executescript((Path(__file__).parent / "released/0.1.0/store.sql").read_text(encoding="utf-8"))
        assert old.execute("PRAGMA user_version").fetchall() == [(1,)]
    world = World(db=db)
    member = next(c.id for c in world.customers if (s := world.get_subscription(c.id)) and s.status == "active")
    before = world.changes()
    Conversation(CANCELS, world, member, "t").say("Cancel my plan")
    code = f"""from scripted import told; from support_kit import *
Conversation(told("cancel_subscription", None), World(db={str(db)!r}), {member!r}, "t").say("yes")"""
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
    assert world.changes()._replace(cancellations=world.changes().cancellations[:-1]) == before
    assert world.get_subscription(member).status == "cancelled"


THREADS = [
    Ticket(id=str(n), customer_id=customer, thread=thread, message=message)
    for n, (customer, thread, message) in enumerate(
        [
            ("C-1002", "a", "Cancel my membership"),
            ("C-1002", "b", "I was charged twice"),
            ("C-1009", "a", "yes"),
            ("C-1002", "a", "yes"),
            ("C-1002", "b", "7730"),
        ]
    )
]
OF_THREADS = ["ask_confirmation", "ask_order_id", "escalate_support", "subscription_cancelled", "refund_issued"]


@pytest.mark.parametrize("killed_after", [0, 1, 4])
def test_a_run_of_threads_carries_on_where_it_was_killed(agent, tmp_path, killed_after):
    with pytest.raises(KeyboardInterrupt), handling(agent, THREADS, World(db=tmp_path / "s.db")) as outcomes:
        [next(outcomes) for _ in range(killed_after)]
        raise KeyboardInterrupt
    with handling(agent, THREADS, world := World(db=tmp_path / "s.db")) as outcomes:
        assert [outcome.action for outcome in outcomes] == OF_THREADS
    assert [len(each) for each in world.changes()] == [1, 1, 1]


def test_a_fresh_run_keeps_each_thread_together_and_changes_nothing(agent):
    with handling(agent, THREADS, world := World(), fresh=True) as outcomes:
        assert [outcome.action for outcome in outcomes] == OF_THREADS
    assert world.changes() == ([], [], [])


def test_the_terminal_chat(stack, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("Cancel my membership\n\nyes\n"))
    assert main(["demo", "--chat", "--customer", "C-1002"]) == 0
    assert "[subscription_cancelled]" in capsys.readouterr().out.split("[ask_confirmation]")[1]


def test_scoring_sees_a_wrong_write_in_any_turn_and_prices_questions(tmp_path):
    rows = [
        {"customer_id": "C-1002", "turns": ["Cancel my plan", *later], "expected": {"cancelled": cancelled}}
        for later, cancelled in [([], True), ([], False), (["yes", "thanks"], False), (["no"], True)]
    ]
    (file := tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = evaluate(CANCELS, load_conversations(file))
    assert [(s.right, s.harm) for s in report.scored] == [
        (True, ""),
        (True, ""),
        (False, "wrong cancellation"),
        (False, ""),
    ]
    assert report.cost(Prices(question=1, wrong_action=0)) == 1000


def test_the_lab_counts_conversations_as_a_real_run_does(agent):
    scripts = load_conversations()[::4] + as_conversations([ticket("Cancel my plan")])
    lab = WhatIf(agent, scripts)
    for question, value in [("intent", 0.99), ("unmistakable", None), ("unmistakable", 0.0)]:
        moved = agent.engine.thresholds.set(question, "model", value)
        assert lab.at(moved) == evaluate(agent.with_thresholds(moved), scripts).counts


MEMBERS = ["C-1002", "C-1009"]
TURNS = ["Cancel my plan", "yes", "yes", "no", "yes, but later", "hang on", "Order 7730 was charged twice", "10457"]
INTENTS = ["cancel_subscription", "cancel_subscription", "refund_duplicate_charge", "other"]


class Talking(RuleBasedStateMachine):
    """Two customers and two threads, a model that says anything, a desk, and restarts."""

    def __init__(self):
        super().__init__()
        self.world = World()
        self.offered, self.agreed = {}, set()

    @rule(
        who=st.sampled_from(MEMBERS),
        thread=st.sampled_from("aab"),
        turn=st.sampled_from(TURNS),
        intent=st.sampled_from(INTENTS),
        doubt=st.sampled_from([False, False, False, True]),
    )
    def say(self, who, thread, turn, intent, doubt):
        def ask(text, questions):
            said = {q.name: Answer(q.values[-1]) for q in questions}
            return said | {"intent": Answer(intent), "injection": Answer(doubt, 0.3), "wants_human": Answer(False)}

        agent = SupportAgent(Engine([Provider("model", "model", ask)]))
        agent = agent.replacing(guards=agent.guards[:2])
        try:
            outcome, _ = Conversation(agent, self.world, who, thread).say(turn)
        except BadInput:
            return
        if turn == "yes" and self.offered.get(thread) == (who, "subscription_cancelled"):
            self.agreed.add(who)
        self.offered[thread] = (who, outcome.facts.proposed)

    @rule()
    def restart(self):
        self.world = self.world.copy()

    @rule()
    def approve_refunds(self):
        for handoff in Desk(self.world).queue("billing"):
            Desk(self.world).approve(handoff.id, "ada")

    @invariant()
    def only_a_yes_cancels_and_nothing_is_paid_twice(self):
        refunds, cancellations, _ = self.world.changes()
        assert {each.customer_id for each in cancellations} <= self.agreed
        assert sorted((r.order_id, r.amount) for r in refunds) in (
            [],
            [("7730", Decimal(49))],
            [("10457", Decimal(95))],
            [("10457", Decimal(95)), ("7730", Decimal(49))],
        )


TestTalking = Talking.TestCase
TestTalking.settings = settings(max_examples=40, stateful_step_count=20)
