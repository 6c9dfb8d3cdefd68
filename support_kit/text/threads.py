"""Which rows of an export are one thread, whose thread it is, and which of its messages that person wrote."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from support_kit.base import BadInput
from support_kit.files.tables import Cells, Table
from support_kit.files.values import NO, YES, key_of, to_text
from support_kit.text.columns import LISTED, names

Knows = Callable[[str], object]  # from a sender to the store's customer, or None

SAMPLE = 200  # rows, spread over the file: a look-up may be a call to another system

_STAFF_WHEN = {"incoming": NO, "fromagent": YES, "isagent": YES, "isstaff": YES, "createdbytype": ("user",)}
_NOTE_WHEN = {"private": YES, "internal": YES, "public": NO, "ispublic": NO, "jsdpublic": NO}
_JIRA_COMMENT = re.compile(r"[^;\n]{0,20}\d:\d\d[^;\n]{0,9};([^;\n]{1,130});(.*)", re.DOTALL)  # time;author;text


@dataclass(eq=False)
class Message:
    row: int
    cells: dict[str, Any]  # by our field names
    text: Any
    customer: str  # the customer that its row names
    owners: set[str]  # the address, id and name of the ticket's requester
    authors: set[str]  # the same of whoever wrote this
    role: str  # "customer" or "staff" if the export says so, and "opening" for a ticket's text above its comments
    is_closed: bool
    is_plain: bool  # it came as plain text, with nothing attached


def threads_of(table: Table) -> list[list[Message]]:
    """The messages that share a thread or a ticket id, in the order of the file."""
    threads: dict[object, list[Message]] = defaultdict(list)
    owners: dict[str, str] = {}
    for row, cells in table.rows.items():
        ticket = _message(table, row, cells)
        name = str(ticket.cells.get("thread" if "thread" in table.fields else "id") or "").strip()
        if ticket.owners and not table.fields.keys() & {"thread", "role"}:  # pasted files may each have a ticket 1
            owners[name] = ticket.customer
        listed = [_message(table, row, one) for one in cells.get(LISTED, [])]
        threads[(name, owners.get(name)) if name else row] += _with_comments(ticket, listed)
    return list(threads.values())


def _message(table: Table, row: int, cells: Cells) -> Message:
    def says(key: str) -> str:
        return key_of(str(cells.get(key)))

    ours = table.by_field(cells)
    owners, authors, roles = (table.fields.get(field, []) for field in ("owner", "author", "role"))
    called, role = set(map(says, roles + authors)), ""
    if called & set(names("staff_roles")) or any(says(key) in when for key, when in (_STAFF_WHEN | _NOTE_WHEN).items()):
        role = "staff"
    elif called & set(names("customer_roles")) or any(says(key) in YES + NO for key in _STAFF_WHEN):
        role = "customer"
    status = key_of(str(ours.get("status")))
    is_solved = status in names("closed_statuses") or ("responderid" in cells and status in ("4", "5"))  # Freshdesk
    return Message(
        row,
        ours,
        ours.get("message"),
        customer="".join(_people(ours, ["customer_id"]).values()),
        owners={one.lower() for one in _people(cells, owners).values()},
        authors={one.lower() for one in _people(cells, authors).values() if key_of(one) not in names("customer_roles")},
        role=role,
        is_closed=is_solved or says("spam") in YES or says("deleted") in YES,
        is_plain=cells.get("plain") is not False and says("attachments") in ("none", "", "0"),
    )


def _people(cells: Cells, keys: Iterable[str]) -> dict[str, str]:
    """The ids, addresses and names under these keys. `Jo <jo@example.com>` is the address."""
    found = {key: to_text(cells[key]) for key in keys if type(cells.get(key)) in (str, int, float)}
    return {key: re.sub(r"^[^<@]*<([^<>\s]+)>$", r"\1", text) for key, text in found.items() if text}


def _with_comments(ticket: Message, listed: list[Message]) -> list[Message]:
    """The ticket's own text, and then the messages that it lists or that stand in further columns of its row."""
    beside = ticket.cells.get("comment")
    if listed:
        named = "" if ticket.role == "staff" and ticket.customer.lower() in ticket.authors else ticket.customer
        comments = [replace(one, customer=named or one.customer, owners=set()) for one in listed if one.text]
    elif beside and beside != ticket.text:
        comments = [_comment(ticket, text) for text in (beside if isinstance(beside, list) else [beside])]
        ticket.authors, ticket.role = set(), ""  # those are the comment's
    else:
        return [ticket]
    if ticket.text in [comment.text for comment in comments]:  # and there it says who wrote it
        ticket.text = None
    return [replace(ticket, role=ticket.role or "opening"), *comments]


def _comment(ticket: Message, text: Any) -> Message:
    if jira := _JIRA_COMMENT.match(str(text)):  # a portal's customers have account ids that begin with qm
        is_portal = jira[1].startswith("qm:") and ":" not in "".join(ticket.owners)
        return replace(ticket, text=jira[2], authors={jira[1].lower()}, role="customer" if is_portal else "")
    return replace(ticket, text=text, role=ticket.role or ("" if ticket.authors else "staff"))  # anyone's remark


def requester_of(thread: list[Message], knows: Knows | None) -> tuple[str, list[Message]]:
    """The thread's customer, and the messages that they wrote. Where no message is signed, they wrote all."""
    outside = [one for one in thread if one.role != "staff"]
    senders = list(dict.fromkeys(one.customer for one in outside if one.customer)) or [""]
    customer = next((each for each in senders if len(senders) > 1 and knows and _known(knows, each)), senders[0])
    theirs = [one for one in outside if one.customer.lower() in ("", customer.lower())]
    if not any(one.authors or one.role in ("customer", "staff") for one in thread):
        return customer, theirs
    known_as = {customer.lower()}.union(*(one.owners for one in theirs))
    if not any(one.authors & known_as for one in theirs):  # authors are named in another way, so the roles decide
        first = next((one.authors for one in theirs if one.role == "customer" and one.authors), set())
        if not ("@" in "".join(first) and "@" in "".join(known_as)):  # another address is another person
            known_as |= first
    return customer, [one for one in theirs if (one.authors & known_as if one.authors else one.role)]


def matching_columns(table: Table, keys: list[str], knows: Knows) -> list[str]:
    """A help desk numbers people its own way, so only the store can tell which columns hold its customers."""
    rows = list(table.rows.values())[:: len(table.rows) // SAMPLE + 1]
    sample = [_people(one, keys) for cells in rows for one in [cells, *cells.get(LISTED, [])[:2]]]
    found = {sender: _known(knows, sender) for sender in {sender for row in sample for sender in row.values()}}
    hits = {key: [found[row[key]] is not None for row in sample if key in row] for key in keys}
    shares = {key: sum(each) / len(each) for key, each in hits.items() if any(each)}
    if not shares:
        if found:
            fix = "Name the right column with --column customer_id=NAME, or the right store with --world."
            tried = " or ".join(table.columns[key] for key in keys)
            table.warn(f"the store knows nobody in {tried}, so all are asked to sign in. {fix}")
        return keys
    best, *others = [key for key in shares if shares[key] >= max(shares.values()) / 2]
    for other in others:  # a help desk's 17 may be the store's 17 by chance, and someone else
        pairs = [(row[best], row[other]) for row in sample if found.get(row.get(best, "")) and other in row]
        if 2 * sum(one.isdigit() and found[two] not in (None, two, found[one]) for one, two in pairs) > len(pairs):
            cause = f"{table.columns[best]} and {table.columns[other]} name different customers"
            raise BadInput(f"{table.where}: {cause}. Choose one with --column customer_id=NAME.")
    return [best, *others]


def _known(knows: Knows, sender: str) -> object:
    try:
        return knows(sender) or None
    except Exception:  # the agent makes the same look-up, and reports its failure
        return sender
