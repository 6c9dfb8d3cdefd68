"""Lesson 2: two measures of a rule, and rules that know when to abstain."""

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import cheaper, compare
from support_kit.course.lessons import agent_after, course_tickets, engine_of

KEYWORDS = {
    "refund_duplicate_charge": ["twice", "double", "duplicate"],
    "cancel_subscription": ["cancel", "end"],
    "refund_other": ["return", "broken", "damaged", "exchange"],
    "order_status": ["where", "track", "tracking", "shipped", "late"],
    "technical_issue": ["error", "crash", "password", "app"],
    "product_question": ["how", "policy", "if"],
}


def first_match(text, keywords):
    return next((intent for intent, words in keywords.items() if any(word in text.lower() for word in words)), None)


def agent_with(rule):
    return agent_after(2).replacing(engine=engine_of(lambda text: rule(text, KEYWORDS)))


def on_tickets(rule):
    return compare(agent_with(first_match), agent_with(rule), course_tickets(), "a lower cost", cheaper)


PAIRS = [("a", "a"), ("a", "b"), ("b", "a"), ("b", "a"), ("b", "a"), ("b", "b")]
MEASURES = [
    Trial((PAIRS, "a"), (0.5, 0.25), ((0.25, 0.5), "Precision is out of the guesses, and recall out of the labels.")),
    Trial((PAIRS, "b"), (0.25, 0.5), ((0.5, 0.25), "Use the `intent` that you are given.")),
    Trial(
        ([("a", "a"), (None, "a")], "a"),
        (1.0, 0.5),
        ((1.0, 1.0), "A ticket on which the rule abstains is still one that it did not find."),
    ),
    Trial(([(None, "a")], "a"), (None, 0.0), (ZeroDivisionError, "With no such guess, the precision is None.")),
    Trial(([("a", "b")], "a"), (0.0, None), (ZeroDivisionError, "With no such label, the recall is None.")),
]
WORDS = {"cancel": ["cancel", "quit"], "status": ["where", "track"]}
SOLE = [
    Trial(("cancel it", WORDS), "cancel", (["cancel"], "Return the intent itself, and not a list.")),
    Trial(("hello there", WORDS), None, (IndexError, "With no match, abstain.")),
    Trial(("quit it", WORDS), "cancel", (None, "Any one of an intent's words is enough.")),
    Trial(("CANCEL it", WORDS), "cancel", (None, "Ignore capitals.")),
    Trial(("cancel, it", WORDS), "cancel", (None, "Ignore punctuation beside a word.")),
    Trial(("quite so", WORDS), None, ("cancel", "Match whole words only.")),
    Trial(("where or cancel", WORDS), None, *[(intent, "When two intents match, abstain.") for intent in WORDS]),
    Trial(("where to track", WORDS), "status", (None, "Count intents, and not words. These two words agree.")),
    Trial(("hola", {"greeting": ["hola"]}), "greeting", (None, "Use the keywords that you are given.")),
]
LOST = [("lost box", "a"), ("lost lid", "a")]
FOUND = [
    Trial(([*LOST, ("lost key", "a")], "a", 2, 0.9), ["lost"], ({"lost"}, "Return a list.")),
    Trial((LOST, "a", 2, 0.9), ["lost"], ([], "A word that is in exactly `at_least` messages counts.")),
    Trial(([("zip gone", "a")] * 2, "a", 2, 0.9), ["gone", "zip"], (["zip", "gone"], "Sort the list.")),
    Trial(([("Lost", "a"), ("lost", "a")], "a", 2, 0.9), ["lost"], ([], "Put the text in lower case.")),
    Trial(([("lost!", "a"), ("lost", "a")], "a", 2, 0.9), ["lost"], ([], "Leave punctuation out of the words.")),
    Trial(([("help help", "a")], "a", 2, 0.9), [], (["help"], "A word counts once in each message.")),
    Trial(([*LOST, ("lost", "b")], "a", 2, 0.9), [], (["lost"], "Count the other intents' messages too.")),
    Trial(([*LOST, *[("lost", "b")] * 2], "a", 2, 0.5), ["lost"], ([], "Exactly `precision` is enough.")),
    Trial(([*LOST, ("lost", "b")], "a", 3, 0.5), ["lost"], ([], "`at_least` counts the messages of every intent.")),
]

EXERCISES = (
    Exercise("precision_and_recall", MEASURES),
    Exercise("sole_intent", SOLE, goal=on_tickets),
    Exercise("find_keywords", FOUND),
)
