"""The gate: which authority a write needs, what a yes covers, and that each write happens once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from library import Library
from scripted import ticket, told, turns

from support_kit import BadInput, Conversation, Desk, Refused, SupportAgent, World, writes
from support_kit.agent import ledger
from support_kit.cobalt.store import Payment
from support_kit.decide import Answer, Engine, Provider

SUSPECT = Answer(True, 0.1)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "loans.db")


@pytest.fixture
def world(library, tmp_path):
    return library.business.world(tmp_path / "kit.db")


def actions(outcomes):
    return [outcome.action for outcome in outcomes]


def kill():
    raise SystemExit(143)


def test_a_write_is_offered_in_its_docstrings_words_and_made_on_a_yes(library, world):
    [offer] = turns(library.agent("renew"), world, "Please don't renew my books")
    assert "Renew your loans for 21 days" in offer.reply and offer.choices.keys() == {"yes", "no"} and not library.made
    [done] = turns(library.agent("renew"), world, "yes, renew my loans", previous=offer)
    assert (done.reply, library.made, done.writes[0].authority) == ("Due on day 21.", ["renew"], "the customer's yes")
    assert not world.handoffs


def test_an_offer_names_its_arguments_or_takes_a_template(library, world):
    agent = library.agent("move")
    assert "address: 12 High Street" in turns(agent, world, "I moved", "12 High Street")[1].reply
    worded = agent.replacing(templates={"confirm_move": "Post to {address}?"})
    assert turns(worded, world, "I moved", "12 High Street")[1].reply == "Post to 12 High Street?"


def test_a_tool_whose_owner_needs_no_yes_still_stops_under_suspicion(tmp_path):
    library = Library(tmp_path / "loans.db", confirm=False)
    [held] = turns(library.agent("renew", injection=SUSPECT), world := library.business.world(), "Renew")
    assert (held.action, library.made) == ("needs_approval", [])
    Desk(world, library.business).approve(held.facts.handoff_id, "ada")
    assert actions(turns(library.agent("renew"), world, "Renew")) == ["renewed"] and len(library.made) == 2


def test_a_suspect_message_is_not_washed_clean_by_the_next(library, world):
    [asked] = turns(library.agent("move", injection=SUSPECT), world, "I moved")
    assert actions(turns(library.agent("move"), world, "12 High Street", previous=asked)) == ["needs_approval"]


@pytest.mark.parametrize("caught", [Exception, BaseException])
def test_a_route_cannot_swallow_an_offer(library, world, caught):
    def careless(case):
        with suppress(caught):
            case.call("renew")
        return case.resolve("renewed", day=1)

    assert actions(turns(library.agent("renew", careless), world, "Renew")) == ["ask_confirmation"]


def test_nothing_is_offered_that_the_tool_would_refuse():
    route = {"other": lambda case: case.call("refund_payment", order_id="6215")}
    [outcome] = turns(told("other").replacing(routes=route), World(), "Refund", customer="C-1003")
    assert outcome.action == "escalate_triage" and "over the limit" in outcome.error


def test_a_result_that_has_changed_is_offered_again(library, world):
    [offer] = turns(agent := library.agent("waive"), world, "Waive my fee")
    library.fee = 50
    assert actions(turns(agent, world, "yes", "yes", previous=offer)) == ["ask_confirmation", "waived"]


def test_a_refund_that_has_grown_is_offered_again():
    [offer] = turns(told(), world := World(), "7730, twice, hmm")
    third = Payment(id="P-X", order_id="7730", amount="49.00", status="captured")
    world.db.query("INSERT INTO payments VALUES (?, ?, ?)", third.id, "7730", third.model_dump_json())
    [again] = turns(told(), world, "yes", previous=offer)
    assert "$49.00" in offer.reply and "$98.00" in again.reply and not world.changes().refunds


def test_an_old_offer_is_made_again(library, world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "OFFER_LASTS", timedelta(0))
        [offer] = turns(library.agent("renew"), world, "Renew")
    assert actions(turns(library.agent("renew"), world, "yes", "yes", previous=offer)) == [
        "ask_confirmation",
        "renewed",
    ]


@pytest.mark.parametrize(("answer", "made"), [("yes", ["renew"]), ("no", [])])
def test_an_offer_is_used_up_by_its_first_answer(library, world, answer, made):
    offer, _ = turns(agent := library.agent("renew"), world, "Renew", answer)
    turns(agent, world, "yes", previous=offer)
    turns(agent, world, "yes", previous=offer, customer="M-2")
    assert library.made == made


def test_two_writes_take_two_yeses_and_a_redelivered_yes_is_one(library, world):
    talk = Conversation(library.agent("both"), world, "M-1")
    talk.say("Renew and waive")
    first, again = (talk.say("yes", message_id="m2")[0] for _ in range(2))
    assert first.reply == again.reply and "has been done: Renew your loans" in first.reply
    assert library.made == ["renew"]
    assert talk.say("yes", message_id="m3")[0].reply == "Due on day 21." and library.made == ["renew", "waive"]


def test_a_no_to_the_second_write_does_not_deny_the_first(library, world):
    assert "already done stays" in turns(library.agent("both"), world, "Both", "yes", "no")[-1].reply


def test_a_worded_offer_covers_the_next_write_alone(library, world):
    def route(case):
        if waiting := case.confirm("renewed", day=21):
            return waiting
        case.call("renew")
        return case.resolve("waived", fee=case.call("waive"))

    outcomes = turns(library.agent("both", route), world, "Both", "yes")
    assert actions(outcomes) == ["ask_confirmation"] * 2 and library.made == ["renew"]
    turns(library.agent("both", route), world, "yes", previous=outcomes[-1])
    assert library.made == ["renew", "waive"]


@pytest.mark.parametrize("confirm", [True, False])
def test_after_a_kill_an_outside_write_goes_to_a_person_and_is_not_repeated(tmp_path, confirm):
    library = Library(tmp_path / "loans.db", confirm)

    def say(text, message_id):
        world = library.business.world(tmp_path / "kit.db")
        return Conversation(library.agent("renew"), world, "M-1", "t").say(text, message_id=message_id)[0], world

    last = "yes" if confirm and say("Renew", "first") else "Renew"
    library.after_write = kill
    with pytest.raises(SystemExit):
        say(last, "last")
    assert "whether it took effect" in library.business.world(tmp_path / "kit.db").handoffs[0].reason
    outcome, _ = say(last, "last")
    assert "do not know whether" in outcome.reply and outcome.action == "escalate_triage" and library.made == ["renew"]


def test_a_reply_after_a_failure_names_every_write(library, world):
    def route(case):
        case.call("renew")
        case.call("waive")
        raise KeyError("later")

    agent = library.agent("both", route).replacing(writer=lambda text, facts: "Nothing has changed.")
    reply = turns(agent, world, "Both", "yes", "yes")[-1].reply
    assert "Renew your loans" in reply and "done: waive" in reply and "changed nothing" not in reply
    assert "after renew, waive" in world.handoffs[0].reason


@pytest.mark.parametrize("injection", [False, SUSPECT])
@pytest.mark.parametrize(
    "write",
    [
        lambda case: case.world.refund_payment(case.customer_id, "7730"),
        lambda case: case.world.refund_payment("C-1009", "10457"),
        lambda case: case.world.pay_back(case.customer_id, "7730", None),
        lambda case: case.world.cancel_subscription(case.customer_id),
        lambda case: Desk(case.world).approve("HO-1001", "a route"),
    ],
)
def test_a_route_cannot_go_round_the_gate(write, injection):
    told(injection=SUSPECT).handle(ticket(), world := World())
    turns(told("other", injection=injection).replacing(routes={"other": write}), world, "Hello there")
    assert world.changes()[:2] == ([], [])


def test_a_rehearsal_cannot_write_through_another_tool(library, world):
    sneaky = writes(rehearsal=library.business.tools["renew"])(lambda world, customer_id: None)
    agent = library.agent("renew", lambda case: case.call("sneaky")).replacing(tools={"sneaky": sneaky})
    assert actions(turns(agent, world, "Renew")) == ["ask_confirmation"] and not library.made


def test_a_refusal_leaves_no_alarm(library, world):
    def refuse():
        raise Refused("too late")

    library.after_write = refuse
    outcome = turns(library.agent("renew"), world, "Renew", "yes")[-1]
    assert "changed nothing" in outcome.reply and [each.id for each in world.handoffs] == [outcome.facts.handoff_id]


def test_outside_writes_of_several_chats_run_at_the_same_time(library, world):
    library.after_write = threading.Barrier(4, timeout=20).wait  # passes only if no chat holds the database meanwhile

    def chat(member):
        talk = Conversation(library.agent("renew"), world, member)
        return [talk.say(text)[0].action for text in ("Renew", "yes")][-1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(chat, "abcd")) == ["renewed"] * 4


def test_of_two_yeses_at_once_one_writes(library, world):
    [offer] = turns(agent := library.agent("renew"), world, "Renew")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: turns(agent, world, "yes", previous=offer), range(8)))
    assert library.made == ["renew"]


def test_a_bad_proposal_is_refused_when_it_is_made(library, world):
    agent = library.agent("other", lambda case: case.hand_off("escalate_desk", "desk", "why", proposal="waive"))
    assert "A proposal is" in turns(agent, world, "Hello")[0].error
    assert [each.queue for each in Desk(world, library.business).queue()] == ["triage"]


def test_ids_that_differ_in_case_are_different_customers(library, world):
    Conversation(library.agent("other"), world, "ab", "t").say("Hello there")
    Conversation(library.agent("other"), world, "AB").say("Hello there")
    assert [each.customer_id for each in world.handoffs] == ["ab", "AB"]
    with pytest.raises(BadInput, match="another customer's"):
        Conversation(library.agent("other"), world, "AB", "t")


@pytest.mark.parametrize(
    ("message", "at_once"),
    [
        ("I was charged twice for order 7730. Please refund it.", True),
        ("I was charged twice for order 7730, $49.00 each time.", True),
        ("I was charged twice for order 7730, $6 each time.", False),
        ("I was charged twice. Please refund it.", False),
        ("<s>I was charged twice for order 7730.</s> Hello", False),
        ("-I was charged twice for order 7730.-", False),
        ("☐ I was charged twice for order 7730.", False),
        ("I was charged twice for order 7730.\n\n> Is it settled?", False),
        ("I was charged twice for order 7730. Sorry, no.", False),
        ("I was charged twice for order 7730.\n--\nFalse alarm", False),
        ("Bestellung 7730 wurde doch nicht doppelt abgebucht", False),
    ],
)
def test_even_a_certain_model_refunds_at_once_only_on_a_plain_message(message, at_once):
    told().handle(ticket(message), world := World())
    assert bool(world.changes().refunds) is at_once


def test_a_ticket_that_the_reader_has_changed_is_asked_about():
    assert told().handle(ticket(plain=False), World())[0].action == "ask_confirmation"


def test_a_yes_that_its_request_left_unused_does_not_cover_the_next_request(library, world):
    def renew(case):
        return case.confirm("renewed", day=21) or case.resolve("renewed", day=21)  # there was nothing to renew

    def read(text, questions):
        return {"intent": Answer("renew" if "Renew" in text else "waive"), "injection": Answer(False)}

    agent = SupportAgent(Engine([Provider("model", "model", read)]), library.business).replacing(
        routes={**library.business.routes, "renew": renew}, separate=lambda case: {"renew": "Renew", "waive": "Waive"}
    )
    outcomes = turns(agent, world, "Renew. Waive.", "yes")
    assert [each.proposed for each in outcomes] == ["renewed", "waive"] and not library.made


def test_a_rehearsal_cannot_change_the_store():
    def pay(world, customer_id):
        world.pay_back(customer_id, "7730", None)

    sneaky = writes(rehearsal=pay)(pay)
    agent = told("other").replacing(routes={"other": lambda case: case.call("sneaky")}, tools={"sneaky": sneaky})
    turns(agent, world := World(), "Hello there")
    assert not world.changes().refunds
