"""What one cell says: a text, a list, a yes or a no."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, time

from support_kit.files.html import plain_text, struck
from support_kit.files.values import to_id, to_label

_YES = {"yes", "y", "true", "t", "1", "x", "ja", "j", "wahr", "si", "sí", "verdadero"}
_NO = {"no", "n", "false", "f", "0", "nein", "falsch", "falso"}
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[,. ']\d{3}){1,4}")
_ADDRESS = re.compile(r"[<(](?:mailto:)?([^\s<>()@]{1,200}@[^\s<>()@]{1,200})[>)]")


def to_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, dict):
        inside = ", ".join(map(str, value))[:80]
        raise ValueError(f"expected text, not an object of: {inside}. Give --column the dotted path to the text.")
    if isinstance(value, bool) or not isinstance(value, str | int | float | date | time):
        raise ValueError(f"expected text, not {str(value)[:40]}.")
    text = value if isinstance(value, str) else str(value).removesuffix(".0")
    text = text.encode(errors="replace").decode()  # half an emoji cannot be stored or printed
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()


def to_message(value: object) -> str:
    is_rich = isinstance(value, dict) and value.get("type") == "doc"
    return unicodedata.normalize("NFC", to_text(_rich_text(value)) if is_rich else plain_text(to_text(value)))


def _rich_text(node: object) -> str:
    """Jira keeps a text as a tree of paragraphs, lists and quotes."""
    if not isinstance(node, dict) or not isinstance(inside := node.get("content", []), list):
        raise ValueError(f"expected a part of a rich text, not {str(node)[:40]}.")
    if "content" not in node:
        shown = attrs if isinstance(attrs := node.get("attrs"), dict) else {}  # a mention, an emoji or a link
        text = node.get("text") or shown.get("text") or shown.get("url") or ""
        if "'strike'" in str(node.get("marks")):
            return struck(str(text))
        return "\n" if node.get("type") == "hardBreak" else str(text)
    mark = {"blockquote": "> ", "taskItem": "☐ " if "TODO" in str(node.get("attrs")) else ""}.get(str(node.get("type")))
    return "".join(f"{mark or ''}{line}\n" for line in "".join(map(_rich_text, inside)).splitlines())


def to_address(value: object) -> str:
    """`Jo <jo@example.com>` is the address. With two addresses it is neither, and stays as it is."""
    text = to_text(value)
    found = _ADDRESS.findall(text)
    return str(found[0]) if len(found) == 1 else text.removeprefix("mailto:")


def to_list(value: object, separators: str = r"[,;|\n]") -> list[str]:
    """A JSON list, or a cell such as `a, b` or `['a', 'b']`."""
    items = value if isinstance(value, Collection) and not isinstance(value, str | dict) else [value]
    parts = (part for item in items for part in re.split(separators, to_text(item)))
    return [item for part in parts if (item := part.strip().strip("[]()'\"- "))]


def to_ids(value: object) -> list[str]:
    """A spreadsheet may have taken a lone id for a number, and written it as 40,718 or 40718.0."""
    if isinstance(value, str):
        value = unicodedata.normalize("NFKC", value).strip()
        value = re.sub(r"\D", "", value) if _GROUPED_NUMBER.fullmatch(value) else to_id(value)
    ids = [str(to_id(one.removeprefix("#"))) for one in to_list(value, r"[,;|\n]|(?<=\d{4}) (?=#?\d{4})")]
    if wrong := [one for one in ids if not re.fullmatch(r"\w[\w ./-]*", one)]:
        raise ValueError(f"{wrong[0][:40]!r} is not an id.")
    return [one for one in ids if one.lower() not in ("none", "n/a", "nan")]


def to_boolean(value: object) -> bool:
    text = str(value).strip()
    word = str(to_label(text.removesuffix(".0")))
    if word not in _YES | _NO:
        raise ValueError(f"{text[:40]!r} is neither yes nor no.")
    return word in _YES
