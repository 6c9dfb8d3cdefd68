"""Which rows of an export are one thread, whose thread it is, and which of its messages that person wrote."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from support_kit.base import BadInput, log
from support_kit.files.cells import to_address, to_boolean
from support_kit.files.rows import Repeated, Row, Table, is_blank, key_of
from support_kit.text.columns import LISTED, Fields, keys_of, picked

Knows = Callable[[str], object]  # from a sender to the store's customer, or None

SAMPLE = 200  # rows, spread over the file: a look-up may be a call to another system

_CUSTOMER = keys_of(
    "customer, end user, requester, user, lead, contact, client, visitor, inbound, incoming, in, kunde, endbenutzer, "
    "eingehend, cliente, usuario, usuario final, entrante"
)
_STAFF = keys_of(
    "agent, staff, admin, support, operator, team, assistant, bot, system, automatic, note, internal, outbound, "
    "outgoing, out, mitarbeiter, bearbeiter, ausgehend, agente, soporte, saliente"
)
_STAFF_WHEN = {"incoming": False, "fromagent": True, "isagent": True, "isstaff": True}
_NOTE_WHEN = {"private": True, "internal": True, "public": False, "ispublic": False, "jsdpublic": False}
_CLOSED = keys_of("closed, solved, resolved, done, deleted, spam, geschlossen, gelöst, erledigt, cerrado, resuelto")
_JIRA_COMMENT = re.compile(r"[^;\n]{0,20}\d:\d\d[^;\n]{0,9};([^;\n]{1,130});(.*)", re.DOTALL)  # time;author;text


@dataclass(frozen=True)
class Message:
    number: int  # of its row
    cells: dict[str, Any]  # by our field names
    customer: str  # the customer that its row names
    owners: frozenset[str]  # the address, id and name of the ticket's requester
    authors: frozenset[str]  # the same of whoever wrote this
    by_staff: bool | None  # as the export marks it
    is_closed: bool = False
    opens: bool = False  # the ticket's own text, above its comments

    @property
    def text(self) -> Any:
        return None if is_blank(text := self.cells.get("message")) else text


def threads_of(rows: Iterable[Row], fields: Fields) -> list[list[Message]]:
    """The messages that share a thread or a ticket id, in the order of the file."""
    threads: dict[object, list[Message]] = defaultdict(list)
    owners: dict[str, frozenset[str]] = {}
    for row in rows:
        ticket = _message(row, fields)
        key: object = str(ticket.cells.get("thread") or "").strip()
        if "thread" not in fields and not row.cells.get(LISTED) and (name := str(ticket.cells.get("id") or "")):
            if ticket.owners and "role" not in fields:  # files that were pasted together may each have a ticket 1
                owners[name] = ticket.owners
            key = name, owners.get(name)
        thread = threads[key or row.number]
        comments = _comments(row, ticket, fields)
        if comments and not thread:  # a table may repeat the ticket's description beside each of its comments
            thread.append(_opening(ticket, comments, is_listed=bool(row.cells.get(LISTED))))
        thread += comments or [ticket]
    return list(threads.values())


def _opening(ticket: Message, comments: list[Message], is_listed: bool) -> Message:
    """The ticket's own text, unless a comment repeats it. In a table, a row's author and role are its comment's."""
    if any(comment.text == ticket.text for comment in comments):
        ticket = replace(ticket, cells={**ticket.cells, "message": None})
    return replace(ticket, opens=True) if is_listed else replace(ticket, opens=True, authors=frozenset(), by_staff=None)


def _comments(row: Row, ticket: Message, fields: Fields) -> list[Message]:
    """The messages that a ticket lists, or that stand in further columns of its row."""
    if listed := row.cells.get(LISTED):
        named = "" if ticket.by_staff and ticket.customer.lower() in ticket.authors else ticket.customer
        comments = [_message(one, fields) for one in listed]  # an event such as "assigned to Sam" has no text
        return [replace(one, customer=named or one.customer, owners=frozenset()) for one in comments if one.text]
    cell, comments = ticket.cells.get("comment"), []
    if is_blank(cell) or cell is ticket.cells.get("message"):
        return []
    for text in cell if isinstance(cell, Repeated) else [cell]:
        comment = replace(ticket, cells={"message": text})
        if jira := _JIRA_COMMENT.match(str(text)):
            # Jira gives an account id. Those of a portal's customers begin with qm, and the reporter's is often absent.
            is_portal = jira[1].startswith("qm:") and not any(":" in owner for owner in ticket.owners)
            comment = replace(comment, cells={"message": jira[2]}, authors=frozenset([jira[1].lower()]))
            comment = replace(comment, by_staff=False if is_portal else None)
        elif not comment.authors and comment.by_staff is None:  # it may be anyone's remark on the ticket
            comment = replace(comment, authors=frozenset(["a comment"]))
        comments.append(comment)
    return comments


def _message(row: Row, fields: Fields) -> Message:
    cells = picked(row.cells, fields)
    cells["plain"] = row.cells.get("plain") is not False and str(row.cells.get("attachments") or "[]") in ("[]", "0")
    words = {
        key: key_of(word) for key, word in _values(row.cells, fields.get("role", []) + fields.get("author", [])).items()
    }
    marks = [word in _STAFF for word in words.values() if word in _STAFF or word in _CUSTOMER]
    marks += [answer == _STAFF_WHEN[key] for key, answer in _answers(row.cells, _STAFF_WHEN).items()]
    is_note = any(answer == _NOTE_WHEN[key] for key, answer in _answers(row.cells, _NOTE_WHEN).items())
    if is_note or words.get("createdbytype") == "user":  # Help Scout calls its staff users
        marks.append(True)
    status = key_of(str(cells.get("status")))
    is_closed = status in _CLOSED or ("responderid" in row.cells and status in ("4", "5"))  # Freshdesk numbers them
    owners, authors = (_values(row.cells, fields.get(name, [])).values() for name in ("owner", "author"))
    return Message(
        row.number,
        cells,
        customer="".join(_values(cells, ["customer_id"]).values()),
        owners=frozenset(map(str.lower, owners)),
        authors=frozenset(author.lower() for author in authors if key_of(author) not in _CUSTOMER),
        by_staff=max(marks, default=None),  # one mark of staff is enough
        is_closed=is_closed or any(_answers(row.cells, ["spam", "deleted"]).values()),
    )


def _values(cells: Mapping[str, Any], keys: Iterable[str]) -> dict[str, str]:
    """The ids, addresses and names under these keys."""
    found = {key: cells[key] for key in keys if not is_blank(cells.get(key))}
    return {key: to_address(value) for key, value in found.items() if type(value) in (str, int, float)}


def _answers(cells: Mapping[str, Any], keys: Iterable[str]) -> dict[str, bool]:
    answers = {}
    for key in cells.keys() & keys:
        with suppress(ValueError):
            answers[key] = to_boolean(cells[key])
    return answers


def requester_of(thread: list[Message], knows: Knows | None) -> tuple[str, list[Message]]:
    """The thread's customer, and the messages that they wrote. Where no message is signed, they wrote all."""
    outside = [message for message in thread if not message.by_staff]
    senders = list(dict.fromkeys(message.customer for message in outside if message.customer))
    known = (sender for sender in senders if len(senders) > 1 and knows and _known(knows, sender))
    customer = next(known, senders[0] if senders else "")
    theirs = [message for message in outside if message.customer.lower() in ("", customer.lower())]
    names = {name for message in [thread[0], *theirs] for name in message.owners if message.customer in (customer, "")}
    names |= {customer.lower()}
    if not any(message.authors & names for message in theirs):
        # The export names authors in another way than requesters, so its marks decide: the first customer is the one.
        marked = (one.authors for one in theirs if one.by_staff is False and not _differ(one.authors, names))
        names |= next(filter(None, marked), frozenset())
    is_signed = any(message.authors or message.by_staff is not None for message in thread)

    def wrote(message: Message) -> bool:
        if message.authors:
            return bool(message.authors & names)
        return message.by_staff is False or message.opens or not is_signed

    return customer, [message for message in theirs if wrote(message)]


def _differ(one: Iterable[str], other: Iterable[str]) -> bool:
    """Of two sets of names that share none: both hold an address, so they are two people."""
    return "@" in "".join(one) and "@" in "".join(other)


def matching_columns(table: Table, keys: list[str], knows: Knows) -> list[str]:
    """A help desk numbers people its own way, so only the store can tell which columns hold its customers."""
    names = {key_of(name): name for name in table.columns}
    rows = table.rows[:: len(table.rows) // SAMPLE + 1]
    listed = [one for row in rows for one in row.cells.get(LISTED, [])[:2]]
    sample = [senders for row in [*rows, *listed] if (senders := _values(row.cells, keys))]
    if not sample or (len(keys) == 1 and any(_known(knows, row[keys[0]]) for row in sample)):
        return keys
    found = {sender: _known(knows, sender) for sender in {sender for row in sample for sender in row.values()}}
    hits = {key: [bool(found[row[key]]) for row in sample if key in row] for key in keys}
    shares = {key: sum(each) / len(each) for key, each in hits.items() if any(each)}
    if not shares:
        tried = " or ".join(f"{names[key]} (such as {sender[:40]!r})" for key, sender in sample[0].items())
        fix = "Name the right column with --column customer_id=NAME, or the right store with --world."
        log.warning("%s: the store knows nobody in %s, so all are asked to sign in. %s", table.where, tried, fix)
        return keys
    best, *others = [key for key, share in shares.items() if share >= max(shares.values()) / 2]
    for other in others:  # a help desk's 17 may be the store's 17 by chance, and someone else
        both = [(row[best], row[other]) for row in sample if found.get(row.get(best, "")) and other in row]
        differ = [one.isdigit() and found[two] not in (None, two, found[one]) for one, two in both]
        if sum(differ) > len(differ) / 2:
            cause = f"{names[best]} and {names[other]} name different customers"
            raise BadInput(f"{table.where}: {cause}. Choose one with --column customer_id=NAME.")
    return [best, *others]


def _known(knows: Knows, sender: str) -> object:
    try:
        return knows(sender) or None
    except Exception:  # the agent makes the same look-up, and reports its failure
        return sender
