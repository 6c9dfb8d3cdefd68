"""The words that the agent's code knows, in three languages. They are all in scenarios/words.toml."""

import re
import tomllib
from functools import cache
from typing import Any

from support_kit.base import SCENARIOS

WORDS: dict[str, Any] = tomllib.loads((SCENARIOS / "words.toml").read_text(encoding="utf-8"))


def lines_of(entry: str) -> list[str]:
    return [line for line in entry.splitlines() if line and not line.startswith("# ")]


@cache
def in_mail(shape: str) -> re.Pattern[str]:
    """A regular expression in which `<sign-off>` stands for any of the phrases that [mail] lists under that name."""
    for name, entry in WORDS["mail"].items():
        shape = shape.replace(f"<{name}>", f"(?:{'|'.join(lines_of(entry))})")
    return re.compile(shape, re.IGNORECASE)
