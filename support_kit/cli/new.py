"""`new` turns labelled messages into a business that runs as it stands."""

import json
import random
import re
import shlex
import shutil
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from support_kit import BadInput, Business, load_labelled
from support_kit.base import SCENARIOS
from support_kit.cli.options import Columns, columns_of, flag
from support_kit.cli.terminal import say, warn
from support_kit.decide import rows_needed
from support_kit.files.output import writing_rows
from support_kit.files.storage import write_file, writing
from support_kit.files.values import is_blank, key_of, to_boolean, to_label
from support_kit.text.sentences import fold

Rows = list[dict[str, Any]]

FEWEST = 5  # different messages of each intent
# Where each of ten messages of one intent goes. The first five train, since without a model nothing else is of use.
DEAL = (*["training"] * FEWEST, "calibration", "test", "calibration", "training", "training")
TARGETS = (0.95, 0.9, 0.8)

_in_quotes = partial(json.dumps, ensure_ascii=False)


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
    rows, questions = _labelled(load_labelled(file, columns_of(column)))
    intents = sorted({row["intent"] for row in rows})
    splits, dealt = _split(rows)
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


def _labelled(everything: Rows) -> tuple[Rows, list[str]]:
    """The rows that have an intent, and the questions: a column of yeses and noes becomes one."""
    given = [row for row in everything if "intent" in row]
    if unlabelled := len(everything) - len(given):
        warn(f"Left out, because they have no intent: {unlabelled} of {len(everything)} rows.")
    rows, questions = [{"text": row["text"], "intent": row["intent"]} for row in given], []
    for column in dict.fromkeys(name for row in given for name in row if name not in ("text", "intent", "language")):
        name = re.sub(r"\W+", "_", str(to_label(column))).strip("_")
        answers = [_yes_or_no(row.get(column)) for row in given]
        if set(answers) - {""} != {"yes", "no"} or key_of(name) in ("", "orders", "turn", "menu"):
            warn(f"The column {column!r} is left out: only one with both yeses and noes becomes a question by itself.")
            continue
        questions.append(name)
        for row, answer in zip(rows, answers, strict=True):
            row[name] = answer
    return rows, questions


def _yes_or_no(cell: object) -> str:
    try:
        return "" if is_blank(cell) else "yes" if to_boolean(cell) else "no"
    except ValueError:
        return "neither"


def _split(rows: Rows) -> tuple[dict[str, Rows], Counter[str]]:
    """Messages that differ only in case, digits or punctuation stay together, or the test would repeat the training."""
    groups = defaultdict(list)
    for row in rows:
        groups[key_of(fold(row["text"])) or row["text"]].append(row)
    splits: dict[str, Rows] = {"training": [], "calibration": [], "test": []}
    dealt = Counter[str]()
    for group in random.Random(0).sample(list(groups.values()), len(groups)):
        intent = group[0]["intent"]
        splits[DEAL[dealt[intent] % len(DEAL)]] += group
        dealt[intent] += 1
    # A ticket needs a sender. A new business accepts any.
    splits["test"] = [{"id": n, "customer_id": "test", **row} for n, row in enumerate(splits["test"], start=1)]
    return splits, dealt


def _commands(folder: str, splits: dict[str, Rows]) -> str:
    commands = ["demo --chat --customer test"]
    if splits["test"]:
        commands += ["calibrate", "bench support", f"run {folder}/test.csv --out results.csv"]
    return "\n".join(f"support-kit {command} --business {folder}" for command in commands)


def _write(folder: Path, splits: dict[str, Rows], intents: list[str], questions: list[str], target: float) -> None:
    own = [name for name in questions if name not in Business.borrowed]
    asked = '    Question(name="{}", kind="yes_no", prompt="{}?"),\n'
    from_training = ', [{"customer_id": "test", "message": row["text"]} for row in business.training]'
    blanks = {
        "title": folder.resolve().name,
        "name": _in_quotes(folder.resolve().name),
        "intents": "".join(f"    {_in_quotes(name)}: {_in_quotes(name.replace('_', ' '))},\n" for name in intents),
        "questions": "".join(asked.format(q, q.replace("_", " ").capitalize()) for q in own),
        "target": target,
        "commands": _commands(".", splits),
        "tickets": "" if splits["test"] else from_training,
    }
    with writing(folder), TemporaryDirectory() as draft:  # a row that cannot be written leaves no half-made folder
        for name in filter(splits.get, splits):
            with writing_rows(Path(draft, f"{name}.csv")) as write:
                for row in splits[name]:
                    write(row)
        for name in ("README.md", "business.py"):
            form = Template((SCENARIOS / "new_business" / f"{name}.txt").read_text(encoding="utf-8"))
            write_file(Path(draft, name), form.substitute(blanks))
        shutil.copytree(draft, folder, dirs_exist_ok=True)
