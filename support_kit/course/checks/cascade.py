"""Lesson 4: thresholds and providers, chosen by their price."""

from support_kit.course.exercise import Exercise, Trial

ROWS = [(0.6, True), (0.95, True), (0.3, False), (0.7, False), (0.85, True)]

EXERCISES = (
    Exercise(
        "coverage_and_accuracy",
        [
            Trial((ROWS, 0.0), (1.0, 0.6), "Return the coverage first, and then the accuracy, as shares from 0 to 1."),
            Trial((ROWS, 0.8), (0.4, 1.0), "Accuracy is a share of the accepted rows only."),
            Trial((ROWS, 0.6), (0.8, 0.75), "A confidence equal to the threshold is accepted."),
            Trial((ROWS, 0.99), (0.0, None), "With nothing accepted there is no accuracy: it is None."),
            Trial((ROWS, None), (0.0, None), "A threshold of None accepts nothing."),
        ],
    ),
    Exercise(
        "cheapest_threshold",
        [
            Trial(
                (ROWS, 1, 10),
                0.85,
                "Pay `handoff` for each row below the threshold, and `wrong` for each accepted mistake.",
            ),
            Trial((ROWS, 2, 3), 0.6, "The cost can rise and fall again, so try every confidence."),
            Trial((ROWS, 5, 1), 0.3, "When mistakes are cheap, accepting everything can be best."),
            Trial(([(0.9, False), (0.5, True)], 1, 10), None, "None, which hands off every row, is a candidate too."),
            Trial((ROWS, 1, 2), 0.85, "Of thresholds that cost the same, return the strictest."),
            Trial(([(0.8, True), (0.8, False)], 1, 5), None, "Rows of equal confidence are accepted together."),
            Trial(([(0.8, False)], 1, 1), None, "None is the strictest threshold of all, so it wins a tie."),
            Trial(([(0.0, True)], 1, 5), 0.0, "A threshold of 0 is not None. Test with `is None`."),
        ],
    ),
    Exercise(
        "best_cascade",
        [
            Trial(
                ({"model": (0.1, 0.8, 1.0)}, 2, 10), ["model"], "Return the names of the cheapest cascade, in a list."
            ),
            Trial(
                ({"llm": (0.5, 0.9, 1.0), "rule": (0.0, 0.3, 1.0)}, 2, 10),
                ["rule", "llm"],
                "Try every order. A provider is paid only for the tickets that reach it.",
            ),
            Trial(
                ({"guess": (0.0, 0.9, 0.5)}, 2, 10), [], "Count the price of mistakes, and try the empty cascade too."
            ),
            Trial(
                ({"model": (0.1, 0.8, 0.99), "llm": (0.2, 0.9, 0.7)}, 2, 10), ["model"], "A provider can be left out."
            ),
            Trial(
                ({"shy": (0.5, 0.1, 1.0)}, 2, 10),
                [],
                "The fee is due for every ticket that it is asked about, accepted or not.",
            ),
            Trial(
                ({"rule": (0.1, 0.1, 1.0), "model": (0.3, 0.9, 1.0)}, 2, 10),
                ["model", "rule"],
                "The lowest fee does not always go first. Work out the cost of each order.",
            ),
            Trial(
                ({"model": (0.0, 0.2, 0.9)}, 2, 10),
                ["model"],
                "Only the tickets that a provider accepts can be its mistakes.",
            ),
        ],
    ),
)
