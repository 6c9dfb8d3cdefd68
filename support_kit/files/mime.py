"""A subject or a body that an export left as it travelled, as the text that its reader saw."""

import base64
import email.policy
import quopri
import re
from contextlib import suppress

import ftfy

from support_kit.files.html import plain_text

_REPAIRS = ftfy.TextFixerConfig(uncurl_quotes=False, explain=False)
_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060]")
_MIME_HEADER = re.compile(r"^content-(type: *(text|multipart)/|transfer-encoding:)", re.IGNORECASE | re.MULTILINE)
_BOUNDARY = re.compile(r"--(\S{1,70})\ncontent-", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/\n]{16,}={0,2}")
_ESCAPE = re.compile(r"=(?:[A-F][0-9A-F]|[0-9][A-F]|20$)|\S ?=\n", re.MULTILINE)  # "order=20481" has none
_PLAIN_EQUALS = re.compile(r"=(?![0-9A-F]{2}|$)|[?&]\w{1,30}=(?!3D|[C-F]|$)", re.MULTILINE)


def decoded_subject(subject: str) -> str:
    if "=?" in subject and len(subject) < 2000:  # no header is longer, and the parser is slow on one that is
        subject = str(email.policy.default.header_factory("subject", " ".join(subject.split())))
    return _repaired(subject)


def decoded_body(body: str) -> str:
    """What cannot be decoded stays as it came."""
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
            packed = str(part["content-transfer-encoding"]).lower() in ("base64", "quoted-printable")
            return str(part.get_content() if packed and body.isascii() else part.get_payload())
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
    return _UNSEEN.sub("", ftfy.fix_text(text, _REPAIRS)).strip()
