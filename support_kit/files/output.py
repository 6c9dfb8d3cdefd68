"""Writing rows. The file appears whole or not at all, and no text in it becomes a formula."""

import csv
import gc
import json
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from decimal import Decimal
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, draft_of, write_file
from support_kit.files.tables import MAX_CELL_CHARACTERS

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".xlsx")

# XML cannot hold these, and a terminal that shows the file would obey them.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_json = partial(json.dumps, ensure_ascii=False, default=str)


@contextmanager
def writing_rows(path: PathLike) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Yield `write(row)`. The suffix chooses the format. A path that cannot be written is refused before any work."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise BadInput(f"{path}: cannot tell which format to write. End the name in one of {', '.join(SUFFIXES)}.")
    with draft_of(path):
        pass
    rows: list[dict[str, Any]] = []
    yield lambda row: rows.append(dict(row))
    write_file(path, _workbook(rows, path) if suffix == ".xlsx" else _text(rows, suffix))


def _text(rows: list[dict[str, Any]], suffix: str) -> str:
    if suffix == ".jsonl":
        return "".join(f"{_json(row)}\n" for row in rows)
    if suffix == ".json":
        return _json(rows, indent=1) + "\n"
    # Excel may split at another separator than ours, and only quotes keep "a;=1+1" in one cell then.
    options = {"sep": "," if suffix == ".csv" else "\t", "quoting": csv.QUOTE_NONNUMERIC, "lineterminator": "\r\n"}
    return "\ufeff" + str(_frame(rows, suffix).to_csv(index=False, **options))  # Excel needs the byte order mark


def _workbook(rows: list[dict[str, Any]], path: PathLike) -> bytes:
    import pandas as pd

    try:
        frame = _frame(rows, ".xlsx")
        with pd.ExcelWriter(data := BytesIO(), engine="openpyxl") as book:
            frame.to_excel(book, index=False)
            for cell in (cell for row in book.sheets["Sheet1"] for cell in row if isinstance(cell.value, str)):
                cell.data_type = "s"  # openpyxl takes text that begins with = for a formula
    except Exception as error:  # openpyxl's XML library has errors of its own for a full disk
        with redirect_stderr(StringIO()):  # its abandoned writer fails again, with a traceback, when it is collected
            traceback.clear_frames(error.__traceback__)
            gc.collect()
        raise BadInput(f"{path}: cannot be written ({error}).") from None
    return data.getvalue()


def _frame(rows: list[dict[str, Any]], suffix: str) -> Any:
    import pandas as pd

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float | Decimal):
            return float(value) if suffix == ".xlsx" and isinstance(value, Decimal) else value
        value = ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
        text = _CONTROL.sub("\ufffd", _json(value) if isinstance(value, dict) else str(value))
        if suffix == ".xlsx" and len(text) >= MAX_CELL_CHARACTERS:
            raise ValueError(f"a text of {len(text):,} characters does not fit in an Excel cell")
        return text if suffix == ".xlsx" else re.sub(r"^(?=\s*[=+\-@])", "'", text)

    return pd.DataFrame([{cell(name): cell(value) for name, value in row.items()} for row in rows], dtype=object)
