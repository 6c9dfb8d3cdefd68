"""What a message holds but its sender did not say: encodings, struck-out words, empty boxes, banners, chat lines."""

import base64
import email.policy
import quopri
import re
from contextlib import suppress

from support_kit.files.html import plain_text
from support_kit.files.mail import text_of

_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060]")
_MIME_HEADER = re.compile(r"^content-(type: *(text|multipart)/|transfer-encoding:)", re.IGNORECASE | re.MULTILINE)
_BOUNDARY = re.compile(r"--(\S{1,70})\ncontent-", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/\n]{16,}={0,2}")
_ESCAPE = re.compile(r"=(?:[A-F][0-9A-F]|[0-9][A-F]|20$)|\S ?=\n", re.MULTILINE)  # "order=20481" has none
_PLAIN_EQUALS = re.compile(r"=(?![0-9A-F]{2}|$)|[?&]\w{1,30}=(?!3D|[C-F]|$)", re.MULTILINE)

_STRUCK = re.compile(r"~~[^~\s][^~\n]*(?<! )~~|(?:.[\u0335\u0336])+")
_TICKED = r"[☑☒✅✔✓]\ufe0f?|\[[xX✓]\]|\([xX]\)"
_UNTICKED = re.compile(rf"(?:[☐⬜]|\[ \]|\( \)|^\W{{0,3}}\[_?\]).*?(?={_TICKED}|$)")
_REACTION = re.compile(
    r"\W*(liked|loved|disliked|laughed at|emphasi[sz]ed|questioned|reacted \S{1,9} to|le (gust|encant)[óa]"
    r"|gefällt( mir)?):? [\"“„«].*[\"”“»]"
    r"|.{0,60} (reacted (via \w+|to your message)|reaccionó a tu mensaje|hat auf deine nachricht reagiert)\W*",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"(?P<time>[(\[]?[\d/., -]{0,12}\d:[\d:]{2,5}[ APM)\]]{1,5})?(?P<name>[^\W\d][\w .()'-]{0,30}): ")
_STAFF = re.compile(r"\b(agente?|(chat)?bot|assistant|asistente|operator|mitarbeiter(in)?|support(?=\)))\b", re.I)
_CUSTOMER = re.compile(r"customer|visitor|me|user|cliente|kunde|kundin|besucher", re.IGNORECASE)
_BANNER = re.compile(
    r"\W*((caution|warning|achtung|vorsicht|warnung|precaución|atención|aviso|external( e-?mail| sender)?)[:!\]]"
    r".{0,20}\b(e-?mail|message|nachricht|correo|mensaje)\b.{0,40}\b(outside|extern\w*|außerhalb|fuera de)\b"
    r"|this (e-?mail|message) (originated|came) from outside|you don.t often get e-?mail from"
    r"|this is a follow-up to your previous request #\d+|(this e-?mail was )?sent \w+ (the|a) contact form).{0,160}",
    re.IGNORECASE,
)
FORM_TEXT = re.compile(r"((your )?message( body)?|body|comments?|(ihre )?nachricht|mensaje|comentario) ?: ?", re.I)
_FORM_FIELD = re.compile(
    r"(\w+ )?(name|nombre|e-?mail|correo|from|phone|tel\w*|date|datum|fecha|country|land|país)( \w+)? ?:.{0,80}"
    r"|you (have|received) a new message.{0,80}",
    re.IGNORECASE,
)
_FORM_NO = re.compile(r"[^:]{1,80}: ?(no|nein|false|unchecked)", re.IGNORECASE)


def decoded_subject(subject: str) -> str:
    if "=?" in subject and len(subject) < 2000:  # no header is longer, and the parser is slow on one that is
        subject = str(email.policy.default.header_factory("subject", " ".join(subject.split())))
    return "\n".join(as_meant([_repaired(subject)]))


def decoded_body(body: str) -> str:
    """A body that an export left as it travelled. What cannot be decoded stays as it came."""
    body = body.replace("\r\n", "\n").strip()
    with suppress(ValueError, LookupError, RecursionError):
        body = _unpacked(body)
    with suppress(ValueError):
        body = plain_text(body)
    return _repaired(body)


def _unpacked(body: str) -> str:
    if boundary := _BOUNDARY.match(body):
        body = f'Content-Type: multipart/mixed; boundary="{boundary[1]}"\n\n{body}'
    if _MIME_HEADER.search(body.partition("\n\n")[0]):
        mail = email.message_from_string(body, policy=email.policy.default)
        if mail.keys() and (part := mail.get_body(("plain", "html"))):
            return text_of(mail) if body.isascii() else str(part.get_payload())
    if _BASE64.fullmatch(body) and " " in (text := base64.b64decode(body).decode()):
        return text
    if _ESCAPE.search(body) and not _PLAIN_EQUALS.search(body):
        raw = quopri.decodestring(body.encode())
        with suppress(UnicodeDecodeError):
            return raw.decode()
        return raw.decode("windows-1252")
    return body


def _repaired(text: str) -> str:
    """Mends "FÃ¼r", "&uuml;" and full-width digits."""
    import ftfy

    return _UNSEEN.sub("", ftfy.fix_text(text, uncurl_quotes=False)).strip()


def as_meant(lines: list[str]) -> list[str]:
    """The lines less what was struck out, left unticked, merely reacted to, or said by the other side of a chat."""
    if _REACTION.fullmatch(" ".join(lines).strip()):
        return []
    lines = _STRUCK.sub("", "\n".join(_customers_side(lines))).split("\n")
    return [re.sub(rf"^\W{{0,3}}?({_TICKED}) ", "", _UNTICKED.sub("", line)) for line in lines]


def _customers_side(lines: list[str]) -> list[str]:
    """A transcript has two speakers or more, and one of them is known to be staff or to be the customer."""
    turns = [_SPEAKER.match(line) for line in lines]
    names = {turn["name"] for turn in turns if turn}
    theirs = {name for name in names if _CUSTOMER.fullmatch(name)}
    staff = {name for name in names if _STAFF.search(name)}
    if theirs and all(turn["time"] for turn in turns if turn):
        staff = names - theirs
    if not staff or staff == names:
        return lines
    kept, is_staff = [], False
    for line, turn in zip(lines, turns, strict=True):
        if turn or not line.strip():
            is_staff = bool(turn and turn["name"] in staff)
        if not is_staff:
            kept.append(line[turn.end() :] if turn else line)
    return kept


def without_frame(lines: list[str]) -> list[str]:
    """The lines less a mail server's banner, and less the fields that a contact form puts around the message."""
    lines = [line for line in lines if not _BANNER.fullmatch(line)]
    start = next((row for row, line in enumerate(lines) if FORM_TEXT.match(line)), 0)
    if not any(map(_FORM_FIELD.fullmatch, lines[:start])):
        return lines
    above = [line for line in lines[:start] if not _FORM_FIELD.fullmatch(line)]
    rest = [*above, FORM_TEXT.sub("", lines[start], count=1), *lines[start + 1 :]]
    return [line for line in rest if not _FORM_NO.fullmatch(line)]
