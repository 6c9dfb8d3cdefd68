"""Answers that code reads by itself: a yes, a bare no, a choice and a detail. Every word must be on a list."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from support_kit.text.sentences import fold, sentences
from support_kit.text.words import WORDS, lines_of

_SKIN_TONES = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_WORD = re.compile(r":[\w+-]+:|;-?\)|\w+|[^\s.,!¡¿:;()\-–—*\"']")  # a question mark or a wink is no mere punctuation
LONGEST_ANSWER = 40  # words
STEM = 5  # letters that make "cancelling" the same word as "cancel"


@cache
def listed(kind: str) -> frozenset[str]:
    """The phrases of one kind, in all three languages."""
    return frozenset(phrase for line in _phrases(kind) for phrase in line)


@cache
def _phrases(kind: str) -> list[list[str]]:
    return [[" ".join(words(phrase)) for phrase in line.split(", ")] for line in lines_of(WORDS["answers"][kind])]


def words(text: str) -> list[str]:
    """In lower case and without accents. Each emoji is a word, and numbers stay as they are."""
    found = _WORD.findall(_SKIN_TONES.sub("", text).replace("'", "").replace("’", ""))
    return [word if word.isdigit() or word.startswith(":") else fold(word) for word in found]


def made_of(said: list[str], allowed: Collection[str], needed: Collection[str]) -> bool:
    """Can the words be cut into allowed and needed phrases, with at least one of the needed?"""
    reached = {(0, False)}  # how many words are accounted for, and whether a needed phrase is among them
    for start in range(min(len(said), LONGEST_ANSWER)):
        for end in range(start + 1, len(said[: start + 8]) + 1):
            phrase = " ".join(said[start:end])
            if phrase in needed or phrase in allowed:
                reached |= {(end, found or phrase in needed) for place, found in reached if place == start}
    return (len(said), True) in reached


def is_yes(answer: str, offer: str) -> bool:
    """A yes, with nothing beside it but polite words and those of the offer's question."""
    said = words(answer)
    allowed = listed("polite") | listed("with yes") | echoes(said, offer)
    return made_of(said, allowed, needed=listed("yes"))


def echoes(said: list[str], offer: str) -> set[str]:
    """ "Yes, cancel it" agrees to a cancellation, but not to a refund. "Yes, after Christmas" agrees to neither."""
    question = " ".join(sentence for sentence in sentences(offer) if sentence.endswith("?"))
    stems = {word[:STEM] for word in words(question) if word.isalpha()} | set(words(question))
    alike = {phrase for group in _phrases("synonyms") if group[0][:STEM] in stems for phrase in group}
    return ({word for word in said if word[:STEM] in stems} | alike) - listed("negation") - listed("later") - {"?"}


def is_no(answer: str) -> bool:
    """The model reads any other way to say no."""
    return made_of(words(answer), listed("polite"), needed=listed("no"))


def leans_back(text: str) -> bool:
    """Does it hold a word such as "it", which stands for something that was said before?"""
    return not listed("pronoun").isdisjoint(words(text))


def chosen(answer: str, choices: Mapping[str, str]) -> str | None:
    """The value whose words or number the answer gives."""
    said = words(answer)
    for number, (value, shown) in enumerate(choices.items(), start=1):
        if said and said in (words(shown), words(value)):
            return value
        place = listed(f"choice {number}") if number <= 3 else ()
        if made_of(said, listed("polite") | listed("with a choice"), {str(number), " ".join(words(value)), *place}):
            return value
    return None


def detail_in(answer: str, pattern: str | None, name: str) -> str | None:
    """The detail that an answer gives. Only words that are known to lead in or to be polite are ever cut off it."""
    if not pattern:
        return _trimmed(answer, name) or None
    matches = [match[0].strip() for match in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", answer)]
    if not matches:
        return None
    if any(" " in match for match in matches):  # such as an address, of which the pattern may know only a part
        return _trimmed(answer, name)
    clauses = re.split(r"[,;]\s", answer)
    meant = {m for m in matches for clause in clauses if m in clause and not listed("negation") & set(words(clause))}
    return meant.pop() if len(meant) == 1 else None


def _trimmed(answer: str, name: str) -> str:
    """ "It's 12 High Street, thanks" gives "12 High Street". "The Old Mill" stays whole."""
    pieces = answer.split()
    leading = listed("polite") | listed("leading") | listed("leads") | set(words(name.replace("_", " ")))
    for start in reversed(range(1, min(len(pieces), 10))):
        lead_in = words(" ".join(pieces[:start]))
        stands_apart = pieces[start - 1].endswith((",", ":", "!", "-", "–", "—"))  # "no, 6 Oak Road", but not "No. 6"
        if made_of(lead_in, (), leading) and (stands_apart or lead_in[-1] in listed("leads")):
            pieces = pieces[start:]
            break
    for end in range(max(1, len(pieces) - 5), len(pieces)):
        if made_of(words(" ".join(pieces[end:])), (), listed("closing")):
            return " ".join(pieces[:end]).rstrip(",.;")
    return " ".join(pieces)
