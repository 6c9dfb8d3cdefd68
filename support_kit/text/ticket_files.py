"""Tickets and labelled messages from a file or a DataFrame. Every bad row is reported before any row is used."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any, TypeVar
from unicodedata import normalize

from pydantic import ValidationError

from support_kit.base import SCENARIOS, BadInput, explain, log
from support_kit.files.cells import to_address, to_boolean, to_ids, to_list, to_message, to_text
from support_kit.files.rows import Repeated, Table, is_blank, key_of, refuse_faults
from support_kit.files.values import to_id, to_label
from support_kit.records.tickets import MAX_MESSAGE_CHARACTERS, Ticket, as_ticket
from support_kit.text.columns import (
    LABELLED_NAMES,
    THREAD_NAMES,
    TICKET_NAMES,
    YES_NO,
    Fields,
    keys_of,
    missing,
    open_table,
    picked,
)
from support_kit.text.messages import read_mail
from support_kit.text.replies import phrases
from support_kit.text.threads import Knows, Message, matching_columns, requester_of, threads_of

T = TypeVar("T")
Cells = Mapping[str, Any]

_LANGUAGES = {"english": "en", "spanish": "es", "espanol": "es", "german": "de", "deutsch": "de"}
_ONLY_AUTHORS = {"author", "autor", "authoremail"}  # these name the customer for want of anything better
_NEVER_LABELS = ("id", "customer_id", "subject", "message", "language", "tags")
_UNTOLD = "nothing says which messages the customer wrote. Name a column of customer or agent: --column role=NAME."


def load_scenarios(sealed: bool = False) -> list[Ticket]:
    """The bundled tickets. The sealed ones are for a final score, not for tuning."""
    if isinstance(sealed, str | PathLike):
        raise BadInput(f"load_scenarios gives the bundled tickets. For {sealed}, use load_tickets.")
    return load_tickets(SCENARIOS / ("sealed_tickets.jsonl" if sealed else "tickets.jsonl"))


def load_tickets(
    source: Any, columns: Mapping[str, str] | None = None, customer: str | None = None, knows: Knows | None = None
) -> list[Ticket]:
    """`columns` maps our fields to the file's columns. `customer` signs in a file that has no customer column.

    With `knows`, such as `world.find_customer`, the customer is read from the column that matches the store.
    """
    table, fields = open_table(source, {**TICKET_NAMES, **THREAD_NAMES}, columns)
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
        fields["customer_id"] = matching_columns(table, fields["customer_id"], knows)
    for field in _not_labels(table, fields, named={key_of(column) for column in (columns or {}).values()}):
        del fields[field]
    tickets = _tickets(table, fields, customer, knows)
    empty = [ticket.id for ticket in tickets if not ticket.text and not ticket.context]
    if len(empty) == len(tickets):
        raise missing(table, "every message is empty", "Name the column of the text with --column message=NAME.")
    if empty:
        log.warning("%s: tickets with no text: %d, the first with the id %s.", table.where, len(empty), empty[0])
    return tickets


def _tickets(table: Table, fields: Fields, customer: str | None, knows: Knows | None) -> list[Ticket]:
    threads = threads_of([row for row in table.rows if not row.fault], fields)
    has_threads = any(len(thread) > 1 for thread in threads)  # then a row is a message, and may be anyone's
    ids = {str(thread[0].cells.get("id")).strip().removesuffix(".0") for thread in threads}
    tickets, place, left_out = [], 1, Counter[str]()
    faults = [(row.number, row.fault) for row in table.rows if row.fault]
    for thread in threads:
        sender, own = requester_of(thread, knows)
        if not has_threads and not thread[0].by_staff:
            own = thread
        if thread[0].is_closed or thread[-1].is_closed:
            left_out["closed, deleted or spam"] += 1
        elif own:
            with _noting(faults, thread[0].number):
                made_up = f"row-{place}" if str(place) in ids else str(place)
                tickets.append(_ticket(thread, own, to_address(customer) or sender, made_up))
        elif any(one.by_staff is None and "@" not in "".join(one.authors) for one in thread):
            faults.append((thread[0].number, _UNTOLD))
        else:
            left_out["not written by the customer"] += 1
        place += len(own)  # messages are counted and not lines, so that a title or an empty row changes no id
    refuse_faults(table.where, sorted(faults))
    counts = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
    if not tickets:
        cause = f"every ticket is left out: {counts}" if counts else "there are no rows below the header"
        raise BadInput(f"{table.where}: {cause}.")
    if counts:
        log.warning("%s: tickets left out: %s.", table.where, counts)
    unsigned = sum(bool(ticket.parts) and not ticket.context for ticket in tickets)
    if unsigned and fields.keys().isdisjoint(["author", "role"]):
        log.warning("%s: no author is given in %d threads, so all is read as the customer's.", table.where, unsigned)
    return tickets


def _ticket(thread: list[Message], own: list[Message], customer: str, made_up: str) -> Ticket:
    """The requester's messages are read together. The rest of the thread is only shown to a person."""
    cells, theirs = {**own[0].cells, **thread[0].cells}, set(map(id, own))
    _read(cells, "customer_id", to_text)  # an object or two columns are reported, and not taken for a guest
    parts = tuple(dict.fromkeys(_read(one.cells, "message", to_message) for one in own if one.text))
    subject, message = _read(cells, "subject", to_message), "\n\n".join(parts)
    if len(parts) > 1 and len(message) > MAX_MESSAGE_CHARACTERS:  # each reply may quote all before it
        message = read_mail(Ticket(message="", parts=parts)).whole
    rest = [_signed(one) for one in thread if one.text and id(one) not in theirs]
    notes = [_optional(one.cells, "context", to_text) for one in thread]
    name = _read(cells, "id", to_text)
    as_typed = all(normalize("NFC", str(one.text)).split() == message.split() for one in own if one.text)
    return Ticket(
        id=name or made_up,
        own_id=bool(name),
        customer_id=customer or None,
        subject=subject,
        message=message,
        parts=parts if len(parts) > 1 else (),
        context="\n\n".join(filter(None, [*rest, *notes])),
        plain=as_typed and not rest and all(one.cells.get("plain", True) for one in thread),
        thread=_optional(cells, "thread", to_text) or (name if name and len(parts) + len(rest) > 1 else None),
        language=_optional(cells, "language", _language),
        expected=_expected(cells),
        tags=tuple(_optional(cells, "tags", to_list) or ()),
    )


def _signed(message: Message) -> str:
    author = max(sorted(message.authors), key=lambda name: ("@" in name, len(name)), default=message.customer)
    return f"{'Staff' if message.by_staff else author or 'Someone else'}: {_read(message.cells, 'message', to_message)}"


def _expected(cells: Cells) -> Any:
    expected = {field: cells.get(field) for field in ("order_id", "refunded", "article")}
    expected["intent"] = _optional(cells, "intent", _label)
    if actions := _read(cells, "action", _actions):
        expected["action"] = actions[0] if len(actions) == 1 else actions
    return {field: value for field, value in expected.items() if not is_blank(value)} or None


def _not_labels(table: Table, fields: Fields, named: set[str]) -> list[str]:
    """A help desk may have an `Action` or an `Order id` of its own. They are labels only beside one of our actions."""
    present: list[str] = [field for field in ("action", "order_id", "refunded", "article") if field in fields]
    bare = [field for field in present if not fields[field][0].startswith("expected") and fields[field][0] not in named]
    if "action" not in bare:
        return bare
    actions = {one for row in table.rows for one in _optional(row.cells, fields["action"][0], _actions) or ()}
    return bare if actions.isdisjoint(phrases()["en"]["actions"]) else []


def as_tickets(tickets: Any, knows: Knows | None = None) -> list[Ticket]:
    """Tickets as they are given, or those of a file or a DataFrame."""
    is_table = isinstance(tickets, str | PathLike) or hasattr(tickets, "columns")
    return load_tickets(tickets, knows=knows) if is_table else [as_ticket(ticket) for ticket in tickets]


class Labelled(dict[str, Any]):
    """A message with the labels that the kit knows. Its `others` are the file's other cells, for your own questions."""

    others: Mapping[str, Any] = {}


def load_labelled(
    source: Any, columns: Mapping[str, str] | None = None, own: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Messages for training and calibration: each has a `text` and whichever labels its row gives.

    `own` names questions of yours. Their columns count as labels too, and are left for the business to read.
    """
    yours = set(map(key_of, own)) - {"intent"}
    names = {field: spellings for field, spellings in LABELLED_NAMES.items() if key_of(field) not in yours}
    names = {field: ",".join(key for key in keys_of(names[field]) if key not in yours) for field in names}
    table, fields = open_table(source, names, columns)
    used = {keys[0] for keys in fields.values()} | {
        key for name in _NEVER_LABELS for key in keys_of(TICKET_NAMES[name])
    }
    free = {key_of(name): name for name in table.columns if name and not key_of(name).startswith("expected")}
    others = {key: name for key, name in free.items() if key in yours or key not in used}
    if fields.keys() <= {"subject", "message", "language"} and not yours & others.keys():
        fix = "Add a column called intent, label or category, or name yours with --column intent=NAME."
        raise missing(table, "the labels are missing", fix)
    rows: list[dict[str, Any]] = []
    faults = [(row.number, row.fault) for row in table.rows if row.fault]
    for row in table.rows:
        with _noting(faults, row.number):
            labelled = Labelled(_labelled(picked(row.cells, fields)))
            labelled.others = {
                others[key]: row.cells.get(key) for key in others if key in row.cells or table.has_header
            }
            if labelled["text"]:
                rows.append(labelled)
    refuse_faults(table.where, sorted(faults))
    if not rows:
        raise BadInput(f"{table.where}: there are no rows with a message.")
    if len(rows) < len(table.rows):
        log.warning("%s: rows left out because they have no message: %d.", table.where, len(table.rows) - len(rows))
    return rows


def _labelled(cells: Cells) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], Any]] = {
        "intent": _label,
        "urgency": _label,
        **dict.fromkeys(YES_NO, to_boolean),
    }
    labels = {field: _read(cells, field, read) for field, read in readers.items() if not is_blank(cells.get(field))}
    # In a row that was labelled, an empty cell says "no orders". In one that was not, it says nothing.
    if "orders" in cells and (labels or not is_blank(cells["orders"])):
        labels["orders"] = _read(cells, "orders", to_ids)
    if language := _optional(cells, "language", _language):
        labels["language"] = language
    return {"text": f"{_read(cells, 'subject', to_message)}\n{_read(cells, 'message', to_message)}".strip(), **labels}


@contextmanager
def _noting(faults: list[tuple[int, str]], number: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        faults.append((number, explain(error) if isinstance(error, ValidationError) else str(error)))


def _read(cells: Cells, field: str, reader: Callable[[Any], T]) -> T:
    try:
        if isinstance(cells.get(field), Repeated) and field not in ("tags", "action", "orders"):
            raise ValueError("two columns of the same name differ. Rename the one you do not mean.")
        return reader(cells.get(field))
    except ValueError as error:
        raise ValueError(f"{field}: {error}") from None


def _optional(cells: Cells, field: str, reader: Callable[[Any], T]) -> T | None:
    """What a help desk keeps under this name may be anything, and is no reason to refuse a ticket."""
    with suppress(ValueError):
        return _read(cells, field, reader) or None
    return None


def _label(value: object) -> str:
    return str(to_label(to_id(to_text(value))))


def _language(value: object) -> str:
    label = _label(value)
    return _LANGUAGES.get(key_of(label), label.partition("_")[0] if label[2:3] == "_" else label)


def _actions(value: object) -> list[str]:
    return [_label(action) for action in to_list(value, r"[,;|/\n]| or ")]
