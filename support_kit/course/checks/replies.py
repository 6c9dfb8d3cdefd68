"""Lesson 7: replies that say only what is known."""

from decimal import Decimal

from support_kit.course.exercise import Exercise, Trial

OWED, TOTAL, TEMPLATE = Decimal("12.50"), Decimal(30), "TEMPLATE"

EXERCISES = (
    Exercise(
        "article_to_send",
        [
            Trial(({"a": 0.75, "b": 0.25}, 0.5), "a", "Return the name of the most alike article."),
            Trial(({"a": 0.25, "b": 0.125}, 0.5), None, "Below the threshold, return None."),
            Trial(({"a": 0.125, "b": 0.5}, 0.75), "b", "Add the lead to the likeness. The best need not come first."),
            Trial(({"a": 0.5, "b": 0.0, "c": 0.5}, 0.75), None, "The lead is over the runner-up, not over the worst."),
            Trial(({"a": 0.5, "b": 0.25}, 0.75), "a", "A score of exactly the threshold is enough."),
        ],
    ),
    Exercise(
        "unbacked_durations",
        [
            Trial(
                ("It takes 9 days.", "Allow 4 days."),
                ["9 days"],
                "Return the reply's durations that the article lacks.",
            ),
            Trial(("It takes 4 days.", "Allow 4 days."), [], "A duration that is in the article is backed."),
            Trial(("It takes 4 hours.", "Allow 4 days."), ["4 hours"], "The unit matters as well as the number."),
            Trial(
                ("It takes 4 days.", "Allow 14 days, and $4."),
                ["4 days"],
                "Compare whole durations, not pieces of text.",
            ),
            Trial(("3 weeks, or 48 hours", "21 days, or 2 days"), [], "Turn both sides into hours before you compare."),
            Trial(
                ("1 Week or 1 day", "Allow 24 HOURS."),
                ["1 Week"],
                "Allow the singular and capitals, and return the reply's own spelling.",
            ),
            Trial(
                ("A 60-day trial, then 2 days", "No trial."),
                ["60-day", "2 days"],
                "Allow a hyphen, and keep the reply's order.",
            ),
            Trial(("We sell 2 daybeds.", "Beds."), [], "The unit must be a whole word."),
        ],
    ),
    Exercise(
        "mend_reply",
        [
            Trial(
                ("We refunded $30.", TOTAL, [], TEMPLATE),
                "We refunded $30.",
                "A true reply stays as it is. Split only where white space follows a mark.",
            ),
            Trial(
                ("We refunded $30. Have $5 more! Bye.", TOTAL, [], TEMPLATE),
                "We refunded $30. Bye.",
                "Drop the sentence with the unbacked amount, and join the rest with spaces.",
            ),
            Trial(
                ("We refunded $12.50. Happy? Take $9.", OWED, [], TEMPLATE),
                "We refunded $12.50. Happy?",
                "A sentence ends only where white space follows the mark. The dot in an amount ends nothing.",
            ),
            Trial(
                ("We refunded $30.00.", TOTAL, [], TEMPLATE),
                "We refunded $30.00.",
                "Compare amounts as Decimals, not as text.",
            ),
            Trial(
                ("It cost $30. We sent $12.50.", OWED, [TOTAL], TEMPLATE),
                "It cost $30. We sent $12.50.",
                "The amounts in `others` are backed too.",
            ),
            Trial(
                ("Sorry! We refunded $99.", OWED, [], TEMPLATE), TEMPLATE, "What is left no longer tells of the refund."
            ),
            Trial(
                ("We sent $12.50 and $5. Bye.", OWED, [], TEMPLATE),
                TEMPLATE,
                "One unbacked amount spoils its sentence. Look for the refund after dropping it.",
            ),
            Trial(
                ("It cost $30.", OWED, [TOTAL], TEMPLATE),
                TEMPLATE,
                "It is the refund that must be named, not just any amount.",
            ),
        ],
    ),
)
