"""One way in for every format. The content says which it is, because suffixes are often wrong."""

import csv
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from io import BytesIO, StringIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from support_kit.base import BadInput, log
from support_kit.files.mail import MBOX_START, read_mails
from support_kit.files.storage import decode, is_path, json_lines, parse_json, read_bytes
from support_kit.files.values import is_blank, key_of

Cells = dict[str, Any]  # by `key_of` the column's name

MAX_TABLE_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_CELL_CHARACTERS = 32_767  # Excel's own limit
MAX_DEPTH = 6  # names in a dotted path
HEADER_WITHIN = 50  # rows

_QUOTES = 'Put text that holds the separator or spans lines in "quotes", and double the quotation marks inside it.'
# Exports write '=text to keep a text from becoming a formula, and ="007" to keep its zeros.
_GUARDED = re.compile(r"""^'(?=\s*[=+\-@])|^="([^"]*)"$""")


class Table:
    def __init__(self, where: str, records: Iterable[tuple[int, Any]], has_header: bool = False) -> None:
        """JSON has no header: each row names its own columns."""
        self.where, self.has_header = where, has_header
        self.rows: dict[int, Cells] = {}  # by the number that a spreadsheet or an editor shows
        self.columns: dict[str, str] = {}  # each key's name in the file
        self.fields: dict[str, list[str]] = {}  # for each of our fields, the keys that may hold it, the surest first
        for number, record in records:
            if not isinstance(record, dict):
                raise BadInput(f"{where}, row {number}: expected a JSON object in curly brackets.")
            if number > MAX_ROWS:
                raise BadInput(f"{where}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
            if not all(map(is_blank, record.values())):
                paths = dict(_paths(record))
                self.columns |= {key_of(path): path for path in paths}
                self.rows[number] = {key_of(path): value for path, value in paths.items()}

    def by_field(self, cells: Cells) -> dict[str, Any]:
        """A row by our field names. An object counts only if none of its paths does, and is then reported."""
        ours = {}
        for field, keys in self.fields.items():
            if found := [cells[key] for key in keys if key in cells]:
                ours[field] = min(found, key=lambda value: isinstance(value, dict) and value.get("type") != "doc")
        return ours

    def lacks(self, cause: str, fix: str) -> BadInput:
        names, first = list(self.columns.values()), next(iter(self.rows.values()), {})
        for key, name in self.columns.items():
            if isinstance(items := first.get(key), list) and items and isinstance(items[0], dict):
                names += [f"{name}[].{path}" for path, _ in _paths(items[0])]
        found = ", ".join(name[:40] for name in names[:40] if name)
        return BadInput(f"{self.where}: {cause}. Columns found: {found or 'none'}. {fix}")

    def warn(self, warning: str) -> None:
        log.warning("%s: %s", self.where, warning)


def read_table(source: Any, known: Collection[str]) -> Table:
    """A file, a folder of mails or a DataFrame. The keys of `known` columns tell the header from a title above it."""
    if not is_path(source):
        return _read_frame(source)
    where = str(source)
    is_folder = os.path.isdir(source)  # noqa: PTH112, as Path.is_dir raises on a name that is too long
    data = b"" if is_folder else read_bytes(source, MAX_TABLE_BYTES)
    if is_folder or MBOX_START.match(data) or where.lower().endswith(".eml"):
        return Table(where, enumerate(read_mails(source), start=1))
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data, where, known)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(f"{where}: an old .xls, an Outlook .msg, or has a password. Save it as xlsx, CSV or .eml.")
    text = re.sub(r"\r\r?\n|\r", "\n", decode(data, where))
    if not text.strip():
        raise BadInput(f"{where}: the file is empty.")
    if re.match(r"\s*\{.*\}\s*\n\s*\S", text):
        return Table(where, json_lines(text, where))
    if re.match(r'\s*(\{\s*"|\[\s*\{)', text) or where.lower().endswith((".json", ".jsonl")):
        document = parse_json(text, where)
        return Table(where, enumerate(document if isinstance(document, list) else [document], start=1))
    return _read_delimited(text, where, known)


def _paths(record: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value with its path, so that `{"expected": {"action": ...}}` has the column `expected.action`."""
    for name, value in record.items():
        yield f"{prefix}{name}", value
        if isinstance(value, dict) and prefix.count(".") + 1 < MAX_DEPTH:
            yield from _paths(value, f"{prefix}{name}.")


def _read_frame(frame: Any) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"Expected the path of a file or a DataFrame, not a {type(frame).__name__}.")
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return Table("the DataFrame", enumerate((_record(frame.columns, row) for row in rows), start=1), has_header=True)


def _read_workbook(data: bytes, where: str, known: Collection[str]) -> Table:
    import pandas as pd
    from openpyxl.utils.escape import unescape

    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > 4 * MAX_TABLE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {4 * MAX_TABLE_BYTES // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each style that it does not know
            sheets = pd.read_excel(BytesIO(data), None, header=None, dtype=str, na_filter=False, nrows=MAX_ROWS + 1)
    except Exception as error:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl
        raise BadInput(f"{where}: not a readable xlsx workbook ({str(error)[:80]}). Save it again.") from None
    grids = {name: sheet.fillna("").map(unescape).to_numpy().tolist() for name, sheet in sheets.items()}
    counts = {name: _find_header(grid, known)[0] for name, grid in grids.items()}
    best = [name for name in grids if counts[name] == max(counts.values())]
    if len(best) > 1 and counts[best[0]]:
        raise BadInput(f"{where}: the sheets {' and '.join(best)} each hold a table. Save the one you mean alone.")
    place = _find_header(grids[best[0]], known)[1]
    return _from_grid(iter(grids[best[0]][place:]), place + 1, where, known)


def _read_delimited(text: str, where: str, known: Collection[str]) -> Table:
    top = text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    headers = {each: _find_header([line.split(each) for line in top], known) for each in ",;\t|"}
    separator = max(headers, key=lambda each: (headers[each][0], top[headers[each][1]].count(each)))
    place = headers[separator][1]
    if separator not in top[place]:
        separator = "\x1f"  # with one column, a comma is part of the message
    csv.field_size_limit(MAX_TABLE_BYTES)
    grid = csv.reader(StringIO(text.split("\n", place)[-1]), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _from_grid(grid, place + 1, where, known)
    except csv.Error as error:
        raise BadInput(f"{where}, line {place + grid.line_num} or above: not valid CSV ({error}). {_QUOTES}") from None


def _find_header(grid: Sequence[list[str]], known: Collection[str]) -> tuple[int, int]:
    """How many known names the header has, and its place: the first row that has one, and is no short title."""
    rows = [[key_of(cell[:200]) for cell in row if cell.strip()] for row in grid[:HEADER_WITHIN]] or [[]]
    counts = [len(set(row).intersection(known)) for row in rows]
    best = counts.index(max(counts))
    # A row of data may hold words such as "Email" and "Question" too. The header is then above it, and as wide.
    return max(counts), next((at for at in range(best) if counts[at] and len(rows[at]) >= len(rows[best])), best)


def _from_grid(grid: Iterator[list[str]], first: int, where: str, known: Collection[str]) -> Table:
    """The grid begins with its header, which is row `first` of the file. Pasted exports repeat it."""
    top = next(grid, [])
    header = [name.strip() for name in top]
    needed = max((place for place, name in enumerate(header, start=1) if key_of(name) in known), default=0)
    filled = ((number, row) for number, row in enumerate(grid, first + 1) if "".join(row).strip() and row != top)
    rows = dict(islice(filled, MAX_ROWS))  # with the header, that many are refused below
    widest = max(len(header), min(map(len, rows.values()), default=0))  # some programs end each row with a separator
    records = {}
    for number, row in rows.items():
        if not needed <= len(row) <= widest or any(row[len(header) :]):
            raise BadInput(f"{where}, row {number}: {len(row)} cells under {len(header)} column names. {_QUOTES}")
        if row[0].isdigit() and any(re.search(r"\n\d+([,;\t|])[^\s,;|]+\1", cell) for cell in row):
            raise BadInput(f"{where}, row {number}: a stray quotation mark has joined it to the next row. {_QUOTES}")
        if len(row) > 1 and re.fullmatch(r"(total|summe|gesamt)\d*", key_of("".join(row)[:80])):
            raise BadInput(f"{where}, row {number}: this is a row of totals. Delete it.")
        if MAX_CELL_CHARACTERS in map(len, row[:needed]):
            raise BadInput(f"{where}, row {number}: a cell is full at Excel's limit, so its end is probably lost.")
        records[number] = _record(header, [_GUARDED.sub(r"\1", cell) for cell in row])
    table = Table(where, records.items(), has_header=True)
    table.columns = {key_of(name): name for name in header}
    return table


def _record(header: Iterable[Any], row: Iterable[Any]) -> dict[str, Any]:
    """Columns that share a name, such as Jira's comments, give a list of their values."""
    found: dict[str, list[Any]] = {}
    for name, cell in zip(header, row, strict=False):
        found.setdefault(name, []).extend([] if is_blank(cell) else [cell])
    return {name: cells if len(cells) > 1 else next(iter(cells), None) for name, cells in found.items()}
