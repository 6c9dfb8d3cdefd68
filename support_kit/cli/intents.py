"""`support-kit bench intents`: how accurate is the small model on any labels, and does it keep its promise?"""

from collections.abc import Sequence
from json import dumps
from typing import Annotated

import numpy as np

from support_kit import BadInput, choose_threshold, load_labelled
from support_kit.cli.options import SHARE, Columns, Encoder, Json, columns_of, flag
from support_kit.decide import Answer, rows_needed
from support_kit.models.classifier import Classifier, Features
from support_kit.models.encoder import load_encoder
from support_kit.models.features import Reader
from support_kit.terminal import say

FOLDS = 5

Rows = list[tuple[Features, str]]  # each with its intent


def intents(
    *,
    train: Annotated[str, flag("FILE", "labelled messages to train and calibrate on")],
    test: Annotated[str, flag("FILE", "labelled messages to score")],
    target: Annotated[float, flag("SHARE", "accuracy to guarantee; default: 0.95", validator=SHARE)] = 0.95,
    column: Columns = (),
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Score the small model on any labelled messages. The threshold comes from the training file alone."""
    reader = Reader(load_encoder(encoder))
    testing, training = _read(reader, test, column, fewest=1), _read(reader, train, column, fewest=2 * FOLDS)
    # Each fifth is held out in turn, so every row helps to calibrate, and every row trains the final model.
    fold_of, held_out = np.random.default_rng(0).permutation(len(training)) % FOLDS, []
    for fold in range(FOLDS):
        inside, outside = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        held_out += _marked([training[row] for row in inside], [training[row] for row in outside])
    threshold = choose_threshold([sure for sure, _ in held_out], [right for _, right in held_out], target)

    marked = _marked(training, testing)
    accepted = [right for sure, right in marked if threshold is not None and sure >= threshold]
    result = {
        "accuracy": sum(right for _, right in marked) / len(marked),
        "coverage": len(accepted) / len(marked),
        "accepted_accuracy": sum(accepted) / len(accepted) if accepted else None,
        "target": target,
        "threshold": threshold,
        "rows_needed": rows_needed(target),
        "train_rows": len(training),
        "test_rows": len(testing),
        "labels": len({intent for _, intent in training}),
    }
    if json:
        say(dumps(result))
        return
    say(f"{result['accuracy']:.1%} right on {len(testing)} test rows, with {result['labels']} labels.")
    if threshold is None:
        say(f"No threshold can be shown to give {target:.0%}. That takes {rows_needed(target)} right answers.")
    else:
        say(f"For {target:.0%}, the threshold is {threshold:.2f}. It accepts {result['coverage']:.1%} of the rows.")
    if accepted:
        say(f"Of those, {result['accepted_accuracy']:.1%} are right.")


def _read(reader: Reader, path: str, columns: Sequence[str], fewest: int) -> Rows:
    rows = load_labelled(path, columns_of(columns))
    if missing := [number for number, row in enumerate(rows, start=1) if "intent" not in row]:
        raise BadInput(f"{path}, labelled row {missing[0]}: has no label, intent or category.")
    if len(rows) < fewest:
        raise BadInput(f"{path}: has {len(rows)} rows, and at least {fewest} are needed.")
    features = reader.read_all([row["text"] for row in rows], f"Reading {path}")
    return list(zip(features, [row["intent"] for row in rows], strict=True))


def _marked(training: Rows, testing: Rows) -> list[tuple[float, bool]]:
    """Train on some rows. For each of the others, give the answer's confidence and whether it is right."""
    model = Classifier.fit([features for features, _ in training], [{"intent": intent} for _, intent in training])
    answers = [(Answer.from_probabilities(model.probabilities(each)["intent"]), intent) for each, intent in testing]
    return [(answer.confidence, answer.value == intent) for answer, intent in answers]
