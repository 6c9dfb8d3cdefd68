"""Lesson 10: exploring, and rewards that come later."""

from support_kit.course.exercise import Exercise, Trial

ASK, SOLVE = ("start", "ask", 0, "told"), ("told", "solve", 8, None)

EXERCISES = (
    Exercise(
        "exploring_chances",
        [
            Trial(([1, 5], 0.0), [0.0, 1.0], "With no exploring, the best reply gets all the chance."),
            Trial(([1, 5, 2, 0], 0.4), [0.1, 0.7, 0.1, 0.1], "The best reply gets its part of `explore` too."),
            Trial(([1, 5], 1.0), [0.5, 0.5], "When it always explores, every reply has the same chance."),
            Trial(([-3, -1], 0.2), [0.1, 0.9], "The best score can be below zero."),
            Trial(([2, 0, 2, 1], 0.2), [0.45, 0.05, 0.45, 0.05], "Replies that tie for best share the rest equally."),
        ],
    ),
    Exercise(
        "returns",
        [
            Trial(
                ([1, 2, 3], 1.0),
                [6, 5, 3],
                "Each turn gets its own reward and all the later ones, in the order of the turns.",
            ),
            Trial(
                ([0, 0, 8], 0.5), [2, 4, 8], "Discount once for each turn of waiting, and not the turn's own reward."
            ),
            Trial(([3, -1, 2], 0.0), [3, -1, 2], "With a discount of 0, only the turn's own reward is left."),
            Trial(([-1, 4, -2, 4], 0.5), [1, 4, 0, 4], "A penalty is passed back just as a reward is."),
            Trial(([], 0.9), [], "An episode with no turns has no returns."),
        ],
    ),
    Exercise(
        "learn_values",
        [
            Trial(
                ([SOLVE], ["ask", "solve"], 0.5, 1.0),
                {("told", "solve"): 4},
                "Move from 0 towards the target by `rate`. Return only the pairs that were tried.",
            ),
            Trial(
                ([SOLVE, SOLVE], ["ask", "solve"], 0.5, 1.0),
                {("told", "solve"): 6},
                "Move by a share of the difference between the target and the old value.",
            ),
            Trial(
                ([SOLVE, ASK], ["ask", "solve"], 1.0, 0.5),
                {("told", "solve"): 8, ("start", "ask"): 4},
                "The target includes the discounted value of the best reply at the next stage.",
            ),
            Trial(
                ([ASK, SOLVE], ["ask", "solve"], 1.0, 0.5),
                {("start", "ask"): 0, ("told", "solve"): 8},
                "Take the steps once, in order, and do not store pairs that you only looked up.",
            ),
            Trial(
                ([SOLVE, ("told", "ask", 2, None), ASK], ["ask", "solve"], 1.0, 1.0),
                {("told", "solve"): 8, ("told", "ask"): 2, ("start", "ask"): 8},
                "Use the best value at the next stage, not the sum or the latest.",
            ),
            Trial(
                ([("told", "ask", -4, None), ASK], ["ask", "solve"], 1.0, 1.0),
                {("told", "ask"): -4, ("start", "ask"): 0},
                "A reply that was never tried is worth 0, which beats a bad one.",
            ),
        ],
    ),
)
