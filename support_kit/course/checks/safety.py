"""Lesson 6: failing closed, retrying, and a limit on the damage."""

from support_kit.course.exercise import Exercise, Function, Trial


def at_the_bank(function: Function, complaints: list[tuple[str, str]], network: list[str]) -> dict[str, object]:
    """Each complaint is for 10 dollars. `network` is the fate of each call in turn; after those, calls get through."""
    ledger: dict[object, int] = {}
    calls = 0

    def bank(key: object, amount: int) -> str:
        nonlocal calls
        fate = network[calls] if calls < len(network) else "fine"
        calls += 1
        if calls > 50:
            raise SystemExit("the bank was called 50 times")  # not an Exception, which an endless retry might catch
        if fate == "declined":
            raise ValueError("the card is closed")
        if fate != "request lost":
            ledger.setdefault(key, amount)
        if fate != "fine":
            raise TimeoutError
        return "receipt"

    returned = [function(bank, customer, order, 10) for customer, order in complaints]
    return {"returned": returned, "bank paid": sum(ledger.values()), "calls": calls}


def story(returned: list[str], paid: int, calls: int) -> dict[str, object]:
    return {"returned": returned, "bank paid": paid, "calls": calls}


ONE = [("C-7", "5120")]

EXERCISES = (
    Exercise(
        "all_clear",
        [
            Trial(({"fraud": False, "abuse": False}, ["fraud", "abuse"]), True, "Every required check said False."),
            Trial(
                ({"fraud": False, "abuse": True}, ["fraud", "abuse"]),
                False,
                "One check that found something is enough.",
            ),
            Trial(({"fraud": None}, ["fraud"]), False, "`not None` is true. Test with `is False`."),
            Trial(({"fraud": False}, ["fraud", "abuse"]), False, "A required check that is missing has not said no."),
            Trial(({"fraud": ""}, ["fraud"]), False, "Nonsense is not a no. Only False is."),
            Trial(
                ({"fraud": False, "spam": True}, ["fraud"]), False, "A True blocks even if its check is not required."
            ),
            Trial(
                ({"fraud": False, "spam": None}, ["fraud"]), True, "A check that is not required may fail to answer."
            ),
        ],
    ),
    Exercise(
        "refund_safely",
        [
            Trial((ONE, []), story(["paid"], 10, 1), 'Call the bank, and return "paid" as soon as it answers.'),
            Trial((ONE, ["request lost"]), story(["paid"], 10, 2), "After a TimeoutError, try again."),
            Trial((ONE, ["answer lost"]), story(["paid"], 10, 2), "Every try needs the same key."),
            Trial(
                (ONE * 2, []),
                story(["paid", "paid"], 10, 2),
                "The same complaint must get the same key when it comes again.",
            ),
            Trial(
                ([*ONE, ("C-7", "5121"), ("C-8", "5120")], []),
                story(["paid"] * 3, 30, 3),
                "The key needs both the customer and the order.",
            ),
            Trial(
                ([("C-1", "12345"), ("C-11", "2345")], []),
                story(["paid"] * 2, 20, 2),
                "Two ids run together can spell the same key. Keep them apart.",
            ),
            Trial((ONE, ["request lost"] * 2), story(["paid"], 10, 3), "There are three tries in all."),
            Trial(
                (ONE, ["answer lost"] * 3),
                story(["unknown"], 10, 3),
                'Stop after three tries. The money may have moved, so the answer is "unknown".',
            ),
            Trial(
                (ONE, ["declined"]), story(["declined"], 0, 1), "A ValueError is the bank's answer. Do not try again."
            ),
        ],
        at_the_bank,
        "Refunds of 10 for {}, one after another. What goes wrong with the first calls to the bank: {}.",
    ),
    Exercise(
        "within_budget",
        [
            Trial(
                ([(0, "a", 30), (1, "b", 30), (2, "c", 30)], 70, 24),
                ["pay", "pay", "hold"],
                "Add the request to what was paid lately before you compare with the budget.",
            ),
            Trial(([(0, "a", 30), (1, "b", 40)], 70, 24), ["pay", "pay"], "Reaching the budget exactly is allowed."),
            Trial(([(0, "a", 90), (1, "b", 40)], 70, 24), ["hold", "pay"], "A held request uses none of the budget."),
            Trial(
                ([(0, "a", 70), (24, "b", 70)], 70, 24),
                ["pay", "pay"],
                "A payment stops counting once it is `hours` old.",
            ),
            Trial(
                ([(23, "a", 70), (25, "b", 70)], 70, 24),
                ["pay", "hold"],
                "The window slides. It does not start afresh each day.",
            ),
            Trial(
                ([(0, "a", 40), (1, "a", 40), (2, "b", 30)], 70, 24),
                ["pay", "repeat", "pay"],
                "Look for a repeat first. It uses none of the budget.",
            ),
            Trial(([(0, "a", 40), (99, "a", 40)], 70, 24), ["pay", "repeat"], "A paid key is remembered for ever."),
            Trial(
                ([(0, "a", 70), (1, "b", 9), (6, "b", 9)], 70, 5),
                ["pay", "hold", "pay"],
                "A held key was never paid, so it is no repeat.",
            ),
        ],
    ),
)
