"""Does a message ask for two things? Two small classifiers that need no encoder settle nearly every case.

The first gives each clause an intent. Two intents alone prove little: "I was charged twice" and "I want my money back"
are one request. So the second learns which pairs of intents, joined by which words, really are two.
"""

import random
from collections.abc import Sequence

import numpy as np

from support_kit.decide import Answer
from support_kit.models.classifier import Classifier, Features
from support_kit.models.examples import Row
from support_kit.models.features import Reader
from support_kit.models.small_model import SmallModel
from support_kit.text.sentences import clauses, sentences

JOINS = (". ", ". ", ".\n", ". Also, ", " and ", " and ", ", and ")  # an English "and" will do: clauses() cuts at it
WORTH_READING = 0.4  # a piece less likely than this to be a request is not given to the encoder


def fit_second_request(reader: Reader, rows: Sequence[Row]) -> dict[str, Classifier]:
    singles = [row for row in rows if "intent" in row]
    unseen = singles[::4]  # the second classifier must see the first as it behaves on new messages
    seen = [(clause, row["intent"]) for n, row in enumerate(singles) if n % 4 for clause in clauses(row["text"])]
    by_clause = Classifier.fit([reader.spelling(clause) for clause, _ in seen], [{"intent": each} for _, each in seen])

    one = [row["text"] for row in unseen if len(clauses(row["text"])) > 1]
    two = [row["text"] for row in rows if row.get("second_request")] + _joined(unseen)
    features = [_features(reader, text, _requests(reader, by_clause, text)) for text in one + two]
    labels = [{"two": False}] * len(one) + [{"two": True}] * len(two)
    return {"clauses": by_clause, "two_requests": Classifier.fit(features, labels, 0.2)}


def second_request(model: SmallModel, text: str) -> Answer:
    requests = _requests(model.reader, model.classifiers["clauses"], text)
    chance = model.classifiers["two_requests"].probabilities(_features(model.reader, text, requests))["two"][True]
    if chance > 0.5:  # rare, so we can afford to let the whole model read each piece, and it must see two as well
        pieces = [piece for piece, chances in requests.items() if max(chances) >= WORTH_READING] or list(requests)
        readings = [model.read(piece)["intent"] for piece in pieces]
        best = sorted(max(reading[intent] for reading in readings) for intent in readings[0] if intent != "other")
        chance = chance**0.5 * best[-2]
    return Answer.from_probabilities({False: 1 - chance, True: chance})


def _joined(singles: Sequence[Row]) -> list[str]:
    """More messages with two requests, made by putting two short ones together."""
    short = [(row["text"], row["intent"]) for row in singles if len(row["text"]) < 90 and row["intent"] != "other"]
    dice = random.Random(0)
    pairs = (dice.sample(short, 2) for _ in range(len(short) // 2))
    return [a.rstrip(".?!") + dice.choice(JOINS) + b for (a, one), (b, other) in pairs if one != other]


def _cuts(text: str) -> list[list[str]]:
    return [clauses(text) or [text], sentences(text) or [text]]


def _requests(reader: Reader, by_clause: Classifier, text: str) -> dict[str, list[float]]:
    """For each clause and sentence, the chance of each intent but `other`: a greeting or a threat is no request."""
    pieces = {piece for cut in _cuts(text) for piece in cut}
    readings = {piece: by_clause.probabilities(reader.spelling(piece))["intent"] for piece in pieces}
    return {piece: [p for intent, p in reading.items() if intent != "other"] for piece, reading in readings.items()}


def _features(reader: Reader, text: str, requests: dict[str, list[float]]) -> Features:
    cuts = _cuts(text)
    numbers = [np.log(len(cuts[0])) / 2]
    for pieces in cuts:
        best = np.max([requests[piece] for piece in pieces], axis=0)
        ranked = np.argsort(-best, kind="stable")
        pair = np.zeros((len(best), len(best)))
        pair[min(ranked[:2]), max(ranked[:2])] = best[ranked[1]]
        numbers += [*(2 * best[ranked[:3]]), *pair.ravel()]
    return Features(reader.spelling(text).bags[1:], np.array(numbers))
