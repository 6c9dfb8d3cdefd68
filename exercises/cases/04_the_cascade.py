"""Lesson 4: thresholds and providers, chosen by their price."""

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import cheaper, compare
from support_kit.course.lessons import agent_after, course_stack, course_tickets
from support_kit.evaluate import Prices


def agent_with(threshold):
    agent = agent_after(4)
    return agent.with_thresholds(agent.engine.thresholds.set("intent", "model", threshold))


def on_tickets(cheapest_threshold):
    marked = [row for row in course_stack().marked if row.question == "intent" and row.rough]
    rows, prices = [(row.confidence, row.answer == row.truth) for row in marked], Prices()
    threshold = cheapest_threshold(rows, prices.handoff, prices.wrong_action)
    met, figures = compare(agent_with(0.0), agent_with(threshold), course_tickets(), "a lower cost", cheaper)
    return met, {"Your threshold": "never" if threshold is None else f"{threshold:.2f}", **figures}


ROWS = [(0.6, True), (0.95, True), (0.3, False), (0.7, False), (0.85, True)]
POINT = [
    Trial((ROWS, 0.1), (1.0, 0.6), ((0.6, 1.0), "Return the coverage first."), ((100, 60), "Give shares from 0 to 1.")),
    Trial((ROWS, 0.8), (0.4, 1.0), ((0.4, 0.4), "Accuracy is a share of the accepted rows only.")),
    Trial((ROWS, 0.6), (0.8, 0.75), ((0.6, 2 / 3), "A confidence equal to the threshold is accepted.")),
    Trial(
        (ROWS, 0.99),
        (0.0, None),
        *[(slip, "With nothing accepted, the accuracy is None.") for slip in (ZeroDivisionError, (0, 0))],
    ),
    Trial((ROWS, None), (0.0, None), (TypeError, "A threshold of None accepts nothing.")),
    Trial((ROWS, 0.0), (1.0, 0.6), ((0.0, None), "A threshold of 0 is not None. Test with `is None`.")),
]
CHEAPEST = [
    Trial(([(0.9, True), (0.4, False)], 1, 10), 0.9, (1, "Return the threshold, and not its cost.")),
    Trial((ROWS, 2, 3), 0.6),
    Trial((ROWS, 5, 1), 0.3),
    Trial(([(0.9, False), (0.5, True)], 1, 10), None, (0.5, "None, which hands off every row, is a candidate too.")),
    Trial((ROWS, 1, 2), 0.85, (0.6, "Of thresholds that cost the same, return the strictest.")),
    Trial(([(0.8, False)], 1, 1), None, (0.8, "None is the strictest threshold of all, so it wins a tie.")),
    Trial(([(0.8, True), (0.8, False)], 1, 5), None, (0.8, "Rows of equal confidence are accepted together.")),
    Trial(([(0.0, True)], 1, 5), 0.0, (None, "A threshold of 0 is not None. Test with `is None`.")),
]
CASCADES = [
    Trial(({"model": (0.1, 0.8, 1.0)}, 2, 10), ["model"]),
    Trial(({"guess": (0.0, 0.9, 0.5)}, 2, 10), []),
    Trial(
        ({"shy": (0.5, 0.1, 1.0)}, 2, 10),
        [],
        (["shy"], "The fee is due for every ticket that reaches the provider, accepted or not."),
    ),
    Trial(({"model": (0.0, 0.2, 0.9)}, 2, 10), ["model"], ([], "Only accepted tickets can be a provider's mistakes.")),
    Trial(({"llm": (0.5, 0.9, 1.0), "rule": (0.0, 0.3, 1.0)}, 2, 10), ["rule", "llm"]),
    Trial(
        ({"model": (0.1, 0.8, 0.99), "llm": (0.2, 0.9, 0.7)}, 2, 10),
        ["model"],
        (["model", "llm"], "Try the cascades that leave some of the providers out."),
    ),
    Trial(
        ({"rule": (0.1, 0.1, 1.0), "model": (0.3, 0.9, 1.0)}, 2, 10),
        ["model", "rule"],
        (["rule", "model"], "The lowest fee does not always go first. Work out the cost of each order."),
    ),
]

EXERCISES = (
    Exercise("coverage_and_accuracy", POINT),
    Exercise("cheapest_threshold", CHEAPEST, goal=on_tickets),
    Exercise("best_cascade", CASCADES),
)
