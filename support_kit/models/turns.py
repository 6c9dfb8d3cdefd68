"""What kind of turn is a message: an answer, a no, a side question? One model serves every business."""

import json
from collections.abc import Sequence
from functools import cache, partial

from support_kit.agent.reading import TURN
from support_kit.base import SCENARIOS
from support_kit.decide import Answer, Provider, Question
from support_kit.decide.engine import Answers
from support_kit.files.cache import Arrays, cached, digest
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.features import Reader
from support_kit.models.trained import VERSION

ROWS = SCENARIOS / "turns" / "training.jsonl"


def turn_provider(encoder: Encoder | None) -> Provider:
    """It answers only `turn`, and loads its model when that is first asked."""
    return Provider("model", "model", partial(_ask, encoder))


def _ask(encoder: Encoder | None, text: str, questions: Sequence[Question]) -> Answers:
    if TURN not in questions:
        return {}
    chances = turn_model(encoder).probabilities(Reader(encoder).read(text))[TURN.name]
    return {TURN.name: Answer.from_probabilities(chances)}


@cache
def turn_model(encoder: Encoder | None) -> Classifier:
    def train() -> Arrays:
        rows = [json.loads(line) for line in ROWS.read_bytes().splitlines()]
        features = Reader(encoder).read_all([row["text"] for row in rows])
        return Classifier.fit(features, [{TURN.name: row["turn"]} for row in rows], freedom=1.0).to_arrays()

    name = digest(str(VERSION), ROWS.read_bytes(), encoder.fingerprint if encoder else "")
    return Classifier.from_arrays(cached(f"turns-{name}", train))
