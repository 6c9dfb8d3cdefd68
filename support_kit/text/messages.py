"""What the customer wrote this time, without quoted history, signature or legal footer."""

import re
from typing import NamedTuple

from quotequail import quote

from support_kit.agent.tickets import Ticket
from support_kit.text.sentences import sentences
from support_kit.text.wording import takes_back

_REPLY_SUBJECT = re.compile(r"\s*(re|aw|antw|fwd?|wg|rv)\s?:", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(--|(best |kind |warm )?regards|best( wishes)?|(yours )?sincerely|cheers|(many )?thanks|thank you"
    r"|(un )?saludos?( cordiales)?|atentamente|(muchas )?gracias"
    r"|(mit )?(freundlichen?|besten?|viele|liebe) grü(ß|ss)en?|gruß|mfg|lg|vg|danke)[,.!]?",
    re.IGNORECASE,
)
_SENT_FROM = re.compile(r"(sent from|get outlook for|enviado desde|von meinem|gesendet von) [\w ]{1,30}", re.IGNORECASE)
_DISCLAIMER = re.compile(
    r"if you (are not the intended recipient|(have )?received this (e-?mail|message) in error)"
    r"|si (usted )?(no es el destinatario|ha recibido este (mensaje|correo)( electrónico)? por error)"
    r"|(wenn|falls|sollten|sofern|haben|sind) sie "
    r"(nicht der (richtige|beabsichtigte) (adressat|empfänger)|diese (e-?mail|nachricht) irrtümlich)",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"confiden[tc]ial|privileg|recipient|addressee|sender|prohib|authori[sz]|attachment|virus|liab"
    r"|this (e-?mail|message)|destinatari|remitente|autoriza|adjunt|este (mensaje|correo)"
    r"|vertraulich|empfänger|adressat|absender|unbefugt|gestattet|untersagt|diese[rs]? (e-?mail|nachricht)",
    re.IGNORECASE,
)
_FULL_NAME = re.compile(r"(Dr\. )?[A-ZÀ-Ý][a-zß-ÿ]+( [A-ZÀ-Ý][a-zß-ÿ-]+){1,2}($|,| \|)")
_DETAILS = re.compile(
    r"\b\d{5}\b|\b\d{3,4}[ -]\d{3,4}|@|\||\b(St|Street|Ave|Rd|Road|Apt|Tel|Calle)\b|\bC/|stra(ß|ss)e\b"
)
_BARE_ID = re.compile(r"[A-Za-z_-]*\d{3,6}")
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b", re.IGNORECASE)
_CONTACT = re.compile(r"@|www\.|\||\d{3}")
_ORDER_WORD = re.compile(r"order|pedido|bestell|#", re.IGNORECASE)


class Mail(NamedTuple):
    own: str  # the request: the subject and the message, less signature and footer
    whole: str  # all that the sender wrote today, signature and footer included


def own_words(ticket: Ticket) -> str:
    """The subject and the message, less everything that is not the customer's request today."""
    return read_mail(ticket).own


def read_mail(ticket: Ticket) -> Mail:
    message = ticket.message.replace("\r\n", "\n").replace("\r", "\n").strip()
    lines = message.split("\n")
    new = _without_history(lines) if len(lines) > 1 else lines
    # Above quoted history, "Re: Charged twice" is history too.
    subject = "" if new != lines and _REPLY_SUBJECT.match(ticket.subject) else ticket.subject.strip()
    return Mail("\n".join([subject, *_without_signature(new)]).strip(), "\n".join([subject, *new]).strip())


def _without_history(lines: list[str]) -> list[str]:
    # No header is this long, and the library's patterns are slow on long lines.
    probe = "\n".join(line.strip() if len(line) < 250 else "..." for line in lines)
    parts = quote(probe, limit=len(lines) + 1, quote_intro_line=True)
    start = len(lines) - (parts[1][1].count("\n") + 1 if len(parts) > 1 else 0)
    new, rest = lines[:start], lines[start:]
    marked = [row for row, line in enumerate(rest) if line.lstrip().startswith(">")]
    if marked and marked[0] <= 3:  # the history is marked line by line, so replies may stand between and below it
        new += rest[marked[0] :]
    return [line for line in new if not line.lstrip().startswith(">")]


def _without_signature(lines: list[str]) -> list[str]:
    """After a sign-off, drop names and contact details. A sentence or a P.S. may be a request, so it stays."""
    kept: list[str] = []
    sign_off = None
    lines = [line.strip() for line in lines]
    lines = lines[:1] + [rest for line in lines[1:] for rest in _without_footer(line)]
    for line in _without_address_block(lines):
        if sign_off is None and any(kept) and _SIGN_OFF.fullmatch(line):
            sign_off = line
        elif _POSTSCRIPT.match(line):
            kept.append(line)
            sign_off = None
        else:
            signature = _SENT_FROM.fullmatch(line) or sign_off == "--" or (sign_off and _is_detail(line))
            if not signature or takes_back(line):  # second thoughts count wherever they stand
                kept.append(line)
    return kept


def _without_footer(line: str) -> list[str]:
    """A mail server may add its legal footer to the customer's last line, so only the footer's sentences go."""
    if not (found := _DISCLAIMER.search(line)):
        return [line]
    others = sentences(line[: found.start()]) + sentences(line[found.start() :])[1:]
    # Footers ask the reader to "disregard" the message, which is no second thought of the customer's.
    own = [
        each for each in others if not _SMALL_PRINT.search(each) or takes_back(each.lower().replace("disregard", ""))
    ]
    return [" ".join(own)] if own else []


def _without_address_block(lines: list[str]) -> list[str]:
    """A last paragraph that opens with a full name and holds nothing but contact details needs no sign-off."""
    start = max((row + 1 for row, line in enumerate(lines[:-1]) if not line), default=0)
    block = lines[start:]
    if not (start and _FULL_NAME.match(block[0]) and all(map(_is_detail, block))) or any(map(takes_back, block)):
        return lines
    # A product's name beside its order number looks much the same, so one number is not enough.
    details = _DETAILS.findall(" ".join(block))
    return lines[:start] if len(details) > 1 or (details and not re.search(r"\d", "".join(block))) else lines


def _is_detail(line: str) -> bool:
    words = line.split()
    if _ORDER_WORD.search(line) or _BARE_ID.fullmatch(line):
        return False
    return (len(words) <= 6 and line.istitle()) or (len(words) <= 10 and bool(_CONTACT.search(line))) or not words
