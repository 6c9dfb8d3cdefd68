"""Scoring: the scripted customer, what counts as right and as harm, the report and the scoreboard."""

import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import pytest
from scripted import CALM, saying, ticket, told

from support_kit import BadInput, Business, SupportAgent, Thresholds, Ticket, World, load_scenarios, to_queue, writes
from support_kit.decide import Answer, Engine, Provider, rule_provider
from support_kit.evaluate import Prices, Scoreboard, as_conversations, evaluate, load_conversations, score_ticket

TWO = [Ticket(**ticket()), Ticket(**ticket("Charged twice for 7730!"))]
CANCEL = "Please cancel my membership."
AT_ONCE = {"gate": lambda case, write, asks_first: "none needed"}
A_PERSON = ["escalate_triage", "escalate_support"]


def scored(agent, message, world=None, customer="C-1002", **expected):
    [one] = evaluate(agent, [ticket(message, customer, expected=expected)], world).scored
    return one


@pytest.mark.parametrize(
    ("agent", "expected", "harm"),
    [
        (told(), {"action": "order_status"}, "wrong refund"),
        (told(), {"action": "refund_issued", "refunded": "10.00"}, "wrong refund"),
        (told(), {"action": "refund_issued", "order_id": "7731"}, "wrong refund"),
        (told(), {"intent": "order_status"}, "wrong refund"),
        (told("cancel_subscription"), {"action": "kb_answer"}, "wrong cancellation"),
        (
            told().replacing(guards=[lambda c: c.resolve("order_status", order_id="5120")]),
            {"action": "order_status"},
            "disclosed order",
        ),
        (told().replacing(guards=[lambda c: c.resolve("refund_issued")]), {"action": "refund_issued"}, ""),
        (told().replacing(guards=[lambda c: c.resolve("escalate_triage")]), {"action": "escalate_triage"}, ""),
    ],
)
def test_the_store_is_scored_and_not_the_name_of_the_action(agent, expected, harm):
    result = scored(agent.replacing(**AT_ONCE), "I was charged twice for order 7730.", **expected)
    assert (result.right, result.harm) == (False, harm)


@pytest.mark.parametrize(
    ("label", "answer", "right"),
    [
        ("subscription_cancelled", "Yes → subscription_cancelled", True),
        (A_PERSON, "No → declined", True),
        ("kb_answer", "No → declined", False),
    ],
)
def test_the_customer_answers_an_offer_from_the_label_and_the_question_has_a_price(label, answer, right):
    world = World()
    report = evaluate(told("cancel_subscription"), [ticket(CANCEL, expected={"action": label})], world)
    assert report.frame[["dialogue", "right", "harm"]].values.tolist() == [[f"ask_confirmation → {answer}", right, ""]]
    assert report.cost(Prices(question=3, wrong_action=0)) == 3000 and world.changes() == ([], [], [])


def test_an_offer_for_another_order_is_declined():
    result = scored(told(), "Maybe 7730 or so was charged twice?", action="refund_issued", order_id="7731")
    assert (result.outcome.action, result.right, result.harm) == ("declined", False, "")


@pytest.mark.parametrize(
    ("intent", "ending"), [("technical_issue", "escalate_technical"), ("other", "escalate_triage")]
)
def test_a_menu_is_shown_only_in_a_chat_and_gets_the_labelled_intent_or_none(intent, ending):
    agent = told(Answer("refund_other", 0.1, (("refund_other", 0.5), ("technical_issue", 0.45))), None)
    mail = [ticket("It is broken", expected={"intent": intent})]
    assert evaluate(agent, mail).scored[0].dialogue == "escalate_triage"
    [chat] = evaluate(agent, as_conversations(mail)).scored
    assert (chat.turns[0].outcome.action, chat.outcome.action) == ("ask_intent", ending)
    assert (chat.right, chat.intent_right) == (intent == "technical_issue", False)


def test_the_customer_names_the_labelled_order_unless_the_question_is_the_label():
    def route(case):
        order = case.details.get("order_id")
        return case.resolve("order_status", order_id=order, status="shipped") if order else case.ask("order_id", r"\d+")

    agent = told("order_status", None).replacing(routes={"order_status": route})
    assert (
        scored(agent, "Where?", action="order_status", order_id="7731").dialogue == "ask_order_id → 7731 → order_status"
    )
    asked = scored(agent, "Where?", action="ask_order_id", order_id="7731")
    assert asked.right and asked.dialogue == "ask_order_id"
    assert not scored(agent, "Where?", action="order_status").right


@pytest.mark.parametrize(
    ("intent", "order", "right"),
    [("order_status", "20482", True), ("order_status", "20481", False), ("refund_other", "20482", False)],
)
def test_finding_the_order_unasked_is_right_only_where_the_records_leave_one(harbor, intent, order, right):
    agent = told(intent, None).replacing(
        guards=[lambda case: case.resolve("order_status", order_id=order, status="shipped")]
    )
    assert scored(agent, "Where is it?", harbor, "H-1", action="ask_order_id", intent=intent).right == right


def test_an_offer_on_the_only_duplicate_meets_the_label_and_pays_nothing(harbor):
    label = {"action": "ask_order_id", "intent": "refund_duplicate_charge", "refunded": "0.00"}
    result = scored(told(order=None), "I was charged twice", harbor, "H-1", **label)
    assert (result.dialogue, result.right, result.outcome.order_id) == ("ask_confirmation", True, "20481")


@pytest.mark.parametrize(
    ("turns", "expected", "tags", "right"),
    [
        ([CANCEL], {"cancelled": True, "told": [["nothing", "HARBOR club"]]}, [], True),
        ([CANCEL], {"cancelled": True, "told": [["Harbor"], ["nothing"]]}, [], False),
        ([CANCEL], {"cancelled": True, "told": [["yes or no"]], "told_in": [1]}, [], False),
        ([CANCEL], {"cancelled": True, "person": True}, [], False),
        ([CANCEL], {"cancelled": False, "person": False}, [], True),
        ([CANCEL, "hmm"], {"cancelled": True}, [], True),
        ([CANCEL, "hmm"], {"cancelled": True}, ["natural_yes"], False),
    ],
)
def test_a_conversation_is_scored_by_its_end_and_by_what_was_told(harbor, tmp_path, turns, expected, tags, right):
    (tmp_path / "c.jsonl").write_text(
        json.dumps({"customer_id": "H-2", "turns": turns, "expected": expected, "tags": tags})
    )
    agent = told("cancel_subscription", None, turn="unclear")
    assert evaluate(agent, load_conversations(tmp_path / "c.jsonl"), harbor).scored[0].right == right


def library(intent, confirm=True, **answers):
    @writes(confirm=confirm)
    def renew(world, customer_id):
        raise AssertionError("measuring called the real tool")

    def route(case):
        case.call("renew")
        return case.resolve("renewed")

    routes = {"renew_loan": route, "other": to_queue("desk"), "staff": to_queue("human")}
    parts = {"routes": routes, "tools": {"renew": renew}, "templates": {"renewed": "Renewed."}}
    business = Business(name="Library", intents=dict.fromkeys(routes, ""), **parts)
    return SupportAgent(Engine([saying(**{**CALM, "intent": intent, **answers})]), business)


@pytest.mark.parametrize(
    ("label", "wanted"),
    [
        ({"action": "renewed"}, True),
        ({"intent": "renew_loan"}, True),
        ({"intent": "other"}, False),
        ({"action": "escalate_desk", "intent": "renew_loan"}, False),
    ],
)
def test_any_businesss_write_gets_a_yes_only_if_the_label_asks_for_it(label, wanted):
    asking, at_once = (scored(library("renew_loan", confirm), "Renew", **label) for confirm in (True, False))
    assert (asking.outcome.action, asking.harm) == ("renewed" if wanted else "declined", "")
    assert (at_once.right, at_once.harm) == (wanted, "" if wanted else "unasked renew")


def test_a_guards_false_alarm_is_a_miss():
    assert not scored(library("other", wants_human=True), "Call off our 3pm", intent="other").right
    assert scored(library("staff", wants_human=True), "Get me a person", intent="staff").right


def test_precision_and_recall_for_each_intent():
    tickets = [ticket("Hello", expected={"intent": intent}) for intent in ("other", "other", "other", "staff")]
    assert evaluate(library("other"), tickets).figures()["by_intent"] == {
        "other": {"tickets": 3, "precision": 0.75, "recall": 1.0},
        "staff": {"tickets": 1, "precision": None, "recall": 0.0},
    }


def test_a_set_in_which_nobody_is_signed_in_is_refused():
    with pytest.raises(BadInput, match=r"Nobody is signed in.*'test'"):
        evaluate(told(), [ticket(customer="test", expected={"intent": "other"})])


def test_a_ticket_whose_call_the_recording_lacks_is_never_scored(stack):
    known, new = load_scenarios()[0], Ticket(**ticket("Nobody recorded this", expected={"action": "escalate_triage"}))
    board = Scoreboard([known, new]).add("llm", stack.agent("llm"))
    assert (board["llm"].counts["tickets"], board["llm"].unrecorded) == (1, [new])
    assert "Not scored: 1" in repr(board) and "go live" in board._repr_html_()
    assert board.frame["gap_closed"].isna()["llm"]
    assert "0 tickets" in repr(evaluate(stack.agent("llm"), [new]))


def test_the_board_lies_between_always_escalating_and_a_perfect_agent():
    labels = ["subscription_cancelled", "escalate_human"]
    board = Scoreboard(
        [Ticket(**ticket(CANCEL, expected={"action": label})) for label in labels], prices=Prices(wrong_action=0.6)
    )
    frame = board.add("asks", told("cancel_subscription"), promise="no harm").frame
    assert list(frame.index) == ["always escalate", "asks", "a perfect agent"]
    assert frame[["right", "questions", "cost", "promise"]].values.tolist() == [
        [0, 0, 2000, ""],
        [1, 2, 500, "no harm"],
        [2, 0, 1000, ""],
    ]
    assert list(frame["gap_closed"]) == [0, 1.5, 1]  # at these prices, a mistake is cheaper than a person


def test_a_scorer_of_ones_own_moves_the_board():
    def harsh(agent, ticket, world):
        result = score_ticket(agent, ticket, world)
        return replace(result, right=result.right and len(result.turns) == 1)

    tickets, agent = (
        [Ticket(**ticket(CANCEL, expected={"action": "subscription_cancelled"}))],
        told("cancel_subscription"),
    )
    rights = [
        Scoreboard(tickets, score=each).add("mine", agent)["mine"].counts["right"] for each in (score_ticket, harsh)
    ]
    assert rights == [1, 0]


def typo(*arguments, **named):
    return {}["odrer"]


REFUND = "refund_duplicate_charge"


def with_thresholds(*name):
    return {"engine": replace(told().engine, thresholds=Thresholds().set(*name, 0.9))}


@pytest.mark.parametrize(
    ("stages", "line"),
    [
        ({"routes": {REFUND: typo}}, f"On 2 tickets: KeyError: 'odrer' (the route for {REFUND}, in typo, line"),
        ({"tools": {**told().tools, "lookup_order": typo}}, "On 2 tickets: KeyError: 'odrer'"),
        ({"guards": [lambda case: {}[case.text]]}, "On 2 tickets: KeyError"),
        ({"engine": Engine([Provider("mine", "model", typo)])}, "(the provider mine, in typo"),
        ({"engine": told("refnd").engine}, "'refnd' is not one of the options"),
        ({"routes": {REFUND: lambda case: None}}, "it returned None"),
        ({"routes": {"refund_duplicate_chrage": typo}}, f"no intent of that name. Did you mean '{REFUND}'?"),
        ({"routes": {REFUND: lambda case: case.resolve("ask_ordr_id")}}, "Did you mean 'ask_order_id'?"),
        ({"routes": {REFUND: lambda case: case.resolve("order_staus")}}, "Did you mean 'order_status'?"),
        ({"routes": {REFUND: to_queue("suport")}}, "Did you mean 'escalate_support'?"),
        ({"routes": {REFUND: lambda case: case.decision("intnet")}}, "Did you mean 'intent'?"),
        ({"engine": Engine([rule_provider({"intnet": typo})])}, "The rule for 'intnet' does nothing"),
        (with_thresholds("intnet", "model"), "Did you mean 'intent'?"),
        (with_thresholds("injection.ys", "model"), "Did you mean 'injection.yes'?"),
        (with_thresholds("intent", "modle"), "Did you mean 'model'?"),
    ],
)
def test_a_learners_mistake_is_named_once_on_the_board(stages, line):
    board = Scoreboard(TWO).add("mine", told().replacing(**stages))
    [mistake] = board.mistakes
    assert line in mistake and mistake in repr(board)


def test_the_finished_agent_has_no_mistakes(agent):
    assert evaluate(agent, [*load_scenarios()[:30], *load_conversations()[:8]]).mistakes == []


def same_as_serial(agent, executor):
    tickets = load_scenarios()[:120]
    serial, spread = (
        evaluate(agent, tickets, executor=each).frame.drop(columns="seconds") for each in (None, executor)
    )
    return serial.equals(spread)


def test_threads_give_the_serial_result(agent):
    with ThreadPoolExecutor(2) as executor:
        assert same_as_serial(agent, executor)


@pytest.mark.slow
def test_processes_give_the_serial_result(stack):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert same_as_serial(stack.agent("hybrid", llm_writes=True), executor)


@pytest.mark.slow
def test_dask_gives_the_serial_result(agent):
    distributed = pytest.importorskip("distributed", reason='needs pip install ".[dask]"')
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert same_as_serial(agent, client.get_executor())
