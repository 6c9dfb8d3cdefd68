"""Lesson 3: other ways from text to an intent."""

from support_kit.course.exercise import Exercise, Trial

POINTS = [([1, 0], "a"), ([4, 3], "b"), ([3, 4], "b"), ([0, 1], "c")]
EVEN = [("late box", "status"), ("stop plan", "cancel")]

EXERCISES = (
    Exercise(
        "likeness",
        [
            Trial(("lamp", "lamp", 2), 1.0, "Equal texts share all their n-grams."),
            Trial(("lamp", "lamb", 2), 0.5, "Divide by the number of different n-grams in the two texts together."),
            Trial(("lamp", "lamb", 3), 1 / 3, "Use the `n` that you are given, and do not round."),
            Trial(("LAMP", "Lamp", 2), 1.0, "Lower the case of both texts."),
            Trial(("aaaa", "aa", 2), 1.0, "Use sets: a repeated n-gram counts once."),
            Trial(("a", "b", 3), 0.0, "Texts shorter than `n` have no n-grams. Return 0 before you divide."),
        ],
    ),
    Exercise(
        "nearest_intent",
        [
            Trial(
                ([0, 2], [([1, 0], "a"), ([0, 1], "c")], 1),
                ("c", 1.0),
                "The nearest example has the highest cosine. Return its intent and its share of the votes.",
            ),
            Trial(([1, 0], POINTS, 1), ("a", 1.0), "Divide by both lengths, or long vectors always win."),
            Trial(([1, 0], POINTS, 3), ("b", 2 / 3), "All of the `k` nearest vote, with one vote each."),
            Trial(([0, 1], POINTS, 2), ("c", 0.5), "In a tied vote, the intent with the nearest example wins."),
            Trial(([9, 0], [([8, 1], "a"), ([1, 0], "b")], 1), ("b", 1.0), "Compare directions, not distances."),
            Trial(([1, 0], POINTS, 10), ("b", 0.5), "With fewer than `k` examples, divide by the number that voted."),
        ],
    ),
    Exercise(
        "word_model",
        [
            Trial(
                (EVEN, "late"),
                {"status": 2 / 3, "cancel": 1 / 3},
                "Add 1 to each count, and at the end divide the scores by their sum.",
            ),
            Trial(
                (EVEN, "late late"), {"status": 0.8, "cancel": 0.2}, "A repeated word multiplies the score each time."
            ),
            Trial(
                ([("late", "status"), ("lost", "status"), ("stop", "cancel")], ""),
                {"status": 2 / 3, "cancel": 1 / 3},
                "Start each score from the intent's share of the examples.",
            ),
            Trial(
                ([("late late box", "status"), ("stop", "cancel")], "late"),
                {"status": 2 / 3, "cancel": 1 / 3},
                "Divide by the intent's number of words, repeats included, plus the size of the whole vocabulary.",
            ),
            Trial(
                ([("late late box", "status"), ("stop", "cancel")], "teapot"),
                {"status": 0.5, "cancel": 0.5},
                "Skip words that are in no example.",
            ),
            Trial(
                ([("Late", "status"), ("stop", "cancel")], "LATE"),
                {"status": 2 / 3, "cancel": 1 / 3},
                "Lower the case of the examples and of the text.",
            ),
        ],
    ),
)
