"""Cutting a text into sentences, clauses and parts."""

import re
import textwrap

PART_CHARACTERS = 600

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\D)|\n")
_AND = re.compile(r";|\s(?:and|also|y|además|ademas|también|tambien|und|außerdem|ausserdem)\s", re.IGNORECASE)


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def clauses(text: str) -> list[str]:
    """The stretches that could each be a request: sentences, cut again at words such as "and"."""
    return [piece.strip() for sentence in sentences(text) for piece in _AND.split(sentence) if len(piece.split()) > 1]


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
