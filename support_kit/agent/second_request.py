"""Does a message ask for two things? Two small classifiers answer that, and neither needs the encoder.

The first gives each clause an intent. Two intents alone prove little: "I was charged twice" and "I want my money back"
are one request. So the second learns which pairs of intents, joined by which words, really are two.
"""

import random
from collections.abc import Sequence

import numpy as np

from support_kit.decide import Answer
from support_kit.decide.classifier import Classifier, Features
from support_kit.decide.examples import Example
from support_kit.decide.features import Reader
from support_kit.decide.text import clauses

JOINS = (" ", " ", "\n", " Also, ", " And ")


def train_second_request(reader: Reader, examples: Sequence[Example]) -> dict[str, Classifier]:
    singles = [example for example in examples if "intent" in example.labels]
    unseen = singles[::4]  # the second classifier must see the first as it behaves on new messages
    rows = [(c, {"intent": each.labels["intent"]}) for n, each in enumerate(singles) if n % 4 for c in clauses(each.text)]
    by_clause = Classifier.fit([reader.spelling(clause) for clause, _ in rows], [label for _, label in rows])

    one = [each.text for each in unseen if len(clauses(each.text)) > 1]
    two = [each.text for each in examples if each.labels.get("second_request")] + _joined(unseen)
    features = [_features(reader, by_clause, text) for text in one + two]
    labels = [{"two": False}] * len(one) + [{"two": True}] * len(two)
    return {"clauses": by_clause, "two_requests": Classifier.fit(features, labels, 0.2)}


def second_request(reader: Reader, classifiers: dict[str, Classifier], text: str) -> Answer:
    features = _features(reader, classifiers["clauses"], text)
    return Answer.from_probabilities(classifiers["two_requests"].probabilities(features)["two"])


def _joined(singles: Sequence[Example]) -> list[str]:
    """More messages with two requests, made by putting two short ones together."""
    short = [each for each in singles if len(each.text) < 100 and each.labels["intent"] != "other"]
    dice = random.Random(0)
    pairs = (dice.sample(short, 2) for _ in range(len(short) // 3))
    return [
        f"{a.text.rstrip('.')}.{dice.choice(JOINS)}{b.text}" for a, b in pairs if a.labels["intent"] != b.labels["intent"]
    ]


def _features(reader: Reader, by_clause: Classifier, text: str) -> Features:
    readings = [by_clause.probabilities(reader.spelling(clause))["intent"] for clause in clauses(text) or [text]]
    # A greeting or a threat needs no work of its own, so `other` is no request.
    best = np.array([[p for intent, p in reading.items() if intent != "other"] for reading in readings]).max(axis=0)
    ranked = np.argsort(-best, kind="stable")
    pair = np.zeros((len(best), len(best)))
    pair[min(ranked[:2]), max(ranked[:2])] = best[ranked[1]]
    numbers = np.concatenate([2 * best[ranked[:3]], pair.ravel(), [np.log(len(readings)) / 2]])
    return Features(reader.spelling(text).bags[1:], numbers)
