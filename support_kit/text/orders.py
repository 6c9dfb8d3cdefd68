"""Code proposes what might be an order number. A model then picks, from the words around each."""

import re
from functools import cache

from text_to_num import alpha2digit

from support_kit.decide import Candidate
from support_kit.text.language import LANGUAGES

CONTEXT = 60  # characters kept on each side of a candidate
MAX_PIECES = 12  # "7 7 3 0" has four

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_GLUED = re.compile(r"\b(order|pedido|orden|bestellung|bestellnummer|nr|no|nº)(?=\d)", re.IGNORECASE)
_OH = re.compile(r"(?<=\d)[ -]oh?\b", re.IGNORECASE)
_DOUBLE = re.compile(r"\b(double|triple) (\d)\b", re.IGNORECASE)
_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")


def find_orders(text: str, pattern: str = r"\d{4,6}", language: str = "en") -> list[Candidate]:
    """Everything that fits the store's pattern as it stands, or once it is put in digits and closed up."""
    text = _GLUED.sub(r"\1 ", text)
    exact = _compiled(pattern)
    found = [_candidate(text, m[0], *m.span(), pattern) for m in exact.finditer(text)]
    known = {candidate.value for candidate in found}
    for version in dict.fromkeys([text, *_in_digits(text, language if language in LANGUAGES else "en")]):
        for candidate in _closed_up(version, pattern):
            if candidate.value not in known:
                known.add(candidate.value)
                found.append(candidate)
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


def _in_digits(text: str, language: str) -> list[str]:
    """ "Seven seven three oh" as "7 7 3 0". A hyphen may join one number ("seventy-seven") or part two ("six-four")."""
    versions = []
    for spelled in dict.fromkeys([text, _HYPHEN.sub(" ", text)]):
        if (digits := alpha2digit(spelled, language, threshold=0)) != spelled:
            digits = _DOUBLE.sub(lambda m: m[2] * (2 if m[1].lower() == "double" else 3), digits)
            versions.append(_OH.sub(" 0", _OH.sub(" 0", digits)))
    return versions


def _closed_up(text: str, pattern: str) -> list[Candidate]:
    """Ids typed with spaces or hyphens that the pattern does not have, or without the hyphen that it has."""
    exact = _compiled(pattern)
    pieces = list(_PIECE.finditer(text))
    found = []
    start = 0
    while start < len(pieces):
        if not pieces[start][0].isdigit():
            start += 1
            continue
        # The whole run of digits counts, or none of it: half of a phone number is not an order.
        end = start + 1
        while end < len(pieces) and pieces[end][0].isdigit() and _joined(text, pieces[end - 1], pieces[end]):
            end += 1
        runs = [pieces[start:end]]
        if start and _joined(text, pieces[start - 1], pieces[start]):
            runs.append(pieces[start - 1 : end])  # with the letters before it, as in "ab 20419"
        for run in runs if end - start <= MAX_PIECES else ():
            first, last = run[0].start(), run[-1].end()
            if text[first - 1 : first].isalnum() or text[last : last + 1].isalnum() or exact.search(text, first, last):
                continue
            parts = [piece[0] for piece in run]
            spellings = ["".join(parts), f"{parts[0]}-{''.join(parts[1:])}", "-".join(parts)]
            if value := next((spelling for spelling in spellings if exact.fullmatch(spelling)), None):
                found.append(_candidate(text, value, first, last, pattern))
                break
        start = end
    return found


def _joined(text: str, left: re.Match[str], right: re.Match[str]) -> bool:
    gap = text[left.end() : right.start()]
    return gap in ("", " ", "-", "–", " - ") or (gap == ", " and len(left[0]) == len(right[0]) == 1)


def _candidate(text: str, value: str, start: int, end: int, pattern: str) -> Candidate:
    value = next((case for case in (value.upper(), value.lower()) if re.fullmatch(pattern, case)), value)
    return Candidate(value, text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT])
