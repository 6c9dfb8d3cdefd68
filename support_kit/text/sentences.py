"""Folding a text, and cutting it into sentences, clauses and parts."""

import re
import textwrap
import unicodedata
from functools import lru_cache

PART_CHARACTERS = 600

_ACCENTS = re.compile("[\u0300-\u036f]")
_DIGITS = str.maketrans("123456789’", "000000000'")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\D)|\n")
_AND = re.compile(r";|\s(?:\+|&|and|also|y|además|ademas|también|tambien|und|außerdem|ausserdem)\s", re.IGNORECASE)


@lru_cache(maxsize=64)  # rules and features all fold the same message
def fold(text: str) -> str:
    """Lower case, no accents, single spaces, and every digit a 0: one order number is as good as another."""
    text = text.casefold()
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(plain.translate(_DIGITS).split())


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def clauses(text: str, at: re.Pattern[str] = _AND, shortest: int = 2) -> list[str]:
    """The stretches that could each be a request: sentences, cut again `at` words such as "and"."""
    pieces = (piece.strip() for sentence in sentences(text) for piece in at.split(sentence))
    return [piece for piece in pieces if len(piece.split()) >= shortest]


def parts(text: str) -> list[str]:
    """Runs of whole sentences, each short enough that one sentence in it still shows. Nothing is left out."""
    if len(text) <= PART_CHARACTERS:
        return [text]
    found = [""]
    for sentence in sentences(text):
        for piece in textwrap.wrap(sentence, PART_CHARACTERS):
            if len(found[-1]) + len(piece) > PART_CHARACTERS:
                found.append("")
            found[-1] = f"{found[-1]} {piece}".strip()
    return found
