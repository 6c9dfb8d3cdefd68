"""What help desks and spreadsheets call our fields, and which column of a file holds each."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from support_kit.base import BadInput
from support_kit.files.cells import to_address
from support_kit.files.documents import TICKET_LISTS
from support_kit.files.rows import Repeated, Row, Table, is_blank, key_of, refuse_faults
from support_kit.files.tables import Source, read_table

T = TypeVar("T")
Names = Mapping[str, str]  # for each field, the names of its column, the surest first
Fields = dict[str, list[str]]  # for each field that a file has, the keys of the columns that may hold it

_COMMENTS = "comment body, comment, comment text, kommentar, comentario"
MESSAGE_NAMES: Names = {
    "subject": "subject, ticket subject, email subject, source.subject, title, summary, short description, betreff, "
    "titel, zusammenfassung, asunto, resumen",
    "message": "message, text, body, description, ticket description, message body, message text, email body, "
    "body text, plain body, text body, description text, html body, body html, ticket text, ticket body, "
    "customer message, first message, initial message, content, details, question, query, utterance, source.body, "
    f"body.content, nachricht, beschreibung, inhalt, mensaje, descripción, texto, cuerpo, {_COMMENTS}",
    "language": "language, lang, sprache, idioma",
}
# These name whoever wrote a row, who may be staff. The other names for the customer hold in every row of a ticket.
_SENDERS = (
    "from, sender, from.address, from.emailAddress.address, von, von (adresse), absender, de (dirección), remitente, "
    "source.author.email, createdBy.email"
)
TICKET_NAMES: Names = {
    "id": "ticket id, id, ticket number, ticket no, issue key, work item key, vorgangsschlüssel, clave de incidencia, "
    "case number, case id, conversation id, issue id, vorgangs-id, id de la incidencia, ticket, key, number, "
    "ticketnummer, nr",
    "customer_id": "customer id, customer number, customer no, client id, kundennummer, kunden id, id cliente, "
    "customer email, requester email, contact email, reporter email, reporter.emailAddress, primaryCustomer.email, "
    "contacts.contacts.email, via.source.from.address, sender email, from email, user email, email, email address, "
    "e-mail-adresse, correo, correo electrónico, customer, requester, reporter, kunde, cliente, informador, "
    f"berichterstatter, melder, solicitante, {_SENDERS}, user id, requester id, contact id, "
    "requester.external_id, contacts.contacts.external_id, author email, author, autor",
    **MESSAGE_NAMES,
    "tags": "tags, tag, labels, stichwörter, etiquetas",
    "action": "expected action, expected actions, expected, action, actions",
    "intent": "expected intent, intent, label",
    "order_id": "expected order id, expected order, order id",
    "refunded": "expected refunded, expected refund, refunded",
    "article": "expected article, article",
}
THREAD_NAMES: Names = {
    "thread": "thread, thread id",
    "after_staff": "after staff",
    "role": "role, author type, author role, sender type, sender role, source.author.type, author.accountType, "
    "createdBy.type, direction, rolle, autortyp, rol, tipo de autor",
    "author": f"{_SENDERS}, sender email, from email, author, autor, author email, author.emailAddress, author id, "
    "author.accountId, author name, source.author.id, sender id, user id, comment author",
    "owner": "requester name, customer name, reporter.accountId",
    "comment": _COMMENTS,
    "sent_at": "comment created at, comment date, created at, created, created time, sent at, timestamp, date, datum, "
    "fecha",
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


def open_table(source: Source, names: Names, columns: Mapping[str, str] | None) -> tuple[Table, Fields]:
    chosen = {_field(field): column for field, column in (columns or {}).items()}
    taken = {key for field, column in chosen.items() if field != "customer_id" for key in _keys(column)}
    wanted = {field: [key for key in map(key_of, text.split(",")) if key not in taken] for field, text in names.items()}
    wanted |= {field: _keys(column) for field, column in chosen.items() if field in names}
    needed = {key for field, keys in wanted.items() if field in chosen or field not in THREAD_NAMES for key in keys}
    lists = {key_of(column.partition("[]")[0].rpartition(".")[2]) for column in chosen.values() if "[]" in column}
    table = read_table(source, needed, lists)
    present = set(map(key_of, table.columns))
    if not table.columns and not table.has_header:  # no row could be read, so the rows have more to say
        refuse_faults(table.where, [(row.number, row.fault) for row in table.rows])
        raise BadInput(f"{table.where}: the file has no rows.")
    for field, column in chosen.items():
        if present.isdisjoint(_keys(column)):
            raise missing(table, f"there is no column {column!r}", f"Check --column {field}={column}.")
    fields = {field: found for field, keys in wanted.items() if (found := [key for key in keys if key in present])}
    if "message" not in fields:
        cause = "the ticket text is missing: no column is called message, text, body or description"
        raise missing(table, cause, "Export the text too, or name its column with --column message=NAME.")
    return table, fields


def _keys(column: str) -> list[str]:
    """A path may begin at the ticket or at the top of the file: `source.body`, or `conversations[].source.body`."""
    inside = re.sub(rf"^(?:[^[]*\[\]|(?:\w+\.)?(?:{'|'.join(TICKET_LISTS)}))\.", "", column)
    return list(dict.fromkeys([key_of(column), key_of(inside)]))


def _field(name: str) -> str:
    fields = {key_of(field): field for field in (*TICKET_NAMES, *THREAD_NAMES, *LABELLED_NAMES)}
    if field := (fields | _SYNONYMS).get(key_of(name).removeprefix("expected")):
        return field
    raise BadInput(f"--column {name}=...: {name!r} is not a field. The fields are {', '.join(fields.values())}.")


def missing(table: Table, cause: str, fix: str) -> BadInput:
    names = [name[:40] for name in table.columns if name]
    found = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return BadInput(f"{table.where}: {cause}. Columns found: {found or 'none'}. {fix}")


def picked(row: Row, fields: Mapping[str, Iterable[str]]) -> Row:
    """The row with our field names. JSON rows may each use another of a field's names, or a name for an object."""
    cells = {}
    for field, keys in fields.items():
        found = [row.cells[key] for key in keys if key in row.cells]
        if plain := [value for value in found if not isinstance(value, dict) or value.get("type") == "doc"]:
            cells[field] = plain[0]
        elif found and field in ("message", "subject", "customer_id"):  # to be reported, and not passed over
            cells[field] = found[0]
    return row._replace(cells=cells)


def values_in(cells: Mapping[str, Any], keys: Iterable[str]) -> dict[str, str]:
    """The ids, addresses and names under these keys."""
    found = {key: cells[key] for key in keys if not is_blank(cells.get(key))}
    return {key: to_address(value) for key, value in found.items() if type(value) in (str, int, float)}


def read_cell(row: Row, field: str, reader: Callable[[Any], T]) -> T:
    value = row.cells.get(field)
    if isinstance(value, Repeated) and field not in _LISTS:
        raise ValueError(f"{field}: two columns of the same name differ. Rename the one you do not mean.")
    try:
        return reader(value)
    except ValueError as error:
        raise ValueError(f"{field}: {error}") from None
