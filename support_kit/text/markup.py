"""What a message holds but its sender did not say: encodings, struck-out words, empty boxes, banners, chat lines."""

import email.policy
import quopri
import re
from contextlib import suppress

from support_kit.files.rich_text import plain_text
from support_kit.text.words import in_mail

_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060]")
_STRUCK = re.compile(r"~~[^~\s][^~\n]*(?<! )~~|(?:.[\u0335\u0336])+")
_TICKED = r"[☑☒✅✔✓]\ufe0f?|\[[xX✓]\]|\([xX]\)"
_UNTICKED = re.compile(rf"(?:[☐⬜]|\[ \]|\( \)|^\W{{0,3}}\[_?\]).*?(?={_TICKED}|$)")
_SPEAKER = re.compile(r"(?P<time>[(\[]?[\d/., -]{0,12}\d:[\d:]{2,5}[ APM)\]]{1,5})?(?P<name>[^\W\d][\w .()'-]{0,30}): ")


def decoded_subject(subject: str) -> str:
    if "=?" in subject and len(subject) < 2000:  # no header is longer, and the parser is slow on one that is
        subject = str(email.policy.default.header_factory("subject", " ".join(subject.split())))
    return "\n".join(as_meant([_repaired(subject)]))


def decoded_body(body: str) -> str:
    """A body that an export left as it travelled. What cannot be decoded stays as it came."""
    body = body.replace("\r\n", "\n").strip()
    with suppress(ValueError, LookupError, RecursionError, AttributeError):
        if body.isascii() and body.lower().startswith(("content-type:", "mime-version:")):
            mail = email.message_from_string(body, policy=email.policy.default)
            body = mail.get_body(("plain", "html")).get_content()  # type: ignore[union-attr]
        elif re.search("=[C-F][0-9A-F]=[89AB][0-9A-F]", body):  # a letter of UTF-8, as quoted-printable writes it
            body = quopri.decodestring(body.encode()).decode()
        body = plain_text(body)
    return _repaired(body)


def _repaired(text: str) -> str:
    """Mends "FÃ¼r", "&uuml;" and full-width digits."""
    import ftfy

    return _UNSEEN.sub("", ftfy.fix_text(text, uncurl_quotes=False)).strip()


def as_meant(lines: list[str]) -> list[str]:
    """The lines less what was struck out, left unticked, merely reacted to, or said by the other side of a chat."""
    if in_mail(r"\W{0,9}<reaction>").fullmatch(" ".join(lines).strip()):
        return []
    lines = _STRUCK.sub("", "\n".join(_customers_side(lines))).split("\n")
    return [re.sub(rf"^\W{{0,3}}?({_TICKED}) ", "", _UNTICKED.sub("", line)) for line in lines]


def _customers_side(lines: list[str]) -> list[str]:
    """A transcript has two speakers or more, and one of them is known to be staff or to be the customer."""
    turns = [_SPEAKER.match(line) for line in lines]
    names = {turn["name"] for turn in turns if turn}
    staff = set(filter(in_mail("<staff>").search, names))
    theirs = set(filter(in_mail("<customer>").fullmatch, names))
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
    lines = [line for line in lines if not in_mail(r"\W{0,9}<banner>.{0,160}").fullmatch(line)]
    label, field = in_mail("^<form text> ?: ?"), in_mail(r"(\w+ )?<form field>( \w+)? ?:.{0,80}")
    start = next((row for row, line in enumerate(lines) if label.match(line)), 0)
    above = [line for line in lines[:start] if not field.fullmatch(line)]
    if above == lines[:start]:  # no field stands above the message, so this is no form
        return lines
    rest = [*above, label.sub("", lines[start]), *lines[start + 1 :]]
    return [line for line in rest if not in_mail("[^:]{1,80}: ?(no|nein|false|unchecked)").fullmatch(line)]
