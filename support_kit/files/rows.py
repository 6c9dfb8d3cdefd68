"""A table as every format is read into it, and how a header is found in a grid of cells."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from support_kit.base import BadInput

MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
HEADER_WITHIN = 50  # rows
MAX_DEPTH = 6  # names in a dotted path


class Row(NamedTuple):
    number: int  # as a spreadsheet or an editor shows it
    cells: Mapping[str, Any]  # by `key_of` the column's name
    fault: str = ""
    messages: Sequence[Mapping[str, Any]] = ()  # the cells of each, where a ticket lists them


@dataclass(frozen=True)
class Table:
    where: str
    columns: Sequence[str]
    rows: Iterable[Row]  # to be read once
    has_header: bool = True  # JSON has none: each row names its own fields


class Repeated(list[Any]):
    """The differing values of columns that share a name."""


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Customer ID`, `customer_id` and `customerId` are one column."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def names_in(cells: Iterable[object]) -> list[str]:
    names = ["" if cell is None else str(cell).strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def header_score(cells: Sequence[object], known: Collection[str]) -> tuple[int, int]:
    """How many of the cells are known column names, and how many are filled."""
    names = [name for name in names_in(cells[:MAX_COLUMNS]) if name]
    return len({key for key in (key_of(name[:200]) for name in names) if key in known}), len(names)


def find_header(head: Sequence[Sequence[object]], known: Collection[str]) -> tuple[int, tuple[int, int]]:
    """The header's place among the first rows, and its score."""
    scores = [header_score(cells, known) for cells in head] or [(0, 0)]
    best = max(scores, key=lambda score: score[0])
    if not best[0]:
        return next((place for place, (_, width) in enumerate(scores) if width > 1), 0), max(scores)
    # A row of data may hold words such as "Email" and "Question" too. The header is then above it, and as wide.
    above = (place for place, (count, width) in enumerate(scores) if count and width >= best[1] > best[0])
    return next(above, scores.index(best)), best


def header_of(cells: Iterable[object], where: str) -> list[str]:
    names = names_in(cells)
    if len(names) > MAX_COLUMNS:
        raise BadInput(f"{where}: more than the limit of {MAX_COLUMNS:,} columns.")
    return names


def by_key(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Nested objects are spread out, so `{"expected": {"action": ...}}` has the column `expected_action`."""
    cells: dict[str, Any] = {}
    for name, value in dotted(pairs):
        if is_blank(earlier := cells.get(key := key_of(name))):
            cells[key] = value
        elif isinstance(earlier, Repeated):
            earlier.extend(() if is_blank(value) else [value])
        elif not is_blank(value) and value != earlier:
            cells[key] = Repeated([earlier, value])
    return cells


def dotted(pairs: Iterable[tuple[Any, Any]], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Each value with its path, such as `via.source.from.address`. A list of one object is opened too: `to[].name`."""
    for name, value in pairs:
        yield (path := f"{prefix}{name}"), value
        if isinstance(value, list) and len(value) == 1:
            path, value = f"{path}[]", value[0]
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from dotted(value.items(), f"{path}.", depth + 1)


def holds_data(cells: Sequence[object], header: Sequence[str]) -> bool:
    """Exports that were pasted together repeat their header."""
    names = names_in(cells)
    return bool(names) and not (len(names) == len(header) and [names[0].lstrip("\ufeff"), *names[1:]] == header)


def numbered(rows: Iterable[Any], where: str) -> Iterator[tuple[int, Any]]:
    for number, row in enumerate(rows, start=1):
        if number > MAX_ROWS:
            raise BadInput(f"{where}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
        yield number, row


def refuse_faults(where: str, faults: Sequence[tuple[int, str]]) -> None:
    if len(faults) == 1:
        raise BadInput(f"{where}, row {faults[0][0]}: {faults[0][1]}")
    if faults:
        listed = "".join(f"\n  row {number}: {cause}" for number, cause in faults[:10])
        rest = f"\n  and {len(faults) - 10:,} more." if len(faults) > 10 else ""
        raise BadInput(f"{where}: {len(faults):,} rows cannot be read.{listed}{rest}")
