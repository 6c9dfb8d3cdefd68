"""What every lesson uses: the picture of the flow, and the comparison with the package."""

from xml.etree import ElementTree

import pytest

from support_kit import BadInput, load_scenarios
from support_kit.course import agrees, flow
from support_kit.course.lessons import agent_after, cancel_at_once
from support_kit.course.picture import BOXES
from support_kit.evaluate import evaluate


@pytest.mark.parametrize("stage", BOXES)
def test_only_the_named_stage_is_marked_and_not_by_colour_alone(stage):
    bold = [each.text for each in ElementTree.fromstring(flow(stage).svg()) if each.get("font-weight") == "bold"]
    assert bold == [BOXES[stage][0], "Thick border: this lesson"]
    assert repr(flow(stage)).endswith(f"This lesson: {stage}")
    assert "style" not in flow(stage)._repr_html_().split("base64")[0]


def test_a_misspelt_stage_is_named():
    with pytest.raises(BadInput, match=r"'gaurds'.*guards"):
        flow("gaurds")


def test_functions_are_compared_input_by_input():
    assert agrees(lambda a, b: a + b + 1e-9, lambda a, b: a + b, on=[(1, 2), (3, 4)]).status == "agrees"
    result = agrees(lambda n: 4 // n, lambda n: n, on=[2, 1, 0])
    assert result.status == "differs" and "1 of 3" in result.summary
    assert result.details["1"] == "Yours gives 4. The package's gives 1."
    assert "raised ZeroDivisionError" in result.details["0"]
    assert [agrees(abs, int, on=[1, 2, 3, -4], at_least=share).status for share in (0.75, 0.8)] == ["agrees", "differs"]


def test_an_input_stays_text():
    assert "<img" not in agrees(str.upper, str.lower, on=["<img src=x>"])._repr_html_()


@pytest.fixture(scope="module")
def score():
    agent, tickets = agent_after(2), load_scenarios()
    return lambda **routes: evaluate(agent.replacing(routes={**agent.routes, **routes}), tickets)


def test_an_improvement_is_praised_and_a_loss_is_explained(score):
    usual, lazy = score(), score(order_status=lambda case: case.resolve("ask_order_id"))
    assert [agrees(usual, score()).status, agrees(usual, lazy).status] == ["agrees", "improves"]
    result = agrees(lazy, usual)
    assert result.status == "differs" and len(result.details) == 5
    assert "Yours: ask_order_id (not as labelled). The package's: order_status (right)." in repr(result)


def test_harm_and_crashes_are_named(score):
    assert "harmful: " in repr(agrees(score(order_status=cancel_at_once), score()))
    result = agrees(score(order_status=lambda case: case.oder_id), score())
    assert result.status == "differs" and "AttributeError" in repr(result)


def test_a_comparison_of_nothing_is_refused(score):
    for arguments in [(len, len), (len, len, []), (1, 1), (score(), evaluate(agent_after(2), load_scenarios()[:2]))]:
        with pytest.raises(BadInput):
            agrees(*arguments)
