"""A table, as every format is read into it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from support_kit.base import BadInput

MAX_DEPTH = 6  # names in a dotted path


class Row(NamedTuple):
    number: int  # as a spreadsheet or an editor shows it
    cells: dict[str, Any]  # by `key_of` the column's name
    fault: str = ""


class Table(NamedTuple):
    where: str
    columns: Sequence[str]
    rows: Sequence[Row]
    has_header: bool = True  # JSON has none: each row names its own fields


class Repeated(list[Any]):
    """The differing values of columns that share a name."""


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Customer ID`, `customer_id` and `customerId` are one column."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def by_key(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Nested objects are spread out, so `{"expected": {"action": ...}}` has the column `expected_action`."""
    cells: dict[str, Any] = {}
    for name, value in dotted(pairs):
        earlier = cells.get(key := key_of(name))
        if is_blank(earlier):
            cells[key] = value
        elif not is_blank(value) and value != earlier:
            cells[key] = Repeated([*earlier, value] if isinstance(earlier, Repeated) else [earlier, value])
    return cells


def dotted(pairs: Iterable[tuple[Any, Any]], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Each value with its path, such as `via.source.from.address`. A list of one object is opened too: `to[].name`."""
    for name, value in pairs:
        yield (path := f"{prefix}{name}"), value
        if isinstance(value, list) and len(value) == 1:
            path, value = f"{path}[]", value[0]
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from dotted(value.items(), f"{path}.", depth + 1)


def refuse_faults(where: str, faults: Sequence[tuple[int, str]]) -> None:
    if len(faults) == 1:
        raise BadInput(f"{where}, row {faults[0][0]}: {faults[0][1]}")
    if faults:
        listed = "".join(f"\n  row {number}: {cause}" for number, cause in faults[:10])
        raise BadInput(f"{where}: {len(faults):,} rows cannot be read. The first are:{listed}")
