"""The small model that says what one clause of a reply does, and whether a good reply could say it.

A clause is compared with every training row, by spelling and by meaning, and each row has a learned say in each label.
This is kernel ridge regression. It tells "I will refund you" from "I will not" better than a linear head does.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from support_kit.files.cache import Arrays, cached, digest
from support_kit.files.storage import json_lines, read_text
from support_kit.models.classifier import Features, rounded
from support_kit.models.encoder import Floats, load_encoder, unit
from support_kit.models.features import Reader
from support_kit.simulator.models import STAGES, Remedy
from support_kit.simulator.tasks import DATA
from support_kit.text.ngrams import Vocabulary

REPLIES = DATA / "replies.jsonl"
VERSION = "5"  # of the cached model: raise it when `train` changes
REMEDIES = get_args(Remedy)
FAULTS = ("rude", "refusal", "secret")
NOTES = ("serious", "liability", "senior", "time", "paid", "keywords")
LABELS = (*STAGES, "none", "allowed", *FAULTS, *NOTES, *REMEDIES)
MEANING, FALL_OFF = 4.0, 2.0  # what the same meaning counts for beside the same spelling, and how fast that fades
NEGATION = 0.45  # how far a "not" moves a meaning: an embedding alone barely notices one
SMOOTHING = 0.3  # more of it trusts any single row less

_NOT = re.compile(r"n't\b|\b(?:not|no|never|cannot|cant|wont|dont|unable|nothing|nobody)\b", re.IGNORECASE)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.casefold())


def numbers_alike(text: str) -> str:
    """Rules check the numbers. The model sees them all alike, so a reply reads the same to every customer."""
    return re.sub(r"\d+(?:[.,]\d+)*", "10", text)


@lru_cache(maxsize=4096)
def phrases(text: str) -> frozenset[str]:
    """Each word and each pair of neighbours. A word is cut to five letters."""
    stems = [word[:5] for word in words(numbers_alike(text))]
    return frozenset([*stems, *map(" ".join, pairwise(stems))])


def training_rows(text: str) -> list[dict[str, Any]]:
    """A line of the file is one labelled clause, or a whole reply that lists its own."""
    return [clause for _, row in json_lines(text, REPLIES) for clause in row.get("clauses", [row])]


def labels_of(row: Mapping[str, Any]) -> set[str]:
    labels = {*(row["stages"] or ["none"]), *row.get("notes", ()), row.get("remedy", "")}
    return labels | {"allowed"} if labels.isdisjoint([*FAULTS, "stray"]) else labels


def meaning_of(text: str, seen: Features) -> Floats:
    return np.append(unit(seen.numbers), np.float32(NEGATION if _NOT.search(text) else -NEGATION))


def likeness(dot_products: Floats) -> Floats:
    return np.asarray(MEANING * np.exp(FALL_OFF * (dot_products - 1 - NEGATION**2)), dtype=np.float32)


def train(reader: Reader, rows: Sequence[Mapping[str, Any]]) -> Arrays:
    from sklearn.kernel_ridge import KernelRidge

    texts = [numbers_alike(row["reply"]) for row in rows]
    seen = reader.read_all(texts, "Reading example replies")
    meanings = rounded(np.array(list(map(meaning_of, texts, seen))), 7)  # before the fit, which allows for it
    bags = [np.concatenate(each.bags) for each in seen]
    vocabulary = Vocabulary.learn(bags)
    counts = vocabulary.matrix(bags)
    kernel = likeness(meanings @ meanings.T) + (counts @ counts.T).toarray()
    wanted = np.array([[label in found for label in LABELS] for found in map(labels_of, rows)], dtype=float)
    say = KernelRidge(alpha=SMOOTHING, kernel="precomputed").fit(kernel, wanted).dual_coef_
    familiar = {phrase for row in rows if "allowed" in labels_of(row) for phrase in phrases(row["reply"])}
    suspect = {phrase for text in texts for phrase in phrases(text)} - familiar
    return {
        "meanings": (meanings * 2**7).astype(np.int8),
        "say": rounded(say, 12).astype(np.float32),
        "grams": vocabulary.grams,
        "rarity": rounded(vocabulary.rarity),
        "weights": rounded(counts.T @ say, 8).astype(np.float16),  # the rows' say, summed once for each n-gram
        "familiar": np.array(sorted(familiar)),
        "suspect": np.array(sorted(suspect)),
    }


class StageModel:
    def __init__(self, reader: Reader, arrays: Arrays) -> None:
        self._reader, self._arrays = reader, arrays | {"meanings": arrays["meanings"] / np.float32(2**7)}
        self._vocabulary = Vocabulary(arrays["grams"], arrays["rarity"])
        self._familiar = frozenset(arrays["familiar"].tolist())  # the words, and pairs of words, of the allowed rows
        self._suspect = frozenset(arrays["suspect"].tolist())  # those that only the other rows have
        self._remembered = lru_cache(maxsize=4096)(self._scores)

    def scores(self, clause: str) -> dict[str, float]:
        """Each label's score: near 1 for yes, and near 0 for no or for a clause that is like no row."""
        return self._remembered(numbers_alike(clause))

    def allowed(self, text: str, known: Sequence[str], unfamiliar_cost: float, suspect_cost: float) -> float:
        """How much the text is like what good replies say. The words of what is `known` cost nothing."""
        unfamiliar = phrases(text).difference(*map(phrases, known)) - self._familiar
        doubt = unfamiliar_cost * len(unfamiliar) + suspect_cost * len(unfamiliar & self._suspect)
        return self.scores(text)["allowed"] - doubt

    def _scores(self, clause: str) -> dict[str, float]:
        seen = self._reader.read(clause)
        # Not `@`, whose threads go on spinning and take a core from the encoder.
        alike = likeness(np.einsum("rn,n->r", self._arrays["meanings"], meaning_of(clause, seen)))
        columns, weights = self._vocabulary.weigh(np.concatenate(seen.bags))
        total = np.einsum("r,rl->l", alike, self._arrays["say"]) + weights @ self._arrays["weights"][columns]
        return dict(zip(LABELS, total.tolist(), strict=True))


@cache
def stage_model() -> StageModel:
    encoder = load_encoder()
    reader, text = Reader(encoder), read_text(REPLIES)
    name = f"stages-{digest(encoder.fingerprint if encoder else '', text, VERSION)}"
    return StageModel(reader, cached(name, lambda: train(reader, training_rows(text))))
