"""One way in for every format. The content says which it is, because suffixes are often wrong."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from support_kit.base import BadInput
from support_kit.files.delimited import read_delimited
from support_kit.files.documents import read_json
from support_kit.files.mailboxes import MBOX_START, read_folder, read_mails, read_mbox
from support_kit.files.rows import Row, Table, by_key, dotted, header_of, holds_data, numbered
from support_kit.files.storage import PathLike, decode, read_bytes
from support_kit.files.workbooks import read_workbook

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "PathLike | DataFrame"

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')


def read_table(source: Source, known: Collection[str], lists: Collection[str] = ()) -> Table:
    """`known` holds the keys of the columns the caller can use. They tell the header from a title above it.

    `lists` holds the keys of further JSON lists that may hold the rows.
    """
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source)
    where, path = str(source), Path(source)
    if where and os.path.isdir(path):  # noqa: PTH112 (it raises no error, so that read_bytes can name the cause)
        return read_folder(path)
    data = read_bytes(source)
    if MBOX_START.match(data):
        return read_mbox(path)
    if path.suffix.lower() == ".eml":
        return read_mails([(path.name, data)], where)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, where, known)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(
            f"{where}: an old .xls, an Outlook .msg, or a file with a password. Save it as xlsx, CSV or .eml."
        )
    text = decode(data, where)
    if not text.strip():
        raise BadInput(f"{where}: the file is empty.")
    if _JSON_START.match(text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return read_json(text, where, known, lists)
    return read_delimited(text, where, known)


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
            columns.update(dict.fromkeys(name for name, _ in dotted(pairs)))
            rows.append(Row(number, by_key(pairs)))
    return Table(where, list(columns), rows)


def _plain(cells: Iterable[Any]) -> list[Any]:
    return [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
