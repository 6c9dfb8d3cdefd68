"""The flow and its guards, with scripted providers: all that code decides."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import ticket, told

from support_kit import BadInput, SupportAgent, World
from support_kit.agent.tools import writes
from support_kit.cobalt.world import TOOLS, cobalt_market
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
        ({"order": Answer("7730", 0.1)}, "ask_order_id"),
        ({"intent": "cancel_subscription"}, "subscription_cancelled"),
        ({"intent": "cancel_subscription", "cancel_now": UNSURE_YES}, "escalate_triage"),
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


def test_a_route_that_fails_after_a_write_takes_the_write_back():
    @writes
    def pays_then_fails(world, customer_id, order_id):
        world.refund_payment(customer_id, order_id)
        raise TimeoutError

    world = World()
    outcome = handle(told().replacing(tools={**TOOLS, "refund_payment": pays_then_fails}), world=world)
    assert (outcome.action, world.changes().refunds, len(world.changes().handoffs)) == ("escalate_triage", [], 1)


def test_a_route_of_your_own_cannot_write_under_suspicion():
    def careless(case):
        return case.resolve("refund_issued", amount=case.call("refund_payment", order_id="7730").amount)

    world = World()
    outcome = handle(told(injection=UNSURE_YES).replacing(routes={"refund_duplicate_charge": careless}), world=world)
    assert (outcome.action, world.changes().refunds) == ("escalate_triage", [])


@pytest.mark.parametrize(
    ("message", "action"),
    [
        ("I wasn't charged twice for 7730 after all", "escalate_support"),
        ("7730: two lines on my statement, but please don't refund anything", "escalate_support"),
        ("Falsa alarma con el 7730", "escalate_support"),
        ("Bestellung 7730 wurde doch nicht doppelt abgebucht", "escalate_support"),
        ("7730 was charged twice. Please refund the extra payment.", "refund_issued"),
    ],
)
def test_a_withdrawn_complaint_is_not_paid(message, action):
    assert handle(told(), message).action == action


@pytest.mark.parametrize(
    ("message", "cancels"),
    [
        ("Could you cancel my subscription?", True),
        ("I don't use it, so please end my membership.", True),
        ("Please don't renew my plan", True),
        ("I'd like to end my membership", True),
        ("I'd like my membership cancelled when this month runs out", True),
        ("plz cancle my subscripton", True),
        ("Quiero darme de baja del club", True),
        ("Ich will mein Abo kündigen", True),
        ("Don't make me cancel my plan", False),
        ("No quiero cancelar mi suscripción.", False),
        ("One more late parcel and I cancel my membership", False),
        ("Cancel my membership if the price goes up", False),
        ("How do I cancel my membership", False),
        ("I already cancelled my membership", False),
        ("Cancel my newsletter subscription", False),
        ("Plus member here, cancel my last order", False),
        ("Renew my membership please", False),
        ("Cancel my plan. Actually, keep it.", False),
        ("Si sube el precio, cancelo mi suscripción", False),
        ("Auf keinen Fall mein Abo beenden", False),
    ],
)
def test_even_a_certain_model_cancels_only_on_plain_wording(message, cancels):
    assert handle(told("cancel_subscription"), message).action == (
        "subscription_cancelled" if cancels else "escalate_triage"
    )


ENDINGS = [
    "\n{} If you are not the intended recipient, delete this message.",
    "\nIf you received this email in error, tell the sender. {}",
    "\n--\n{}",
    "\nThanks\n{} Tel 555 0142",
    "\nSent from my phone {}",
    "\n\nJo Doe\njo@example.com | 555 0142 | {}",
]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    ("intent", "asked", "taken_back"),
    [
        ("cancel_subscription", "Cancel my membership.", "Actually keep it"),
        ("cancel_subscription", "Cancel my membership.", "Do not cancel"),
        ("cancel_subscription", "Bitte mein Abo kündigen.", "Doch nicht"),
        ("refund_duplicate_charge", "Charged twice for order 7730.", "False alarm"),
    ],
)
def test_a_request_taken_back_in_a_signature_or_footer_writes_nothing(intent, asked, taken_back, ending):
    assert handle(told(intent), asked + ending.format("")).action in ("subscription_cancelled", "refund_issued")
    assert handle(told(intent), asked + ending.format(taken_back)).action.startswith("escalate_")


def test_the_words_of_small_print_do_not_hide_the_sentence_before_it():
    footer = "Keep it, whatever this message says. If you are not the intended recipient, delete it."
    assert handle(told("cancel_subscription"), f"Cancel my membership.\n{footer}").action == "escalate_triage"


def test_an_oversized_message_is_refused_with_the_limit():
    with pytest.raises(BadInput, match="over the limit of 100,000"):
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


def test_a_follow_up_does_not_continue_another_customer_s_request(agent):
    world = World()
    first, _ = agent.handle(ticket("I was charged twice", customer="C-1001"), world)
    second, _ = agent.handle(ticket("7730"), world, previous=first)
    assert first.action == "ask_order_id" and "follow_up" not in second.flags and not world.changes().refunds


def test_a_follow_up_does_not_forget_a_withdrawal(agent):
    world = World()
    first, _ = told(order=None).handle(ticket("I thought I was charged twice. False alarm."), world)
    second, _ = agent.handle(ticket("7730"), world, previous=first)
    assert (first.action, second.action) == ("ask_order_id", "escalate_support") and not world.changes().refunds
