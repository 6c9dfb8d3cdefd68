"""JSON exports: where the tickets are in a help desk's document, and where the messages are in a ticket."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from support_kit.base import BadInput
from support_kit.files.rows import Row, Table, by_key, dotted, key_of, numbered
from support_kit.files.storage import check_format, parse_json

FORMAT = 1
TICKET_LISTS = (
    "tickets",
    "conversations",
    "issues",
    "messages",
    "rows",
    "records",
    "data",
    "results",
    "items",
    "value",
)
MESSAGE_LISTS = ("messages", "comments", "threads", "conversationparts", "conversations", "replies")
_ENVELOPES = ("fields", "properties", "attributes", "ticket")  # what is inside may be named with or without them


def read_json(text: str, where: str, known: Collection[str], lists: Collection[str]) -> Table:
    columns: dict[str, None] = {}
    rows = []

    def cells(item: dict[str, Any]) -> dict[str, Any]:
        for inside in (item[name] for name in _ENVELOPES if isinstance(item.get(name), dict)):
            item = inside | item
        columns.update(dict.fromkeys(name for name, _ in dotted(item.items())))
        return by_key(item.items())

    for number, item in _items(text, where, lambda document: _tickets_in(document, where, known, lists)):
        if isinstance(item, BadInput):
            rows.append(Row(number, {}, f"{item}".removeprefix(": ")))
        elif not isinstance(item, dict):
            rows.append(Row(number, {}, "expected a JSON object in curly brackets."))
        elif item:
            path, listed = next((found for found in _lists(item, MESSAGE_LISTS) if found[1]), ("", []))
            messages = (one if isinstance(one, dict) else {"message": one} for one in listed)
            rows.append(Row(number, cells(item), messages=[cells({**one, f"{path}[]": one}) for one in messages]))
    return Table(where, list(columns), rows, has_header=False)


def _items(text: str, where: str, tickets_in: Callable[[Any], list[Any]]) -> Iterator[tuple[int, Any]]:
    if not _is_json_lines(text):
        yield from numbered(tickets_in(parse_json(text, where)), where)
        return
    # splitlines() would also split at the line separators that a JSON string may hold.
    for number, line in numbered(re.finditer(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)", text), where):
        if line[1].strip():
            try:
                yield number, parse_json(line[1].lstrip("\ufeff"), "")
            except BadInput as error:
                yield number, error.with_traceback(None)


def _is_json_lines(text: str) -> bool:
    """Either of the first two lines may be the broken one, and should then be reported by its number."""
    lines = (line[0].rstrip() for line in re.finditer(r"\S[^\r\n]*", text))
    first, second = next(lines, ""), next(lines, "")
    if not second or first.startswith("["):
        return False
    return not first.endswith("[") and any(line.startswith("{") and line.endswith("}") for line in (first, second))


def _tickets_in(document: Any, where: str, known: Collection[str], named: Collection[str]) -> list[Any]:
    """An export is a list, an object around one, or a single ticket."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    # Beside an id, a customer or a subject, a list of messages is that one ticket's.
    is_ticket = any(key_of(name) in known for name in document)
    lists = [
        items
        for path, items in _lists(document, (*TICKET_LISTS, *named))
        if all(isinstance(item, dict) for item in items[:1])
        and (not is_ticket or key_of(path) in set(TICKET_LISTS) - set(MESSAGE_LISTS))
    ]
    if len(lists) != 1 or "message" in document:
        return [document]
    if isinstance(document.get("format"), int | float):
        check_format(document, "ticket", FORMAT, where)
    return lists[0]


def _lists(item: dict[str, Any], names: Collection[str]) -> Iterator[tuple[str, list[Any]]]:
    """The lists of these names, however deep in objects, each with its path."""
    for path, value in dotted(item.items()):
        if isinstance(value, list) and "[]" not in path and key_of(path.rpartition(".")[2]) in names:
            yield path, value
