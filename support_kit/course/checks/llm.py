"""Lesson 8: reading an LLM's answer, and what it is worth."""

from support_kit.course.exercise import Exercise, Trial


def loves_the_first(options: list[str]) -> list[float]:
    return [1.0] + [0.0] * (len(options) - 1)


def knows_it_is_late(options: list[str]) -> list[float]:
    return [float(option == "late") for option in options]


def half_first_half_late(options: list[str]) -> list[float]:
    return [(a + b) / 2 for a, b in zip(loves_the_first(options), knows_it_is_late(options), strict=True)]


def picks_what_follows_late(options: list[str]) -> list[float]:
    return [float(options[place - 1] == "late") for place in range(len(options))]


EXERCISES = (
    Exercise(
        "letter_chances",
        [
            Trial(
                ({"A": 0.75, "B": 0.25}, ["A", "B"]),
                {"A": 0.75, "B": 0.25},
                "Return a dict from each letter to its chance.",
            ),
            Trial(
                ({"A": 0.3, "B": 0.1, "The": 0.6}, ["A", "B"]),
                {"A": 0.75, "B": 0.25},
                "Leave out other tokens, and divide by the sum of what is left.",
            ),
            Trial(
                ({"A": 0.2, " a": 0.3, "B)": 0.4, "b.": 0.1}, ["A", "B"]),
                {"A": 0.5, "B": 0.5},
                "Tidy each token, and add up those that mean the same letter.",
            ),
            Trial(
                ({"B": 0.4}, ["A", "B", "C"]), {"A": 0.0, "B": 1.0, "C": 0.0}, "A letter with no token still gets a 0."
            ),
            Trial(
                ({"Also": 0.5, "B": 0.5}, ["A", "B"]),
                {"A": 0.0, "B": 1.0},
                "A word that starts with a letter is not that letter.",
            ),
            Trial(
                ({"Sorry": 0.9, "C": 0.1}, ["A", "B"]), None, "When no token is one of the letters, abstain with None."
            ),
        ],
    ),
    Exercise(
        "llm_saving",
        [
            Trial(([(0.2, True)], 0.5, 0.25, 3, 10), 2.75, "A right answer saves a hand-off and costs a fee."),
            Trial(
                ([(0.2, False)], 0.5, 0.25, 3, 10),
                -7.25,
                "A wrong answer also saves the hand-off, but costs the fee and a mistake. The saving can be negative.",
            ),
            Trial(
                ([(0.2, None)], 0.5, 0.25, 3, 10),
                -0.25,
                "None is not a mistake. The fee is paid, and a person still gets the ticket.",
            ),
            Trial(
                ([(0.9, True), (0.8, False), (0.1, True)], 0.5, 0.25, 3, 10),
                2.75,
                "The LLM never sees what the small model accepts. Return a total, not a mean.",
            ),
            Trial(
                ([(0.5, True)], 0.5, 0.25, 3, 10),
                0.0,
                "At the threshold exactly, the small model's answer is accepted.",
            ),
            Trial(
                ([(0.6, True), (0.3, False), (0.1, None)], 0.7, 1, 5, 6),
                1.0,
                "Add up the leftovers, at the prices that you are given.",
            ),
        ],
    ),
    Exercise(
        "fair_chances",
        [
            Trial(
                (knows_it_is_late, ["late"]), {"late": 1.0}, "Return a dict from each option to its mean probability."
            ),
            Trial(
                (knows_it_is_late, ["lost", "late"]),
                {"lost": 0.0, "late": 1.0},
                "Match each probability with the option in that place in that call. Divide by the number of calls.",
            ),
            Trial((loves_the_first, ["lost", "late"]), {"lost": 0.5, "late": 0.5}, "Ask once for every rotation."),
            Trial(
                (half_first_half_late, ["lost", "late", "torn", "wet"]),
                {"lost": 0.125, "late": 0.625, "torn": 0.125, "wet": 0.125},
                "Every option must come first once. Reversing the list is not enough.",
            ),
            Trial(
                (picks_what_follows_late, ["late", "lost", "wet"]),
                {"late": 0.0, "lost": 1.0, "wet": 0.0},
                "Use the rotations only. Asking for every order takes far too many calls.",
            ),
        ],
    ),
)
