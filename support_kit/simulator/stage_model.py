"""The small model that says what one clause of a reply does."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from support_kit.base import log
from support_kit.decide.questions import Value
from support_kit.files.cache import cached, digest
from support_kit.files.storage import json_lines, read_text
from support_kit.models.classifier import Classifier, Features
from support_kit.models.encoder import EncoderUnavailable, load_encoder
from support_kit.models.features import Reader
from support_kit.models.trained import VERSION
from support_kit.simulator.models import STAGES
from support_kit.simulator.tasks import DATA

REPLIES = DATA / "replies.jsonl"
MEANING = 1.5  # with so few rows, what a clause means has to count for more than how it is spelled
HINT = 0.4

# Families of words. They decide nothing: training sets their weights, and a rare member borrows from common ones.
_HINTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"sorry|apolog|regret|forgive|sympath|empath",
        r"frustrat|upset|annoy|stress|worr[iy]|disappoint|ang(?:er|ry)|furious|awful|terribl"
        r"|horribl|inconvenien|irritat"
        r"|distress|unaccept|nightmare|hassle|\bfair|deserve|let you down|concern|anxi|dread|exhaust|madden|\bpain",
        r"\bi (?:\w+ ){0,2}(?:understand|know|reali[sz]e|imagine|hear|get|recogni[sz]e|feel)\b"
        r"|must (?:be|have|feel)|sounds",
        r"\?|^(?:what|which|when|where|how|could|can|may|would|do|did)\b",
        r"\b(?:please|pls|kindly|need|require|provide|share|tell me|give me|send (?:me|us|over)"
        r"|(?:could|can|would|if) you)\b",
        r"\b(?:number|id|reference|e-?mail|address|details|digits|postcode|zip|receipt|invoice"
        r"|screenshot|name|date)s?\b",
        r"check|\blook|investigat|review|verif|examin|\btrac(?:e|ing)|\bdig|search"
        r"|pull\w* (?:\w+ )?up|find\w* out|inspect",
        r"\b(?:shows?|showing|found|records?|system|logs?|tracking|history|status|can see|according|appears|seems)\b",
        r"refund|revers|reimburs|money back|\bcredit|replac|\bre-?(?:ship|sen[dt]|deliver)|voucher"
        r"|discount|compensat|expedit"
        r"|waive|new one|another one|upgrad|coupon|gift card",
        r"escalat|manager|supervisor|senior|director|head of|team lead|executive",
        r"\b(?:within|today|tomorrow|hours?|days|by \w+day)\b",
        r"\b(?:i|we)(?:'ll|'ve| will| have)\b",
        r"\b(?:let me|lemme|i'?m \w+ing|i am \w+ing)\b",
        r"\bthank|appreciate (?:you|your)\b|\b(?:hello|hi|welcome|help|assist|else)\b",
        r"\b(?:order|parcel|package|deliver|ship|charge|payment|pay|card|account|carrier|courier"
        r"|transaction|purchase|bill)",
    )
]

StageModel = Callable[[str], dict[str, dict[Value, float]]]  # from a clause to each head's probabilities


def labels_of(row: Mapping[str, Any]) -> dict[str, Value]:
    """A yes or no for each stage and, where the row does one thing at most, which thing."""
    labels: dict[str, Value] = {stage: stage in row["stages"] for stage in STAGES}
    if len(row["stages"]) < 2:
        labels["main"] = next(iter(row["stages"]), "none")
    if len(row["stages"]) < 2 and row.get("note", "none"):  # null: nobody looked for a note
        labels["note"] = row.get("note", "none")
    if "remedy" in row:
        labels["remedy"] = row["remedy"]
    return labels


def train(reader: Reader, rows: Sequence[Mapping[str, Any]]) -> Classifier:
    texts = [row["reply"] for row in rows]
    seen = list(map(_with_hints, texts, reader.read_all(texts)))
    return Classifier.fit(seen, [labels_of(row) for row in rows], balanced=STAGES)


@cache
def stage_model() -> StageModel:
    try:
        encoder = load_encoder()
    except EncoderUnavailable as error:
        log.warning("%s The grader goes on with n-grams alone, and will misread more replies.", error)
        encoder = None
    reader, text = Reader(encoder), read_text(REPLIES)
    name = f"stages-{digest(encoder.fingerprint if encoder else '', text, str(VERSION))}"
    arrays = cached(name, lambda: train(reader, [row for _, row in json_lines(text, REPLIES)]).to_arrays())
    model = Classifier.from_arrays(arrays)
    return lambda clause: model.probabilities(_with_hints(clause, reader.read(clause)))


def _with_hints(text: str, seen: Features) -> Features:
    hints = [HINT * bool(pattern.search(text)) for pattern in _HINTS]
    return Features(seen.bags, np.concatenate([MEANING * seen.numbers, hints]))
