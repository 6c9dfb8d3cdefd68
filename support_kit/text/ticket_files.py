"""Tickets and labelled messages from a file or a DataFrame. Every bad row is reported before any row is used."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from typing import Any, TypeVar

from pydantic import ValidationError

from support_kit.base import SCENARIOS, BadInput, explain, log
from support_kit.files.cells import to_address, to_boolean, to_ids, to_list, to_message, to_text
from support_kit.files.rows import Row, is_blank, key_of, refuse_faults
from support_kit.files.tables import Source
from support_kit.files.values import to_id, to_label
from support_kit.records.tickets import MAX_MESSAGE_CHARACTERS, Ticket, as_ticket
from support_kit.text.columns import (
    LABELLED_NAMES,
    THREAD_NAMES,
    TICKET_NAMES,
    YES_NO,
    missing,
    open_table,
    picked,
    read_cell,
)
from support_kit.text.replies import phrases
from support_kit.text.senders import Knows, matching_columns
from support_kit.text.threads import customers_messages

T = TypeVar("T")

_LANGUAGES = {"english": "en", "spanish": "es", "espanol": "es", "german": "de", "deutsch": "de"}
_ONLY_AUTHORS = {"author", "autor", "authoremail"}  # these name the customer for want of anything better
_EXPECTED = ("intent", "order_id", "refunded", "article")
_NEVER_LABELS = {
    key_of(name)
    for field, names in TICKET_NAMES.items()
    for name in names.split(",")
    if field in ("id", "customer_id", "subject", "message", "language", "tags") or name.strip().startswith("expected")
}
# A help desk may have columns of these names for its own purposes.
_DOUBTFUL = {
    "action": "action",
    "actions": "action",
    "orderid": "order_id",
    "refunded": "refunded",
    "article": "article",
}


def load_scenarios(sealed: bool = False) -> list[Ticket]:
    """The bundled tickets. The sealed ones are for a final score, not for tuning."""
    if isinstance(sealed, str | PathLike):
        raise BadInput(f"load_scenarios gives the bundled tickets. For {sealed}, use load_tickets.")
    return load_tickets(SCENARIOS / ("sealed_tickets.jsonl" if sealed else "tickets.jsonl"))


def load_tickets(
    source: Source, columns: Mapping[str, str] | None = None, customer: str | None = None, knows: Knows | None = None
) -> list[Ticket]:
    """`columns` maps our fields to the file's columns. `customer` signs in a file that has no customer column.

    With `knows`, such as `world.find_customer`, the customer is read from the column that matches the store.
    """
    table, fields = open_table(source, {**TICKET_NAMES, **THREAD_NAMES}, columns)
    rows = list(table.rows)
    owners = [key for key in fields.get("customer_id", ()) if key not in fields.get("author", ())]
    fields["owner"] = [*owners, *fields.get("owner", ())]
    if customer is not None and set(fields.get("customer_id", ())) <= _ONLY_AUTHORS:
        fields.pop("customer_id", None)
    elif customer is not None:
        log.warning("%s names its own customers, so --customer is not used.", table.where)
        customer = None
    elif "customer_id" not in fields and table.has_header:
        fix = "Name one with --column customer_id=NAME, or sign every ticket in with --customer ID."
        raise missing(table, "no column says who the customer is", fix)
    if "customer_id" in fields and knows:
        fields["customer_id"] = matching_columns(table, rows, fields["customer_id"], knows)
    if not (own := customers_messages(table.where, rows, fields, knows)) and rows:
        raise BadInput(f"{table.where}: none of its messages is a customer's.")
    ignored = _not_labels(own, fields, named={key_of(column) for column in (columns or {}).values()})
    tickets = _read_all(table.where, own, partial(_ticket, customer=customer, ignored=ignored))
    empty = [str(row.number) for row, ticket in zip(own, tickets, strict=True) if not ticket.text]
    if len(empty) == len(tickets):
        raise missing(table, "every message is empty", "Name the column of the text with --column message=NAME.")
    if empty:
        log.warning("%s: tickets with no text: %d, the first in row %s.", table.where, len(empty), empty[0])
    return _with_ids(tickets)


def as_tickets(tickets: Any, knows: Knows | None = None) -> list[Ticket]:
    """Tickets as they are given, or those of a file or a DataFrame."""
    is_table = isinstance(tickets, str | PathLike) or hasattr(tickets, "columns")
    return load_tickets(tickets, knows=knows) if is_table else [as_ticket(ticket) for ticket in tickets]


class Labelled(dict[str, Any]):
    """A message with the labels that the kit knows. Its `others` are the file's other cells, for your own questions."""

    others: Mapping[str, Any] = {}


def load_labelled(
    source: Source, columns: Mapping[str, str] | None = None, own: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Messages for training and calibration: each has a `text` and whichever labels its row gives.

    `own` names questions of yours. Their columns count as labels too, and are left for the business to read.
    """
    yours = set(map(key_of, own)) - {"intent"}
    names = {field: spellings for field, spellings in LABELLED_NAMES.items() if key_of(field) not in yours}
    names = {field: ",".join(n for n in names[field].split(",") if key_of(n) not in yours) for field in names}
    table, fields = open_table(source, names, columns)
    used = ({key for keys in fields.values() for key in keys[:1]} | _NEVER_LABELS) - yours
    others = {key_of(name): name for name in table.columns if name and key_of(name) not in used}
    if fields.keys() <= {"subject", "message", "language"} and not yours & others.keys():
        fix = "Add a column called intent, label or category, or name yours with --column intent=NAME."
        raise missing(table, "the labels are missing", fix)

    def read(row: Row) -> dict[str, Any]:
        labelled = Labelled(_labelled(picked(row, fields)))
        labelled.others = {
            name: row.cells.get(key) for key, name in others.items() if key in row.cells or table.has_header
        }
        return labelled

    return _read_all(table.where, table.rows, read)


def _read_all(where: str, rows: Iterable[Row], read: Callable[[Row], T]) -> list[T]:
    results, faults = [], []
    for row in rows:
        try:
            if row.fault:
                raise ValueError(row.fault)
            results.append(read(row))
        except ValueError as error:
            faults.append((row.number, explain(error) if isinstance(error, ValidationError) else str(error)))
    refuse_faults(where, faults)
    if not results:
        raise BadInput(f"{where}: there are no rows below the header.")
    return results


def _ticket(row: Row, customer: str | None, ignored: set[str]) -> Ticket:
    subject, message = _subject_and_message(row)
    expected = {field: row.cells.get(field) for field in _EXPECTED if field not in ignored}
    expected["intent"] = _optional(row, "intent", _label)
    if "action" not in ignored and (actions := read_cell(row, "action", _actions)):
        expected["action"] = actions[0] if len(actions) == 1 else actions
    return Ticket.model_validate(
        {
            "id": read_cell(row, "id", to_text),
            "customer_id": to_address(customer) or read_cell(row, "customer_id", to_address) or None,
            "subject": subject,
            "message": message,
            "language": _optional(row, "language", _language),
            "expected": {field: value for field, value in expected.items() if not is_blank(value)} or None,
            "tags": _optional(row, "tags", to_list) or (),
            "thread": _optional(row, "thread", to_text),
            "after_staff": bool(_optional(row, "after_staff", to_boolean)),
        }
    )


def _labelled(row: Row) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], Any]] = {
        "intent": _label,
        "urgency": _label,
        **dict.fromkeys(YES_NO, to_boolean),
    }
    labels = {
        field: read_cell(row, field, read) for field, read in readers.items() if not is_blank(row.cells.get(field))
    }
    # In a row that was labelled, an empty cell says "no orders". In one that was not, it says nothing.
    if "orders" in row.cells and (labels or not is_blank(row.cells["orders"])):
        labels["orders"] = read_cell(row, "orders", to_ids)
    if language := _optional(row, "language", _language):
        labels["language"] = language
    if not (text := "\n".join(_subject_and_message(row)).strip()):
        raise ValueError("the message is missing or empty. Fill it in or delete the row.")
    return {"text": text, **labels}


def _subject_and_message(row: Row) -> tuple[str, str]:
    read = partial(to_message, limit=MAX_MESSAGE_CHARACTERS)
    return read_cell(row, "subject", read), read_cell(row, "message", read)


def _optional(row: Row, field: str, reader: Callable[[Any], T]) -> T | None:
    """What a help desk keeps under this name may be anything, and is no reason to refuse a ticket."""
    with suppress(ValueError):
        return read_cell(row, field, reader) or None
    return None


def _label(value: object) -> str:
    return str(to_label(to_id(to_text(value))))


def _language(value: object) -> str:
    label = _label(value)
    return _LANGUAGES.get(key_of(label), label.partition("_")[0] if label[2:3] == "_" else label)


def _actions(value: object) -> list[str]:
    return [_label(action) for action in to_list(value, r"[,;|/\n]| or ")]


def _not_labels(rows: Sequence[Row], fields: Mapping[str, list[str]], named: set[str]) -> set[str]:
    """A bare `Action` column and its neighbours are labels only if it holds an action that the agent can take."""
    doubtful = {_DOUBTFUL[keys[0]] for keys in fields.values() if keys and keys[0] in _DOUBTFUL.keys() - named}
    actions = (action for row in rows for action in _optional(row, "action", _actions) or ())
    return set() if "action" in doubtful and any(one in phrases()["en"]["actions"] for one in actions) else doubtful


def _with_ids(tickets: list[Ticket]) -> list[Ticket]:
    """Count tickets and not lines, so that a title or an empty row does not change an id."""
    taken = {ticket.id for ticket in tickets}
    return [
        ticket if ticket.id else ticket.model_copy(update={"id": f"row-{row}" if str(row) in taken else str(row)})
        for row, ticket in enumerate(tickets, start=1)
    ]
