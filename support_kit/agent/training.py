"""Training and calibrating the agent's small model. The result is cached by a hash of all that went into it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from support_kit.agent.language import language_of
from support_kit.agent.questions import FLOORS, SECOND_REQUEST, TARGETS
from support_kit.agent.second_request import second_request, train_second_request
from support_kit.base import SCENARIOS
from support_kit.decide import Provider, Question
from support_kit.decide.encoder import Encoder
from support_kit.decide.engine import Answers
from support_kit.decide.examples import Example
from support_kit.decide.features import Reader
from support_kit.decide.fitting import fit_classifiers
from support_kit.decide.glossary import Glossary
from support_kit.decide.measuring import Finding, Marked, findings
from support_kit.decide.small_model import SmallModel
from support_kit.files.cache import digest

GLOSSARY = SCENARIOS / "glossary.json"
GATES = ("intent", "injection", "wants_human")


# The modules whose code and settings shape the model. Edit one, and the next start trains again.
_SHAPED_BY = {
    "decide": "calibration classifier encoder features fitting glossary measuring ngrams passages small_model text",
    "agent": "datasets language orders second_request training wording",
}


def recipe(encoder: Encoder | None) -> str:
    """A hash of everything but the messages that the trained model depends on."""
    package = Path(__file__).parent.parent
    code = [package / folder / f"{name}.py" for folder, names in _SHAPED_BY.items() for name in names.split()]
    return digest(encoder.fingerprint if encoder else "", *(path.read_bytes() for path in [GLOSSARY, *code]))


def is_english(text: str) -> bool:
    return language_of(text) == "en"


def store_reader(encoder: Encoder | None) -> Reader:
    return Reader(encoder, Glossary(json.loads(GLOSSARY.read_bytes())), is_english)


def train(reader: Reader, questions: Sequence[Question], examples: Sequence[Example]) -> SmallModel:
    with_heads = [question for question in questions if question != SECOND_REQUEST]
    classifiers = fit_classifiers(reader, with_heads, examples, lambda: train_second_request(reader, examples))
    return SmallModel(reader, classifiers, GATES)


def model_provider(model: SmallModel) -> Provider:
    return replace(model.provider(), ask=partial(_ask, model))


def _ask(model: SmallModel, text: str, questions: Sequence[Question]) -> Answers:
    answers = dict(model.ask(text, questions))
    if any(question.name == SECOND_REQUEST.name for question in questions):
        answers[SECOND_REQUEST.name] = second_request(model, text)
    return answers


def calibrate(
    provider: str, questions: Sequence[Question], marked: Sequence[Marked], target: float | None = None
) -> list[Finding]:
    """Findings for routing questions, at `target` or else at the question's own."""
    return [
        finding
        for question in questions
        for finding in findings(provider, question, marked, target or TARGETS[question.name], floors=FLOORS)
    ]
