"""A file of labels: one row for each ticket, saved at every change, with a history that can be undone."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, json_lines, read_text, write_text

Value = str | bool | None


class Step(NamedTuple):
    text: str
    question: str | None = None  # None: the ticket was skipped
    value: Value = None
    place: int | None = None  # where the ticket's row stood, if this step moved it


class LabelFile:
    def __init__(self, file: PathLike, wanted: Collection[str], known: Collection[str]) -> None:
        """Only the `wanted` labels are asked for or undone. A file with no `known` label is someone else's."""
        self.path, self.wanted = Path(file).expanduser(), wanted
        self.rows = [row for _, row in json_lines(read_text(self.path), file)] if self.path.exists() else []
        labelled = any(name in row for row in self.rows for name in known)
        if self.rows and not (labelled and all(isinstance(row.get("text"), str) for row in self.rows)):
            raise BadInput(f"{file}: exists, and is not a file of labels. Name a new one.")
        self.steps = [Step(row["text"], name, row[name]) for row in self.rows for name in row if name in wanted]

    def next_among(self, texts: Collection[str]) -> tuple[str, str] | None:
        """The first text that was not skipped and lacks a label, and the name of that label."""
        done = {(step.text, step.question) for step in self.steps}
        pairs = ((text, name) for text in texts if (text, None) not in done for name in self.wanted)
        return next((pair for pair in pairs if pair not in done), None)

    def add(self, text: str, question: str, value: Value) -> None:
        rows = list(self.rows)
        place = next((place for place, row in enumerate(rows) if row["text"] == text), None)
        row = {"text": text} if place is None else rows.pop(place)
        # The row moves to the end, so that the newest label is still known after a restart.
        self._save([*rows, {**row, question: value}])
        self.steps.append(Step(text, question, value, place))

    def skip(self, text: str) -> None:
        self.steps.append(Step(text))

    def undo(self) -> Step:
        step = self.steps[-1]
        if step.question is not None:
            rows = list(self.rows)
            place = max(place for place, row in enumerate(rows) if row["text"] == step.text and step.question in row)
            rest = {name: value for name, value in rows.pop(place).items() if name != step.question}
            if rest.keys() != {"text"}:
                rows.insert(place if step.place is None else step.place, rest)
            self._save(rows)
        return self.steps.pop()

    def _save(self, rows: list[dict[str, Any]]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{self.path}: its folder cannot be made ({error.strerror}).") from None
        write_text(self.path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        self.rows = rows


def save_correction(file: PathLike, text: str, intent: str) -> None:
    """Add a row to a JSON Lines file of training rows, or put its intent right."""
    if Path(file).suffix != ".jsonl" or "calibration" in Path(file).stem.lower():
        raise BadInput(f"{file}: corrections are training rows. Name a .jsonl file that is not for calibration.")
    LabelFile(file, ["intent"], ["intent"]).add(text, "intent", intent)
