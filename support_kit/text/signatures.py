"""A mail without what stands under every mail of its sender: sign-off, contact details and small print."""

import re

from support_kit.text.language import everyday_words
from support_kit.text.sentences import sentences
from support_kit.text.words import in_mail

_SIGN_OFF = "<sign-off>[,.!]?"
_DEVICE = r"\b<sent from>( <device>\b)+"
_FULL_NAME = re.compile(r"(Dr\. )?[A-ZÀ-Ý][a-zß-ÿ]+( [A-ZÀ-Ý][a-zß-ÿ-]+){1,2}($|,| \|)")
_CONTACT = r"\d{3,}|@|\||www\.|<street>"
_ADDRESS = re.compile(r"(?<!\S)(?:(?i:tel|phone|mobile?|móvil|fax)[.: ]+(?=[+(\d])|(?:\S*[@\d|]|www\.)\S*)")
_NAMES_AN_ORDER = r"<order>|#|^[a-z_-]*\d{3,6}$"


def without_signature(lines: list[str]) -> list[str]:
    """After a sign-off, drop names and contact details. A sentence or a P.S. may be a request, so it stays."""
    lines = [line.strip() for line in lines if not in_mail(f"{_DEVICE}|<company>.*").fullmatch(line.strip())]
    lines = lines[:1] + [rest for line in lines[1:] if (rest := _without_small_print(line)) or not line]
    kept: list[str] = []
    sign_off, is_signed = "", False
    for line in _without_address_block(lines):
        if in_mail(r"p\.? ?[sd]\b").match(line):
            sign_off, is_signed = "", False
        if not sign_off and in_mail(_SIGN_OFF).fullmatch(line) and any(kept):
            sign_off = line
        elif sign_off and _is_detail(line):
            is_signed = is_signed or line.istitle()
        # Below the name, a job title or a slogan asks nothing and does not speak of its writer.
        elif sign_off != "--" and (not is_signed or in_mail(f"<own voice>|<request>|{_NAMES_AN_ORDER}").search(line)):
            kept.append(line)
    return kept


def _without_small_print(line: str) -> str:
    """A server may join its footer to the customer's line, whose words stay."""
    disclaimer = in_mail("<disclaimer>").search(line)
    words = set(in_mail("<small print>").findall(line.lower()))
    if not (disclaimer or len(words) > 2 or in_mail("<printing>").search(line)):
        return line
    start = disclaimer.start() if disclaimer else len(line)
    rest = sentences(line[:start]) + sentences(line[start:])[1:]
    is_footer = in_mail("<small print>|<this message>").search
    return " ".join(each for each in rest if in_mail("<own voice>").search(each) or not is_footer(each))


def _without_address_block(lines: list[str]) -> list[str]:
    """A last paragraph that opens with a full name and holds nothing but contact details needs no sign-off."""
    start = max((row + 1 for row, line in enumerate(lines[:-1]) if not line), default=0)
    block = lines[start:]
    if not (start and _FULL_NAME.match(block[0]) and all(map(_is_detail, block))):
        return lines
    details = in_mail(_CONTACT).findall(" ".join(block))  # one number alone may be an order's, beside a product's name
    return lines[:start] if len(details) > 1 or (details and not details[0].isdigit()) else lines


def _is_detail(line: str) -> bool:
    size = len(line.split())
    is_short = not size or (size <= 6 and line.istitle()) or (size <= 10 and in_mail(_CONTACT).search(line))
    return bool(is_short) and not in_mail(_NAMES_AN_ORDER).search(line)


def unsigned(own: str, whole: str) -> str:
    """All that the sender wrote, less what is known to be a name, an address or small print. Any other word stays."""
    request = set(sentences(own))
    signed = in_mail(r"\b<sign-off>,?\s+(?P<name>\w+( \w+)?)\.?$").search(own)
    if signed and _is_name(signed["name"]):
        own = own[: signed.start("name")]
    lines = [in_mail(_DEVICE).sub("", _without_small_print(line)) for line in whole.splitlines()]
    rest = [_ADDRESS.sub("", each) for each in sentences("\n".join(lines)) if each not in request and each not in own]
    return "\n".join([own, *(each for each in rest if not (_is_name(each) or in_mail(_SIGN_OFF).fullmatch(each)))])


def _is_name(text: str) -> bool:
    """A name has capitals, and most of its words are no everyday ones: "Dana Fox", but not "Keep It"."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    everyday = sum(word.lower() in everyday_words() for word in words)
    return all(word[0].isupper() for word in words if len(word) > 3) and 2 * everyday < max(len(words), 1)
