"""What the customer wrote today. Earlier mail, a reply's subject and whatever a machine sent ask for nothing."""

import re
from functools import lru_cache
from typing import NamedTuple

from support_kit.records.tickets import Ticket
from support_kit.text.history import split_history
from support_kit.text.markup import as_meant, decoded_body, decoded_subject, without_frame
from support_kit.text.signatures import without_signature

# "[#20481]" and "Ticket 20481" are the help desk's numbers, and "[EXTERNAL]" is a mail server's note.
_DESK_TAG = re.compile(
    r"\[(?![^\]]{0,60}(order|pedido|bestell|auftrag))[^\[\]]{0,60}\d[^\[\]]{0,60}\]|\[ext(ern(al|o)?)?\]"
    r"|\(?\b((ticket|incidencia|vorgang)s?|(case|request|caso|solicitud|anfrage|fall)(?![ :]+\d))[ -]?"
    r"(id|no|nr|nº|number|nummer|received)?[.: (#]{0,4}\d{3,}\)?:?",
    re.IGNORECASE,
)
_TAGS = r"(?:\[[^\]]{0,60}\]|\W){0,8}"
_REPLY = re.compile(_TAGS + r"(re|aw|antw(ort)?|fwd?|wg|rv|res|enc|tr|sv)\s?(\[\d+\]|\(\d+\))?\s?:", re.IGNORECASE)
_DESK_SUBJECT = re.compile(
    r"(new (customer )?message|new form submission|(chat|conversation) with)\b[^:?]*(:\d\d.{0,4})?$", re.I
)
_AUTOMATIC_SUBJECT = re.compile(
    _TAGS + r"(auto(matic|mated)?[ -]?(reply|response)|out of (the )?office( (auto ?)?reply)?|ooo|read receipt"
    r"|undeliver\w+ mail returned to sender|returned mail|(mail )?delivery status notification|mail delivery failed"
    r"|return receipt|respuesta autom[aá]tica|fuera de (la )?oficina|acuse de recibo|automatische antwort"
    r"|abwesenheits\w+|(lese|empfangs)bestätigung|réponse automatique) ?([:(\]]|- |re:|$)",
    re.IGNORECASE,
)
# A receipt's subject begins so, and so does a customer's: "Delivered: but nothing came". Only the body can tell.
_RECEIPT_SUBJECT = re.compile(
    _TAGS + r"(auto|(not )?read|delivered|undeliver\w+|delivery failed|accepted|declined|ausente|(no )?le[ií]do"
    r"|entregado|no se puede entregar|abwesend|(nicht )?gelesen|zugestellt|unzustellbar) ?:(?P<rest>.*)",
    re.IGNORECASE,
)
_RECEIPT_BODY = re.compile(
    r"\b(your message|(el|su|tu) mensaje|(ihre|deine) nachricht|recipients?|destinatarios?|empfänger\w*"
    r"|[45]\.\d\.\d+|mailbox|postfach|e-?mail account|out of (the )?office|fuera de la oficina|nicht im büro)\b",
    re.IGNORECASE,
)
_AUTOMATIC_BODY = re.compile(
    r"(.{0,80}\n+)?\W{0,9}(this is an? auto(mat\w+|-)|this (e-?mail|message) (was|is) (automatically|auto-?)"
    r"|your message\b[\s\S]{0,300}(was (read|deleted)|n.t (be )?delivered)"
    r"|est[ae] es una? (respuesta|mensaje|correo) autom"
    r"|dies ist eine automatisch|diese (e-?mail|nachricht) wurde automatisch)",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(  # a question about the earlier mail, or a word that points to it
    r"\?|\b(below|attached|forward\w*|receipt|confirmation|this (order|one|purchase)|abajo|adjunto|reenv[ií]\w+|recibo"
    r"|este pedido|unten|anbei|weitergeleitet\w*|beleg|quittung|diese[rn]? bestellung)\b",
    re.IGNORECASE,
)
_SOMETHING_ELSE = re.compile(
    r"\b(different|unrelated|(another|other|second|new) (order|purchase|parcel|matter)"
    r"|(otr|nuev)[oa] (pedido|compra|asunto|tema)|(andere|neue)\w? (bestellung|sache|thema))\b",
    re.IGNORECASE,
)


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
    if not own or _SOMETHING_ELSE.search(own):
        return ()
    subject = _DESK_TAG.sub("", decoded_subject(ticket.subject)).strip()
    return (subject, _each(ticket)[0][1]) if _LOOKS_BACK.search(own) else (subject,)


def _each(ticket: Ticket) -> list[tuple[Mail, str]]:
    first, *rest = ticket.parts or (ticket.message,)
    return [_read(ticket.subject, first), *(_read("", part) for part in rest)]


@lru_cache(maxsize=256)
def _read(subject: str, message: str) -> tuple[Mail, str]:
    """Today's mail, and the history."""
    subject = decoded_subject(subject)
    untagged = _DESK_TAG.sub("", subject).strip()
    new, old = split_history(decoded_body(message))
    if _is_automatic(subject, "\n".join(new).strip()):
        return Mail("", ""), ""
    meant = as_meant(new)
    today = "" if _REPLY.match(subject) or _REPLY.match(untagged) else untagged
    request = without_signature(without_frame(meant))
    title = "" if _DESK_SUBJECT.match(today) else today
    mail = Mail("\n".join([title, *request]).strip(), "\n".join([today, *meant]).strip())
    return mail, _DESK_TAG.sub("", "\n".join(old)[:2000])  # an order is named near the top, if at all


def _is_automatic(subject: str, body: str) -> bool:
    if _AUTOMATIC_SUBJECT.match(subject) or _AUTOMATIC_BODY.match(body):
        return True
    receipt = _RECEIPT_SUBJECT.match(subject)
    return bool(receipt and (body in receipt["rest"] or _RECEIPT_BODY.search(body[:300])))
