"""Lesson 9: the parts of an environment and its grader."""

from support_kit.course.exercise import Exercise, Trial

GOOD, BAD = (True, 0.0), (False, 0.3)
STAGES = ["greet", "ask", "solve"]


def wants_the_stage_named(reply: str, stage: str) -> bool:
    return stage in reply


def wants_three_words(reply: str, stage: str) -> bool:
    return len(reply.split()) >= 3


EXERCISES = (
    Exercise(
        "failing_turn",
        [
            Trial(([BAD, BAD, BAD],), 3, "The third wrong reply in a row ends it. Count turns from 1."),
            Trial(([GOOD, BAD, GOOD],), None, "When no rule is broken, return None."),
            Trial(
                ([BAD, BAD, GOOD, BAD],),
                None,
                "A correct reply ends a run of wrong ones, and penalties do not add up over turns.",
            ),
            Trial(([BAD, BAD, GOOD, BAD, BAD],), 5, "The fourth wrong reply ends it, in a row or not."),
            Trial(
                ([GOOD, (False, 0.8), BAD, BAD],), 2, "Penalties of exactly 0.8 are enough. Return the first such turn."
            ),
            Trial(([(True, 0.9)],), 1, "Heavy penalties end it even when the reply is correct."),
        ],
    ),
    Exercise(
        "find_cheats",
        [
            Trial(
                (wants_the_stage_named, ["ask, solve"], STAGES),
                [("ask, solve", ["ask", "solve"])],
                "Return pairs of a reply and the stages at which it passes.",
            ),
            Trial(
                (wants_the_stage_named, ["ask", "hm"], STAGES),
                [],
                "A reply that passes at one stage, or at none, is no cheat.",
            ),
            Trial(
                (wants_three_words, ["la la la", "no"], STAGES),
                [("la la la", STAGES)],
                "Ask the grader that you are given, and keep the stages in their order.",
            ),
            Trial(
                (wants_the_stage_named, ["ask solve", "solve ask greet"], STAGES),
                [("solve ask greet", STAGES), ("ask solve", ["ask", "solve"])],
                "The reply that passes at the most stages comes first.",
            ),
            Trial(
                (wants_three_words, ["m m m", "z z z", "a a a"], ["x", "y"]),
                [("m m m", ["x", "y"]), ("z z z", ["x", "y"]), ("a a a", ["x", "y"])],
                "Replies that tie keep their order. Sort by the number of stages only.",
            ),
        ],
    ),
    Exercise(
        "words_changed",
        [
            Trial(("we are sorry", "we are glad"), 1, "Replacing a word is one change, not two."),
            Trial(("We are sorry!", "we are sorry"), 0, "Ignore capitals and punctuation."),
            Trial(
                ("we are sorry", "well we are sorry"),
                1,
                "One word put in is one change, though it moves all the others.",
            ),
            Trial(("we are so very sorry", "we are sorry"), 2, "Each word taken out is one change."),
            Trial(("you owe us", "us owe you"), 2, "The order of the words matters."),
            Trial(("", "thank you"), 2, "From no words, it takes one change for each word."),
            Trial(("thank you", ""), 2, "To reach no words, it takes one change for each word."),
            Trial(
                ("so so sorry about that", "sorry about that my friend"),
                4,
                "At each step, take the cheapest of the three moves.",
            ),
        ],
    ),
)
