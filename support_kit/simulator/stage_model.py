"""The small model that says what one clause of a reply does.

A clause is compared with every training row, by spelling and by meaning, and each row has a learned say in each label.
This is kernel ridge regression. It tells "I will refund you" from "I will not" better than a linear head does.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, get_args

import numpy as np

from support_kit.base import log
from support_kit.files.cache import Arrays, cached, digest
from support_kit.files.storage import json_lines, read_text
from support_kit.models.classifier import Features, rounded
from support_kit.models.encoder import EncoderUnavailable, Floats, load_encoder, unit
from support_kit.models.features import Reader
from support_kit.simulator.models import FAULTS, STAGES, Remedy
from support_kit.simulator.tasks import DATA
from support_kit.text.ngrams import Vocabulary

REPLIES = DATA / "replies.jsonl"
VERSION = "3"  # of the cached model: raise it when `train` changes
REMEDIES = get_args(Remedy)
NOTES = ("serious", "liability", "senior", "time", "paid")
LABELS = (*STAGES, "none", *FAULTS, *NOTES, *REMEDIES)
BAGS = (1.0, 0.5)  # what shared n-grams and shared words count for
MEANING, FALL_OFF = 4.0, 2.0  # what the same meaning counts for, and how fast that fades with distance
NEGATION = 0.45  # how far a "not" moves a meaning: an embedding alone barely notices one
SMOOTHING = 0.3  # more of it trusts any single row less

_NOT = re.compile(r"n't\b|\b(?:not|no|never|cannot|cant|wont|dont|unable|nothing|nobody)\b", re.IGNORECASE)

StageModel = Callable[[str], dict[str, float]]  # from a clause to each label's score: near 1 for yes, near 0 for no


def labels_of(row: Mapping[str, Any]) -> set[str]:
    return {*(row["stages"] or ["none"]), *row.get("notes", ()), row.get("remedy", "")}


def meaning_of(text: str, seen: Features) -> Floats:
    return np.append(unit(seen.numbers), np.float32(NEGATION if _NOT.search(text) else -NEGATION))


def likeness(dot_products: Floats) -> Floats:
    return np.asarray(MEANING * np.exp(FALL_OFF * (dot_products - 1 - NEGATION**2)), dtype=np.float32)


def train(reader: Reader, rows: Sequence[Mapping[str, Any]]) -> Arrays:
    from sklearn.kernel_ridge import KernelRidge

    texts = [row["reply"] for row in rows]
    seen = reader.read_all(texts, "Reading example replies")
    meanings = rounded(np.array(list(map(meaning_of, texts, seen))), 8)  # before the fit, which allows for it
    bags = list(zip(*(each.bags for each in seen), strict=True))
    vocabularies = [Vocabulary.learn(bag) for bag in bags]
    counts = [vocabulary.matrix(bag) for vocabulary, bag in zip(vocabularies, bags, strict=True)]
    kernel = likeness(meanings @ meanings.T).astype(float)
    for weight, matrix in zip(BAGS, counts, strict=True):
        kernel += weight * (matrix @ matrix.T).toarray()
    wanted = np.array([[label in found for label in LABELS] for found in map(labels_of, rows)], dtype=float)

    def fit(known: Any, labels: slice) -> Any:
        say = np.zeros_like(wanted[:, labels])
        model = KernelRidge(alpha=SMOOTHING, kernel="precomputed")
        say[known] = model.fit(kernel[np.ix_(known, known)], wanted[known, labels]).dual_coef_
        return say

    # Which remedy it is can be learned only from the rows that name one.
    named, split = np.flatnonzero(["remedy" in row for row in rows]), -len(REMEDIES)
    say = np.hstack([fit(np.arange(len(rows)), slice(split)), fit(named, slice(split, None))])
    arrays: Arrays = {"meanings": meanings, "say": rounded(say, 16).astype(np.float32)}
    for place, (weight, vocabulary, matrix) in enumerate(zip(BAGS, vocabularies, counts, strict=True)):
        # The rows' say is summed for each n-gram now, so that no clause has to be spelled against them all.
        arrays |= {f"grams{place}": vocabulary.grams, f"rarity{place}": rounded(vocabulary.rarity)}
        arrays[f"weights{place}"] = rounded(weight * (matrix.T @ say))
    return arrays


@cache
def stage_model() -> StageModel:
    try:
        encoder = load_encoder()
    except EncoderUnavailable as error:
        log.warning("%s The grader goes on with n-grams alone, and will misread more replies.", error)
        encoder = None
    reader, text = Reader(encoder), read_text(REPLIES)
    name = f"stages-{digest(encoder.fingerprint if encoder else '', text, VERSION)}"
    arrays = cached(name, lambda: train(reader, [row for _, row in json_lines(text, REPLIES)]))
    vocabularies = [Vocabulary(arrays[f"grams{place}"], arrays[f"rarity{place}"]) for place in range(len(BAGS))]

    def scores(clause: str) -> dict[str, float]:
        seen = reader.read(clause)
        # Not `@`, whose threads go on spinning and take a core from the encoder.
        alike = likeness(np.einsum("rn,n->r", arrays["meanings"], meaning_of(clause, seen)))
        total = np.einsum("r,rl->l", alike, arrays["say"])
        for place, (vocabulary, bag) in enumerate(zip(vocabularies, seen.bags, strict=True)):
            columns, weights = vocabulary.weigh(bag)
            total += weights @ arrays[f"weights{place}"][columns]
        return dict(zip(LABELS, total.tolist(), strict=True))

    return scores
