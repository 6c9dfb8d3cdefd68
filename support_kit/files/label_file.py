"""A file of labels: one row for each ticket, saved at every change."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, json_lines, read_text, write_file, writing


class LabelFile:
    def __init__(self, file: PathLike, questions: Collection[str]) -> None:
        """A file that answers none of the `questions` is someone else's, and is refused."""
        self.path, self.questions = Path(file).expanduser(), questions
        self.rows = self._read()

    def add(self, text: str, question: str, value: object) -> None:
        if not text.strip():
            raise BadInput(f"{self.path}: a message with no text cannot be labelled.")
        with self._changing(text) as row:
            row[question] = value

    def take_back(self, text: str, question: str, value: object) -> None:
        with self._changing(text) as row:
            if (question, value) in row.items():  # or else somebody has changed it since
                del row[question]

    def _read(self) -> list[dict[str, Any]]:
        rows = [row for _, row in json_lines(read_text(self.path), self.path)] if self.path.exists() else []
        labelled = any(name in row for row in rows for name in self.questions)
        if rows and not (labelled and all(isinstance(row.get("text"), str) for row in rows)):
            raise BadInput(f"{self.path}: exists, and is not a file of labels. Name a new one.")
        return rows

    @contextmanager
    def _changing(self, text: str) -> Iterator[dict[str, Any]]:
        """Someone else may be labelling too, so a row is changed in the file as it is now, under a lock."""
        target = self.path.resolve()
        with writing(self.path), FileLock(target.with_name(f".{target.name}.lock")):  # the lock makes the folder
            rows = self._read()
            if all(row["text"] != text for row in rows):
                rows.append({"text": text})
            yield next(row for row in reversed(rows) if row["text"] == text)
            rows = [row for row in rows if row != {"text": text}]  # its last label was taken back
            write_file(self.path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        self.rows = rows


def save_correction(file: PathLike, text: str, intent: str) -> None:
    """Add a row to a JSON Lines file of training rows, or put its intent right."""
    if Path(file).suffix != ".jsonl" or "calibration" in Path(file).stem.lower():
        raise BadInput(f"{file}: corrections are training rows. Name a .jsonl file that is not for calibration.")
    LabelFile(file, ["intent"]).add(text, "intent", intent)
