"""Excel workbooks: the sheet that holds the table, wherever it stands among the others."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from support_kit.base import BadInput
from support_kit.files.rows import (
    HEADER_WITHIN,
    Row,
    Table,
    by_key,
    find_header,
    header_of,
    holds_data,
    key_of,
    numbered,
)

MAX_UNPACKED_BYTES = 500_000_000
MAX_CELL_CHARACTERS = 32_767  # Excel's own limit

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


def read_workbook(data: bytes, where: str, known: Collection[str]) -> Table:
    with _opening(where):
        has_formulas = _inspect(data, where)
        sheets = _sheets(data)
        heads = {name: list(islice(_cells(sheet), HEADER_WITHIN)) for name, sheet in sheets.items()}
        found = {name: find_header(head, known) for name, head in heads.items()}
        name = max(found, key=lambda one: found[one][1])
    place, score = found[name]
    rivals = [one for one, (at, its) in found.items() if its[0] == score[0] > 0 and len(heads[one]) > at + 1]
    if len(rivals) > 1:
        raise BadInput(f"{where}: the sheets {' and '.join(rivals)} each hold a table. Save the one you mean alone.")
    header = header_of(heads[name][place] if heads[name] else [], where)

    def rows() -> Iterator[Row]:
        with _opening(where):
            grid = _cells(sheets[name])
            if has_formulas:  # a script that saves the message "=) thanks" makes a formula that has no result
                grid = map(_filled_in, grid, _cells(_sheets(data, results=False)[name]))
            for number, cells in islice(numbered(grid, where), place + 1, None):
                if holds_data(cells, header):
                    row = dict.fromkeys(map(key_of, header)) | by_key(zip(header, cells, strict=False))
                    yield Row(number, row, _cut_short(row, known))

    return Table(where, header, rows())


@contextmanager
def _opening(where: str) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except (
        Exception
    ) as error:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, each its own way
        cause = str(error)[:80] or type(error).__name__
        raise BadInput(f"{where}: not a readable xlsx workbook ({cause}). Save it again as xlsx or CSV.") from None


def _inspect(data: bytes, where: str) -> bool:
    """Refuse a workbook that unpacks to too much, and say whether it has formulas."""
    with ZipFile(BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"{where}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        return any(re.search(rb"<f[ >]", archive.read(part)) for part in archive.namelist() if "worksheets/" in part)


def _sheets(data: bytes, results: bool = True) -> dict[str, Any]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
        book = load_workbook(BytesIO(data), read_only=True, data_only=results)
    return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _cells(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some exporters state a size of one cell
    for cells in sheet.iter_rows(values_only=True):
        yield [_unescaped(cell) if isinstance(cell, str) else cell for cell in cells]


def _unescaped(text: str) -> str:
    return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), text)


def _filled_in(results: list[Any], formulas: list[Any]) -> list[Any]:
    return [
        typed if result in (None, "#NAME?") and _is_prose(typed) else result
        for result, typed in zip(results, formulas, strict=False)
    ]


def _is_prose(formula: object) -> bool:
    return isinstance(formula, str) and not re.match(r"=[\w.]+\(|=\$?[A-Z]{1,3}\$?\d", formula)


def _cut_short(row: dict[str, Any], known: Collection[str]) -> str:
    if any(key in known and isinstance(cell, str) and len(cell) == MAX_CELL_CHARACTERS for key, cell in row.items()):
        return (
            f"a cell is full at Excel's {MAX_CELL_CHARACTERS:,} characters, so its end is probably lost. Export as CSV."
        )
    return ""
