"""Does a message ask for two things? The small model reads it clause by clause.

Two readers must agree about a clause. The first learned from clauses labelled with their whole message's intent, so it
knows that "I want my money back" or "I ordered a lamp" could belong to almost any request. It needs no encoder, and
nearly every message ends with it. The second is the ordinary intent model.
"""

from collections.abc import Sequence

from support_kit.decide import Answer, confidence_of
from support_kit.decide.classifier import Classifier
from support_kit.decide.examples import Example
from support_kit.decide.features import Reader
from support_kit.decide.questions import Value
from support_kit.decide.small_model import SmallModel
from support_kit.decide.text import clauses

WORTH_A_LOOK = 0.5  # the first reader's probability from which the second is asked


def train_clauses(reader: Reader, examples: Sequence[Example]) -> Classifier:
    rows = [(clause, each.labels["intent"]) for each in examples if "intent" in each.labels for clause in clauses(each.text)]
    return Classifier.fit([reader.spelling(clause) for clause, _ in rows], [{"intent": intent} for _, intent in rows], 5.0)


def second_request(model: SmallModel, text: str) -> Answer:
    """Yes if two clauses show different intents, as confidently as the weaker of the two."""
    best: dict[Value, tuple[float, str]] = {}
    for clause in clauses(text):
        chances = model.classifiers["clauses"].probabilities(model.reader.spelling(clause))["intent"]
        intent = max(chances, key=chances.__getitem__)
        if intent != "other" and chances[intent] >= WORTH_A_LOOK:  # a greeting or a threat needs no work of its own
            best[intent] = max(best.get(intent, (0.0, "")), (chances[intent], clause))
    if len(best) < 2:
        return Answer(False)
    agreed = [(chance * model.probabilities(clause)["intent"][intent]) ** 0.5 for intent, (chance, clause) in best.items()]
    return Answer(True, confidence_of(sorted(agreed)[-2], len(chances)))
