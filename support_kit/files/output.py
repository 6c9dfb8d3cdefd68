"""Writing rows as they come. The file appears whole or not at all, and no text in it becomes a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, replacing
from support_kit.files.workbooks import MAX_CELL_CHARACTERS

Write = Callable[[Mapping[str, Any]], None]

MAX_SHEET_ROWS = 1_048_576  # Excel's own limit

_FORMULA = re.compile(r"\s*[=+\-@]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _DoesNotFit(Exception):
    """The format cannot hold this row."""


@contextmanager
def writing_rows(path: PathLike) -> Iterator[Write]:
    """Yield `write(row)`. The suffix chooses the format, and in a table the first row names the columns."""
    writer = _WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise BadInput(f"{path}: cannot tell which format to write. End the name in one of {', '.join(_WRITERS)}.")
    callers_error = None
    try:
        with replacing(path) as draft, writer(draft) as write:
            try:
                yield partial(_write, write, path)
            except OSError as error:
                callers_error = error
                raise
    except OSError as error:
        if error is callers_error:  # a closed pipe, say, which is no fault of this file
            raise
        raise BadInput(f"{path}: cannot be written ({error.strerror}).") from None


def _write(write: Write, path: PathLike, row: Mapping[str, Any]) -> None:
    try:
        write(row)
    except _DoesNotFit as error:
        raise BadInput(f"{path}: {error} Write .jsonl instead.") from None
    except OSError as error:
        raise BadInput(f"{path}: cannot be written ({error.strerror}).") from None


@contextmanager
def _json_lines(draft: Path) -> Iterator[Write]:
    with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        yield lambda row: print(_as_json(row), file=file)


@contextmanager
def _json_list(draft: Path) -> Iterator[Write]:
    with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        before = iter(["\n"])
        file.write("[")
        yield lambda row: print(next(before, ",\n") + _as_json(row), end="", file=file)
        file.write("\n]\n")


@contextmanager
def _delimited(draft: Path, separator: str) -> Iterator[Write]:
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        # Excel may split at another separator than ours, and only quotes keep "a;=1+1" in one cell then.
        table = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        yield _under_header(lambda cells: table.writerow(map(_guarded, cells)))


@contextmanager
def _workbook(draft: Path) -> Iterator[Write]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    room = iter(range(MAX_SHEET_ROWS))

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) >= MAX_CELL_CHARACTERS:
            raise _DoesNotFit(f"a text of {len(value):,} characters does not fit in an Excel cell.")
        text = WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", value))
        text.data_type = "s"  # openpyxl takes text that begins with = for a formula
        return text

    def append(cells: list[object]) -> None:
        if next(room, None) is None:
            raise _DoesNotFit(f"an Excel sheet holds only {MAX_SHEET_ROWS:,} rows.")
        sheet.append([cell(value) for value in cells])

    try:
        yield _under_header(append)
    finally:
        book.save(draft)  # after a failure too, because saving is what removes openpyxl's temporary file


def _under_header(append: Callable[[list[object]], object]) -> Write:
    columns: list[str] = []

    def write(row: Mapping[str, Any]) -> None:
        if not columns:
            columns.extend(row)
            append(list(columns))
        if late := [name for name in row if name not in columns]:
            raise _DoesNotFit(f"the column {late[0]!r} was not in the first row.")
        append([_flat(row.get(name)) for name in columns])

    return write


def _flat(value: object) -> object:
    if value is None or isinstance(value, str | int | float | Decimal):
        return value
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return _as_json(value) if isinstance(value, Mapping) else str(value)


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _as_json(row: Mapping[str, Any]) -> str:
    return json.dumps(dict(row), ensure_ascii=False, default=str)


_WRITERS: dict[str, Callable[[Path], AbstractContextManager[Write]]] = {
    ".jsonl": _json_lines,
    ".json": _json_list,
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".xlsx": _workbook,
}
