"""The small model on any labelled file: how accurate is it, and does its threshold keep its promise?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from support_kit.base import BadInput
from support_kit.decide import Answer, choose_threshold, rows_needed
from support_kit.models.classifier import Classifier, Features
from support_kit.models.features import Reader

FOLDS = 5

Rows = Sequence[Mapping[str, Any]]


def bench_intents(reader: Reader, train: Rows, test: Rows, target: float = 0.95) -> dict[str, Any]:
    """The threshold comes from held-out training rows. The test rows are only ever scored."""
    if len(train) < 2 * FOLDS:
        raise BadInput(f"The training file has {len(train)} rows, and at least {2 * FOLDS} are needed.")
    features = reader.read_all([row["text"] for row in train], "Reading the training file")
    labels = [{"intent": row["intent"]} for row in train]
    # Each fifth is held out in turn, so every row helps to calibrate, and every row trains the final model.
    fold_of = np.random.default_rng(0).permutation(len(train)) % FOLDS
    held_out: list[tuple[float, bool]] = []
    for fold in range(FOLDS):
        inside, outside = np.flatnonzero(fold_of != fold).tolist(), np.flatnonzero(fold_of == fold).tolist()
        trial = Classifier.fit([features[row] for row in inside], [labels[row] for row in inside])
        held_out += _marked(trial, [features[row] for row in outside], [train[row] for row in outside])
    threshold = choose_threshold([sure for sure, _ in held_out], [right for _, right in held_out], target)

    model = Classifier.fit(features, labels)
    marked = _marked(model, reader.read_all([row["text"] for row in test], "Reading the test file"), test)
    accepted = [right for sure, right in marked if threshold is not None and sure >= threshold]
    return {
        "accuracy": sum(right for _, right in marked) / len(marked),
        "coverage": len(accepted) / len(marked),
        "accepted_accuracy": sum(accepted) / len(accepted) if accepted else None,
        "target": target,
        "threshold": threshold,
        "rows_needed": rows_needed(target),
        "train_rows": len(train),
        "test_rows": len(test),
        "labels": len(model.heads["intent"]),
    }


def _marked(model: Classifier, features: Sequence[Features], rows: Rows) -> list[tuple[float, bool]]:
    answers = (Answer.from_probabilities(model.probabilities(each)["intent"]) for each in features)
    return [(answer.confidence, answer.value == row["intent"]) for answer, row in zip(answers, rows, strict=True)]
