"""Which column of a file holds each of our fields. The names and the help desks' paths are in columns.toml."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from support_kit.base import SCENARIOS, BadInput
from support_kit.files.tables import Cells, Table, read_table
from support_kit.files.values import key_of

LISTED = "[messages]"  # the cell in which a ticket keeps the rows of its messages
TICKET = ("id", "customer_id", "subject", "message", "language", "tags")
THREAD = ("thread", "role", "author", "owner", "comment", "status", "context")
EXPECTED = ("action", "order_id", "refunded", "article")
YES_NO = ("churn_risk", "wants_human", "injection", "cancel_now")
LABELS = ("intent", "urgency", *YES_NO, "orders")


@cache
def names(field: str) -> list[str]:
    desks = tomllib.loads((SCENARIOS / "columns.toml").read_text(encoding="utf-8")).values()
    return list(dict.fromkeys(key_of(name) for desk in desks if field in desk for name in desk[field].split(",")))


def open_table(source: Any, wanted: Mapping[str, list[str]], columns: Mapping[str, str] | None) -> Table:
    """The table, with the wanted fields that it has. The column `hits[].note` is `note` in the list `hits`."""
    chosen = {_field(field): column for field, column in (columns or {}).items()}
    keys = {field: key_of(column.rpartition("[]")[2]) for field, column in chosen.items()}
    taken = [key for field, key in keys.items() if field != "customer_id"]  # the customer may be the author too
    fields = {field: [key for key in wanted[field] if key not in taken] for field in wanted}
    fields |= {field: [keys[field]] for field in wanted if field in keys}
    known = {key for field in fields if field not in THREAD for key in fields[field]}
    table = read_table(source, known)
    if not table.has_header:
        table = _unwrapped(table, known, [key_of(part) for part in chosen.get("message", "").split("[]")[:-1]])
    if not table.rows:
        raise BadInput(f"{table.where}: the file has no rows.")
    for field, column in chosen.items():
        if keys[field] not in table.columns:
            raise table.lacks(f"there is no column {column!r}", f"Check --column {field}={column}.")
    for field in fields:
        if found := [key for key in fields[field] if key in table.columns]:
            table.fields[field] = found
    if "message" not in table.fields:
        cause = "the ticket text is missing: no column is called message, text, body or description"
        raise table.lacks(cause, "Export the text too, or name its column with --column message=NAME.")
    return table


def _field(name: str) -> str:
    """A field's own name or, as in `--column text=Notes`, a name that its column may have."""
    fields = (*TICKET, *THREAD, *EXPECTED, *LABELS)
    fitting = [field for field in fields if key_of(name) in (key_of(field), *names(field))]
    if not fitting:
        raise BadInput(f"--column {name}=...: {name!r} is not a field. The fields are {', '.join(fields)}.")
    return max(fitting, key=lambda field: key_of(field) == key_of(name))


def _unwrapped(table: Table, known: set[str], named_lists: list[str]) -> Table:
    """One row for each ticket of a JSON file, with its messages in the cell `LISTED`."""
    top = next(iter(table.rows.values())) if len(table.rows) == 1 else {}
    of_messages = [*named_lists, *names("messages")]
    # Beside an id, a customer or a subject, a list of messages is that one ticket's.
    of_tickets = [key for key in (*named_lists, *names("tickets")) if not (key in of_messages and known & top.keys())]
    users = {str(user.get("id")): user for user in _take(top, ["users"])}

    def rows_of(items: list[Cells]) -> Table:
        for item in items:  # Zendesk gives people's numbers, and lists their addresses under `users`
            item |= {who: users[key] for who in ("requester", "author") if (key := str(item.get(f"{who}_id"))) in users}
        return Table(table.where, enumerate(items, start=1))

    if "message" not in top and (tickets := _take(top, of_tickets)):
        table = rows_of(tickets)
    unread = set()
    for cells in table.rows.values():
        newest_first = _take(cells, ["embeddedthreads"])  # as Help Scout lists them
        listed = rows_of(newest_first[::-1] or _take(cells, of_messages))
        unread |= {table.columns[key] for key in cells if _lists_texts(cells[key])}
        table.columns |= listed.columns
        cells[LISTED] = list(listed.rows.values())
    if unread:
        lists = ", ".join(sorted(unread))
        table.warn(f"these lists hold text and are not read: {lists}. Name one with --column message=LIST[].FIELD.")
    return table


def _take(cells: Cells, keys: Iterable[str]) -> list[Cells]:
    """Remove the first of these lists that the row has, and give its objects."""
    for key in keys:
        if isinstance(cells.get(key), list | dict) and (items := cells.pop(key)):
            items = items if isinstance(items, list) else [items]
            return [item if isinstance(item, dict) else {"message": item} for item in items]
    return []


def _lists_texts(value: object) -> bool:
    items = value if isinstance(value, list) else []
    return any(isinstance(item, dict) and item.keys() & {"body", "message", "comment"} for item in items)
