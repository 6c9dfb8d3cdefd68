"""Lesson 11 as released in 0.1.0: getting your own tickets ready. Copies of that notebook still check and grade."""

from support_kit.course.exercise import Exercise, Trial

KNOWN = ["gift_card", "other"]
POOL = [("a", "status", 0.3), ("b", "status", 0.1), ("c", "cancel", 0.9), ("d", "status", 0.2), ("e", "other", 0.5)]

EXERCISES = (
    Exercise(
        "tidy_label",
        [
            Trial(("Gift Card", KNOWN), "gift_card", "Lower the case, and join the words with an underscore."),
            Trial((" other\t", KNOWN), "other", "Drop the white space at both ends."),
            Trial(
                ("gift - card", KNOWN), "gift_card", "A run of spaces, hyphens and underscores becomes one underscore."
            ),
            Trial(("gift", KNOWN), None, "A label that is not known gives None. Do not guess."),
            Trial((None, KNOWN), None, "An empty cell can be None."),
            Trial(
                (float("nan"), KNOWN), None, "pandas gives NaN, a float, for an empty cell. Ask whether it is a string."
            ),
        ],
    ),
    Exercise(
        "leaks",
        [
            Trial((["lost box"], ["new lid", "lost box"]), [1], "Return positions in `test`, counting from 0."),
            Trial(
                (["Lost  box!"], ["lost box", "LOST, BOX"]),
                [0, 1],
                "Ignore capitals, punctuation and spacing, on both sides.",
            ),
            Trial((["track 5120"], ["track 88"]), [0], "A whole run of digits counts as the same as any other."),
            Trial((["track 5120"], ["track"]), [], "Replace a number. Do not drop it."),
            Trial(
                (["you owe me"], ["me owe you", "you owe me more"]),
                [],
                "The words must be the same, in the same order.",
            ),
            Trial(
                (["hi"], ["bye", "bye", "hi", "hi"]),
                [2, 3],
                "Report every position that repeats a training message, and no other.",
            ),
            Trial((["schön"], ["schon", "sch n", "SCHÖN"]), [2], "Letters with accents are letters. Use \\w, not a-z."),
        ],
    ),
    Exercise(
        "labelling_batch",
        [
            Trial(
                ([("a", "status", 0.8), ("b", "status", 0.4)], 1),
                ["b"],
                "Take the least sure first, and return the texts.",
            ),
            Trial((POOL, 3), ["b", "e", "c"], "A round takes one ticket of each guess, and is sorted by confidence."),
            Trial((POOL, 2), ["b", "e"], "Sort a round by confidence before you cut it short."),
            Trial(
                (POOL, 4), ["b", "e", "c", "d"], "Then comes a second round, from the guesses that have tickets left."
            ),
            Trial((POOL, 9), ["b", "e", "c", "d", "a"], "Stop when the pool is used up."),
            Trial(
                ([("a", "x", 0.1), ("b", "x", 0.9), ("c", "y", 0.2), ("d", "y", 0.3)], 4),
                ["a", "c", "d", "b"],
                "Sort each round afresh.",
            ),
            Trial((POOL, 0), [], "A batch of 0 is empty."),
        ],
    ),
)
