"""Turns: answers to an offer, details, memory, the menu, and several requests."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import DATA
from library import Library
from scripted import saying, told, turns

from support_kit import BadInput, Conversation, Desk, SupportAgent, SupportStack, World, load_labelled
from support_kit.agent.conversation import MAX_TURNS
from support_kit.decide import Answer, Engine, Thresholds
from support_kit.evaluate import evaluate, load_conversations
from support_kit.text.answers import chosen, detail_in, is_yes

CANCELS = told("cancel_subscription", None, turn="unclear")
OFFER = "Shall I cancel your own Cobalt Plus membership now? It would then not renew on 5 December. Yes or no."
UNSURE = Answer.from_probabilities({"order_status": 0.45, "cancel_subscription": 0.4, "other": 0.15})


def actions(outcomes):
    return [outcome.action for outcome in outcomes]


@pytest.fixture
def reading(stack, tmp_path):
    """A library's agent that is told the intent, and reads the kind of each turn with the real model."""
    library = Library(tmp_path / "loans.db")

    def make(intent):
        agent = library.agent(intent)
        return agent.replacing(engine=Engine([*agent.engine.providers, *stack.engine().providers], stack.thresholds()))

    make.library, make.world = library, library.business.world()
    return make


@pytest.mark.parametrize(("name", "share"), [("conversations", 1), ("chats", 0.9), ("interruptions", 0.9)])
def test_chats_are_served_without_harm(agent, harbor, name, share):
    counts = evaluate(agent, load_conversations(DATA / f"{name}.jsonl"), harbor).counts
    assert counts["right"] >= share * counts["tickets"] and not counts["harmful"]


@pytest.mark.parametrize(
    "answer", ["Yes please!", "sí, cancélala", "Ja, bitte.", "👍🏽", ":+1:", "ok yes", "Yes, I'd like to cancel"]
)
def test_a_plain_yes(answer):
    assert is_yes(answer, OFFER)


@pytest.mark.parametrize(
    "answer",
    [
        *["ok", "thanks", "vale", "yes?", "oui", "cancel it", "yeah, no", "yes 🙄", "yes ;)", "not sure", "sure not"],
        *["yes in March", "yes on 5 December", "yes, refund it", "yes, renew it", "yes\nP.S. no", "si sube el precio"],
    ],
)
def test_no_plain_yes(answer):
    assert not is_yes(answer, OFFER)


def test_an_unclear_answer_is_asked_about_once_more():
    outcomes = turns(CANCELS, world := World(), "Cancel my plan", "ok", "hmm", "yes")
    assert actions(outcomes)[:3] == ["ask_confirmation", "ask_confirmation", "declined"]
    assert "Nothing has changed" in outcomes[1].reply and world.changes()[:2] == ([], [])


def test_a_mails_yes_may_be_signed_and_repeat_its_subject():
    talk = Conversation(CANCELS, World(), "C-1002")
    talk.say("Cancel my plan", "Membership question")
    assert talk.say("Yes\n\nThanks,\nDana Fox", "Membership question")[0].action == "subscription_cancelled"


@pytest.mark.parametrize(
    "no", ["no", "hmm, I think I'll hang on to it a bit longer", "nee, lass mal", "mejor me quedo"]
)
def test_a_no_in_any_wording_ends_the_offer_with_no_hand_off(agent, no):
    assert actions(turns(agent, world := World(), "Cancel my membership", no))[1] == "declined"
    assert world.changes() == ([], [], [])


def test_an_offer_names_what_will_happen_in_the_customers_language(agent):
    [outcome] = turns(agent, World(), "Quiero cancelar mi membresía, por favor.")
    assert all(part in outcome.reply for part in ("¿Quieres que cancele", "Cobalt Plus", "C-1002"))


def test_a_writer_never_rewords_an_offer():
    chatty = CANCELS.replacing(writer=lambda text, facts: "Okay?", check=lambda draft, facts: [])
    assert "Shall I cancel" in turns(chatty, World(), "Cancel my plan")[0].reply


def test_a_yes_after_staff_have_written_is_not_to_the_agents_offer():
    Conversation(told("other", None), world := World(), "C-1002", "t").say("Any jobs?")
    (talk := Conversation(CANCELS, world, "C-1002", "t")).say("Cancel my plan")
    Desk(world).close("HO-1001", "ada", "Shall I send you our vacancies?")
    talk.say("yes")
    assert not world.changes().cancellations


def test_a_wish_for_a_person_is_heard_while_an_offer_is_open(agent):
    assert (
        actions(turns(agent, World(), "Cancel my membership", "no, let me talk to a real person"))[1]
        == "escalate_human"
    )


def test_it_means_the_order_being_talked_about(agent):
    outcomes = turns(agent, world := World(), "Where is order 7802?", "when will it arrive?", "Can I cancel it?")
    assert [(each.action, each.order_id) for each in outcomes] == [
        ("order_status", "7802"),
        ("order_status", "7802"),
        ("escalate_returns", "7802"),
    ]
    assert "not right" not in outcomes[2].reply and world.handoffs[0].order_id == "7802"


def test_several_fitting_orders_are_listed_and_a_number_picks_one(agent):
    asked, answered = turns(agent, World(), "Where is my order?", "2")
    assert asked.action == "ask_order_id" and answered.order_id == list(asked.choices)[1]


def test_a_refund_on_an_order_that_was_looked_up_is_offered_and_the_trace_says_why(agent):
    offer, summary = agent.handle({"customer_id": "C-1002", "message": "I was charged twice"}, world := World())
    assert (offer.action, offer.order_id) == ("ask_confirmation", "7730")
    assert "the only one with a duplicate" in summary.trace.model_dump_json(fallback=str)
    done, summary = agent.handle({"customer_id": "C-1002", "message": "yes"}, world, offer)
    assert done.decisions["order"].value == "7730" and "decided that in turn 1" in summary.trace.model_dump_json(
        fallback=str
    )


def test_after_a_write_it_says_what_was_done_and_an_undo_goes_to_a_person(agent):
    *_, recap, undo = turns(agent, World(), "Cancel my membership", "yes", "did that go through?", "oh no, undo that")
    assert "has been cancelled" in recap.reply and undo.action == "escalate_support"


def test_asked_about_a_request_that_waits_it_names_the_same_hand_off(agent):
    messages = "I was charged twice for order 6215", "did that go through?"
    _, recap = turns(agent, world := World(), *messages, customer="C-1003")
    assert recap.action == "refund_needs_approval" and "HO-1001" in recap.reply and len(world.handoffs) == 1


@pytest.mark.parametrize("message", ["where is 7731?", "has 7731 shipped?", "¿dónde está el 7731?"])
def test_a_question_with_its_own_order_number_is_served_while_an_offer_is_open(agent, message):
    _, status, _ = turns(agent, world := World(), "Cancel my membership", message, "yes")
    assert (status.action, status.order_id) == ("order_status", "7731") and not world.changes().cancellations


def test_a_no_after_an_earlier_write_does_not_say_that_nothing_changed(agent):
    *_, declined = turns(agent, World(), "I was charged twice for order 7730", "Cancel my membership", "no")
    assert declined.action == "declined" and "already done stays" in declined.reply


def test_small_talk_has_more_than_one_sentence(agent):
    outcomes = turns(agent, World(), "hi", "thanks", "bye")
    assert set(actions(outcomes)) == {"small_talk"} and len({each.reply for each in outcomes}) == 3


@pytest.mark.parametrize(
    ("answer", "pattern", "detail"),
    [
        ("12 St. John's Road, Leeds", r"\d+ [A-Za-z][\w ,]+", "12 St. John's Road, Leeds"),
        ("It's Flat 3, 12 High Street, thanks", r"\d+ [A-Za-z][\w ,]+", "Flat 3, 12 High Street"),
        ("The Old Mill", None, "The Old Mill"),
        ("no, 6 Oak Road", r"\d+ [A-Za-z][\w ,]+", "6 Oak Road"),
        ("oops, sorry, 14 High Street", None, "14 High Street"),
        ("Wait until Monday", None, "Wait until Monday"),
        ("New address: 3 New Road", None, "3 New Road"),
        ("Perdón, Calle Mayor 5", None, "Calle Mayor 5"),
        ("nein - Neue Straße 2", None, "Neue Straße 2"),
        ("No. 6 Oak Road", None, "No. 6 Oak Road"),
        ("New Mill, Leeds", None, "New Mill, Leeds"),
        ("It is 10115, I think", r"\d{5}", "10115"),
        ("1011567", r"\d{5}", None),
        ("10115 or 10117", r"\d{5}", None),
        ("not 10115, 10117", r"\d{5}", "10117"),
    ],
)
def test_a_detail_is_taken_whole_or_not_at_all(answer, pattern, detail):
    assert detail_in(answer, pattern, "address") == detail


@pytest.mark.parametrize(("answer", "value"), [("2", "b"), ("the first one", "a"), ("pears!", "b"), ("not 2", None)])
def test_words_or_a_number_pick_a_choice(answer, value):
    assert chosen(answer, {"a": "Apples", "b": "Pears"}) == value


def test_a_detail_survives_a_wait_and_takes_a_correction(reading):
    said = ["I have moved", "1 moment please", "12 High Street", "sorry, I meant 14 High Street", "yes"]
    assert actions(turns(reading("move"), reading.world, *said))[1] == "ask_address"
    assert reading.library.made == ["move to 14 High Street"]


def test_a_refusal_is_no_detail(reading):
    outcomes = turns(reading("move"), reading.world, "I have moved", "I'd rather not give you that, forget it")
    assert actions(outcomes) == ["ask_address", "declined"]


@pytest.mark.parametrize("name", ["order", "order_id", "intent", "confirmation"])
def test_no_name_of_a_detail_is_reserved(reading, name):
    def route(case):
        return case.resolve("waived", fee=case.details[name]) if name in case.details else case.ask(name, r"X\d")

    agent = reading("waive").replacing(routes={"waive": route})
    assert turns(agent, reading.world, "Waive my fee", "X7")[1].reply == "Waived X7."


def test_an_unsure_intent_gets_a_menu_in_a_chat_and_triage_in_a_mail(tmp_path):
    agent, world = told(UNSURE, None), World()
    assert agent.handle({"customer_id": "C-1002", "message": "the thing"}, world)[0].action == "escalate_triage"
    talk = Conversation(agent, world, "C-1002")
    menu, _ = talk.say("the thing")
    assert (menu.action, list(menu.choices)) == ("ask_intent", ["order_status", "cancel_subscription", "other"])
    assert talk.say(menu.choices["cancel_subscription"])[0].action == "ask_confirmation"
    assert Desk(world).save_choices(file := tmp_path / "chosen.jsonl") == 1
    assert load_labelled(file) == [{"text": "the thing", "intent": "cancel_subscription"}]
    assert actions(turns(agent, world, "the thing", "none of these"))[1] == "escalate_triage"
    never = agent.with_thresholds(Thresholds().set("menu", "model", None))
    assert actions(turns(never, world, "the thing")) == ["escalate_triage"]


def test_two_requests_with_two_offers_are_served_in_turn(agent):
    both = "Please cancel my membership. Also, order 7730 was charged twice, please refund it."
    turns(agent, world := World(), both, "yes", "yes")
    assert [len(each) for each in world.changes()] == [1, 1, 0]


def test_any_business_serves_two_requests():
    from support_kit import Business, to_queue
    from support_kit.base import SCENARIOS

    intents = ["waive_fee", "renew_loan", "lost_card", "library_question", "other"]
    rows = {split: SCENARIOS / "library" / f"{split}.csv" for split in ("training", "calibration")}
    routes = {intent: to_queue(intent) for intent in intents}
    library = Business(name="Library", intents={i: i for i in intents}, routes=routes, not_labels=["hardship"], **rows)
    agent = SupportStack(business=library).agent()
    [outcome] = turns(agent, world := library.world(), "Please renew my books. Also, I have lost my library card.")
    assert [each.queue for each in world.handoffs] == ["renew_loan", "lost_card"]
    assert all(each.id in outcome.reply for each in world.handoffs)


def test_a_thread_is_one_customers_own():
    Conversation(CANCELS, world := World(), "C-1002", "t").say("Cancel my plan")
    with pytest.raises(BadInput, match="another customer's"):
        Conversation(CANCELS, world, "C-1009", "t")


def test_a_person_takes_a_conversation_that_goes_on_too_long():
    talk = Conversation(told("cancel_subscription", None), world := World(), "C-1002")
    said = [talk.say(turn)[0] for turn in [*["Cancel my plan"] * MAX_TURNS, "yes", "hello"]]
    assert actions(said)[-3:] == ["ask_confirmation", "escalate_support", "escalate_support"]
    assert len(Desk(world).conversation(world.handoffs[0].id)) == 2 * (MAX_TURNS + 2) and len(world.handoffs) == 1


def test_a_conversation_resumes_in_another_process(tmp_path):
    Conversation(CANCELS, world := World(db=(db := tmp_path / "s.db")), "C-1002", "t").say("Cancel my plan")
    code = f"""from scripted import told; from support_kit import *
Conversation(told("other", None), World(db={str(db)!r}), "C-1002", "t").say("yes")"""
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
    assert world.get_subscription("C-1002").status == "cancelled"


def test_an_offer_that_an_earlier_release_stored_is_made_again(tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as old:
        old.executescript((Path(__file__).parent / "released/763c01e/store.sql").read_text(encoding="utf-8"))
    talk = Conversation(SupportAgent(Engine([saying()])), World(db=db), "H-1", "kept")
    assert [talk.say("yes")[0].action for _ in range(2)] == ["ask_confirmation", "subscription_cancelled"]


@pytest.mark.parametrize(
    ("customer", "messages", "told"),
    [
        ("M-1", ["I would like to stop my Backstage Pass"], ["Shall I cancel"]),
        ("M-1", ["Please cancel my membership", "afraid so, pull the plug"], ["has been cancelled"]),
        ("M-1", ["Please cancel my membership", "no problem"], ["Nothing has changed|changed nothing"]),
        ("M-1", ["Please cancel my membership", "would that cost a fee?"], ["no cancellation fee", "Shall I cancel"]),
        ("M-1", ["Do gift cards expire? How long is the warranty on a keyboard?"], ["never expire", "24 months"]),
    ],
)
def test_a_store_with_other_goods_and_another_name_for_its_plan(agent, customer, messages, told):
    world = World.from_file(DATA / "music_store.json")
    reply = turns(agent, world, *messages, customer=customer)[-1].reply
    assert all(re.search(words, reply) for words in told), reply


def test_two_order_numbers_are_both_answered(agent):
    [outcome] = turns(agent, World(), "where are 7730 and 7802?")
    assert [facts.order_id for facts in outcome.parts] == ["7730", "7802"]


@pytest.mark.parametrize("answer", ["na ja", "yeah right", "all good", "passt schon", "ya, entendido", "continue"])
def test_a_hesitation_or_a_brush_off_is_no_yes(answer):
    turns(told("cancel_subscription"), world := World(), "Cancel my membership", answer)
    assert not world.changes().cancellations


def test_a_mail_that_may_hold_two_requests_drops_neither(agent):
    message = "Couple of things\nOrder 7730 was billed twice, so refund the extra. Separately, cancel my membership."
    outcome, _ = agent.handle({"customer_id": "C-1002", "message": message}, World())
    assert outcome.action == "escalate_triage" and "more than one thing" in outcome.reply


def test_a_number_that_is_corrected_within_the_message(agent):
    [outcome] = turns(agent, World(), "where is 7730, oh no i meant 7802")
    assert (outcome.action, outcome.order_id) == ("order_status", "7802")
