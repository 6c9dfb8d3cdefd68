"""`support-kit new`: from labelled messages to a business that runs as it stands."""

import json
import random
import re
import shlex
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Annotated, Any

from support_kit import BadInput, load_labelled
from support_kit.base import SCENARIOS
from support_kit.cli.options import Columns, columns_of, flag
from support_kit.decide import rows_needed
from support_kit.files.output import writing_rows
from support_kit.files.values import is_blank, key_of, to_boolean, to_label
from support_kit.models.bundled import LENT
from support_kit.terminal import say, warn
from support_kit.text.sentences import fold

Row = dict[str, Any]

FEWEST = 5  # different messages of each intent
# Where each of ten messages of one intent goes. The first five train, since without a model nothing else is of use.
DEAL = (*["training"] * FEWEST, "calibration", "test", "calibration", "training", "training")
TARGETS = (0.95, 0.9, 0.8)


def new(
    folder: Annotated[Path, flag("a new or empty folder; its name is the business's")],
    /,
    *,
    file: Annotated[Path, flag("a table with the columns text and intent", name="--from")],
    column: Columns = (),
) -> None:
    """Make an agent for your own business from labelled messages: five or more for each intent."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder}: already exists, and nothing is overwritten. Name a new folder.")
    given = load_labelled(file, columns_of(column))
    if unlabelled := sum("intent" not in row for row in given):
        warn(f"Left out, because they have no intent: {unlabelled} of {len(given)} rows.")
    rows, questions = _with_questions([row for row in given if "intent" in row])
    splits, dealt = _split(rows)
    intents = sorted({row["intent"] for row in rows})
    if len(intents) < 2:
        raise BadInput(f"{file}: an agent needs messages of two intents or more, and this has {len(intents)}.")
    if short := [f"{intent} needs {FEWEST - dealt[intent]} more" for intent in intents if dealt[intent] < FEWEST]:
        raise BadInput(f"{file}: each intent needs {FEWEST} different messages, so {'; '.join(short)}.")
    # With only the fewest rows that can show a target, one mistake would leave the agent with no threshold.
    calibrating = len(splits["calibration"])
    target = next((each for each in TARGETS if calibrating >= 2 * rows_needed(each)), min(TARGETS))
    _write(folder, splits, intents, questions, target)
    sizes = ", ".join(f"{len(split)} for {name}" for name, split in splits.items())
    say(f"Wrote {folder}: {len(intents)} intents; rows: {sizes}. Next, as {folder / 'README.md'} says:\n")
    say(_commands(shlex.quote(str(folder)), splits))
    for intent in sorted({"human", "security", "triage"}.intersection(intents)):
        warn(f"The kit has a queue called {intent} too, with its own reply. To keep yours apart, edit its route.")
    if calibrating < rows_needed(target):
        warn("\nThese rows are too few to earn a threshold. So a chat gets a menu, and a mail goes to triage.")
    elif target != max(TARGETS):
        warn(f"\nWith so few rows the target is {target:.0%} right intents. {max(TARGETS):.0%} takes about 600 rows.")


def _with_questions(given: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """A column of yeses and noes becomes a question. Any other is named and left out."""
    rows = [{"text": row["text"], "intent": row["intent"]} for row in given]
    questions = []
    for column in dict.fromkeys(column for row in given for column in row):
        if column in ("text", "intent", "language"):
            continue
        name = re.sub(r"\W+", "_", str(to_label(column))).strip("_")
        try:
            answers = [None if is_blank(row.get(column)) else to_boolean(row[column]) for row in given]
        except ValueError:
            answers = []
        if not ({True, False} <= set(answers) and name and key_of(name) not in ("orders", "requests", "turn", "menu")):
            warn(f"The column {column!r} is left out: only one with both yeses and noes becomes a question by itself.")
            continue
        questions.append(name)
        for row, answer in zip(rows, answers, strict=True):
            row[name] = {True: "yes", False: "no", None: ""}[answer]
    return rows, questions


def _split(rows: Sequence[Row]) -> tuple[dict[str, list[Row]], Counter[str]]:
    """Messages that differ only in case, digits or punctuation stay together, or the test would repeat the training."""
    groups = defaultdict(list)
    for row in rows:
        groups[key_of(fold(row["text"])) or row["text"]].append(row)
    splits: dict[str, list[Row]] = {"training": [], "calibration": [], "test": []}
    dealt = Counter[str]()
    for group in random.Random(0).sample(list(groups.values()), len(groups)):
        intent = group[0]["intent"]
        splits[DEAL[dealt[intent] % len(DEAL)]] += group
        dealt[intent] += 1
    # A ticket needs a sender. A new business accepts any.
    splits["test"] = [{"id": n, "customer_id": "test", **row} for n, row in enumerate(splits["test"], start=1)]
    return splits, dealt


def _commands(folder: str, splits: Mapping[str, Sequence[Row]]) -> str:
    commands = ["demo --chat --customer test"]
    if splits["test"]:
        commands += ["calibrate", "bench support", f"run {folder}/test.csv --out results.csv"]
    return "\n".join(f"support-kit {command} --business {folder}" for command in commands)


def _write(
    folder: Path, splits: Mapping[str, Sequence[Row]], intents: Sequence[str], questions: Sequence[str], target: float
) -> None:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    own = [name for name in questions if name not in LENT]
    asked = [f'Question(name="{name}", kind="yes_no", prompt="{name.replace("_", " ").capitalize()}?")' for name in own]
    from_training = ', [{"customer_id": "test", "message": row["text"]} for row in business.training]'
    blanks = {
        "name": quoted(folder.resolve().name),
        "title": folder.resolve().name,
        "intents": "".join(f"    {quoted(intent)}: {quoted(intent.replace('_', ' '))},\n" for intent in intents),
        "questions": "".join(f"    {question},\n" for question in asked),
        "target": target,
        "commands": _commands(".", splits),
        "tickets": "" if splits["test"] else from_training,
    }
    try:
        with tempfile.TemporaryDirectory() as draft:  # a row that cannot be written leaves no half-made folder
            for name in filter(splits.get, splits):
                with writing_rows(Path(draft, f"{name}.csv")) as write:
                    for row in splits[name]:
                        write(row)
            for name in ("business.py", "README.md"):
                form = Template((SCENARIOS / "new_business" / f"{name}.txt").read_text(encoding="utf-8"))
                Path(draft, name).write_text(form.substitute(blanks), encoding="utf-8")
            shutil.copytree(draft, folder, dirs_exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot be written ({error.strerror or error}).") from None
