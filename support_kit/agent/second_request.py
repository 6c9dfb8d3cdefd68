"""Does a message ask for two things? Two small classifiers that need no encoder settle nearly every case.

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
from support_kit.decide.small_model import SmallModel
from support_kit.decide.text import clauses, sentences

JOINS = (". ", ". ", ".\n", ". Also, ", " and ", " and ", ", and ")  # an English "and" will do: clauses() cuts at it


def train_second_request(reader: Reader, examples: Sequence[Example]) -> dict[str, Classifier]:
    singles = [example for example in examples if "intent" in example.labels]
    unseen = singles[::4]  # the second classifier must see the first as it behaves on new messages
    rows = [
        (c, {"intent": each.labels["intent"]}) for n, each in enumerate(singles) if n % 4 for c in clauses(each.text)
    ]
    by_clause = Classifier.fit([reader.spelling(clause) for clause, _ in rows], [label for _, label in rows])

    one = [each.text for each in unseen if len(clauses(each.text)) > 1]
    two = [each.text for each in examples if each.labels.get("second_request")] + _joined(unseen)
    features = [_features(reader, by_clause, text) for text in one + two]
    labels = [{"two": False}] * len(one) + [{"two": True}] * len(two)
    return {"clauses": by_clause, "two_requests": Classifier.fit(features, labels, 0.2)}


def second_request(model: SmallModel, text: str) -> Answer:
    features = _features(model.reader, model.classifiers["clauses"], text)
    chance = model.classifiers["two_requests"].probabilities(features)["two"][True]
    if chance > 0.5:  # rare, so we can afford to let the whole model read each piece, and it must see two as well
        readings = [model.probabilities(piece)["intent"] for piece in {*clauses(text), *sentences(text)}]
        best = sorted(max(reading[intent] for reading in readings) for intent in readings[0] if intent != "other")
        chance = chance**0.5 * best[-2]
    return Answer.from_probabilities({False: 1 - chance, True: chance})


def _joined(singles: Sequence[Example]) -> list[str]:
    """More messages with two requests, made by putting two short ones together."""
    short = [each for each in singles if len(each.text) < 90 and each.labels["intent"] != "other"]
    dice = random.Random(0)
    pairs = (dice.sample(short, 2) for _ in range(len(short) // 2))
    return [
        f"{a.text.rstrip('.?!')}{dice.choice(JOINS)}{b.text}"
        for a, b in pairs
        if a.labels["intent"] != b.labels["intent"]
    ]


def _features(reader: Reader, by_clause: Classifier, text: str) -> Features:
    cuts = [clauses(text) or [text], sentences(text) or [text]]
    readings = {piece: by_clause.probabilities(reader.spelling(piece))["intent"] for piece in {*cuts[0], *cuts[1]}}
    numbers = [np.log(len(cuts[0])) / 2]
    for pieces in cuts:
        # A greeting or a threat needs no work of its own, so `other` is no request.
        best = np.max([[p for intent, p in readings[piece].items() if intent != "other"] for piece in pieces], axis=0)
        ranked = np.argsort(-best, kind="stable")
        pair = np.zeros((len(best), len(best)))
        pair[min(ranked[:2]), max(ranked[:2])] = best[ranked[1]]
        numbers += [*(2 * best[ranked[:3]]), *pair.ravel()]
    return Features(reader.spelling(text).bags[1:], np.array(numbers))
