"""What help desks and spreadsheets call our fields, and which column of a file holds each."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from support_kit.base import BadInput, log
from support_kit.files.rows import Table, by_key, key_of
from support_kit.files.storage import check_format
from support_kit.files.tables import Objects, from_objects, read_table

Names = Mapping[str, str]  # for each field, the names or paths of its column, the surest first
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
    "role": "role, author type, author role, sender type, sender role, source.author.type, author.accountType, "
    "createdBy.type, direction, rolle, autortyp, rol, tipo de autor",
    "author": f"{_SENDERS}, sender email, from email, author, autor, author email, author.emailAddress, author id, "
    "author.accountId, author name, source.author.id, sender id, user id, comment author",
    "owner": "requester name, customer name, reporter id, reporter.accountId, contacts.contacts.id",
    "comment": _COMMENTS,
    "status": "status, ticket status, state, status.name, estado",
    "context": "context",
}
# Where a help desk's JSON keeps its tickets, and where a ticket keeps its messages.
TICKET_LISTS = "tickets, issues, _embedded.conversations, rows, records, data, data.tickets, results, items, value"
MESSAGE_LISTS = (
    "messages, comments, comment.comments, conversation_parts.conversation_parts, threads, conversations, replies"
)
LISTED = "[messages]"  # no column has this key
YES_NO = ("churn_risk", "wants_human", "injection", "cancel_now")
LABELLED_NAMES: Names = {
    **MESSAGE_NAMES,
    "intent": "expected intent, intent, label, category",
    **{field: field for field in ("urgency", *YES_NO)},
    "orders": "orders, order ids",
}
_SYNONYMS = {"text": "message", "customer": "customer_id", "label": "intent", "ticketid": "id"}


def keys_of(names: str) -> list[str]:
    return [key_of(name) for name in names.split(",")]


def open_table(source: Any, names: Names, columns: Mapping[str, str] | None) -> tuple[Table, Fields]:
    chosen = {_field(field): column for field, column in (columns or {}).items()}
    taken = {key for field, column in chosen.items() if field != "customer_id" for key in _keys(column)}
    wanted = {field: [key for key in keys_of(text) if key not in taken] for field, text in names.items()}
    wanted |= {field: _keys(column) for field, column in chosen.items() if field in names}
    needed = {key for field, keys in wanted.items() if field in chosen or field not in THREAD_NAMES for key in keys}
    lists = [key_of(part) for path in chosen.values() for part in re.findall(r"([^[]*)\[\]\.", path)]
    table = read_table(source, needed, partial(_from_json, known=needed, named=lists))
    if not table.rows and not table.has_header:
        raise BadInput(f"{table.where}: the file has no rows.")
    present = set(map(key_of, table.columns))
    for field, column in chosen.items():
        if present.isdisjoint(_keys(column)):
            raise missing(table, f"there is no column {column!r}", f"Check --column {field}={column}.")
    fields = {field: found for field, keys in wanted.items() if (found := [key for key in keys if key in present])}
    if "message" not in fields:
        cause = "the ticket text is missing: no column is called message, text, body or description"
        raise missing(table, cause, "Export the text too, or name its column with --column message=NAME.")
    return table, fields


def _from_json(where: str, objects: Objects, known: set[str], named: list[str]) -> Table:
    """One row for each ticket, with the rows of its messages in the cell `LISTED`."""
    top = by_key(objects[0][1].items()) if len(objects) == 1 else {}
    # Beside an id, a customer or a subject, a list of messages is that one ticket's.
    lists = (
        keys_of(TICKET_LISTS) if known & top.keys() else [*named, *keys_of(TICKET_LISTS), "conversations", "messages"]
    )
    if isinstance(top.get("format"), int):
        check_format(top, "ticket", 1, where)
    if "message" not in top and (tickets := _take_list(top, lists)):
        objects = list(enumerate(tickets, start=1))
    users = {str(user.get("id")): user for user in _take_list(top, ["users"])}
    table = from_objects(where, [(number, _opened(ticket, users)) for number, ticket in objects])
    columns, unread = dict.fromkeys(table.columns), set[str]()
    for row in table.rows:
        items = _take_list(row.cells, ["embeddedthreads"])[::-1]  # Help Scout lists the newest first
        items = items or _take_list(row.cells, [*named, *keys_of(MESSAGE_LISTS)])
        unread |= {key for key, value in row.cells.items() if _lists_texts(value)}
        listed = from_objects(where, [(row.number, _opened(item, users)) for item in items])
        row.cells[LISTED] = listed.rows
        columns |= dict.fromkeys(listed.columns)
    if unread:
        paths = ", ".join(name for name in columns if key_of(name) in unread)
        log.warning(
            "%s: these lists hold text and are not read: %s. Name one with --column message=PATH.", where, paths
        )
    return table._replace(columns=list(columns))


def _take_list(cells: dict[str, Any], keys: Iterable[str]) -> list[dict[str, Any]]:
    key = next((key for key in keys if isinstance(cells.get(key), list) and cells[key]), None)
    return [item if isinstance(item, dict) else {"message": item} for item in cells.pop(key)] if key else []


def _lists_texts(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and any(isinstance(first.get(name), str) for name in ("body", "message", "comment"))


def _opened(item: dict[str, Any], users: Mapping[str, Any]) -> dict[str, Any]:
    for name in ("fields", "properties", "attributes", "ticket"):  # what is inside may be named with or without these
        if isinstance(item.get(name), dict):
            item = item[name] | item
    for name in ("requester", "author"):  # Zendesk gives their numbers, and lists their addresses under `users`
        if user := users.get(str(item.get(f"{name}_id"))):
            item = {name: user} | item
    return item


def _keys(column: str) -> list[str]:
    """A path may begin at the ticket or at the top of the file: `source.body`, or `conversations[].source.body`."""
    inside = re.sub(rf"^(?:[^[]*\[\]|{TICKET_LISTS.replace(', ', '|')}|conversations)\.", "", column)
    return list(dict.fromkeys([key_of(inside), key_of(column)]))


def _field(name: str) -> str:
    fields = {key_of(field): field for field in (*TICKET_NAMES, *THREAD_NAMES, *LABELLED_NAMES)}
    if field := (fields | _SYNONYMS).get(key_of(name).removeprefix("expected")):
        return field
    raise BadInput(f"--column {name}=...: {name!r} is not a field. The fields are {', '.join(fields.values())}.")


def missing(table: Table, cause: str, fix: str) -> BadInput:
    found = ", ".join(name[:40] for name in table.columns[:40] if name)
    return BadInput(f"{table.where}: {cause}. Columns found: {found or 'none'}. {fix}")


def picked(cells: Mapping[str, Any], fields: Fields) -> dict[str, Any]:
    """The cells by our field names. JSON rows may each use another of a field's names, or a name for an object."""
    ours = {}
    for field, keys in fields.items():
        found = [cells[key] for key in keys if key in cells]
        if plain := [value for value in found if not isinstance(value, dict) or value.get("type") == "doc"]:
            ours[field] = plain[0]
        elif found and field in ("message", "subject", "customer_id"):  # to be reported, and not passed over
            ours[field] = found[0]
    return ours
