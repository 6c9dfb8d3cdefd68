"""Tickets and labelled messages from a file or a DataFrame. One bad row refuses the file, before any row is used."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any

from pydantic import ValidationError

from support_kit.base import SCENARIOS, BadInput, explain, log
from support_kit.files.html import plain_text, rich_text
from support_kit.files.tables import Cells, Table
from support_kit.files.values import is_blank, key_of, to_boolean, to_id, to_label, to_list, to_text
from support_kit.records.tickets import MAX_MESSAGE_CHARACTERS, Ticket, as_ticket
from support_kit.text.columns import (
    EXPECTED,
    LABELS,
    THREAD,
    TICKET,
    YES_NO,
    Fields,
    missing,
    names,
    open_table,
    picked,
)
from support_kit.text.messages import read_mail
from support_kit.text.replies import phrases
from support_kit.text.threads import Knows, Message, matching_columns, requester_of, threads_of

_LANGUAGES = {"english": "en", "spanish": "es", "espanol": "es", "german": "de", "deutsch": "de"}
_UNTOLD = "nothing says which messages the customer wrote. Name a column of customer or agent: --column role=NAME."


def load_scenarios(sealed: bool = False) -> list[Ticket]:
    """The bundled tickets. The sealed ones are for a final score, not for tuning."""
    if isinstance(sealed, str | PathLike):
        raise BadInput(f"load_scenarios gives the bundled tickets. For {sealed}, use load_tickets.")
    return load_tickets(SCENARIOS / ("sealed_tickets.jsonl" if sealed else "tickets.jsonl"))


def is_table(source: object) -> bool:
    return isinstance(source, str | PathLike) or hasattr(source, "columns")


def as_tickets(tickets: Any, knows: Knows | None = None) -> list[Ticket]:
    """Tickets as they are given, or those of a file or a DataFrame."""
    return load_tickets(tickets, knows=knows) if is_table(tickets) else [as_ticket(ticket) for ticket in tickets]


def load_tickets(
    source: Any, columns: Mapping[str, str] | None = None, customer: str | None = None, knows: Knows | None = None
) -> list[Ticket]:
    """`columns` maps our fields to the file's columns. `customer` signs in a file that has no customer column.

    With `knows`, such as `world.find_customer`, the customer is read from the column that matches the store.
    """
    wanted = {field: names(field) for field in (*TICKET, *THREAD, *EXPECTED, "intent")}
    table, fields = open_table(source, wanted, columns)
    senders = fields.get("customer_id", [])
    fields["owner"] = [key for key in senders if key not in fields.get("author", ())] + fields.get("owner", [])
    if customer and all(key.startswith("aut") for key in senders):  # an author is the customer for want of a better
        fields.pop("customer_id", None)
    elif customer:
        log.warning("%s names its own customers, so --customer is not used.", table.where)
        customer = None
    elif senders and knows:
        fields["customer_id"] = matching_columns(table, senders, knows)
    elif not senders and table.has_header:
        fix = "Name one with --column customer_id=NAME, or sign every ticket in with --customer ID."
        raise missing(table, "no column says who the customer is", fix)
    for field in _not_labels(table, fields, named=set(map(key_of, (columns or {}).values()))):
        del fields[field]
    tickets = _tickets(table, fields, customer, knows)
    empty = [ticket.id for ticket in tickets if not ticket.text and not ticket.context]
    if len(empty) == len(tickets):
        raise missing(table, "every message is empty", "Name the column of the text with --column message=NAME.")
    if empty:
        log.warning("%s: tickets with no text: %d, the first with the id %s.", table.where, len(empty), empty[0])
    if any(ticket.parts and not ticket.context for ticket in tickets) and fields.keys().isdisjoint(["author", "role"]):
        log.warning("%s: no author is given, so each whole thread is read as the customer's.", table.where)
    return tickets


def _not_labels(table: Table, fields: Fields, named: set[str]) -> list[str]:
    """A help desk may have an `Action` or an `Order id` of its own. They are labels only beside one of our actions."""
    keys = {field: fields[field][0] for field in EXPECTED if field in fields}
    bare = [field for field, key in keys.items() if not key.startswith("expected") and key not in named]
    said = {to_label(str(cells.get(keys["action"]))) for cells in table.rows.values() if "action" in bare}
    return bare if said.isdisjoint(phrases()["en"]["actions"]) else []


def _tickets(table: Table, fields: Fields, customer: str | None, knows: Knows | None) -> list[Ticket]:
    threads = threads_of(table, fields)
    has_threads = any(len(thread) > 1 for thread in threads)  # then a row is a message, and may be anyone's
    ids = {str(thread[0].cells.get("id")) for thread in threads}
    tickets, left_out = [], Counter[str]()
    for place, thread in enumerate(threads, start=1):
        sender, own = requester_of(thread, knows)
        if not has_threads and thread[0].role != "staff":
            own = thread
        with _blaming(table, thread[0].row):
            if thread[0].is_closed or thread[-1].is_closed:
                left_out["closed, deleted or spam"] += 1
            elif own:
                tickets.append(_ticket(thread, own, customer or sender, f"row-{place}" if str(place) in ids else place))
            elif all(one.role or "@" in "".join(one.authors) for one in thread):
                left_out["not written by the customer"] += 1
            else:
                raise ValueError(_UNTOLD)
    counts = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
    if not tickets:
        raise BadInput(f"{table.where}: every ticket is left out: {counts}.")
    if counts:
        log.warning("%s: tickets left out: %s.", table.where, counts)
    return tickets


def _ticket(thread: list[Message], own: list[Message], customer: str, made_up: object) -> Ticket:
    """The requester's messages are read together. The rest of the thread is only shown to a person."""
    cells, theirs = own[0].cells | thread[0].cells, set(map(id, own))
    to_text(cells.get("customer_id"))  # an object or two columns are reported, and not taken for a guest
    parts = tuple(dict.fromkeys(_words(one.text) for one in own if not is_blank(one.text)))
    message = "\n\n".join(parts)
    if len(parts) > 1 and len(message) > MAX_MESSAGE_CHARACTERS:  # each reply may quote all before it
        message = read_mail(Ticket(message="", parts=parts)).whole
    rest = [_signed(one) for one in thread if one.text and id(one) not in theirs]
    notes = [str(one.cells["context"]) for one in thread if one.cells.get("context")]
    as_typed = all(isinstance(one.text, str) and to_text(one.text) == message for one in own if one.text)
    name = to_text(cells.get("id"))
    expected = {field: cells[field] for field in (*EXPECTED, "intent") if _is_filled(cells.get(field))}
    if actions := to_list(expected.pop("action", None), r"[,;|/\n]| or "):
        expected["action"] = actions if len(actions) > 1 else actions[0]
    tags: list[str] = []
    with suppress(ValueError):  # what a help desk keeps under this name is no reason to refuse a ticket
        tags = to_list(cells.get("tags"))
    return Ticket(
        id=name or str(made_up),
        own_id=bool(name),
        customer_id=customer or None,
        subject=_words(cells.get("subject")),
        message=message,
        parts=parts if len(parts) > 1 else (),
        context="\n\n".join([*rest, *notes]),
        plain=as_typed and not rest and all(one.cells["plain"] for one in thread),
        thread=cells.get("thread") or (name if name and len(parts) + len(rest) > 1 else None),
        language=_language(cells),
        expected=expected or None,
        tags=tuple(tags),
    )


def _signed(message: Message) -> str:
    author = max(sorted(message.authors), key=lambda name: "@" in name, default=message.customer or "Someone else")
    return f"{'Staff' if message.role == 'staff' else author}: {_words(message.text)}"


def load_labelled(
    source: Any, columns: Mapping[str, str] | None = None, own: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Messages for training and calibration: a `text`, the labels that the kit knows, and other columns as typed.

    `own` names questions of yours. Their columns count as labels too, and are left as typed.
    """
    yours = set(map(key_of, own)) - {"intent"}
    wanted = {field: names(field) for field in ("subject", "message", "language", *LABELS)}
    wanted["intent"] = [*names("intent"), "category"]
    table, fields = open_table(source, {f: [key for key in wanted[f] if key not in yours] for f in wanted}, columns)
    used = {keys[0] for keys in fields.values()}.union(fields, *map(names, TICKET)) - yours
    others = {key: name for key, name in table.columns.items() if key and key not in used and key[:8] != "expected"}
    if fields.keys().isdisjoint(LABELS) and yours.isdisjoint(others):
        fix = "Add a column called intent, label or category, or name yours with --column intent=NAME."
        raise missing(table, "the labels are missing", fix)
    rows: list[dict[str, Any]] = []
    for number, cells in table.rows.items():
        with _blaming(table, number):
            labelled = _labelled(picked(cells, fields))
        as_typed = {name: cells.get(key) for key, name in others.items() if key in cells or table.has_header}
        if labelled["text"]:
            rows.append({"text": labelled["text"], **as_typed, **labelled})
    if not rows:
        raise BadInput(f"{table.where}: there are no rows with a message.")
    if len(rows) < len(table.rows):
        log.warning("%s: rows left out because they have no message: %d.", table.where, len(table.rows) - len(rows))
    return rows


def _labelled(cells: Cells) -> Cells:
    labels: Cells = {}
    for field in ("intent", "urgency", *YES_NO):
        if not is_blank(value := cells.get(field)):
            labels[field] = to_boolean(value) if field in YES_NO else to_label(to_id(to_text(value)))
    # In a row that was labelled, an empty cell says "no orders". In one that was not, it says nothing.
    if "orders" in cells and (labels or not is_blank(cells["orders"])):
        labels["orders"] = _order_ids(cells["orders"])
    if language := _language(cells):
        labels["language"] = language
    return {"text": f"{_words(cells.get('subject'))}\n{_words(cells.get('message'))}".strip(), **labels}


def _order_ids(value: object) -> list[object]:
    """A spreadsheet may have taken an id for a number, and written 40718 as 40,718."""
    ids = [one for one in to_list(to_id(value)) if key_of(one) != "none"]
    if re.fullmatch(r"\d{1,3}[,.]\d{3}", str(value)) or not all(re.fullmatch(r"[\w.-]+", one, re.ASCII) for one in ids):
        raise ValueError(
            f"orders: {str(value)[:40]!r} is no list of ids such as 7730, 7731. Format the column as text."
        )
    return list(map(to_id, ids))


@contextmanager
def _blaming(table: Table, row: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise BadInput(f"{table.where}, row {row}: {cause}") from None


def _words(value: object) -> str:
    is_rich = isinstance(value, dict) and value.get("type") == "doc"
    return to_text(rich_text(value)) if is_rich else plain_text(to_text(value))


def _is_filled(value: object) -> bool:
    return not (is_blank(value) or isinstance(value, dict))


def _language(cells: Cells) -> str | None:
    """`English` and `en-GB` are `en`."""
    name = str(to_label(cells["language"])) if isinstance(cells.get("language"), str) else ""
    return _LANGUAGES.get(key_of(name), name.partition("_")[0]) or None
