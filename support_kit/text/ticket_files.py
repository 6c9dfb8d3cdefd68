"""Tickets and labelled messages from a file or a DataFrame. One bad row refuses the file, before any row is used."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from support_kit.base import SCENARIOS, BadInput, naming
from support_kit.files.rich_text import text_of
from support_kit.files.storage import is_path
from support_kit.files.tables import Table
from support_kit.files.values import is_blank, key_of, to_boolean, to_id, to_label, to_list, to_text
from support_kit.records import MAX_MESSAGE_CHARACTERS, Ticket, as_ticket
from support_kit.text.columns import EXPECTED, LABELS, THREAD, TICKET, YES_NO, names, open_table
from support_kit.text.messages import read_mail
from support_kit.text.replies import phrases
from support_kit.text.threads import FRESHDESK, Knows, Message, matching_columns, requester_of, threads_of

Columns = Mapping[str, str] | None  # {our field: the file's column}

_LANGUAGES = {"english": "en", "spanish": "es", "espanol": "es", "german": "de", "deutsch": "de"}
_UNTOLD = "nothing says which messages the customer wrote. Name a column of customer or agent: --column role=NAME."


def load_scenarios(sealed: bool = False) -> list[Ticket]:
    """The bundled tickets. The sealed ones are for a final score, not for tuning."""
    if is_table(sealed):
        raise BadInput(f"load_scenarios gives the bundled tickets. For {sealed}, use load_tickets.")
    return load_tickets(SCENARIOS / ("sealed_tickets.jsonl" if sealed else "tickets.jsonl"))


def is_table(source: object) -> bool:
    return is_path(source) or hasattr(source, "columns")


def as_tickets(tickets: Any, knows: Knows | None = None) -> list[Ticket]:
    """Tickets as they are given, or those of a file or a DataFrame."""
    return load_tickets(tickets, knows=knows) if is_table(tickets) else [as_ticket(ticket) for ticket in tickets]


def load_tickets(
    source: Any, columns: Columns = None, customer: str | None = None, knows: Knows | None = None
) -> list[Ticket]:
    """`columns` maps our fields to the file's columns. `customer` signs in a file that has no customer column.

    With `knows`, such as `world.find_customer`, the customer is read from the column that matches the store.
    """
    table = open_table(source, {field: names(field) for field in (*TICKET, *THREAD, *EXPECTED, "intent")}, columns)
    fields, senders = table.fields, table.fields.get("customer_id", [])
    fields["owner"] = [key for key in senders if key not in fields.get("author", ())] + fields.get("owner", [])
    if customer and all(key.startswith("aut") for key in senders):  # an author is the customer for want of a better
        fields.pop("customer_id", None)
    elif customer:
        table.warn("it names its own customers, so --customer is not used.")
        customer = None
    elif senders and knows:
        fields["customer_id"] = matching_columns(table, senders, knows)
    elif not senders and table.has_header:
        fix = "Name one with --column customer_id=NAME, or sign every ticket in with --customer ID."
        raise table.lacks("no column says who the customer is", fix)
    for field in _not_labels(table, named=set(map(key_of, (columns or {}).values()))):
        del fields[field]
    tickets = _tickets(table, customer, knows)
    empty = [ticket.id for ticket in tickets if not ticket.text and not ticket.context]
    if len(empty) == len(tickets):
        raise table.lacks("every message is empty", "Name the column of the text with --column message=NAME.")
    if empty:
        table.warn(f"tickets with no text: {len(empty)}, the first with the id {empty[0]}.")
    if any(ticket.parts and not ticket.context for ticket in tickets) and not fields.keys() & {"author", "role"}:
        table.warn("no author is given, so each whole thread is read as the customer's.")
    statuses = {str(cells.get(key)) for cells in table.rows.values() for key in fields.get("status", ())}
    if any(map(str.isdigit, statuses)) and not table.columns.keys() & FRESHDESK:
        table.warn("its statuses are numbers, so closed tickets are read too. Export the statuses as words.")
    return tickets


def _not_labels(table: Table, named: set[str]) -> list[str]:
    """A help desk may have an `Action` or an `Order id` of its own. They are labels only beside one of our actions."""
    keys = {field: table.fields[field][0] for field in EXPECTED if field in table.fields}
    bare = [field for field, key in keys.items() if not key.startswith("expected") and key not in named]
    said = {to_label(str(cells.get(keys["action"]))) for cells in table.rows.values() if "action" in bare}
    return bare if said.isdisjoint(phrases()["en"]["actions"]) else []


def _tickets(table: Table, customer: str | None, knows: Knows | None) -> list[Ticket]:
    threads = threads_of(table)
    has_threads = any(len(thread) > 1 for thread in threads)  # then a row is a message, and may be anyone's
    ids = {str(thread[0].cells.get("id")) for thread in threads}
    tickets, left_out = [], Counter[str]()
    for place, thread in enumerate(threads, start=1):
        sender, own = requester_of(thread, knows)
        if not has_threads and thread[0].role != "staff":
            own = thread
        with naming(f"{table.where}, row {thread[0].row}"):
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
        table.warn(f"tickets left out: {counts}.")
    return tickets


def _ticket(thread: list[Message], own: list[Message], customer: str, made_up: object) -> Ticket:
    """The requester's messages are read together. The rest of the thread is only shown to a person."""
    cells, theirs = own[0].cells | thread[0].cells, set(own)
    to_text(cells.get("customer_id"))  # an object or two columns are reported, and not taken for a guest
    parts = tuple(dict.fromkeys(text_of(one.text) for one in own if not is_blank(one.text)))
    message = "\n\n".join(parts)
    if len(parts) > 1 and len(message) > MAX_MESSAGE_CHARACTERS:  # each reply may quote all before it
        message = read_mail(Ticket(message="", parts=parts)).whole
    rest = [_signed(one) for one in thread if one.text and one not in theirs]
    notes = [str(one.cells["context"]) for one in thread if one.cells.get("context")]
    as_typed = all(isinstance(one.text, str) and to_text(one.text) == message for one in own if one.text)
    name, tags = to_text(cells.get("id")), []
    with suppress(ValueError):  # what a help desk keeps under this name is no reason to refuse a ticket
        tags = to_list(cells.get("tags"))
    return Ticket(
        id=name or str(made_up),
        own_id=bool(name),
        customer_id=customer or None,
        subject=text_of(cells.get("subject")),
        message=message,
        parts=parts if len(parts) > 1 else (),
        context="\n\n".join([*rest, *notes]),
        plain=as_typed and not rest and all(one.is_plain for one in thread),
        thread=cells.get("thread") or (name if name and len(parts) + len(rest) > 1 else None),
        language=_language(cells),
        expected=_expected(cells) or None,
        tags=tuple(tags),
    )


def _signed(message: Message) -> str:
    author = max(sorted(message.authors), key=lambda name: "@" in name, default=message.customer or "Someone else")
    return f"{'Staff' if message.role == 'staff' else author}: {text_of(message.text)}"


def _expected(cells: dict[str, Any]) -> dict[str, Any]:
    filled = [field for field in (*EXPECTED, "intent") if not is_blank(cells.get(field))]
    expected = {field: cells[field] for field in filled if not isinstance(cells[field], dict)}
    if actions := to_list(expected.pop("action", None), r"[,;|/\n]| or "):
        expected["action"] = actions if len(actions) > 1 else actions[0]
    return expected


def _language(cells: dict[str, Any]) -> str | None:
    """`English` and `en-GB` are `en`."""
    name = str(to_label(cells["language"])) if isinstance(cells.get("language"), str) else ""
    return _LANGUAGES.get(key_of(name), name.partition("_")[0]) or None


def load_labelled(source: Any, columns: Columns = None, own: Collection[str] = ()) -> list[dict[str, Any]]:
    """Messages for training and calibration: a `text`, the labels that the kit knows, and other columns as typed.

    `own` names questions of yours. Their columns count as labels too, and are left as typed.
    """
    yours = set(map(key_of, own)) - {"intent"}
    wanted = {field: names(field) for field in ("subject", "message", "language", *LABELS)}
    wanted["intent"] = [*names("intent"), "category"]
    table = open_table(source, {f: [key for key in wanted[f] if key not in yours] for f in wanted}, columns)
    used = {keys[0] for keys in table.fields.values()}.union(table.fields, *map(names, TICKET)) - yours
    others = [key for key in table.columns if key and key not in used and not key.startswith("expected")]
    if not table.fields.keys() & LABELS and yours.isdisjoint(others):
        fix = "Add a column called intent, label or category, or name yours with --column intent=NAME."
        raise table.lacks("the labels are missing", fix)
    rows = []
    for number, cells in table.rows.items():
        ours = table.by_field(cells)
        as_typed = {table.columns[key]: cells.get(key) for key in others if key in cells or table.has_header}
        with naming(f"{table.where}, row {number}"):
            if text := f"{text_of(ours.get('subject'))}\n{text_of(ours.get('message'))}".strip():
                rows.append({"text": text, **as_typed, **_labels(ours)})
    if not rows:
        raise BadInput(f"{table.where}: there are no rows with a message.")
    if len(rows) < len(table.rows):
        table.warn(f"rows left out because they have no message: {len(table.rows) - len(rows)}.")
    return rows


def _labels(cells: dict[str, Any]) -> dict[str, object]:
    labels = {}
    for field in ("intent", "urgency", *YES_NO):
        if not is_blank(value := cells.get(field)):
            labels[field] = to_boolean(value) if field in YES_NO else to_label(to_id(to_text(value)))
    # In a row that was labelled, an empty cell says "no orders". In one that was not, it says nothing.
    if "orders" in cells and (labels or not is_blank(cells["orders"])):
        labels["orders"] = _order_ids(cells["orders"])
    if language := _language(cells):
        labels["language"] = language
    return labels


def _order_ids(value: object) -> list[object]:
    """A spreadsheet may have taken an id for a number, and written 40718 as 40,718."""
    ids = [one for one in to_list(to_id(value)) if key_of(one) != "none"]
    if re.fullmatch(r"\d{1,3}[,.]\d{3}", str(value)) or not all(re.fullmatch(r"[\w.-]+", one, re.ASCII) for one in ids):
        raise ValueError(
            f"orders: {str(value)[:40]!r} is no list of ids such as 7730, 7731. Format the column as text."
        )
    return list(map(to_id, ids))
