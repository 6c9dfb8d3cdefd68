"""Printing that keeps a customer's text as text."""

import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """A customer's message must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(text: object = "") -> None:
    print(safe(text), flush=True)


def warn(text: object) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    return " ".join(text.split())


def quoted(text: str) -> str:
    """With a bar before each line, so that no line of a customer's can pass for one of ours."""
    return "\n".join(f"  | {line}" for line in text.splitlines())
