"""What help desks and spreadsheets call our fields, and which column of a file holds each."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from support_kit.base import BadInput
from support_kit.files.rows import Repeated, Row, Table, key_of, refuse_faults
from support_kit.files.tables import Source, read_table

T = TypeVar("T")
Names = Mapping[str, str]  # for each field, the names of its column, the surest first

MESSAGE_NAMES: Names = {
    "subject": "subject, ticket subject, email subject, title, summary, short description, betreff, titel, asunto",
    "message": "message, text, body, description, ticket description, message body, message text, email body, "
    "body text, plain body, text body, description text, html body, body html, ticket text, ticket body, "
    "customer message, first message, initial message, content, details, question, query, utterance, "
    "comment body, comment, nachricht, beschreibung, inhalt, mensaje, descripción, texto",
    "language": "language, lang, sprache, idioma",
}
TICKET_NAMES: Names = {
    "id": "ticket id, id, ticket number, ticket no, issue key, case number, case id, conversation id, issue id, "
    "ticket, key, number, ticketnummer, nr",
    "customer_id": "customer id, customer number, customer no, client id, kundennummer, kunden id, id cliente, "
    "customer email, requester email, contact email, reporter email, sender email, from email, user email, email, "
    "email address, e-mail-adresse, correo, correo electrónico, customer, requester, reporter, from, sender, "
    "kunde, cliente, user id, requester id, contact id",
    **MESSAGE_NAMES,
    "tags": "tags, tag, labels",
    "action": "expected action, expected actions, expected, action, actions",
    "intent": "expected intent, intent, label",
    "order_id": "expected order id, expected order, order id",
    "refunded": "expected refunded, expected refund, refunded",
    "article": "expected article, article",
}
YES_NO = ("churn_risk", "wants_human", "injection", "cancel_now")
LABELLED_NAMES: Names = {
    **MESSAGE_NAMES,
    "intent": "expected intent, intent, label, category",
    **{field: field for field in ("urgency", *YES_NO)},
    "orders": "orders, order ids",
}
_SYNONYMS = {"text": "message", "customer": "customer_id", "label": "intent", "ticketid": "id"}
_LISTS = ("tags", "action", "orders")


def open_table(source: Source, names: Names, columns: Mapping[str, str] | None) -> tuple[Table, dict[str, list[str]]]:
    """The table, and for each field it has, the keys of the columns that may hold it."""
    chosen = {_field(field): column for field, column in (columns or {}).items()}
    taken = {key_of(column) for column in chosen.values()}
    wanted = {field: [key for key in map(key_of, text.split(",")) if key not in taken] for field, text in names.items()}
    wanted |= {field: [key_of(column)] for field, column in chosen.items() if field in names}
    table = read_table(source, {key for keys in wanted.values() for key in keys})
    present = set(map(key_of, table.columns))
    if not table.columns and not table.has_header:  # no row could be read, so the rows have more to say
        refuse_faults(table.where, [(row.number, row.fault) for row in table.rows])
        raise BadInput(f"{table.where}: the file has no rows.")
    for field, column in chosen.items():
        if key_of(column) not in present:
            raise missing(table, f"there is no column {column!r}", f"Check --column {field}={column}.")
    fields = {field: found for field, keys in wanted.items() if (found := [key for key in keys if key in present])}
    if "message" not in fields:
        cause = "the ticket text is missing: no column is called message, text, body or description"
        raise missing(table, cause, "Export the text too, or name its column with --column message=NAME.")
    return table, fields


def _field(name: str) -> str:
    fields = {key_of(field): field for field in (*TICKET_NAMES, *LABELLED_NAMES)}
    if field := (fields | _SYNONYMS).get(key_of(name).removeprefix("expected")):
        return field
    raise BadInput(f"--column {name}=...: {name!r} is not a field. The fields are {', '.join(fields.values())}.")


def missing(table: Table, cause: str, fix: str) -> BadInput:
    names = [name[:40] for name in table.columns if name]
    found = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return BadInput(f"{table.where}: {cause}. Columns found: {found or 'none'}. {fix}")


def picked(row: Row, fields: Mapping[str, Iterable[str]]) -> Row:
    """The row with our field names. JSON rows may each use another of a field's names."""
    cells = {}
    for field, keys in fields.items():
        if key := next((key for key in keys if key in row.cells and not _is_group(key, row.cells[key])), None):
            cells[field] = row.cells[key]
    return row._replace(cells=cells)


def _is_group(key: str, value: object) -> bool:
    return key == "expected" and isinstance(value, dict)


def read_cell(row: Row, field: str, reader: Callable[[Any], T]) -> T:
    value = row.cells.get(field)
    if isinstance(value, Repeated) and field not in _LISTS:
        raise ValueError(f"{field}: two columns of the same name differ. Rename the one you do not mean.")
    try:
        return reader(value)
    except ValueError as error:
        raise ValueError(f"{field}: {error}") from None
