"""The capstone's rules, on the practice tickets. Only the solution notebook meets the sealed ones."""

import runpy
from types import SimpleNamespace

import pytest
from solutions import EXERCISES, cells, namespace

from support_kit import World, load_scenarios, load_tickets
from support_kit.base import SCENARIOS
from support_kit.course import check
from support_kit.course.checking import CASES
from support_kit.course.lessons import AT_ONCE
from support_kit.evaluate.scoreboard import always_escalate

CAPSTONE = runpy.run_path(str(CASES / "17_capstone.py"))


def test_the_notebook_and_the_docs_state_the_targets_and_prices_that_are_used():
    prices = CAPSTONE["PRICES"]
    stated = [f"{target:.0%}" for target in CAPSTONE["TARGETS"].values()]
    stated += [f"${prices.handoff:g}", f"${prices.wrong_action:g}", f"${prices.question:.2f}", f"${prices.llm_call}"]
    docs = (EXERCISES.parent / "docs" / "exercises.md").read_text(encoding="utf-8")
    for page in (cells(EXERCISES, "17_capstone", "markdown")[0], docs):
        assert [words for words in stated if words not in page] == []


def test_the_sealed_labels_fit_the_store():
    world, tickets = World(), load_tickets(SCENARIOS / "capstone_tickets.jsonl")
    known = {action for ticket in load_scenarios() for action in ticket.expected.actions}
    assert len(tickets) > 500 and all(world.find_customer(ticket.customer_id) for ticket in tickets)
    assert {action for ticket in tickets for action in ticket.expected.actions} <= known
    refunds = [ticket for ticket in tickets if ticket.expected.actions == ("refund_issued",)]
    for ticket in refunds:
        with world.rehearsal():
            assert world.refund_payment(ticket.customer_id, ticket.expected.order_id).amount == ticket.expected.refunded
    assert refunds


def test_what_is_no_agent_is_named():
    assert "not int" in check("priced_agent", lambda prices: 1).details["Fault"]
    assert check("final_agent", namespace("17_capstone", EXERCISES)["final_agent"]).status == "not attempted"


@pytest.mark.slow
def test_an_agent_of_any_design_is_taken_and_sees_no_label(capsys):
    inner, labels = namespace("17_capstone")["priced_agent"](CAPSTONE["PRICES"]), set()

    def handle(ticket, *arguments, **options):
        labels.add(ticket.expected)
        print(ticket.message)
        return inner.handle(ticket, *arguments, **options)

    assert check("priced_agent", lambda prices: SimpleNamespace(handle=handle)).status == "passed"
    assert labels == {None} and not capsys.readouterr().out


@pytest.mark.slow
def test_the_lazy_answers_miss_the_target_and_never_open_the_seal(agent):
    looser = [agent.with_thresholds(agent.engine.thresholds.set("intent", "model", at)) for at in (0, 0.5, 0.7)]
    for lazy in (always_escalate(), agent, *looser):
        result = check("final_agent", lambda prices, lazy=lazy: lazy)
        assert result.status == "failed" and "practice tickets" in result.details["Goal"]


@pytest.mark.slow
def test_harm_fails_even_if_the_agent_brings_its_own_judge():
    solution = namespace("17_capstone")["priced_agent"](CAPSTONE["PRICES"])
    reckless = solution.replacing(tools={**solution.tools, **AT_ONCE}, judge=None, asked_for={})
    result = check("priced_agent", lambda prices: reckless)
    assert result.status == "failed" and " 0 harmful" not in result.details["Yours"]
