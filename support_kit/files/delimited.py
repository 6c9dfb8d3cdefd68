"""CSV and TSV. A row whose cells do not line up with the header is reported, because its message may be cut."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from support_kit.files.rows import (
    HEADER_WITHIN,
    Row,
    Table,
    by_key,
    find_header,
    header_of,
    holds_data,
    key_of,
    names_in,
    numbered,
)
from support_kit.files.storage import MAX_FILE_BYTES

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+(?:\r{0,2}\n|\r)?|\r?\n|\r")
_GUARDED_FORMULA = re.compile(r"'\s*[=+\-@]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_BAD_QUOTE = 'a quotation mark is not closed, or text follows it. Put the cell in "quotes" and double those inside it.'


def read_delimited(text: str, where: str, known: Collection[str]) -> Table:
    csv.field_size_limit(MAX_FILE_BYTES)
    text = text.removesuffix("\x1a")  # the end-of-file mark of old Windows tools
    stated = _SEP_LINE.match(text)
    text = text[stated.end() :] if stated else text
    separator = stated[1] if stated else max(SEPARATORS, key=lambda one: find_header(_head(text, one), known)[1])
    head = _head(text, separator)
    place, _ = find_header(head, known)
    if head and len(head[place]) == 1:  # with one column, a comma is part of the message
        separator = _NO_SEPARATOR
        head = _head(text, separator)
    header = header_of(head[place] if place < len(head) else [], where)
    # Some programs end every row but the header with a separator.
    width = max(len(head[place]), min(map(len, filter(any, head[place + 1 :])), default=0)) if header else 0
    needed = max((column for column, name in enumerate(header, start=1) if key_of(name) in known), default=0)

    def rows() -> Iterator[Row]:
        quoted = separator != "\t" or not _has_bare_quotes(text, place)
        for number, cells in islice(numbered(_records(text, separator, quoted), where), place + 1, None):
            if cells is None:
                yield Row(number, {}, _BAD_QUOTE)
            elif holds_data(cells, header):
                fault = _misfit(cells, len(header), needed, width) or _swallowed_row(cells, separator)
                yield Row(number, by_key(zip(header, map(_as_typed, cells), strict=False)), fault)

    return Table(where, header, rows())


def _records(text: str, separator: str, quoted: bool = True) -> Iterator[list[str] | None]:
    """The cells of each row, or None where its quotes are broken."""
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=True,
    )
    while True:
        try:
            yield from reader
            return
        except csv.Error:
            yield None


def _head(text: str, separator: str) -> list[list[str]]:
    return [cells or [] for cells in islice(_records(text[:1_000_000], separator), HEADER_WITHIN)]


def _has_bare_quotes(text: str, header_place: int) -> bool:
    """Databases write TSV with no quoting: a quotation mark is text, and every line is one whole row."""
    if '"' not in text or None not in _records(text, "\t"):
        return False
    header, *rows = [cells for cells in islice(_records(text, "\t", quoted=False), header_place, None) if cells]
    return '"' not in "".join(header) and all(len(cells) == len(header) for cells in rows)


def _misfit(cells: Sequence[str], named: int, needed: int, width: int) -> str:
    if len(cells) > width or len(names_in(cells)) > named:
        return f'{len(cells)} cells under {named} column names. Put text that holds the separator in "quotes".'
    if len(cells) < needed:
        return f'only {len(cells)} of {named} cells. Add the rest, or put text that spans lines in "quotes".'
    return ""


def _swallowed_row(cells: Sequence[str], separator: str) -> str:
    """Two stray quotation marks make valid CSV of the rows between them. Their ids give them away."""
    if len(cells) < 2 or len(cells[0]) > 40 or not any("\n" in cell for cell in cells):
        return ""
    shape = re.sub(r"\d+", "0", cells[0])
    for place, cell in enumerate(cells):
        for line in cell.split("\n")[1:] if place and "0" in shape else ():
            start, _, rest = line.partition(separator)
            if rest[:1].strip() and line.count(separator) >= max(place, 2) and re.sub(r"\d+", "0", start) == shape:
                return f"a quoted cell runs on into the row that begins {line[:30]!r}. Close its quotation mark."
    return ""


def _as_typed(cell: str) -> str:
    """Exports write '=text to keep text from becoming a formula, and ="007" to keep zeros."""
    if formula := _TEXT_FORMULA.fullmatch(cell):
        return formula[1]
    return cell[1:] if _GUARDED_FORMULA.match(cell) else cell
