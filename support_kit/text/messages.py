"""What the customer wrote today. Earlier mail, a reply's subject and whatever a machine sent ask for nothing."""

import re
from functools import lru_cache
from typing import NamedTuple

from support_kit.files.mime import decoded_body, decoded_subject
from support_kit.records.tickets import Ticket
from support_kit.text.history import split_history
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
_AUTOMATIC_SUBJECT = re.compile(
    _TAGS
    + r"(auto(matic|mated)?[ -]?(reply|response)?|out of (the )?office( (auto ?)?reply)?|ooo|(not )?read( receipt)?"
    r"|delivered|undeliver\w+( mail returned to sender)?|returned mail|(mail )?delivery (status notification|failed)"
    r"|return receipt|accepted|declined|respuesta autom[aá]tica|fuera de (la )?oficina|ausente|(no )?le[ií]do"
    r"|entregado|no se puede entregar|acuse de recibo|automatische antwort|abwesen\w+|(nicht )?gelesen|zugestellt"
    r"|unzustellbar|(lese|empfangs)bestätigung|réponse automatique) ?([:(\]]|- |re:|$)",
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
    return _read(ticket.subject, ticket.message)[0]


def background(ticket: Ticket) -> tuple[str, ...]:
    """ "Re: order 7730" and a forwarded receipt are no request, but may be the only places that name the order."""
    mail, subject, history = _read(ticket.subject, ticket.message)
    if not mail.own or _SOMETHING_ELSE.search(mail.own):
        return ()
    return (subject, history) if _LOOKS_BACK.search(mail.own) else (subject,)


@lru_cache(maxsize=64)
def _read(subject: str, message: str) -> tuple[Mail, str, str]:
    """Today's mail, the subject, and the history."""
    subject, message = decoded_subject(subject), decoded_body(message)
    untagged = _DESK_TAG.sub("", subject).strip()
    new, old = split_history(message)
    if _AUTOMATIC_SUBJECT.match(subject) or _AUTOMATIC_BODY.match("\n".join(new)):
        return Mail("", ""), "", ""
    today = "" if _REPLY.match(subject) or _REPLY.match(untagged) else untagged
    mail = Mail("\n".join([today, *without_signature(new)]).strip(), "\n".join([today, *new]).strip())
    return mail, untagged, _DESK_TAG.sub("", "\n".join(old)[:2000])  # an order is named near the top, if at all
