"""The lab's engine gives the figures of a real run, and asks no model twice."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import saying, ticket, told

from support_kit import Question, Thresholds, World, load_scenarios
from support_kit.decide import Answer, Engine, Provider, trace
from support_kit.evaluate import WhatIf, as_conversations, evaluate, load_conversations
from support_kit.evaluate.what_if import STOPS, Slot
from support_kit.widgets.trade import Trade

TICKETS = load_scenarios()[:20]
CHATS = [*as_conversations(load_scenarios()[30:38]), *load_conversations()[:4]]
INTENT = Slot("intent", "model", "model")


@pytest.fixture(scope="module")
def labs(stack):
    found = {mode: WhatIf(stack.agent(mode), TICKETS) for mode in ("models", "hybrid", "llm")}
    return found | {"chats": WhatIf(stack.agent(), CHATS)}


def columns(played):
    return [vars(scored) | {"turns": None, "seconds": None} for scored in played if scored.recorded]


def same_as_a_real_run(lab, thresholds):
    counts, real = lab.at(thresholds), evaluate(lab.agent.with_thresholds(thresholds), lab.tickets)
    return counts == real.counts and columns(lab.results) == columns(real.scored)


@pytest.mark.parametrize("name", ["models", "hybrid", "llm", "chats"])
@settings(max_examples=5)
@given(st.data())
def test_at_any_sliders_the_lab_equals_a_real_run(labs, name, data):
    lab = labs[name]
    thresholds = lab.agent.engine.thresholds
    exactly = sorted({answer.confidence for run in lab.runs for _, answer in run.heard})
    stops = st.none() | st.sampled_from(STOPS) | st.integers(0, 999).map(lambda at: exactly[at % len(exactly)])
    for at, stop in data.draw(st.lists(st.tuples(st.integers(0, 999), stops), min_size=3, max_size=10)):
        slot = list(lab.questions)[at % len(lab.questions)]
        thresholds = thresholds.set(slot.question, slot.provider, stop)
        lab.at(thresholds)
    assert same_as_a_real_run(lab, thresholds)


def test_each_slider_at_never_equals_a_real_run(labs):
    lab = labs["models"]
    start = lab.agent.engine.thresholds
    assert all(same_as_a_real_run(lab, start.set(slot.question, slot.provider, None)) for slot in list(lab.questions))
    assert lab.at(start.set("intent", "model", None)) != lab.at(start)


def test_chats_have_a_slider_for_the_menu(labs):
    lab, menu = labs["chats"], Slot("menu", "model", "model")
    curve = lab.along(menu, lab.agent.engine.thresholds.set("intent", "model", None))
    assert menu in lab.slots and curve[0]["questions"] > curve[-1]["questions"]


def test_no_model_is_asked_twice_and_a_drag_reruns_nothing(agent):
    asked, runs = Counter(), []

    def counted(provider):
        def ask(text, questions):
            asked[provider.name, text, repr(questions)] += 1
            return provider.ask(text, questions)

        return replace(provider, ask=ask)

    engine = replace(agent.engine, providers=list(map(counted, agent.engine.providers)))
    world, start = World(), agent.engine.thresholds
    lab = WhatIf(agent.replacing(engine=engine, guards=[runs.append, *agent.guards]), TICKETS[:15], world)
    curve, before = lab.along(INTENT, start), len(runs)
    assert [lab.at(start.set("intent", "model", stop)) for stop in reversed(STOPS)] == curve[::-1]
    assert len(runs) == before and set(asked.values()) == {1} and world.changes() == ([], [], [])


def test_it_tells_a_wrong_intent_from_a_wrong_action():
    labels = [
        {"intent": "other", "action": ["escalate_returns", "escalate_support"]},
        {"intent": "refund_other", "action": "kb_answer"},
    ]
    lab = WhatIf(told(Answer("refund_other", 0.7), None), [ticket("Hm", expected=label) for label in labels])
    assert [(each.wrong_intent, each.right) for each in lab.results] == [(True, True), (False, False)]
    assert [dot.right for dot in Trade(lab, INTENT, Thresholds()).dots] == [False, True]
    assert lab.results[0].expected == "escalate_returns or escalate_support"
    assert lab.at(Thresholds().set("intent", "model", 0.8))["wrong_intents"] == 0


def test_it_works_under_an_engine_that_traces_nothing():
    class Silent(Engine):
        def decide(self, text, questions):
            with trace.tracing([]):
                return super().decide(text, questions)

    agent = told(Answer("order_status", 0.7))
    lab = WhatIf(agent.replacing(engine=Silent(agent.engine.providers)), [ticket()])
    assert [lab.at(Thresholds().set("intent", "model", stop))["handled"] for stop in (0.7, 0.71)] == [1, 0]


def test_a_consulted_provider_has_a_slider_too():
    sure = Question(name="sure", kind="yes_no", prompt="Is it sure?")

    def route(case):
        decision = case.engine.consult(saying(sure=Answer(True, 0.7)), case.text, sure)
        return case.resolve("small_talk" if decision.is_yes else "declined")

    engine = Engine([saying("llm", "llm", intent="other")], Thresholds(defaults={"llm": 0, "model": 0.5}))
    lab = WhatIf(told().replacing(engine=engine, guards=[], routes={"other": route}), [ticket()])
    assert Slot("sure.yes", "model", "model") in lab.slots and lab.results[0].action == "small_talk"
    lab.at(engine.thresholds.set("sure.yes", "model", 0.8))
    assert lab.results[0].action == "declined" and lab.mistakes == []


def test_one_message_gets_its_own_answer_to_each_wording_of_a_question():
    def route(case):
        mine = Question(name="mine", kind="yes_no", prompt=f"Is it about {case.customer_id}?")
        return case.resolve("small_talk" if case.decide(mine).is_yes else "declined")

    def ask(text, questions):
        return {each.name: Answer("C-1001" in each.prompt) for each in questions if each.name == "mine"}

    engine = Engine([*told("other").engine.providers, Provider("reader", "model", ask)])
    agent = told().replacing(engine=engine, routes={"other": route})
    lab = WhatIf(agent, [ticket("Hm", "C-1001"), ticket("Hm", "C-1002")])
    assert [each.action for each in lab.results] == ["small_talk", "declined"]
