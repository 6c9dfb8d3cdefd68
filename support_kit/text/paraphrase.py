"""Whether a reply keeps to its source. This compares the first letters of words, and sees only plain departures."""

import re
from collections.abc import Iterator
from functools import cache

from support_kit.text.claims import CHECK, numbered
from support_kit.text.deeds import PAUSE, folded_sentences, wording
from support_kit.text.sentences import clauses

# So many unknown words make a clause a statement. One is a turn of phrase, and the list knows fewest outside English.
STRANGE_WORDS = {"en": 2, "es": 3, "de": 3}
_PAUSE_OR_AND = re.compile(rf"{PAUSE.pattern}| (?:and|y|und) ")


@cache
def _everyday() -> set[str]:
    listed = re.sub("#.*", "", CHECK["everyday"]).split()
    words = [*listed, *numbered("months", 1), *numbered("weekdays")]
    return {(word + ending)[:5] for word in words for ending in ("", "s", "ed", "ing", "n")}


def additions(reply: str, source: str, language: str) -> Iterator[str]:
    """The clauses with words that belong neither to the facts nor to any support reply. Nothing can check those."""
    known = _everyday() | {word[:5] for word in re.findall(r"[a-z]+", " ".join(folded_sentences(source)))}
    verbs = tuple(verb for verb in " ".join(CHECK["verbs"].values()).split() if len(verb) > 3)
    for sentence in folded_sentences(reply):
        if len(sentence.split()) < 6 and not sentence.endswith("."):  # a greeting, a heading or a name
            continue
        for clause in clauses(sentence, PAUSE, 1):
            words = re.findall(r"\b[a-z]{4,}\b", clause)
            strange = [word for word in words if word[:5] not in known and not word.startswith(verbs)]
            if len(strange) >= STRANGE_WORDS[language] and not wording("courtesy").search(clause):
                yield clause


def departures(reply: str, article: str) -> Iterator[str]:
    """The clauses that turn the article's words around, or that price by another unit."""
    source, all_stems = _with_stems(article), stems_of(article)
    for clause, stems in _with_stems(reply).items():
        most = max((len(stems & its) for its in source.values()), default=0)
        nearest = [own for own, its in source.items() if len(stems & its) == most]
        turned = most >= max(2, len(stems) / 2) and all(_sign(clause) * _sign(own) < 0 for own in nearest)
        other_unit = any(unit not in all_stems for unit in re.findall(r"\b(?:per|pro) ([a-z]{4})", clause))
        if clause not in source and (turned or other_unit):
            yield clause


def stems_of(text: str) -> set[str]:
    return set[str]().union(*_with_stems(text).values())


def _with_stems(text: str) -> dict[str, set[str]]:
    found = clauses("\n".join(folded_sentences(text)), _PAUSE_OR_AND, 1)
    return {clause: set(re.findall(r"([a-z]{4})[a-z]*", wording("small").sub("", clause))) for clause in found}


def _sign(clause: str) -> int:
    """Yes, no, or neither for "we leave the price off"."""
    if wording("lacking").search(clause):
        return 0
    return -1 if wording("negations").search(clause) else 1
