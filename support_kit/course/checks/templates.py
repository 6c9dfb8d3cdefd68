"""Lesson 7 of release 0.1.0, whose warm-up was about templates."""

from support_kit.course.checks import replies
from support_kit.course.exercise import Exercise, Trial

EXERCISES = (
    Exercise(
        "fullest_reply",
        [
            Trial(
                (["Sent by {carrier}.", "Sent."], {"carrier": "DHL"}),
                "Sent by DHL.",
                "Fill in the first template that fits.",
            ),
            Trial((["Sent by {carrier}.", "Sent."], {}), "Sent.", "Skip a template that needs a missing fact."),
            Trial((["Sent by {carrier}.", "Sent."], {"carrier": None}), "Sent.", "A fact that is None is not known."),
            Trial(
                (["{days} days left.", "Soon."], {"days": 0}), "0 days left.", "0 is a known fact. Test with `is None`."
            ),
            Trial(
                (["By {carrier}.", "Sent."], {"carrier": "UPS", "eta": None}),
                "By UPS.",
                "An unknown fact matters only if the template needs it.",
            ),
            Trial((["Due {eta}."], {"carrier": "UPS"}), None, "When no template fits, return None."),
        ],
    ),
    *replies.EXERCISES[1:],
)
