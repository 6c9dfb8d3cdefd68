"""`support-kit new`: from labelled messages to a business that runs as it stands."""

import argparse
import json
import random
import re
import shlex
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from string import Template
from typing import Any

from support_kit import BadInput, load_labelled
from support_kit.base import SCENARIOS
from support_kit.commands import common
from support_kit.decide import rows_needed
from support_kit.files.cells import to_boolean
from support_kit.files.output import writing_rows
from support_kit.files.rows import is_blank, key_of
from support_kit.files.values import to_label
from support_kit.models.bundled import LENT
from support_kit.terminal import say, warn
from support_kit.text.sentences import fold

Row = dict[str, Any]

# Where each of ten messages of one intent goes.
DEAL = ("test", "calibration", "training", "training", "training", "training", "calibration", *["training"] * 3)
TARGETS = (0.95, 0.9, 0.8)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder; its name is the business's")
    parser.add_argument("--from", dest="file", metavar="FILE", required=True, help="with the columns text and intent")
    common.add_column_argument(parser)


def run(args: argparse.Namespace) -> None:
    folder = Path(args.folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder}: already exists, and nothing is overwritten. Name a new folder.")
    given = load_labelled(args.file, common.columns_of(args))
    if unlabelled := sum("intent" not in row for row in given):
        warn(f"Left out, because they have no intent: {unlabelled} of {len(given)} rows.")
    rows, questions = _with_questions([row for row in given if "intent" in row])
    groups = _groups(rows)
    counts = Counter(group[0]["intent"] for group in groups)
    counts.update({row["intent"]: 0 for row in rows})
    if len(counts) < 2:
        raise BadInput(f"{args.file}: an agent needs messages of two intents or more, and this has {len(counts)}.")
    if short := _shortfall(counts, rows_needed(min(TARGETS))):
        raise BadInput(f"{args.file}: too few different messages to train, calibrate and test. {short}")
    splits = _split(groups)
    # With only the fewest rows that can show a target, one mistake would leave the agent with no threshold.
    target = next((t for t in TARGETS if len(splits["calibration"]) >= 2 * rows_needed(t)), min(TARGETS))
    _write(folder, splits, sorted(counts), questions, target)
    sizes = ", ".join(f"{len(split)} for {name}" for name, split in splits.items())
    say(f"Wrote {folder}: {len(counts)} intents; rows: {sizes}. Next, as {folder / 'README.md'} says:\n")
    say(_commands(shlex.quote(str(folder))))
    for intent in sorted(counts.keys() & {"human", "security", "triage"}):
        warn(f"The kit has a queue called {intent} too, with its own reply. To keep yours apart, edit its route.")
    if target != max(TARGETS):
        more = _shortfall(counts, 2 * rows_needed(max(TARGETS)))
        warn(f"\nWith so few rows the target is {target:.0%} right intents. For {max(TARGETS):.0%}: {more}")


def _with_questions(given: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """A column of yeses and noes becomes a question. Any other is named and left out."""
    cells = [{**getattr(row, "others", {}), **row} for row in given]
    rows = [{"text": row["text"], "intent": row["intent"]} for row in given]
    questions = []
    for column in dict.fromkeys(column for row in cells for column in row):
        if column in ("text", "intent", "language"):
            continue
        name = re.sub(r"\W+", "_", str(to_label(column))).strip("_")
        try:
            answers = [None if is_blank(row.get(column)) else to_boolean(row[column]) for row in cells]
        except ValueError:
            answers = []
        if not ({True, False} <= set(answers) and name and key_of(name) not in ("orders", "requests")):
            warn(f"The column {column!r} is left out: only one with both yeses and noes becomes a question by itself.")
            continue
        questions.append(name)
        for row, answer in zip(rows, answers, strict=True):
            row[name] = {True: "yes", False: "no", None: ""}[answer]
    return rows, questions


def _groups(rows: Sequence[Row]) -> list[list[Row]]:
    """Messages that differ only in case, digits or punctuation stay together, or the test would repeat the training."""
    groups = defaultdict(list)
    for row in rows:
        groups[key_of(fold(row["text"])) or row["text"]].append(row)
    return list(groups.values())


def _shortfall(counts: Mapping[str, int], calibration_rows: int) -> str:
    """How many more messages each intent needs, for a full deal each and that many calibration rows in all."""
    if min(counts.values()) >= len(DEAL) and sum(map(_calibrating, counts.values())) >= calibration_rows:
        return ""
    each = len(DEAL)
    while sum(_calibrating(max(count, each)) for count in counts.values()) < calibration_rows:
        each += 1
    return "; ".join(f"{intent} needs {each - count} more" for intent, count in counts.items() if count < each) + "."


def _calibrating(count: int) -> int:
    return (DEAL * ceil(count / len(DEAL)))[:count].count("calibration")


def _split(groups: Sequence[list[Row]]) -> dict[str, list[Row]]:
    splits: dict[str, list[Row]] = {"training": [], "calibration": [], "test": []}
    dealt: Counter[str] = Counter()
    for group in random.Random(0).sample(groups, len(groups)):
        intent = group[0]["intent"]
        splits[DEAL[dealt[intent] % len(DEAL)]] += group
        dealt[intent] += 1
    # A ticket needs a sender. A new business accepts any.
    splits["test"] = [{"id": n, "customer_id": "test", **row} for n, row in enumerate(splits["test"], start=1)]
    return splits


def _commands(folder: str) -> str:
    return (
        f"support-kit calibrate --business {folder}\n"
        f"support-kit bench support --business {folder}\n"
        f"support-kit run {folder}/test.csv --business {folder} --out results.csv"
    )


def _write(
    folder: Path, splits: Mapping[str, Sequence[Row]], intents: Sequence[str], questions: Sequence[str], target: float
) -> None:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    own = [name for name in questions if name not in LENT]
    asked = [f'Question(name="{name}", kind="yes_no", prompt="{name.replace("_", " ").capitalize()}?")' for name in own]
    blanks = {
        "name": quoted(folder.resolve().name),
        "title": folder.resolve().name,
        "intents": "".join(f"    {quoted(intent)}: {quoted(intent.replace('_', ' '))},\n" for intent in intents),
        "questions": "".join(f"\n        {question}," for question in asked) + "\n    " * bool(asked),
        "imports": "Business, Question, to_queue" if asked else "Business, to_queue",
        "target": target,
        "commands": _commands("."),
    }
    try:
        with tempfile.TemporaryDirectory() as draft:  # a row that cannot be written leaves no half-made folder
            for name, rows in splits.items():
                with writing_rows(Path(draft, f"{name}.csv")) as write:
                    for row in rows:
                        write(row)
            for name in ("business.py", "README.md"):
                form = Template((SCENARIOS / "new_business" / f"{name}.txt").read_text(encoding="utf-8"))
                Path(draft, name).write_text(form.substitute(blanks), encoding="utf-8")
            folder.mkdir(parents=True, exist_ok=True)
            for path in Path(draft).iterdir():
                shutil.copyfile(path, folder / path.name)
    except OSError as error:
        raise BadInput(f"{folder}: cannot be written ({error.strerror}).") from None
