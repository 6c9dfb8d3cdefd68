"""What the customer wrote today. Earlier mail, a reply's subject and whatever a machine sent ask for nothing."""

import re
from functools import lru_cache
from typing import NamedTuple

from quotequail import quote

from support_kit.records import Ticket
from support_kit.text.markup import as_meant, decoded_body, decoded_subject, without_frame
from support_kit.text.signatures import without_signature
from support_kit.text.words import in_mail

LONGEST_HEADER = 250

# "[#20481]" and "Ticket 20481" are the help desk's numbers, and "[EXTERNAL]" is a mail server's note.
_DESK_TAG = (
    r"\[(?![^\]]{0,60}<order>)[^\[\]]{0,60}\d[^\[\]]{0,60}\]|\[ext(ern(al|o)?)?\]"
    r"|\(?\b<ticket>[ -]?(id|no|nr|nº|number|nummer|received)?[.: (#]{0,4}\d{3,}\)?:?"
)
_TAGS = r"(?:\[[^\]]{0,60}\]|\W){0,8}"  # what may stand before a subject's first word
# "On Monday at 9:12, Jo wrote:", broken over two lines
_WRAPPED = re.compile(r"^((?:On|Am|El) .{0,40}\d:\d\d.{0,80}[^.?!:\n])\n(?=.{0,80}:$)", re.MULTILINE)
# Some exports put a whole mail on one line.
_RUN_ON = r" (?=<from>: [^:\n]{1,120} <field>: .{1,120} <field>: |(on|am|el) .{0,40}\d:\d\d.{0,80}<wrote>.{0,80}: )"
_NAME = r"(?-i:[A-ZÀ-Ý][\w.'-]+ ?)"


class Mail(NamedTuple):
    own: str  # the request: the subject and the message, less signature and footer
    whole: str  # all that the sender wrote today, signature and footer included


def own_words(ticket: Ticket) -> str:
    """The subject and the message, less everything that is not the customer's request today."""
    return read_mail(ticket).own


def read_mail(ticket: Ticket) -> Mail:
    """Each message of a thread has its own signature and its own history, so each is read apart."""
    mails = [mail for mail, _ in _each(ticket)]
    return Mail("\n".join(mail.own for mail in mails).strip(), "\n".join(mail.whole for mail in mails).strip())


def background(ticket: Ticket) -> tuple[str, ...]:
    """ "Re: order 7730" and a forwarded receipt are no request, but may be the only places that name the order."""
    own = own_words(ticket)
    if not own or in_mail("<something else>").search(own):
        return ()
    history = _each(ticket)[0][1][:2000]  # an order is named near the top, if at all
    texts = [decoded_subject(ticket.subject), *([history] if in_mail("<looks back>").search(own) else [])]
    return tuple(in_mail(_DESK_TAG).sub("", text).strip() for text in texts)


def _each(ticket: Ticket) -> list[tuple[Mail, str]]:
    first, *rest = ticket.parts or (ticket.message,)
    return [_read(ticket.subject, first), *(_read("", part) for part in rest)]


@lru_cache(maxsize=256)
def _read(subject: str, message: str) -> tuple[Mail, str]:
    """Today's mail, and the history."""
    subject = in_mail(_DESK_TAG).sub("", decoded_subject(subject)).strip()
    new, old = _split_history(decoded_body(message))
    if _is_automatic(subject, "\n".join(new).strip()):
        return Mail("", ""), ""
    today = "" if in_mail(rf"{_TAGS}<reply>\s?(\[\d+\]|\(\d+\))?\s?:").match(subject) else subject
    title = "" if in_mail(r"<made by a form>\b[^:?]*(:\d\d.{0,4})?$").match(today) else today
    meant = as_meant(new)
    request = without_signature(without_frame(meant))
    return Mail("\n".join([title, *request]).strip(), "\n".join([today, *meant]).strip()), "\n".join(old)


def _is_automatic(subject: str, body: str) -> bool:
    by_subject = in_mail(rf"{_TAGS}<automatic> ?([:(\]]|- |re:|$)").match(subject)
    if by_subject or in_mail(r"(.{0,80}\n+)?\W{0,9}<automatic body>").match(body):
        return True
    # A receipt's subject begins as a customer's may: "Delivered: but nothing came". Only the body can tell.
    receipt = in_mail(f"{_TAGS}<receipt> ?:").match(subject)
    return bool(receipt and (body in subject or in_mail("<receipt body>").search(body[:300])))


def _split_history(message: str) -> tuple[list[str], list[str]]:
    """Today's lines, and the history's. Where history is marked with ">", replies may stand between and below it."""
    lines = in_mail(_RUN_ON).sub("\n> ", _WRAPPED.sub(r"\1 ", message)).split("\n")
    # A contact form's mail may open with From, Subject and Date too. Its message follows under a label.
    form = in_mail(r"<from> ?:(.*\n){1,7}?(?=<form text> ?:)").match(message)
    start = form[0].count("\n") if form else 0
    new, old = lines[:start], []
    for row in range(start, len(lines)):
        line, *below = (each.strip()[:LONGEST_HEADER] for each in lines[row : row + 8])
        if not (line.startswith(">") or _introduces(line, below)):
            new.append(lines[row])
        elif line.startswith(">") or "".join(below).startswith(">"):
            old.append(lines[row])
        else:  # nothing marks where this history ends, so it takes all the rest
            while new and not new[-1].strip("-_=*— "):
                new.pop()
            return new, old + lines[row:]
    return new, old


def _introduces(line: str, below: list[str]) -> bool:
    """A divider, a block of headers, "On Monday, Jo wrote:" or, with no verb, "2026-11-16 9:12 Jo:"."""
    if in_mail("<divider>").search(line) or _opens_headers(line, below):
        return True
    if not line.endswith((":", "--")):
        return False
    dated, timed = re.search(r"\b20\d\d\b|\b\d\d?[./]\d\d?[./]\d\d\b", line), re.search(r"\d:\d\d\b", line)
    if in_mail("<wrote>").search(line):  # but not "On the form I wrote:"
        is_named = in_mail(rf"(?>{_NAME}){{1,4}}<wrote>:").fullmatch(line)
        return bool(dated or timed or is_named or "@" in line or "".join(below).startswith(">"))
    if dated and ("@" in line or (timed and re.search(rf"\d( ?[AP]M| Uhr)?, {_NAME}", line))):
        return True
    # The library knows the wordings of many mail programs and languages. It gets one line, as it is slow on many.
    return len(quote(f".\n{line}\n.", quote_intro_line=True)) > 1


def _opens_headers(line: str, below: list[str]) -> bool:
    """Outlook's From, Sent, To and Subject, in any order. "From: Berlin, To: Bonn" has too few."""
    label = in_mail(r"[*\s]*(<from>|<field>) ?:")
    if not label.match(line):
        return False
    first, *others = (found[1].lower() for each in (line, *below) if (found := label.match(each)))
    is_sender = in_mail("<from>").fullmatch
    # A header has each field once, so a repeated "Date:" is the customer's own, above it.
    has_sender = is_sender(first) or (first not in others and any(map(is_sender, others)))
    return bool(has_sender) and len(set(others)) > 1
