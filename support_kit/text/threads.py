"""Which rows of an export are one conversation, and which of its messages the customer wrote."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from typing import Any

from support_kit.base import log
from support_kit.files.cells import to_address, to_boolean
from support_kit.files.rows import Row, is_blank, key_of
from support_kit.files.values import to_moment
from support_kit.text.columns import Fields, picked, values_in
from support_kit.text.senders import Knows, known

_CUSTOMER = "customer enduser requester user lead contact client visitor inbound incoming in kunde endbenutzer "
_CUSTOMER += "eingehend cliente usuario usuariofinal entrante"
_STAFF = "agent staff admin support operator team assistant bot system automatic note internal outbound outgoing out "
_STAFF += "mitarbeiter bearbeiter ausgehend agente soporte saliente"
_BY_CUSTOMER = dict.fromkeys(_CUSTOMER.split(), True) | dict.fromkeys(_STAFF.split(), False)
# Help Scout calls its staff users, and a customer's own role may be admin.
_EXCEPTIONS = {("createdbytype", "user"): False, ("role", "admin"): None}
_CUSTOMERS_WHEN = {"incoming": True, "fromagent": False, "isagent": False, "isstaff": False}
_NOTE_WHEN = {"private": True, "internal": True, "public": False, "ispublic": False, "jsdpublic": False}
_YES_OR_NO = {*_CUSTOMERS_WHEN, *_NOTE_WHEN}
_OF_THE_TICKET = ("id", "thread", "customer_id", "subject", "language", "tags")
_UNTOLD = "nothing says which messages the customer wrote. Name a column of customer or agent: --column role=NAME."


@dataclass
class Message:
    row: Row  # with our field names
    requester: set[str]  # the address, id and name of the ticket's customer
    authors: set[str] = field(default_factory=set)  # the same of whoever wrote this
    by_customer: bool | None = None  # as the export marks it
    is_note: bool = False  # the customer never saw it
    opens: bool = False  # the ticket's own text, above its comments

    def get(self, name: str) -> Any:
        return None if is_blank(value := self.row.cells.get(name)) else value

    def having(self, **cells: Any) -> "Message":
        return replace(self, row=self.row._replace(cells={**self.row.cells, **cells}))

    @property
    def is_signed(self) -> bool:
        return bool(self.authors) or self.by_customer is not None


def customers_messages(where: str, rows: Sequence[Row], fields: Fields, knows: Knows | None) -> list[Row]:
    """The rows with our field names, less staff's. A thread's stand in the order they were sent."""
    unsorted: list[int] = []
    threads = [(_in_order(_with_comments(thread), unsorted), places) for thread, places in _threads(rows, fields)]
    names = [_name_of(thread) for thread, _ in threads]
    by_message = any(names)  # a row is a message, and so may be anyone's
    kept: list[tuple[int, Row]] = []
    left_out = unsigned = 0
    for (thread, places), name in zip(threads, names, strict=True):
        own = (
            _conversation(thread, name, knows) if by_message else [m.row for m in thread if m.by_customer is not False]
        )
        kept += zip(chain(places, repeat(places[-1])), own, strict=False)
        left_out += len(thread) - len(own)
        unsigned += bool(name) and not any(message.is_signed or message.get("thread") for message in thread)
    if left_out:
        log.warning("%s: messages left out because the customer did not write them: %d.", where, left_out)
    if unsorted:
        log.warning("%s: threads stay in the file's order where a time is unclear, as in row %d.", where, unsorted[0])
    if unsigned:
        log.warning("%s: no author is given in %d of its threads, so all is read as the customer's.", where, unsigned)
    return [row for _, row in sorted(kept, key=lambda one: one[0])]


def _threads(rows: Sequence[Row], fields: Fields) -> Iterable[tuple[list[Message], list[int]]]:
    """The messages that share a thread or a ticket id, and the places of their rows."""
    threads: dict[object, tuple[list[Message], list[int]]] = defaultdict(lambda: ([], []))
    owners: dict[str, frozenset[str]] = {}
    for place, row in enumerate(rows):
        first, *rest = _messages(row, fields)
        key: object = str(first.get("thread") or "")
        if "thread" not in fields and not row.messages and (number := str(first.get("id") or "")):
            if first.requester and "role" not in fields:  # files that were pasted together may each have a ticket 1
                owners[number] = frozenset(first.requester)
            key = number, owners.get(number)
        threads[key or place][0].extend([first, *rest])
        threads[key or place][1].append(place)
    return threads.values()


def _messages(row: Row, fields: Fields) -> list[Message]:
    """A row is one message, unless it lists several."""
    ticket = _message(row, fields)
    shared = {name: ticket.get(name) for name in _OF_THE_TICKET if ticket.get(name) or name in ("id", "thread")}
    listed = [_message(Row(row.number, cells), fields).having(**shared) for cells in row.messages]
    # An event such as "assigned to Sam" has no text.
    comments = [replace(one, requester=ticket.requester or ticket.authors) for one in listed if one.get("message")]
    return _opened_by(ticket, comments) if comments else [ticket]


def _with_comments(thread: list[Message]) -> list[Message]:
    """A table may repeat the ticket's description beside each of its comments."""
    if len(thread) == 1 or len(_texts(thread, "message")) > 1 or len(_texts(thread, "comment")) < 2:
        return thread
    comments = [message.having(message=message.get("comment")) for message in thread if message.get("comment")]
    return _opened_by(Message(thread[0].row, thread[0].requester), comments)


def _opened_by(ticket: Message, comments: list[Message]) -> list[Message]:
    if ticket.get("message") and str(ticket.get("message")) not in _texts(comments, "message"):
        return [replace(ticket, opens=True), *comments]
    return [comments[0].having(**{**ticket.row.cells, **comments[0].row.cells}), *comments[1:]]  # with its labels


def _texts(messages: Iterable[Message], name: str) -> set[str]:
    return {str(message.get(name)) for message in messages if message.get(name)}


def _message(row: Row, fields: Fields) -> Message:
    words = values_in(row.cells, [*fields.get("role", ()), *fields.get("author", ())])
    marks = [_EXCEPTIONS.get((key, key_of(word)), _BY_CUSTOMER.get(key_of(word))) for key, word in words.items()]
    answers = {}
    for key in row.cells.keys() & _YES_OR_NO:
        with suppress(ValueError):
            answers[key] = to_boolean(row.cells[key])
    marks += [answers[key] == meaning for key, meaning in _CUSTOMERS_WHEN.items() if key in answers]
    requester, authors = (values_in(row.cells, fields.get(name, ())).values() for name in ("owner", "author"))
    return Message(
        picked(row, fields),
        requester=set(map(str.lower, requester)),
        authors=set(map(str.lower, authors)),
        by_customer=min((mark for mark in marks if mark is not None), default=None),  # one mark of staff is enough
        is_note=any(answers.get(key) == when for key, when in _NOTE_WHEN.items()),
    )


def _name_of(thread: list[Message]) -> object:
    """None for a single message, also where a file holds its row twice."""
    first = thread[0]
    several = len(thread) > 1 and len(_texts(thread, "message")) > 1
    return first.get("thread") or ((first.get("id") or f"row-{first.row.number}") if several else None)


def _in_order(thread: list[Message], unsorted: list[int]) -> list[Message]:
    """Some help desks list the newest first. A time that cannot be read leaves the order as it is, and is noted."""

    def sent(message: Message) -> float:
        time = message.get("sent_at")
        if message.opens:
            return float("-inf")
        with suppress(ValueError):
            return float(str(time).replace(",", "."))  # a Unix time, or a spreadsheet's count of days
        return to_moment(time).timestamp()

    if len(thread) > 1 and _texts((message for message in thread if not message.opens), "sent_at"):
        with suppress(ValueError, OverflowError, OSError):
            return sorted(thread, key=sent)
        unsorted.append(thread[0].row.number)
    return thread


def _conversation(thread: list[Message], name: object, knows: Knows | None) -> list[Row]:
    """A message is the customer's if it is marked so or bears their name. Where no message is signed, all are."""
    senders = [m.get("customer_id") for m in thread if m.get("customer_id") and m.by_customer is not False]
    customers = (sender for sender in senders if name and knows and known(knows, to_address(str(sender))))
    customer = next(customers, senders[0] if senders else None)
    theirs = set().union(*(m.requester or m.authors for m in thread if m.get("customer_id") == customer))
    is_signed = any(message.is_signed for message in thread)
    rows: list[Row] = []
    after_staff = False
    for message in thread:
        if (by_customer := message.by_customer) is None:
            by_customer = bool(message.authors & theirs) if message.authors else message.opens or not is_signed
        by_customer = by_customer and not message.is_note
        if message.row.fault or by_customer:
            if name and message is not thread[0] and str(thread[0].get("subject")) in str(message.get("subject")):
                message = message.having(subject=None)  # said once, it would make "yes" more than a yes
            who, after = message.get("customer_id") or customer, after_staff or message.get("after_staff")
            rows.append(message.having(thread=name, customer_id=who, after_staff=after).row)
        after_staff = not by_customer
    if not rows and any(m.by_customer is None and not m.is_note and "@" not in "".join(m.authors) for m in thread):
        return [thread[0].row._replace(fault=_UNTOLD)]
    return rows
