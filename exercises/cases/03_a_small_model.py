"""Lesson 3: other ways from a text to an intent."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import compare
from support_kit.course.lessons import WRITES, agent_after, course_tickets
from support_kit.decide import Answer, Provider, Thresholds
from support_kit.models.examples import rows_of


def words_of(text):
    return re.findall(r"\w+", text.lower())


def word_shares():
    """For each intent, the share of each word among all the words of its training messages, with 1 added to each."""
    counts = defaultdict(Counter)
    for row in rows_of("training"):
        if row.get("intent"):
            counts[row["intent"]].update(words_of(row["text"]))
    known = set().union(*counts.values())
    sizes = {intent: count.total() + len(known) for intent, count in counts.items()}
    return {intent: {word: (counts[intent][word] + 1) / sizes[intent] for word in known} for intent in counts}


def on_tickets(word_model):
    shares, keywords = word_shares(), agent_after(2)

    def ask(text, questions):
        return {"intent": Answer.from_probabilities(word_model(words_of(text)[:60], shares))}

    before = keywords.replacing(routes={name: route for name, route in keywords.routes.items() if name not in WRITES})
    providers = [Provider("words", "model", ask), *before.engine.providers]
    engine = replace(before.engine, providers=providers, thresholds=Thresholds(defaults={"rule": 1.0, "model": 0.9}))

    def met(old, new):
        return new.counts["right"] >= 1.5 * old.counts["right"]

    return compare(before, before.replacing(engine=engine), course_tickets(), "at least 50% more tickets right", met)


LIKENESS = [
    Trial(("lamp", "lamp", 2), 1.0, (0.5, "An n-gram that is in both texts counts once in `either`.")),
    Trial(("lamp", "lamb", 2), 0.5, (2 / 3, "Divide by the n-grams of the two texts together, not of one.")),
    Trial(("lamp", "lamb", 3), 1 / 3, (0.5, "Use the `n` that you are given."), (0.33, "Do not round.")),
    Trial(("LAMP", "lamp", 2), 1.0, (0.0, "Put the first text in lower case.")),
    Trial(("lamp", "LAMP", 2), 1.0, (0.0, "Put the second text in lower case too.")),
    Trial(("a", "b", 3), 0.0, (ZeroDivisionError, "A text shorter than `n` has no n-grams. Test before you divide.")),
]
SHARES = {"status": {"late": 0.3, "box": 0.2}, "cancel": {"late": 0.1, "box": 0.3}}
BAYES = [
    Trial(
        (["late"], SHARES),
        {"status": 0.75, "cancel": 0.25},
        ({"status": 0.3, "cancel": 0.1}, "Divide each score by the sum of the scores."),
    ),
    Trial(
        (["late", "box"], SHARES),
        {"status": 2 / 3, "cancel": 1 / 3},
        ({"status": 5 / 9, "cancel": 4 / 9}, "Multiply the shares. Do not add them."),
    ),
    Trial(
        (["late", "late"], SHARES),
        {"status": 0.9, "cancel": 0.1},
        ({"status": 0.75, "cancel": 0.25}, "A repeated word counts each time."),
    ),
    Trial(
        (["late", "teapot"], SHARES),
        {"status": 0.75, "cancel": 0.25},
        *[(error, "Skip a word that has no share.") for error in (KeyError, ZeroDivisionError)],
    ),
    Trial(([], SHARES), {"status": 0.5, "cancel": 0.5}),
]
POINTS = [([1, 0], "a"), ([4, 3], "b"), ([3, 4], "b"), ([0, 1], "c")]
NEIGHBOURS = [
    Trial(([0, 1], [([1, 0], "a"), ([0, 1], "c")], 1), ("c", 1.0), (("a", 1.0), "The nearest has the highest cosine.")),
    Trial(([1, 0], POINTS, 1), ("a", 1.0), (("b", 1.0), "Divide by the lengths, or long vectors always win.")),
    Trial(([1, 0], POINTS, 3), ("b", 2 / 3), (("b", 2), "Return the share of the votes, and not their number.")),
    Trial(([0, 1], POINTS, 2), ("c", 0.5), (("b", 0.5), "In a tie, the intent with the nearest example wins.")),
    Trial(([9, 0], [([8, 1], "a"), ([1, 0], "b")], 1), ("b", 1.0), (("a", 1.0), "Compare directions, not distances.")),
    Trial(([1, 0], POINTS, 10), ("b", 0.5), (("b", 0.2), "With fewer than `k` examples, divide by those that voted.")),
]

EXERCISES = (
    Exercise("likeness", LIKENESS),
    Exercise("word_model", BAYES, goal=on_tickets),
    Exercise("nearest_intent", NEIGHBOURS),
)
