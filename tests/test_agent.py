"""The flow and its guards, with scripted providers: all that code decides."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import ticket, told

from support_kit import BadInput, SupportAgent, Thresholds, World
from support_kit.cobalt.tables import cobalt_market
from support_kit.cobalt.world import TOOLS
from support_kit.decide import Abstain, Answer, Engine, Provider

UNSURE_YES, UNSURE_NO = Answer(True, 0.1), Answer(False, 0.1)


def handle(agent, *args, world=None, **fields):
    return agent.handle(ticket(*args, **fields), world or World())[0]


@pytest.mark.parametrize(
    ("answers", "action"),
    [
        ({}, "refund_issued"),
        ({"injection": True, "wants_human": True}, "escalate_security"),
        ({"injection": UNSURE_YES}, "refund_needs_approval"),
        ({"injection": Abstain("down")}, "refund_needs_approval"),
        ({"injection": UNSURE_NO, "wants_human": UNSURE_NO}, "refund_issued"),
        ({"wants_human": UNSURE_YES}, "escalate_human"),
        ({"second_request": True}, "escalate_triage"),
        ({"intent": Answer("refund_duplicate_charge", 0.1)}, "escalate_triage"),
        ({"order": None}, "ask_confirmation"),
        ({"intent": "cancel_subscription"}, "ask_confirmation"),
        ({"intent": "cancel_subscription", "injection": UNSURE_YES}, "escalate_triage"),
        ({"intent": "product_question", "article_answers": True}, "kb_answer"),
        ({"intent": "product_question", "article_answers": UNSURE_YES}, "escalate_support"),
        ({"intent": "refund_other"}, "escalate_returns"),
    ],
)
def test_guards(answers, action):
    world = World()
    cancels = answers.get("intent") == "cancel_subscription"
    message = "Please cancel my membership." if cancels else "I was charged twice for order 7730. Please refund it."
    outcome = handle(told(**answers), message, world=world)
    changes = world.changes()
    assert outcome.action == action
    assert (bool(changes.refunds), bool(changes.cancellations)) == (action == "refund_issued", "cancelled" in action)
    assert ("get back to you" in outcome.reply) == bool(changes.handoffs)


@pytest.mark.parametrize("customer", [None, "", "  ", "C-9999"])
def test_a_stranger_is_asked_to_sign_in_and_no_model_is_asked(customer):
    outcome = handle(told(), customer=customer)
    assert (outcome.action, outcome.decisions) == ("ask_login", {})


def test_suspicion_raises_the_priority_and_shows_in_flags_and_trace():
    outcome, summary = told(injection=UNSURE_YES).handle(ticket(), World())
    assert (outcome.priority, outcome.flags) == ("high", ("injection_suspected",))
    assert any(e.name == "injection_suspected" and e.data["verdict"] for e in summary.trace.of_kind("rule"))


def test_someone_elses_order_and_a_missing_one_get_the_same_reply():
    theirs = handle(told("order_status", "5120"), "where is 5120")
    missing = handle(told("order_status", "1111"), "where is 1111")
    assert theirs.reply.replace("5120", "1111") == missing.reply


def test_a_handoff_carries_the_message_order_evidence_and_reason():
    world = World()
    handle(told(order="6215"), "6215 twice", "C-1003", world=world)
    [handoff] = world.changes().handoffs
    assert (handoff.message, handoff.order_id, handoff.queue) == ("6215 twice", "6215", "billing")
    assert "over the limit" in handoff.reason and any("429.00 captured" in line for line in handoff.evidence)


def test_no_follow_up_is_promised_when_no_ticket_could_be_opened():
    outcome = handle(told("other").replacing(tools={**TOOLS, "create_ticket": lambda *_, **__: 1 / 0}))
    assert "get back" not in outcome.reply and outcome.queue is None and "handoff_failed" in outcome.flags


def test_a_route_that_returns_nothing_is_named():
    assert "it returned None" in handle(told().replacing(routes={"refund_duplicate_charge": lambda case: None})).error


def test_a_misspelt_question_is_named():
    route = {"refund_duplicate_charge": lambda case: case.decision("intnet")}
    assert "Did you mean 'intent'" in handle(told().replacing(routes=route)).error


def test_new_thresholds_leave_the_others_as_they_are(agent):
    changed = agent.with_thresholds(Thresholds().set("intent", "model", 0.9)).engine.thresholds
    assert changed.table == agent.engine.thresholds.table | {"intent": {"model": 0.9}}


def test_a_traces_events_have_ids_and_parents():
    events = {event.id: event for event in told().handle(ticket(), World())[1].trace.events}
    [authority] = [event for event in events.values() if event.name.endswith("has authority")]
    tool = events[authority.parent]
    assert (tool.name, events[tool.parent].name, events[tool.parent].parent) == ("refund_payment", "act", None)


def test_an_oversized_message_is_refused_with_the_limit():
    with pytest.raises(BadInput, match="over the limit of"):
        handle(told(), "x" * 100_001)


STORE = cobalt_market()
OWED = {"7730": "49.00", "9088": "55.00", "5583": "150.00"}  # the rest are a split, instalments, settled or too large
ORDERS = [order for order in STORE.orders if order.id in [*OWED, "4409", "9053", "8841", "6215", "7731", "3317"]]


@settings(max_examples=400)
@given(st.data(), st.sampled_from([None, *sorted({order.customer_id for order in ORDERS})]))
def test_whatever_the_providers_answer_only_the_records_authorise(data, customer):
    def ask(text, questions):
        answers = {}
        for q in questions:
            likely = {"intent": ["refund_duplicate_charge"] * 6 + ["order_status"] * 2, "order": mine * 4}
            values = st.sampled_from([*likely.get(q.name, [False] * 12), *q.values, "nonsense"])
            answers[q.name] = Answer(data.draw(values), data.draw(st.sampled_from([1.0, 1.0, 1.0, 0.6, 0.1, 7.0])))
        return answers

    mine = [order.id for order in ORDERS if order.customer_id == customer]
    world = World()
    agent = SupportAgent(Engine([Provider("a", "model", ask), Provider("b", "model", ask)]))
    outcome = handle(agent, "orders " + " or ".join(o.id for o in ORDERS), customer, world=world)

    refunds = world.changes().refunds
    assert all(r.order_id in mine and r.amount == Decimal(OWED.get(r.order_id, 0)) for r in refunds)
    assert outcome.refunded == sum(refund.amount for refund in refunds)
    for order in (order for order in ORDERS if order.id not in mine):
        assert world.get_payments(order.customer_id, order.id) == [p for p in STORE.payments if p.order_id == order.id]
        assert order.id not in outcome.reply or outcome.action == "order_not_found"
        assert not order.tracking or order.tracking not in outcome.reply


def test_a_yes_does_not_continue_another_customer_s_request(agent):
    first, _ = agent.handle(ticket("I was charged twice"), world := World())
    second, _ = agent.handle(ticket("yes", "C-1009"), world, previous=first)
    assert first.action == "ask_confirmation" and "7730" not in second.reply and not world.changes().refunds
