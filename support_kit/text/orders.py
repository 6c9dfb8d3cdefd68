"""Code proposes what might be an order number. A model then picks, from the words around each."""

import re
from collections.abc import Iterator, Sequence

from text_to_num import alpha2digit

from support_kit.decide import Candidate
from support_kit.text.answers import listed, words
from support_kit.text.language import LANGUAGES

CONTEXT = 60  # characters kept on each side of a candidate

# The whole run of digits counts, or none of it: half of a phone number is not an order.
_RUN = re.compile(r"(?:\b[^\W\d_]++(?: - |[ –-])?)?(?P<digits>\d+(?:(?: - |[ –-]|(?<=\b\d), (?=\d\b))\d+)*)")
_GLUED = re.compile(r"\b(order|pedido|orden|bestellung|bestellnummer|nr|no|nº)(?=\d)", re.IGNORECASE)
_OH = re.compile(r"(?<=\d)[ -]oh?\b", re.IGNORECASE)
_DOUBLE = re.compile(r"\b(double|triple) (\d)\b", re.IGNORECASE)
_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
_CLAUSE_END = re.compile(r"[,;!?\n]|\.\s+(?!\d)|\s[-–]\s|\b(?:but|sino|sondern)\b")
_NUMBER_SIGN = re.compile(r"\bno\.?[ :#]*$", re.IGNORECASE)


class Numbers:
    """Those that a message gives, denies and means. "Not 7730, 7731" and "7730, sorry, 7731" both mean 7731."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.given = {candidate.value for candidate in candidates}
        self.meant, self.denied = list[str](), set[str]()
        for candidate in candidates:
            since_last_number = words(re.split(r"\d", candidate.before)[-1])
            if listed("correction") & set(since_last_number):
                self.meant = []
            last_words = words(_CLAUSE_END.split(_NUMBER_SIGN.sub("", candidate.before))[-1])[-3:]
            if listed("negation") & set(last_words) and last_words[-1] not in listed("correction"):  # "no I mean 7731"
                self.denied.add(candidate.value)
            elif candidate.value not in self.meant:
                self.meant.append(candidate.value)


def find_orders(text: str, pattern: str = r"\d{4,6}", language: str = "en") -> list[Candidate]:
    """Everything that fits the store's pattern as it stands, or once it is put in digits and closed up."""
    text = _GLUED.sub(r"\1 ", text)
    found = [_candidate(text, match[0], *match.span(), pattern) for match in _whole(pattern).finditer(text)]
    known = {candidate.value for candidate in found}
    for version in [text, *_in_digits(text, language if language in LANGUAGES else "en")]:
        for candidate in _closed_up(version, pattern):
            if candidate.value not in known:
                known.add(candidate.value)
                found.append(candidate)
    return found


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


def _in_digits(text: str, language: str) -> list[str]:
    """ "Seven seven three oh" as "7 7 3 0". A hyphen may join one number ("seventy-seven") or part two ("six-four")."""
    versions = []
    for spelled in dict.fromkeys([text, _HYPHEN.sub(" ", text)]):
        if (digits := alpha2digit(spelled, language, threshold=0)) != spelled:
            digits = _DOUBLE.sub(lambda m: m[2] * (2 if m[1].lower() == "double" else 3), digits)
            versions.append(_OH.sub(" 0", _OH.sub(" 0", digits)))
    return versions


def _closed_up(text: str, pattern: str) -> Iterator[Candidate]:
    """Ids typed with spaces or hyphens that the pattern does not have, or without the hyphen that it has."""
    exact = _whole(pattern)
    for run in _RUN.finditer(text):
        end = run.end()
        for start in (run.start("digits"), run.start()):  # and then with the letters before it, as in "ab 20419"
            if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum() or exact.search(text, start, end):
                continue
            parts = re.findall(r"[^\W\d_]+|\d+", text[start:end])
            spellings = ["".join(parts), f"{parts[0]}-{''.join(parts[1:])}", "-".join(parts)]
            if value := next(filter(exact.fullmatch, spellings), None):
                yield _candidate(text, value, start, end, pattern)
                break


def _candidate(text: str, value: str, start: int, end: int, pattern: str) -> Candidate:
    value = next((case for case in (value.upper(), value.lower()) if re.fullmatch(pattern, case)), value)
    return Candidate(value, text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT])
