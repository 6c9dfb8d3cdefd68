"""The words that the agent's code knows, in three languages. They are all in scenarios/words.toml."""

import re
import tomllib
from functools import cache
from typing import Any

from support_kit.base import SCENARIOS

WORDS: dict[str, Any] = tomllib.loads((SCENARIOS / "words.toml").read_text(encoding="utf-8"))
CHECK = WORDS["check"]


def lines_of(entry: str) -> list[str]:
    return [line for line in entry.splitlines() if line and not line.startswith("# ")]


def either(entry: str) -> str:
    return f"(?:{'|'.join(lines_of(entry))})"


@cache
def in_mail(shape: str) -> re.Pattern[str]:
    """A regular expression in which `<sign-off>` stands for any of the phrases that [mail] lists under that name."""
    for name, entry in WORDS["mail"].items():
        shape = shape.replace(f"<{name}>", either(entry))
    return re.compile(shape, re.IGNORECASE)


@cache
def wording(name: str, table: str = "") -> re.Pattern[str]:
    """An entry of [check], or of a table in it, as one pattern of whole words."""
    entry = CHECK[table][name] if table else CHECK[name]
    return re.compile(rf"(?<!\w){either(entry)}(?!\w)".replace("…", r"\b[^,]{0,60}?(?<!\w)"))
