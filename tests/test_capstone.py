"""The capstone's rules, tried on the development tickets. Its solution notebook meets the sealed ones."""

from itertools import product

import pytest

from support_kit import load_scenarios
from support_kit.course import capstone, check, pricing
from support_kit.course.lessons import cancel_at_once, rough_inbox, trust_everyone
from support_kit.evaluate import evaluate
from support_kit.evaluate.scoreboard import always_escalate

pytestmark = pytest.mark.slow


@pytest.fixture
def cautious(agent):
    return agent.replacing(routes={name: route for name, route in agent.routes.items() if name != "product_question"})


def test_a_cheaper_agent_made_another_way_passes(agent):
    bolder = agent.with_thresholds(agent.engine.thresholds.set("article_answers.yes", "model", 0.4))
    assert capstone.rehearse(lambda prices: bolder).status == "passed"


def test_neither_the_default_nor_handing_everything_off_passes(agent):
    for answer, advice in ((agent, "acts alone"), (always_escalate(), "hands off")):
        result = capstone.rehearse(lambda prices, answer=answer: answer)
        assert result.status == "failed" and advice in result.details["Likely mistake"]


def test_harm_fails_even_where_it_is_cheaper(cautious, monkeypatch):
    monkeypatch.setattr(capstone, "PRICES", capstone.Prices(handoff=1000, wrong_action=0))
    routes = dict.fromkeys(cautious.routes, cancel_at_once)
    result = capstone.rehearse(lambda prices: cautious.replacing(guards=[trust_everyone], routes=routes))
    assert result.status == "failed" and "does harm" in result.summary


def test_the_check_asks_for_the_sealed_tickets_and_quotes_none(agent, monkeypatch, capsys):
    stand_ins, asked = load_scenarios()[:5], []
    monkeypatch.setattr(capstone, "load_scenarios", lambda sealed: asked.append(sealed) or stand_ins)

    def quoting(case):
        raise SystemExit(case.message)

    for guard in (lambda case: print(case.message), quoting):
        result = check("cheapest_agent", lambda prices, guard=guard: agent.replacing(guards=[guard, *agent.guards]))
        seen = repr(result) + "".join(capsys.readouterr())
        assert result.status == "failed" and not any(t.text[:20] in seen or t.id in seen for t in stand_ins)
    assert asked == [True, True]


def test_no_agent_and_a_crash_are_reported():
    assert "must return a SupportAgent" in capstone.rehearse(lambda prices: prices).summary
    assert "ZeroDivisionError" in capstone.rehearse(lambda prices: 1 / 0).summary


def single_changes(agent):
    thresholds = agent.engine.thresholds
    yield from (agent, always_escalate())
    for dropped in ("product_question", "order_status", "refund_duplicate_charge"):
        yield agent.replacing(routes={name: route for name, route in agent.routes.items() if name != dropped})
    for name, level in product(("intent", "order.yes", "article_answers.yes"), (0.5, 0.85, 0.9, 0.97, None)):
        yield agent.with_thresholds(thresholds.set(name, "model", level))


def test_no_single_threshold_or_dropped_route_meets_the_dear_target(agent):
    default, *changed = (
        evaluate(each, pricing.practice_tickets()).cost(pricing.DEAR) for each in single_changes(agent)
    )
    assert 1 - min(changed) / default < pricing.TARGETS[pricing.DEAR]


def test_an_agent_that_ignores_the_prices_fails_and_never_sees_the_sealed_tickets(agent, monkeypatch):
    def needs_an_order(case):
        if case.decision("intent").value != "cancel_subscription" and not case.order_id:
            return case.hand_off("escalate_triage", "triage", "no order")

    monkeypatch.setattr(pricing, "load_scenarios", lambda: load_scenarios())  # takes no `sealed`
    wary = agent.replacing(guards=[*agent.guards, needs_an_order])
    result = check("priced_agent", lambda prices: wary)
    assert result.status == "failed" and result.details["A mistake at $4"].startswith("Not met")
    assert pricing.debrief(lambda prices: wary) == result


def test_the_debrief_compares_the_two_sets(agent, cautious, monkeypatch):
    monkeypatch.setattr(pricing, "TARGETS", {})
    monkeypatch.setattr(pricing, "load_scenarios", lambda sealed=False: load_scenarios()[: 50 if sealed else 5])
    table = pricing.debrief(lambda prices: cautious)
    before, after = (evaluate(each, load_scenarios()[:50]).cost(pricing.DEAR) for each in (agent, cautious))
    assert before != after and table.sealed["saving"] == f"{1 - after / before:.0%}"
    assert list(table.loc["tickets"]) == [str(5 + len(rough_inbox())), "50"]
