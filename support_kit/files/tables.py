"""One way in for every format. The content says which it is, because suffixes are often wrong."""

import csv
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from support_kit.base import BadInput
from support_kit.files.mail import MBOX_START, read_mails
from support_kit.files.rows import Row, Table, by_key, dotted, is_blank, key_of, refuse_faults
from support_kit.files.storage import decode, is_path, json_lines, parse_json, read_bytes

Grid = Sequence[Sequence[Any]]
Objects = Sequence[tuple[int, dict[str, Any]]]  # each with its row's number

MAX_TABLE_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_CELL_CHARACTERS = 32_767  # Excel's own limit
HEADER_WITHIN = 50  # rows

_QUOTES = 'Put text that holds the separator or spans lines in "quotes", and double the quotation marks inside it.'


def read_table(source: Any, known: Collection[str], from_json: Callable[[str, Objects], Table]) -> Table:
    """A file, a folder of mails or a DataFrame. The keys of `known` columns tell the header from a title above it.

    Only the caller knows where in a JSON document the rows are, so `from_json` makes that table.
    """
    if not is_path(source):
        return _read_frame(source)
    where, path = str(source), Path(source)
    with suppress(OSError):  # read_bytes names the cause
        if where and path.is_dir():
            return read_mails(path)
    data = read_bytes(source, MAX_TABLE_BYTES)
    if MBOX_START.match(data) or path.suffix.lower() == ".eml":
        return read_mails(path)
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data, where, known)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(f"{where}: an old .xls, an Outlook .msg, or has a password. Save it as xlsx, CSV or .eml.")
    text = re.sub(r"\r\r?\n|\r", "\n", decode(data, where)) if data.strip() else ""
    if not text.strip():
        raise BadInput(f"{where}: the file is empty.")
    if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return from_json(where, _objects(text, where))
    return _read_delimited(text.removesuffix("\x1a"), where, known)  # the end mark of old Windows tools


def from_objects(where: str, objects: Objects, has_header: bool = False) -> Table:
    _check_length(objects, where)
    columns: dict[str, None] = {}
    rows = []
    for number, item in objects:
        if not all(map(is_blank, item.values())):
            columns.update(dict.fromkeys(path for path, _ in dotted(item.items())))
            rows.append(Row(number, by_key(item.items())))
    return Table(where, list(columns), rows, has_header)


def _objects(text: str, where: str) -> Objects:
    if re.match(r"\s*\{.*\}\s*\n\s*\S|\s*\{.*[^\[\s] *\n\{.*\}$", text, re.MULTILINE):  # one object a line
        return list(json_lines(text, where))
    document = parse_json(text, where)
    items = list(enumerate(document if isinstance(document, list) else [document], start=1))
    refuse_faults(where, [(number, "expected a JSON object.") for number, item in items if not isinstance(item, dict)])
    return items


def _read_frame(frame: Any) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"Expected the path of a file or a DataFrame, not a {type(frame).__name__}.")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.has_duplicates:
        raise BadInput(f"the DataFrame: two columns are called {frame.columns[frame.columns.duplicated()][0]}.")
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return from_objects("the DataFrame", list(enumerate(records, start=1)), has_header=True)


def _read_workbook(data: bytes, where: str, known: Collection[str]) -> Table:
    import pandas as pd
    from openpyxl.utils.escape import unescape

    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > 4 * MAX_TABLE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {4 * MAX_TABLE_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(BytesIO(data), engine="openpyxl") as book:
            visible = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
            frames = pd.read_excel(book, visible, header=None, dtype=object, na_filter=False, nrows=MAX_ROWS + 1)
    except Exception as error:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl
        raise BadInput(f"{where}: not a readable xlsx workbook ({str(error)[:80]}). Save it again.") from None
    grids = {
        name: frame.fillna("").map(lambda cell: unescape(str(cell))).to_numpy().tolist()
        for name, frame in frames.items()
    }
    scores = {name: _find_header(grid, known)[0] for name, grid in grids.items()}
    best = max(scores, key=lambda name: scores[name])
    rivals = [name for name in scores if scores[name][0] == scores[best][0] > 0 and len(grids[name]) > 1]
    if len(rivals) > 1:
        raise BadInput(f"{where}: the sheets {' and '.join(rivals)} each hold a table. Save the one you mean alone.")
    return _from_grid(grids[best], where, known)


def _read_delimited(text: str, where: str, known: Collection[str]) -> Table:
    csv.field_size_limit(MAX_TABLE_BYTES)

    def head(separator: str) -> Grid:
        return list(islice(_records(text[:500_000], separator), HEADER_WITHIN))

    separator = max(",;\t|", key=lambda one: _find_header(head(one), known)[0])
    if _find_header(head(separator), known)[0][1] == 1:  # with one column, a comma is part of the message
        separator = "\x1f"
    grid = list(islice(_records(text, separator), MAX_ROWS + 1))
    if separator == "\t" and [None] in grid:  # databases write TSV with no quoting: a quotation mark is text
        grid = [list(line.split("\t")) for line in text.split("\n")]
    return _from_grid(grid, where, known)


def _records(text: str, separator: str) -> Iterator[list[Any]]:
    """The cells of each row, or [None] where its quotes are broken. pandas.read_csv would not say which row."""
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from reader
            return
        except csv.Error:
            yield [None]


def _find_header(grid: Grid, known: Collection[str]) -> tuple[tuple[int, int], int]:
    """How many names of the header are known and how many are filled, and its place among the first rows."""
    names = [[key_of(cell[:200]) for cell in row if not is_blank(cell)] for row in grid[:HEADER_WITHIN]]
    scores = [(len(set(row).intersection(known)), len(row)) for row in names] or [(0, 0)]
    best = max(scores, key=lambda score: score[0])
    if not best[0]:
        return max(scores), next((place for place, (_, width) in enumerate(scores) if width > 1), 0)
    # A row of data may hold words such as "Email" and "Question" too. The header is then above it, and as wide.
    above = (place for place, (count, width) in enumerate(scores) if count and width >= best[1] > best[0])
    return best, next(above, scores.index(best))


def _from_grid(grid: Grid, where: str, known: Collection[str]) -> Table:
    _check_length(grid, where)
    place = _find_header(grid, known)[1]
    header = _filled(grid[place]) if grid else []
    needed = max((column for column, name in enumerate(header, start=1) if key_of(name) in known), default=0)
    # Some programs end every row but the header with a separator.
    width = max(len(grid[place]), min(map(len, filter(any, grid[place + 1 :])), default=0)) if grid else 0
    rows = []
    for number, cells in enumerate(grid[place + 1 :], start=place + 2):
        if cells == [None] or _swallows_a_row(cells):
            rows.append(Row(number, {}, f"a quotation mark is not closed, or text follows it. {_QUOTES}"))
        elif _filled(cells) in ([], header):  # exports that were pasted together repeat their header
            continue
        elif not needed <= len(cells) <= width or len(_filled(cells)) > len(header):
            rows.append(Row(number, {}, f"{len(cells)} cells under {len(header)} column names. {_QUOTES}"))
        elif any(len(cell) == MAX_CELL_CHARACTERS for cell in cells[:needed]):
            rows.append(Row(number, {}, "a cell is full at Excel's limit, so its end is probably lost."))
        else:
            rows.append(Row(number, by_key(zip(header, map(_as_typed, cells), strict=False))))
    return Table(where, header, rows)


def _filled(cells: Sequence[Any]) -> list[str]:
    names = [(cell or "").strip().lstrip("\ufeff") for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _swallows_a_row(cells: Sequence[str]) -> bool:
    """Two stray quotation marks make valid CSV of the rows between them. An id at the start of a line shows it."""
    numbered = re.fullmatch(r"([A-Za-z#-]{0,20})\d+", cells[0]) if cells else None
    return bool(numbered and any(re.search(rf"\n{numbered[1]}\d+([,;\t|])[^\s,;|]+\1", cell) for cell in cells))


def _as_typed(cell: str) -> str:
    """Exports write '=text to keep text from becoming a formula, and ="007" to keep zeros."""
    if formula := re.fullmatch(r'="([^"]*)"', cell):
        return formula[1]
    return cell[1:] if re.match(r"'\s*[=+\-@]", cell) else cell


def _check_length(rows: Sequence[object], where: str) -> None:
    if len(rows) > MAX_ROWS:
        raise BadInput(f"{where}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
