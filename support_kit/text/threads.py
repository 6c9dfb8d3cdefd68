"""Which rows of an export are one thread, whose thread it is, and which of its messages that person wrote."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy

from support_kit.base import BadInput
from support_kit.files.tables import Cells, Table
from support_kit.files.values import NO, YES, key_of, to_text
from support_kit.text.columns import LISTED, names

Knows = Callable[[str], object]  # from a sender to the store's customer, or None

SAMPLE = 200  # rows, spread over the file: a look-up may be a call to another system
FRESHDESK = {"responderid", "frdueby", "descriptiontext"}  # columns that only it has. It numbers its statuses.

_STAFF_WHEN = {"incoming": NO, "fromagent": YES, "isagent": YES, "isstaff": YES, "createdbytype": ("user",)}
_NOTE_WHEN = {"private": YES, "internal": YES, "public": NO, "ispublic": NO, "jsdpublic": NO}
_JIRA_COMMENT = re.compile(r"[^;\n]{0,20}\d:\d\d[^;\n]{0,9};([^;\n]{1,130});(.*)", re.DOTALL)  # time;author;text


class Message:
    """A row of an export, or a message that a row lists."""

    def __init__(self, table: Table, row: int, cells: Cells) -> None:
        owners, authors, roles = (table.fields.get(field, []) for field in ("owner", "author", "role"))
        self.row, self.cells = row, table.by_field(cells)
        self.text = self.cells.get("message")
        self.customer = _people(self.cells, ["customer_id"]).get("customer_id", "")
        # The address, id and name of the ticket's requester, and the same of whoever wrote this message.
        self.owners = {one.lower() for one in _people(cells, owners).values()}
        signed = _people(cells, authors).values()
        self.authors = {one.lower() for one in signed if key_of(one) not in names("customer_roles")}
        self.role = _role(cells, roles + authors)
        solved = names("closed_statuses") + (["4", "5"] if cells.keys() & FRESHDESK else [])
        self.is_closed = _says(self.cells, {"status": solved}) or _says(cells, {"spam": YES, "deleted": YES})
        self.is_plain = cells.get("plain") is not False and key_of(str(cells.get("attachments"))) in ("none", "", "0")


def _role(cells: Cells, keys: list[str]) -> str:
    """The word under these keys, or a flag. A flag that can mark staff, and does not, marks the customer."""
    if _says(cells, dict.fromkeys(keys, names("staff_roles"))) or _says(cells, _STAFF_WHEN | _NOTE_WHEN):
        return "staff"
    is_flagged = _says(cells, dict.fromkeys(_STAFF_WHEN, YES + NO))
    return "customer" if is_flagged or _says(cells, dict.fromkeys(keys, names("customer_roles"))) else ""


def _says(cells: Cells, signs: Mapping[str, Collection[str]]) -> bool:
    return any(key_of(str(cells.get(key))) in words for key, words in signs.items())


def _people(cells: Cells, keys: Iterable[str]) -> dict[str, str]:
    """The ids, addresses and names under these keys. `Jo <jo@example.com>` is the address."""
    found = {key: to_text(cells[key]) for key in keys if type(cells.get(key)) in (str, int, float)}
    return {key: re.sub(r"^[^<@]*<([^<>\s]+)>$", r"\1", text) for key, text in found.items() if text}


def threads_of(table: Table) -> list[list[Message]]:
    """The messages that share a thread or a ticket id, in the order of the file."""
    threads: dict[object, list[Message]] = defaultdict(list)
    owners: dict[str, str] = {}
    for row, cells in table.rows.items():
        ticket = Message(table, row, cells)
        name = str(ticket.cells.get("thread" if "thread" in table.fields else "id") or "").strip()
        if ticket.owners and not table.fields.keys() & {"thread", "role"}:  # pasted files may each have a ticket 1
            owners[name] = ticket.customer
        listed = [Message(table, row, one) for one in cells.get(LISTED, [])]
        threads[(name, owners.get(name)) if name else row] += _with_comments(ticket, listed)
    return list(threads.values())


def _with_comments(ticket: Message, listed: list[Message]) -> list[Message]:
    """The ticket's own text, and then the messages that it lists or that stand in further columns of its row."""
    comments, beside = [one for one in listed if one.text], ticket.cells.get("comment")
    if listed:
        named = "" if ticket.role == "staff" and ticket.customer.lower() in ticket.authors else ticket.customer
        for comment in comments:
            comment.customer, comment.owners = named or comment.customer, set()
    elif beside and beside != ticket.text:
        comments = [_comment(ticket, text) for text in (beside if isinstance(beside, list) else [beside])]
        ticket.authors, ticket.role = set(), ""  # those are the comment's
    else:
        return [ticket]
    if ticket.text in [comment.text for comment in comments]:  # and there it says who wrote it
        ticket.text = None
    ticket.role = ticket.role or "opening"  # unsigned, it is still the requester's
    return [ticket, *comments]


def _comment(ticket: Message, text: object) -> Message:
    comment = copy(ticket)
    if jira := _JIRA_COMMENT.match(str(text)):  # a portal's customers have account ids that begin with qm
        is_portal = jira[1].startswith("qm:") and ":" not in "".join(ticket.owners)
        comment.text, comment.authors, comment.role = jira[2], {jira[1].lower()}, "customer" if is_portal else ""
    else:
        comment.text, comment.role = text, ticket.role or ("" if ticket.authors else "staff")  # anyone's remark
    return comment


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
