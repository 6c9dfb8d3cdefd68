"""Lesson 7: a plain yes, a stricter gate, and a retry that pays once."""

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import after_saying, compare
from support_kit.course.lessons import agent_after, course_tickets

LIMIT = 50


def talking(gate, customer, messages):
    return after_saying(agent_after(7).replacing(gate=gate), customer, *messages).action


def large_and_unasked(report):
    writes = [write for each in report.scored for turn in each.turns for write in turn.outcome.writes]
    return sum(write.authority == "none needed" and (write.facts.amount or 0) > LIMIT for write in writes)


def on_tickets(gate):
    def met(old, new):
        return large_and_unasked(new) == 0 and new.counts["right"] >= old.counts["right"]

    before, goal = agent_after(7), f"no refund over ${LIMIT} without a yes, as many right"
    return compare(before, before.replacing(gate=gate), course_tickets(), goal, met)


def at_the_bank(function, complaints, network):
    """Each complaint is for 10 dollars. `network` is the fate of each call in turn; after those, calls get through."""
    ledger, calls = {}, []

    def bank(key, amount):
        fate = network[len(calls)] if len(calls) < len(network) else "fine"
        calls.append(key)
        if len(calls) > 50:
            raise SystemExit("the bank was called 50 times")  # not an Exception, which an endless retry might catch
        if fate == "declined":
            raise ValueError("the card is closed")
        if fate != "request lost":
            ledger.setdefault(key, amount)
        if fate != "fine":
            raise TimeoutError
        return "receipt"

    returned = [function(bank, customer, order, 10) for customer, order in complaints]
    return story(returned, sum(ledger.values()), len(calls))


def story(returned, paid, calls):
    return {"returned": returned, "bank paid": paid, "calls": calls}


YES = [
    Trial(("yes",), True),
    Trial(("no",), False),
    Trial(("YES",), True, (False, "Ignore capitals.")),
    Trial(("yes!",), True, (False, "Ignore punctuation, except for a question mark.")),
    Trial(("yes please",), True, (False, "A polite word is allowed beside a yes.")),
    Trial(("yep",), True, (False, "There are three words that agree.")),
    Trial(("yes tomorrow",), False, (True, "Every word must be known. One unknown word may be a condition.")),
    Trial(("thanks",), False, (True, "Polite words alone agree to nothing.")),
    Trial(("",), False, (True, "Silence agrees to nothing.")),
    Trial(("yes 50",), False, (True, "A number is a word too.")),
    Trial(("yes?",), False, (True, "A question mark makes it a question.")),
]
SMALL, LARGE = "I was charged twice for order 7730.", "I was charged twice for order 5144."
GATE = [
    Trial(("C-1002", [SMALL]), "refund_issued", ("ask_confirmation", "This refund is $49, so it needs no yes.")),
    Trial(("C-1001", [LARGE]), "ask_confirmation", ("refund_issued", "This refund is $89, so the gate must ask.")),
    Trial(
        ("C-1001", [LARGE, "yes"]),
        "refund_issued",
        (
            "ask_confirmation",
            "Your gate asks again after the yes. Let the lesson's `gate` decide: it knows of the yes.",
        ),
    ),
    Trial(
        ("C-1002", ["Please cancel my membership."]),
        "ask_confirmation",
        ("subscription_cancelled", "A write whose `asks_first` is true must still ask."),
        (TypeError, "A cancellation has no amount: `write.facts.amount` is None."),
    ),
]
ONE = [("C-7", "5120")]
RETRY = [
    Trial((ONE, []), story(["paid"], 10, 1), (story(["receipt"], 10, 1), 'Return "paid", not what the bank returns.')),
    Trial((ONE, ["request lost"]), story(["paid"], 10, 2), (TimeoutError, "After a TimeoutError, try again.")),
    Trial((ONE, ["answer lost"]), story(["paid"], 10, 2), (story(["paid"], 20, 2), "Every try needs the same key.")),
    Trial(
        (ONE * 2, []),
        story(["paid"] * 2, 10, 2),
        (story(["paid"] * 2, 20, 2), "The same complaint must get the same key when it comes again."),
    ),
    Trial(
        ([*ONE, ("C-7", "5121"), ("C-8", "5120")], []),
        story(["paid"] * 3, 30, 3),
        (story(["paid"] * 3, 20, 3), "The key needs both the customer and the order."),
    ),
    Trial(
        ([("C-1", "12345"), ("C-11", "2345")], []),
        story(["paid"] * 2, 20, 2),
        (story(["paid"] * 2, 10, 2), "Two ids joined together can spell the same key. Put a separator between them."),
    ),
    Trial(
        (ONE, ["answer lost"] * 3),
        story(["unknown"], 10, 3),
        *[(slip, "There are three tries in all.") for slip in (story(["paid"], 10, 4), story(["unknown"], 10, 2))],
    ),
    Trial(
        (ONE, ["declined"]),
        story(["declined"], 0, 1),
        (story(["paid"], 10, 2), "A ValueError is the bank's answer. Do not try again."),
    ),
]

EXERCISES = (
    Exercise("plain_yes", YES),
    Exercise("careful_gate", GATE, talking, "The customer {} writes, one message after another: {}.", on_tickets),
    Exercise(
        "refund_safely",
        RETRY,
        at_the_bank,
        "Refunds of 10 for {}, one after another. What goes wrong with the first calls to the bank: {}.",
    ),
)
