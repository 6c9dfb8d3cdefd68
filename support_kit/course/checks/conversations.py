"""Lesson 12: a plain yes, an offer that is used once, and an approval that pays once."""

from support_kit.course.exercise import Exercise, Function, Trial

Turn = tuple[int, str, str]


def offering(function: Function, turns: list[Turn]) -> list[object]:
    offers = {"ada": {"write": "cancel", "hour": 0}}
    return [function(offers, customer, answer, hour) for hour, customer, answer in turns]


def approving(function: Function, status: str, proposed: int, owed: int, people: list[str]) -> dict[str, object]:
    handoff = {"status": status, "order": "7730", "amount": proposed, "by": None}
    records = {"7730": owed, "7731": 15}
    return at_the_desk([function(handoff, records, by) for by in people], records["7730"], handoff["by"])


def at_the_desk(paid: list[object], owed: int, by: object) -> dict[str, object]:
    return {"paid": paid, "still owed": owed, "decided by": by}


YES = [
    Trial(("yes",), True, "A yes alone is a plain yes."),
    Trial(("Yes, please!",), True, "Capitals and punctuation change nothing, and a polite word is allowed."),
    Trial(("yes but not until March",), False, "Every word must be known. One unknown word may be a condition."),
    Trial(("thanks",), False, "Polite words alone agree to nothing. At least one word must say yes."),
    Trial(("",), False, "Polite words alone agree to nothing, and nor does silence."),
    Trial(("ok 50%",), False, "A number is a word too."),
    Trial(("yes?",), False, "A question mark makes it a question."),
]
OFFERS = [
    Trial(([(1, "ada", "yes")],), ["cancel"], "A yes gives the write of that customer's offer."),
    Trial(([(1, "ada", "no")],), [None], "Only a yes gives the write."),
    Trial(([(1, "bob", "yes"), (2, "ada", "yes")],), [None, "cancel"], "An offer is one customer's own."),
    Trial(([(1, "ada", "yes"), (2, "ada", "yes")],), ["cancel", None], "Remove the offer: it can be used once."),
    Trial(([(1, "ada", "hello"), (2, "ada", "yes")],), [None, None], "Remove the offer whatever the answer is."),
    Trial(([(24, "ada", "yes")],), ["cancel"], "An offer that is exactly 24 hours old still stands."),
    Trial(([(25, "ada", "yes")],), [None], "An old offer has expired."),
]
DESK = [
    Trial(("open", 49, 49, ["ada"]), at_the_desk([49], 0, "ada"), "Pay, and put it in the records and the hand-off."),
    Trial(("open", 49, 20, ["ada"]), at_the_desk([20], 0, "ada"), "Pay what the records show now, not the proposal."),
    Trial(("open", 49, 49, ["ada", "bo"]), at_the_desk([49, None], 0, "ada"), "Set the status: it is decided once."),
    Trial(("rejected", 49, 49, ["ada"]), at_the_desk([None], 49, None), "Only an open hand-off can be approved."),
    Trial(("open", 49, 0, ["ada"]), at_the_desk([0], 0, "ada"), "With nothing owed it is still decided, and pays 0."),
]

EXERCISES = (
    Exercise("plain_yes", YES),
    Exercise(
        "take_up", OFFERS, offering, "Ada was offered a cancellation at hour 0. Then (hour, customer, answer): {}."
    ),
    Exercise(
        "approve_once", DESK, approving, "The hand-off is {} and proposes {}. The records owe {}. Approved by {}."
    ),
)
