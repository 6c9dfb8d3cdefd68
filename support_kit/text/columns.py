"""Which column of a file holds each of our fields. The names and the help desks' paths are in columns.toml."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from support_kit.base import SCENARIOS, BadInput, log
from support_kit.files.storage import check_format
from support_kit.files.tables import Cells, Table, read_table, table_of
from support_kit.files.values import key_of

Fields = dict[str, list[str]]  # for each field, the keys of the columns that may hold it, the surest first

LISTED = "[messages]"  # the cell in which a ticket keeps the rows of its messages
YES_NO = ("churn_risk", "wants_human", "injection", "cancel_now")
LABELS = ("intent", "urgency", *YES_NO, "orders")
EXPECTED = ("action", "order_id", "refunded", "article")
TICKET = ("id", "customer_id", "subject", "message", "language", "tags")
THREAD = ("thread", "role", "author", "owner", "comment", "status", "context")
_SYNONYMS = {"text": "message", "customer": "customer_id", "label": "intent", "ticketid": "id"}


@cache
def names(field: str) -> list[str]:
    rows = tomllib.loads((SCENARIOS / "columns.toml").read_text(encoding="utf-8")).values()
    return list(dict.fromkeys(key_of(name) for row in rows if field in row for name in row[field].split(",")))


def open_table(source: Any, wanted: Fields, columns: Mapping[str, str] | None) -> tuple[Table, Fields]:
    """The table, and the wanted fields that it has. The column `hits[].note` is `note` in the list `hits`."""
    chosen = {_field(field): column for field, column in (columns or {}).items()}
    keys = {field: key_of(column.rpartition("[]")[2]) for field, column in chosen.items()}
    taken = [key for field, key in keys.items() if field != "customer_id"]
    wanted = {field: [key for key in wanted[field] if key not in taken] for field in wanted}
    wanted |= {field: [keys[field]] for field in wanted if field in keys}
    known = {key for field in wanted if field not in THREAD for key in wanted[field]}
    table = read_table(source, known)
    if not table.has_header:
        table = _unwrapped(table, known, [key_of(part) for part in chosen.get("message", "").split("[]")[:-1]])
    if not table.rows:
        raise BadInput(f"{table.where}: the file has no rows.")
    for field, column in chosen.items():
        if keys[field] not in table.columns:
            raise missing(table, f"there is no column {column!r}", f"Check --column {field}={column}.")
    fields = {field: found for field in wanted if (found := [key for key in wanted[field] if key in table.columns])}
    if "message" not in fields:
        cause = "the ticket text is missing: no column is called message, text, body or description"
        raise missing(table, cause, "Export the text too, or name its column with --column message=NAME.")
    return table, fields


def _unwrapped(table: Table, known: set[str], named_lists: list[str]) -> Table:
    """One row for each ticket of a JSON file, with its messages in the cell `LISTED`."""
    top = next(iter(table.rows.values())) if len(table.rows) == 1 else {}
    if isinstance(top.get("format"), int):
        check_format(top["format"], "ticket", 1, table.where)
    of_messages = [*named_lists, *names("messages")]
    # Beside an id, a customer or a subject, a list of messages is that one ticket's.
    of_tickets = [key for key in (*named_lists, *names("tickets")) if not (key in of_messages and known & top.keys())]
    users = {str(user.get("id")): user for user in _take(top, ["users"])}

    def rows_of(items: list[Cells]) -> Table:
        for item in items:  # Zendesk gives people's numbers, and lists their addresses under `users`
            item |= {who: users[key] for who in ("requester", "author") if (key := str(item.get(f"{who}_id"))) in users}
        return table_of(table.where, enumerate(items, start=1))

    if "message" not in top and (tickets := _take(top, of_tickets)):
        table = rows_of(tickets)
    for cells in table.rows.values():
        newest_first = _take(cells, ["embeddedthreads"])  # as Help Scout lists them
        listed = rows_of(newest_first[::-1] or _take(cells, of_messages))
        table.columns.update(listed.columns)
        cells[LISTED] = list(listed.rows.values())
    if unread := {table.columns[key] for cells in table.rows.values() for key in cells if _lists_texts(key, cells)}:
        fix = "Name one with --column message=LIST[].FIELD."
        log.warning("%s: these lists hold text and are not read: %s. %s", table.where, ", ".join(sorted(unread)), fix)
    return table


def _take(cells: Cells, keys: Iterable[str]) -> list[Cells]:
    """Remove the first of these lists that the row has, and give its objects."""
    for key in keys:
        if isinstance(cells.get(key), list | dict) and (items := cells.pop(key)):
            items = items if isinstance(items, list) else [items]
            return [item if isinstance(item, dict) else {"message": item} for item in items]
    return []


def _lists_texts(key: str, cells: Cells) -> bool:
    items = cells[key] if isinstance(cells[key], list) and key != LISTED else []
    return any(isinstance(item, dict) and item.keys() & {"body", "message", "comment"} for item in items)


def _field(name: str) -> str:
    fields = {key_of(field): field for field in (*TICKET, *THREAD, *EXPECTED, *LABELS)}
    if field := (fields | _SYNONYMS).get(key_of(name).removeprefix("expected")):
        return field
    raise BadInput(f"--column {name}=...: {name!r} is not a field. The fields are {', '.join(fields.values())}.")


def missing(table: Table, cause: str, fix: str) -> BadInput:
    found = ", ".join(name[:40] for name in list(table.columns.values())[:40] if name)
    return BadInput(f"{table.where}: {cause}. Columns found: {found or 'none'}. {fix}")


def picked(cells: Cells, fields: Fields) -> Cells:
    """The cells by our field names. An object counts only if none of its paths does, and is then reported."""
    ours = {}
    for field, keys in fields.items():
        if found := [cells[key] for key in keys if key in cells]:
            ours[field] = min(found, key=lambda value: isinstance(value, dict) and value.get("type") != "doc")
    return ours
