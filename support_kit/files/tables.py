"""One way in for every format. The content says which it is, because suffixes are often wrong."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from support_kit.base import BadInput
from support_kit.files.delimited import read_delimited
from support_kit.files.encodings import decode
from support_kit.files.rows import Row, Table, by_key, header_of, holds_data, key_of, numbered
from support_kit.files.storage import PathLike, check_format, parse_json, read_bytes
from support_kit.files.workbooks import read_workbook

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "PathLike | DataFrame"

FORMAT = 1
_LIST_NAMES = ("tickets", "messages", "rows", "records", "data", "results", "items")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')


def read_table(source: Source, known: Collection[str]) -> Table:
    """`known` holds the keys of the columns the caller can use. They tell the header from a title above it."""
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source)
    where, data = str(source), read_bytes(source)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, where, known)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(f"{where}: an old .xls workbook, or one with a password. Save it as plain xlsx or CSV.")
    text = decode(data, where)
    if not text.strip():
        raise BadInput(f"{where}: the file is empty.")
    if _JSON_START.match(text) or Path(source).suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _read_json(text, where)
    return read_delimited(text, where, known)


def _read_json(text: str, where: str) -> Table:
    columns: dict[str, None] = {}
    rows = []
    for number, item in _json_items(text, where):
        if isinstance(item, BadInput):
            rows.append(Row(number, {}, f"{item}".removeprefix(": ")))
        elif not isinstance(item, dict):
            rows.append(Row(number, {}, "expected a JSON object in curly brackets."))
        elif item:
            columns.update(dict.fromkeys(_field_names(item)))
            rows.append(Row(number, by_key(item.items())))
    return Table(where, list(columns), rows, has_header=False)


def _json_items(text: str, where: str) -> Iterator[tuple[int, Any]]:
    if not _is_json_lines(text):
        yield from numbered(_list_in(parse_json(text, where), where), where)
        return
    for number, line in numbered(_lines(text), where):
        if line.strip():
            try:
                yield number, parse_json(line.lstrip("\ufeff"), "")
            except BadInput as error:
                yield number, error.with_traceback(None)


def _lines(text: str) -> Iterator[str]:
    # splitlines() would also split at the line separators that a JSON string may hold.
    return (line[1] for line in re.finditer(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)", text))


def _is_json_lines(text: str) -> bool:
    """Either of the first two lines may be the broken one, and should then be reported by its number."""
    lines = (line[0].rstrip() for line in re.finditer(r"\S[^\r\n]*", text))
    first, second = next(lines, ""), next(lines, "")
    if not second or first.startswith("["):
        return False
    return (first.startswith("{") and first.endswith("}")) or (second.startswith("{") and not first.endswith("["))


def _list_in(document: Any, where: str) -> list[Any]:
    """An export is a list, an object around one, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for name, value in document.items() if key_of(name) in _LIST_NAMES and isinstance(value, list)]
    if len(lists) != 1 or not all(isinstance(item, dict) for item in lists[0][:1]) or "message" in document:
        return [document]
    if isinstance(document.get("format"), int | float):
        check_format(document, "ticket", FORMAT, where)
    return lists[0]


def _field_names(item: dict[Any, Any], depth: int = 0) -> Iterator[str]:
    for name, value in item.items():
        yield str(name)
        if isinstance(value, dict) and depth < 3:
            yield from (f"{name}.{inner}" for inner in _field_names(value, depth + 1))


def _read_frame(frame: "DataFrame") -> Table:
    import pandas as pd

    where = "the DataFrame"
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"Expected the path of a file or a DataFrame, not a {type(frame).__name__}.")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = header_of(frame.columns, where)
    columns = dict.fromkeys(header)
    rows = []
    values = frame.astype(object).where(frame.notna(), None)
    for number, raw in numbered(values.itertuples(index=False, name=None), where):
        if holds_data(cells := _plain(raw), header):
            pairs = list(zip(header, cells, strict=False))
            columns.update(dict.fromkeys(_field_names(dict(pairs))))
            rows.append(Row(number, by_key(pairs)))
    return Table(where, list(columns), rows)


def _plain(cells: Iterable[Any]) -> list[Any]:
    return [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
