"""Lesson 8: reading a choice, choosing between acting, asking and handing off, and the shortest menu."""

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import compare
from support_kit.course.lessons import agent_after, course_tickets
from support_kit.evaluate import Prices, as_conversations


def agent_with(best_move):
    """The learner's function takes the place of the intent's threshold and the menu's."""
    prices = Prices()

    def choose(case):
        intent = case.decision("intent")
        chances = dict(intent.ranked)
        if not chances:  # the customer has picked one
            return None
        move = best_move(list(chances.values()), prices.question, prices.handoff, prices.wrong_action)
        case.decisions["intent"] = intent.model_copy(update={"status": "accepted" if move == "act" else "uncertain"})
        if move == "ask":
            return case.ask("intent", choices={each: case.business.in_words(each, case.language) for each in chances})
        return None if move == "act" else case.hand_off("escalate_triage", "triage", "a person is cheapest")

    agent = agent_after(8)
    return agent.replacing(guards=[*agent.guards, choose])


def more_right(before, yours):
    return yours.counts["right"] > before.counts["right"]


def on_tickets(best_move):
    never_asks = agent_after(8).replacing(menu=lambda case: None)
    return compare(
        never_asks, agent_with(best_move), as_conversations(course_tickets()), "more tickets right", more_right
    )


MENU = {"status": "Where is my order?", "other": "Something else"}
PICKED = [
    Trial(("Something else", MENU), "other", ("Something else", "Return the choice's value, and not its words.")),
    Trial(("teapot", MENU), None, (ValueError, "Test with `isdecimal()` before you call `int`.")),
    Trial(("SOMETHING ELSE", MENU), "other", (None, "Ignore capitals, in the answer and in the choice.")),
    Trial((" Something else ", MENU), "other", (None, "Ignore spaces at both ends.")),
    Trial(("1", MENU), "status", ("other", "The customer counts from 1, and Python from 0.")),
    Trial(("3", MENU), None, (IndexError, "A number that is not on the menu picks nothing.")),
    Trial(("0", MENU), None, ("other", "There is no choice 0. In Python, the place -1 is the last one.")),
    Trial(("else", MENU), None, ("other", "The answer must be all the words of the choice.")),
]
MOVES = [
    Trial(([1.0], 0.5, 2, 10), "act"),
    Trial(([0.5, 0.5], 3, 2, 10), "hand off"),
    Trial(([0.5, 0.5], 0.5, 2, 10), "ask"),
    Trial(([0.5, 0.5], 1.5, 2, 10), "ask", ("hand off", "The menu holds all the intents. Add up all their chances.")),
    Trial(
        ([0.125, 0.125], 1, 2, 10),
        "hand off",
        ("ask", "If the right intent is not on the menu, you pay for the question and for a hand-off."),
    ),
    Trial(([0.25, 0.25], 0.5, 2, 10), "ask", ("hand off", "A menu that misses costs a hand-off, and not a mistake.")),
    Trial(([0.5, 0.5], 1, 2, 1), "act", ("ask", "Use the prices that you are given. Here a mistake is cheap.")),
]
RANKED = [("a", 0.5), ("b", 0.25), ("c", 0.125), ("d", 0.0625)]
SHORTEST = [
    Trial((RANKED, 0.7), ["a", "b"], (["a"], "Keep the intent that takes the sum past `enough`.")),
    Trial((RANKED, 0.8), ["a", "b", "c"]),
    Trial((RANKED, 0.75), ["a", "b"], (["a", "b", "c"], "A sum of exactly `enough` is enough.")),
    Trial((RANKED, 0.4), ["a", "b"], (["a"], "A menu has at least two choices.")),
    Trial((RANKED, 0.9), [], (list("abcd"), "A menu has at most three choices."), (list("abc"), "Three are too few.")),
    Trial((RANKED[::-1], 0.7), ["a", "b"], ([], "Sort the intents first, with the likeliest at the top.")),
]

EXERCISES = (
    Exercise("picked", PICKED),
    Exercise("best_move", MOVES, goal=on_tickets),
    Exercise("shortest_menu", SHORTEST),
)
