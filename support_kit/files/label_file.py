"""A file of labels: one row for each ticket, saved at every change, with a history that can be undone."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, json_lines, read_text, write_file, writing

Value = str | bool | None


class Step(NamedTuple):
    text: str
    question: str | None = None  # None: the ticket was skipped
    value: Value = None


class LabelFile:
    def __init__(self, file: PathLike, wanted: Collection[str], known: Collection[str]) -> None:
        """Only the `wanted` labels are asked for or undone. A file with no `known` label is someone else's."""
        self.path, self.wanted, self.known = Path(file).expanduser(), wanted, known
        self.rows = self._read()
        self.steps = [Step(row["text"], name, row[name]) for row in self.rows for name in row if name in wanted]

    def next_among(self, texts: Collection[str]) -> tuple[str, str] | None:
        """The first text that has words, was not skipped and lacks a label, and the name of that label."""
        done = {(row["text"], name) for row in self.rows for name in row}
        skipped = {step.text for step in self.steps if step.question is None}
        pairs = ((text, name) for text in texts if text.strip() and text not in skipped for name in self.wanted)
        return next((pair for pair in pairs if pair not in done), None)

    def add(self, text: str, question: str, value: Value) -> None:
        if not text.strip():
            raise BadInput(f"{self.path}: a message with no text cannot be labelled.")
        self._save(Step(text, question, value))
        self.steps.append(Step(text, question, value))

    def skip(self, text: str) -> None:
        self.steps.append(Step(text))

    def undo(self) -> Step:
        self._save(self.steps[-1], undo=True)
        return self.steps.pop()

    def _read(self) -> list[dict[str, Any]]:
        rows = [row for _, row in json_lines(read_text(self.path), self.path)] if self.path.exists() else []
        labelled = any(name in row for row in rows for name in self.known)
        if rows and not (labelled and all(isinstance(row.get("text"), str) for row in rows)):
            raise BadInput(f"{self.path}: exists, and is not a file of labels. Name a new one.")
        return rows

    def _save(self, step: Step, undo: bool = False) -> None:
        """Someone else may be labelling too, so the one change is made to the file as it is now, under a lock."""
        if step.question is None:
            return
        target = self.path.resolve()
        with writing(self.path), FileLock(target.with_name(f".{target.name}.lock")):  # the lock makes the folder
            rows = self._read()
            row = next((row for row in reversed(rows) if row["text"] == step.text), {"text": step.text})
            if not undo:
                # The row moves to the end, so that the newest label is still known after a restart.
                rows = [*(other for other in rows if other is not row), {**row, step.question: step.value}]
            elif step.question in row and row[step.question] == step.value:
                del row[step.question]
                rows = [other for other in rows if other.keys() != {"text"}]
            write_file(self.path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        self.rows = rows


def save_correction(file: PathLike, text: str, intent: str) -> None:
    """Add a row to a JSON Lines file of training rows, or put its intent right."""
    if Path(file).suffix != ".jsonl" or "calibration" in Path(file).stem.lower():
        raise BadInput(f"{file}: corrections are training rows. Name a .jsonl file that is not for calibration.")
    LabelFile(file, ["intent"], ["intent"]).add(text, "intent", intent)
