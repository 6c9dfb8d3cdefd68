"""Printing that keeps a customer's text as text."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """A customer's message must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines:
        print(safe(line), flush=True)


def warn(*lines: str) -> None:
    for line in lines:
        print(safe(line), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str) -> str:
    """With a bar before each line, so that no line of a customer's can pass for one of ours."""
    return "\n".join(f"  | {line}" for line in text.splitlines())


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def table(rows: Iterable[Mapping[Any, object]], sideways: bool = False) -> str:
    """Sideways, each row becomes a column."""
    import pandas as pd

    frame = pd.DataFrame({name: _cell(value) for name, value in row.items()} for row in rows).fillna("-")
    return frame.T.to_string(header=False) if sideways else frame.to_string(index=False)


def _cell(value: object) -> str:
    if isinstance(value, Counter):
        return counted(value) or "-"
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
