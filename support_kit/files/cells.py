"""What one cell says: a text, a list, a yes or a no."""

import re
import unicodedata
from datetime import date, time

from support_kit.files.html import plain_text
from support_kit.files.rows import is_blank, key_of
from support_kit.files.values import to_id

_YES = {"yes", "y", "true", "t", "1", "x", "ja", "j", "wahr", "si", "verdadero"}
_NO = {"no", "n", "false", "f", "0", "nein", "falsch", "falso"}
_ADDRESS = re.compile(r"[<(](?:mailto:)?([^\s<>()@]{1,200}@[^\s<>()@]{1,200})[>)]")


def to_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float | date | time):
        raise ValueError(f"expected text, not {str(value)[:40]}.")
    text = value if isinstance(value, str) else str(to_id(str(value)))
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def to_message(value: object, limit: int) -> str:
    text = plain_text(to_text(value))
    if len(text) > limit:
        raise ValueError(f"{len(text):,} characters is over the limit of {limit:,}.")
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def to_address(value: object) -> str:
    """`Jo <jo@example.com>` is the address. With two addresses it is neither, and stays as it is."""
    text = to_text(value)
    found = _ADDRESS.findall(text)
    return str(found[0]) if len(found) == 1 else text.removeprefix("mailto:")


def to_list(value: object, separators: str = r"[,;|\n]") -> list[str]:
    """A JSON list, or a cell such as `a, b` or `['a', 'b']`."""
    if isinstance(value, list | tuple | set):
        return [to_text(item) for item in value if not is_blank(item)]
    parts = re.split(separators, str(to_id(to_text(value))))
    return [item for part in parts if (item := part.strip().strip("[]()'\" "))]


def to_boolean(value: object) -> bool:
    word = key_of(text := str(to_id(str(value))))
    if word not in _YES | _NO or not text[0].isalnum() or "." in text[:-1]:
        raise ValueError(f"{text[:40]!r} is neither yes nor no.")
    return word in _YES
