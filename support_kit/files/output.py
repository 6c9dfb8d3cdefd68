"""Writing rows. The file appears whole or not at all, and no text in it becomes a formula."""

import csv
import gc
import json
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from decimal import Decimal
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, replacing, writing
from support_kit.files.tables import MAX_CELL_CHARACTERS

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".xlsx")

# XML cannot hold these, and a terminal that shows the file would obey them.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@contextmanager
def writing_rows(path: PathLike) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Yield `write(row)`. The suffix chooses the format. A path that cannot be written is refused before any work."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise BadInput(f"{path}: cannot tell which format to write. End the name in one of {', '.join(SUFFIXES)}.")
    rows: list[dict[str, Any]] = []
    with replacing(path) as draft:
        yield lambda row: rows.append(dict(row))
        with writing(path):
            draft.write_bytes(
                _workbook(rows, path) if suffix == ".xlsx" else _text(rows, suffix).encode(errors="replace")
            )


def _text(rows: list[dict[str, Any]], suffix: str) -> str:
    if suffix == ".jsonl":
        return "".join(f"{_json(row)}\n" for row in rows)
    if suffix == ".json":
        return "[\n" + ",\n".join(map(_json, rows)) + "\n]\n"
    # Excel may split at another separator than ours, and only quotes keep "a;=1+1" in one cell then.
    options = {"sep": "," if suffix == ".csv" else "\t", "quoting": csv.QUOTE_NONNUMERIC, "lineterminator": "\r\n"}
    table = _frame(rows, lambda text: re.sub(r"^(?=\s*[=+\-@])", "'", text)).to_csv(index=False, **options)
    return f"\ufeff{table}"  # without the byte order mark, Excel reads UTF-8 as Windows-1252


def _workbook(rows: list[dict[str, Any]], path: PathLike) -> bytes:
    import pandas as pd

    def fitting(text: str) -> str:
        if len(text) >= MAX_CELL_CHARACTERS:
            raise ValueError(f"a text of {len(text):,} characters does not fit in an Excel cell")
        return text

    try:
        frame = _frame(rows, fitting).map(lambda cell: float(cell) if isinstance(cell, Decimal) else cell)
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


def _frame(rows: list[dict[str, Any]], guard: Callable[[str], str]) -> Any:
    import pandas as pd

    def flat(value: object) -> object:
        if value is None or isinstance(value, int | float | Decimal):
            return value
        if isinstance(value, list | tuple):
            value = ", ".join(map(str, value))
        return guard(_CONTROL.sub("\ufffd", _json(value) if isinstance(value, Mapping) else str(value)))

    return pd.DataFrame([{flat(name): flat(value) for name, value in row.items()} for row in rows], dtype=object)


def _json(row: Mapping[str, Any]) -> str:
    return json.dumps(dict(row), ensure_ascii=False, default=str)
