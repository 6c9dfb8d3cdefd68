"""Lesson 5: what a sample can prove, and for whom."""

from support_kit import choose_threshold
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import compare
from support_kit.course.lessons import agent_after, course_stack, course_tickets
from support_kit.display import in_figures

TARGET = 0.95


def agent_with(threshold):
    agent = agent_after(5)
    return agent.with_thresholds(agent.engine.thresholds.set("intent", "model", threshold))


def on_tickets(threshold_for_all):
    marked = [row for row in course_stack().marked if row.question == "intent"]
    rows = [("rough" if row.rough else "tidy", row.confidence, row.answer == row.truth) for row in marked]
    mixed = choose_threshold([row[1] for row in rows], [row[2] for row in rows], TARGET)
    yours = threshold_for_all(rows, TARGET)

    def met(old, new):
        return new.counts["wrong"] < old.counts["wrong"]

    met, figures = compare(agent_with(mixed), agent_with(yours), course_tickets(), "fewer wrong", met)
    return met, {"Threshold": f"{in_figures(mixed)} for the mixed rows. Yours is {in_figures(yours)}.", **figures}


def on_rows(function, groups, target):
    return function([row for times, *row in groups for _ in range(times)], target)


NEEDED = [
    Trial((0.9, 0.05, 0), 29, (28, "Return the first number of rows that is enough, not the last that is too few.")),
    Trial((0.9, 0.01, 0), 44, (29, "Use the risk that you are given.")),
    Trial(
        (0.95, 0.05, 1),
        93,
        (59, "Allow for `errors` mistakes."),
        (89, "Use the chance of that many errors or fewer: `binom.cdf`, not `binom.pmf`."),
    ),
    Trial((0.8, 0.1, 3), 32),
    Trial((0.999, 0.05, 0), 2995, (None, "Do not stop searching at a fixed number of rows.")),
]
MAIL = (400, "mail", 0.7, True)
FOR_ALL = [
    Trial(([MAIL], 0.9), 0.7, ({"mail": 0.7}, "Return one threshold, and not a dict.")),
    Trial(([(40, "mail", 0.7, True)], 0.99), None, (0.7, "Pass `target` on.")),
    Trial(([MAIL, (40, "chat", 0.8, True)], 0.9), 0.8, (0.7, "Chat was never measured below 0.8.")),
    Trial(
        ([MAIL, (10, "chat", 0.7, False)], 0.9),
        None,
        *[(slip, "No threshold works for chat, so none works for all.") for slip in (0.7, TypeError)],
    ),
]
GAP = [
    Trial(([(0.9, True), (0.9, False)], 1), 0.4, (0.5, "Take the bin's two means first, and then their distance.")),
    Trial(([(0.6, True), (0.6, True)], 1), 0.4, (-0.4, "Too little confidence is a gap too: use `abs`.")),
    Trial(([(0.2, True), (0.8, False)], 2), 0.8, (0.0, "Use `abs` in each bin, so that gaps cannot cancel.")),
    Trial(([(0.1, False), *[(0.7, True)] * 3], 2), 0.25, (0.2, "Multiply each gap by its bin's share of the rows.")),
    Trial(([(0.9, True)], 4), 0.1, (ZeroDivisionError, "Skip the empty bins.")),
    Trial(
        ([(1.0, False), (0.6, True)], 2),
        0.3,
        *[(slip, "A probability of exactly 1 belongs in the last bin.") for slip in (0.7, 0.2, IndexError)],
    ),
    Trial(([(0.5, True), (0.9, False)], 2), 0.2, (0.7, "A probability on an edge belongs in the higher bin.")),
]

EXERCISES = (
    Exercise("rows_needed", NEEDED),
    Exercise(
        "threshold_for_all",
        FOR_ALL,
        on_rows,
        "The rows are (how many, group, confidence, right): {}. The target is {}.",
        on_tickets,
    ),
    Exercise("calibration_gap", GAP),
)
