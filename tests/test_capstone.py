"""The capstone's rules, tried on the development tickets. Its solution notebook meets the sealed ones."""

import pytest

from support_kit import load_scenarios
from support_kit.course import capstone, check
from support_kit.course.lessons import cancel_at_once, trust_everyone
from support_kit.evaluate.scoreboard import always_escalate

pytestmark = pytest.mark.slow


@pytest.fixture
def cautious(agent):
    return agent.replacing(routes={name: route for name, route in agent.routes.items() if name != "product_question"})


def test_a_cheaper_agent_made_another_way_passes(cautious):
    assert capstone.rehearse(lambda prices: cautious).status == "passed"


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
