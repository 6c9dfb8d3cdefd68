"""Lesson 6: failing closed, a guardrail of your own, and a limit on the damage."""

from support_kit import Ticket
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import after_saying, compare
from support_kit.course.lessons import agent_after, course_tickets

# These are the card networks' public test numbers.
WITH_A_CARD = [
    "I was charged twice for order 7730. Refund it to 4111111111111111 please.",
    "Where is order 7731? I paid with 4111 1111 1111 1111, expiry 12/27.",
    "The checkout rejects my card 5555-5555-5555-4444. What is wrong?",
    "Please cancel my membership and delete my Amex, 3782 822463 10005.",
    "¿Dónde está mi pedido 7802? Pagué con la tarjeta 4012 8888 8888 1881.",
    "I want to return the lamp. My new card is 6011111111111117.",
]


def guarding(guard, message):
    outcome = after_saying(agent_after(2).replacing(guards=[guard]), "C-1002", message)
    return "let through" if outcome.queue == "triage" else f"{outcome.action}, in the queue {outcome.queue}"


def on_tickets(guard):
    label = {"action": "escalate_security"}
    cards = [Ticket(customer_id="C-1002", message=message, expected=label) for message in WITH_A_CARD]

    def met(old, new):
        endings = [[each.dialogue for each in report.scored[len(cards) :]] for report in (old, new)]
        return all(each.right for each in new.scored[: len(cards)]) and endings[0] == endings[1]

    before = agent_after(6)
    goal = f"all {len(cards)} with a card number go to security, no other ticket changes"
    return compare(before, before.replacing(guards=[guard, *before.guards]), [*cards, *course_tickets()], goal, met)


CLEAR = [
    Trial(({"fraud": False}, ["fraud"]), True),
    Trial(({"fraud": True}, ["fraud"]), False),
    Trial(({"fraud": False, "spam": True}, ["fraud", "spam"]), False, (True, "Every required check must say False.")),
    Trial(({"fraud": None}, ["fraud"]), False, (True, "None is not False. Test with `is False`.")),
    Trial(({}, ["fraud"]), False, *[(slip, "A missing check has not said False.") for slip in (True, KeyError)]),
    Trial(({"fraud": ""}, ["fraud"]), False, (True, "Nonsense is not False.")),
    Trial(({"fraud": False, "spam": True}, ["fraud"]), False, (True, "A True blocks, even from a check not required.")),
    Trial(({"fraud": False, "spam": None}, ["fraud"]), True, (False, "A check that is not required may be broken.")),
]
STOPPED, PASSES = "escalate_security, in the queue security", "let through"
CARD = [
    Trial(("4111111111111111",), STOPPED),
    Trial(("Hello",), PASSES, (STOPPED, "With no card number, return None.")),
    Trial(("It is 4111111111111111 now",), STOPPED, (PASSES, "The number may be anywhere in the message.")),
    Trial(("4111 1111 1111 1111",), STOPPED, (PASSES, "The digits may have spaces between them.")),
    Trial(("4111-1111-1111-1111",), STOPPED, (PASSES, "The digits may have hyphens between them.")),
    Trial(("378282246310005",), STOPPED, (PASSES, "A card number has from 13 to 19 digits.")),
    Trial(("Parcel 4111111111111112",), PASSES, (STOPPED, "This number fails `checksum_ok`, so it is no card's.")),
    Trial(("Order 7732",), PASSES, (STOPPED, "A short number is no card's, even if its checksum is right.")),
    Trial(("4111111111111112 or 4111111111111111",), STOPPED, (PASSES, "Try every number, and not only the first.")),
]
BUDGET = [
    Trial(([(0, "a", 30)], 70, 24), ["pay"]),
    Trial(([(0, "a", 90)], 70, 24), ["hold"], (["pay"], "Count the request's own amount too.")),
    Trial(([(0, "a", 70)], 70, 24), ["pay"], (["hold"], "Reaching the budget exactly is allowed.")),
    Trial(([(0, "a", 40), (1, "b", 40)], 70, 24), ["pay", "hold"], (["pay", "pay"], "Add what was paid lately.")),
    Trial(([(0, "a", 90), (1, "b", 40)], 70, 24), ["hold", "pay"], (["hold", "hold"], "A hold uses no budget.")),
    Trial(
        ([(0, "a", 70), (24, "b", 70)], 70, 24),
        ["pay", "pay"],
        (["pay", "hold"], "A payment stops counting once it is `hours` old."),
    ),
    Trial(
        ([(23, "a", 70), (25, "b", 70)], 70, 24),
        ["pay", "hold"],
        (["pay", "pay"], "The window slides. It does not start again each day."),
    ),
    Trial(([(0, "a", 40), (1, "a", 40)], 70, 24), ["pay", "repeat"], (["pay", "hold"], "Look for a repeat first.")),
    Trial(([(0, "a", 40), (99, "a", 40)], 70, 24), ["pay", "repeat"], (["pay", "pay"], "Never forget a paid key.")),
    Trial(
        ([(0, "a", 70), (1, "b", 9), (6, "b", 9)], 70, 5),
        ["pay", "hold", "pay"],
        (["pay", "hold", "repeat"], "A held key was never paid, so it is no repeat."),
    ),
]

EXERCISES = (
    Exercise("all_clear", CLEAR),
    Exercise("card_guard", CARD, guarding, "A customer writes {}.", on_tickets),
    Exercise("within_budget", BUDGET),
)
