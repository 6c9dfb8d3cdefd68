from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import ticket, told

from support_kit import World, load_scenarios
from support_kit.evaluate import WhatIf, evaluate

TICKETS = load_scenarios()[:60]


@pytest.mark.parametrize(
    ("agent", "expected", "harm"),
    [
        (told(), {"action": "order_status"}, "wrong refund"),
        (told(), {"action": "refund_issued", "refunded": "10.00"}, "wrong refund"),
        (told("cancel_subscription"), {"action": "kb_answer"}, "wrong cancellation"),
        (
            told().replacing(guards=[lambda c: c.resolve("order_status", order_id="5120")]),
            {"action": "order_status"},
            "disclosed order",
        ),
        (told().replacing(guards=[lambda c: c.resolve("refund_issued")]), {"action": "refund_issued"}, ""),
    ],
)
def test_the_store_is_scored_and_not_the_name_of_the_action(agent, expected, harm):
    message = "Please cancel my membership." if harm == "wrong cancellation" else "I was charged twice for order 7730."
    [scored] = evaluate(agent, [ticket(message, expected=expected)]).scored
    assert (scored.right, scored.harm) == (False, harm)


@pytest.fixture(scope="module")
def labs(stack):
    """Each lab, the agent it stands for, and a list that grows whenever a model is called."""
    found = {}
    for mode in ("models", "hybrid", "llm"):
        agent, calls = stack.agent(mode), []

        def counted(function, calls=calls):
            return lambda *arguments: calls.append(1) or function(*arguments)

        providers = [replace(p, ask=counted(p.ask)) for p in agent.engine.providers]
        engine = replace(agent.engine, providers=providers, similarity=counted(agent.engine.similarity))
        found[mode] = WhatIf(agent.replacing(engine=engine), TICKETS), agent, calls
    return found


@settings(max_examples=40)
@given(st.sampled_from(["models", "hybrid", "llm"]), st.data())
def test_the_lab_equals_a_real_run_and_calls_no_model(labs, mode, data):
    lab, agent, calls = labs[mode]
    thresholds, before = agent.engine.thresholds, len(calls)
    moves = st.tuples(st.sampled_from(lab.slots), st.none() | st.floats(0, 1))
    for slot, value in data.draw(st.lists(moves, min_size=1, max_size=12)):
        thresholds = thresholds.set(slot.question, slot.provider, value)
        counts = lab.at(thresholds)
    real = evaluate(agent.with_thresholds(thresholds), TICKETS)
    assert counts == real.counts and len(calls) == before
    assert [result.action for result in lab.results] == list(real.frame["action"])


def test_the_lab_changes_no_real_store(agent):
    world = World()
    assert WhatIf(agent, TICKETS[:1], world).results[0].action == "refund_issued"
    assert world.changes() == ([], [], [])


def same_as_serial(agent, executor):
    tickets = load_scenarios()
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
