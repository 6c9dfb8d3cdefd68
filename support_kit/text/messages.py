"""What the customer wrote today. Earlier mail, a reply's subject and whatever a machine sent ask for nothing."""

from functools import lru_cache
from typing import NamedTuple

from support_kit.records.tickets import Ticket
from support_kit.text.history import split_history
from support_kit.text.markup import as_meant, decoded_body, decoded_subject, without_frame
from support_kit.text.signatures import without_signature
from support_kit.text.words import in_mail

# "[#20481]" and "Ticket 20481" are the help desk's numbers, and "[EXTERNAL]" is a mail server's note.
_DESK_TAG = (
    r"\[(?![^\]]{0,60}<order>)[^\[\]]{0,60}\d[^\[\]]{0,60}\]|\[ext(ern(al|o)?)?\]"
    r"|\(?\b<ticket>[ -]?(id|no|nr|nº|number|nummer|received)?[.: (#]{0,4}\d{3,}\)?:?"
)
_TAGS = r"(?:\[[^\]]{0,60}\]|\W){0,8}"  # what may stand before a subject's first word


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
    new, old = split_history(decoded_body(message))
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
