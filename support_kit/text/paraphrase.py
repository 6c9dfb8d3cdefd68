"""Whether a reply keeps to its source. This compares the first letters of words, and sees only plain departures."""

import re
from collections.abc import Iterator
from functools import cache

from support_kit.base import SCENARIOS
from support_kit.text.claims import MONTHS, WEEKDAYS
from support_kit.text.deeds import Deed, clauses_of, folded_sentences, wording, wordings

# So many unknown words make a clause a statement. One is a turn of phrase, and the list knows fewest outside English.
STRANGE_WORDS = {"en": 2, "es": 3, "de": 3}

_SMALL = re.compile(
    r"that|this|with|your|have|will|also|from|them|they|there|just|each|every|offer|para|como|cada|tambi|puede|est[aeo]"
    r"|eine|ihre|auch|konn|werd|wird|sind|jede|biet"
)
_LACKING = re.compile(
    r"\b(?:off|out|free|final|only|except|avoid|instead|hidden|solo|salvo|evit\w+|nur|ausser|\w+frei|weg\w*)\b"
)
_FREE = re.compile(r"free|at no \w* ?(?:cost|charge)|gratis|gratuit\w+|kosten(?:los|frei)\w*")
_PER = re.compile(r"\b(?:per|pro) ([a-z]{4,})")
_DONE = re.compile(r"\b(?:has|have|ive|weve|been|was|hemos|he|ha|sido|habe|haben|wurde|wurden)\b")


@cache
def _everyday() -> set[str]:
    lines = (SCENARIOS / "reply_words.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    return {(word + ending)[:5] for word in [*words, *MONTHS, *WEEKDAYS] for ending in ("", "s", "ed", "ing", "n")}


@cache
def _verbs() -> tuple[str, ...]:
    return tuple(verb for verbs in wordings()["verbs"].values() for verb in verbs.split() if len(verb) > 3)


def _words(text: str) -> list[str]:
    return re.findall(r"\b[a-z]{4,}\b", text)


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text) if not _SMALL.match(word)}


def _clauses(text: str) -> list[str]:
    pieces = (clause for sentence in folded_sentences(text) for clause in clauses_of(sentence))
    return [part for clause in pieces for part in re.split(r" (?:and|y|und) ", clause)]


class Source:
    """An article, or the facts of a route of your own."""

    def __init__(self, text: str, deeds: list[Deed]) -> None:
        self.clauses = {clause: _stems(clause) for clause in _clauses(text)}
        self.text, self.stems = " ".join(folded_sentences(text)), _stems(" ".join(self.clauses))
        self.deeds = {deed.name for deed in deeds if deed.name not in ("gift", "payment method", "other act")}

    def tells_of(self, deed: Deed) -> bool:
        """An article tells how things are done in general. That backs "we refund", but not "we have refunded"."""
        in_general = deed.name in self.deeds or deed.words[:5] in self.text
        in_general = in_general or bool(_FREE.fullmatch(deed.words) and _FREE.search(self.text))
        return in_general and (deed.clause in self.text or not _DONE.search(deed.clause))

    def is_echoed_in(self, reply: str) -> bool:
        return not self.stems or bool(self.stems & _stems(" ".join(folded_sentences(reply))))

    def additions(self, reply: str, language: str) -> Iterator[str]:
        """The clauses with words that belong neither to the facts nor to any support reply. Nothing can check those."""
        known, verbs = _everyday() | {word[:5] for word in _words(self.text)}, _verbs()
        for sentence in folded_sentences(reply):
            if len(sentence.split()) < 6 and not sentence.endswith("."):  # a greeting, a heading or a name
                continue
            for clause in clauses_of(sentence):
                strange = [word for word in _words(clause) if word[:5] not in known and not word.startswith(verbs)]
                if len(strange) >= STRANGE_WORDS[language] and not wording("courtesy").search(clause):
                    yield clause

    def departures(self, reply: str) -> Iterator[str]:
        """The clauses that turn the article's words around, or that price by another unit."""
        for clause in _clauses(reply):
            other_unit = any(unit[:4] not in self.stems for unit in _PER.findall(clause))
            if clause not in self.clauses and (other_unit or self._turns(clause, _stems(clause))):
                yield clause

    def _turns(self, clause: str, stems: set[str]) -> bool:
        shared = {own: len(stems & its) for own, its in self.clauses.items()}
        most = max(shared.values(), default=0)
        nearest = [own for own in shared if shared[own] == most]
        return most >= max(2, len(stems) / 2) and all(_sign(clause) * _sign(own) < 0 for own in nearest)


def _sign(clause: str) -> int:
    """Yes, no, or neither for "we leave the price off"."""
    if _LACKING.search(clause) or wording("suppositions").search(clause):
        return 0
    return -1 if wording("negations").search(clause) else 1
