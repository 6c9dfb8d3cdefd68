"""Writing rows as they come. The file appears whole or not at all, and no text in it becomes a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from decimal import Decimal
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, replacing, writing
from support_kit.files.workbooks import MAX_CELL_CHARACTERS

Write = Callable[[Mapping[str, Any]], None]

MAX_SHEET_ROWS = 1_048_576  # Excel's own limit

_FORMULA = re.compile(r"\s*[=+\-@]")
# XML cannot hold these, and a terminal that shows the file would obey them.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class _DoesNotFit(Exception):
    """The format cannot hold this row."""


@contextmanager
def writing_rows(path: PathLike) -> Iterator[Write]:
    """Yield `write(row)`. The suffix chooses the format, and in a table the first row names the columns."""
    writer = _WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise BadInput(f"{path}: cannot tell which format to write. End the name in one of {', '.join(_WRITERS)}.")
    with replacing(path) as draft:
        file = ExitStack()
        try:
            with writing(path):
                write = file.enter_context(writer(draft))
            yield partial(_write, write, path)
        except BaseException:
            with suppress(Exception):  # the first error is the one to report
                file.close()
            raise
        with writing(path):
            file.close()


def _write(write: Write, path: PathLike, row: Mapping[str, Any]) -> None:
    try:
        with writing(path):
            write(row)
    except _DoesNotFit as error:
        raise BadInput(f"{path}: {error} Write .jsonl instead.") from None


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
        if isinstance(value, Decimal):
            amount = WriteOnlyCell(sheet, value)
            amount.number_format = "0.00"
            return amount
        if not isinstance(value, str):
            return value
        if len(value) >= MAX_CELL_CHARACTERS:
            raise _DoesNotFit(f"a text of {len(value):,} characters does not fit in an Excel cell.")
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"  # openpyxl takes text that begins with = for a formula
        return text

    def append(cells: list[object]) -> None:
        if next(room, None) is None:
            raise _DoesNotFit(f"an Excel sheet holds only {MAX_SHEET_ROWS:,} rows.")
        row = [cell(value) for value in cells]
        with _spooling(sheet):
            sheet.append(row)

    try:
        yield _under_header(append)
    finally:
        with _spooling(sheet):
            sheet.close()
            book.save(whole := BytesIO())  # after a failure too, as saving is what removes openpyxl's temporary file
    draft.write_bytes(whole.getbuffer())


@contextmanager
def _spooling(sheet: Any) -> Iterator[None]:
    """openpyxl keeps the rows in a temporary file. Its XML library has errors of its own for a full disk."""
    try:
        yield
    except Exception as error:
        with suppress(Exception):  # left open, it would fail again, with a traceback, as Python exits
            sheet._writer.close()
        raise OSError(0, f"{error}, in the folder for temporary files") from None


def _under_header(append: Callable[[list[object]], object]) -> Write:
    columns: list[str] = []

    def write(row: Mapping[str, Any]) -> None:
        if not columns:
            columns.extend(row)
            append(list(map(_flat, columns)))
        if late := [name for name in row if name not in columns]:
            raise _DoesNotFit(f"the column {late[0]!r} was not in the first row.")
        append([_flat(row.get(name)) for name in columns])

    return write


def _flat(value: object) -> object:
    if value is None or isinstance(value, int | float | Decimal):
        return value
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return _CONTROL.sub("\ufffd", _as_json(value) if isinstance(value, Mapping) else str(value))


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
