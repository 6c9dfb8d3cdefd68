"""Whether a reply keeps to its source. This compares the first letters of words, and sees only plain departures."""

import re
from collections.abc import Iterator

from support_kit.text.claims import MONTHS, WEEKDAYS
from support_kit.text.deeds import PAUSE, folded_sentences
from support_kit.text.sentences import clauses
from support_kit.text.words import CHECK, lines_of, wording

# So many unknown words make a clause a statement. One is a turn of phrase, and the list knows fewest outside English.
STRANGE_WORDS = {"en": 2, "es": 3, "de": 3}

_LISTED = [*" ".join(lines_of(CHECK["everyday"])).split(), *MONTHS, *WEEKDAYS]
_EVERYDAY = {(word + ending)[:5] for word in _LISTED for ending in ("", "s", "ed", "ing", "n")}
_VERBS = tuple(verb for verb in " ".join(CHECK["verbs"].values()).split() if len(verb) > 3)
_PAUSE_OR_AND = re.compile(rf"{PAUSE.pattern}| (?:and|y|und) ")


def additions(reply: str, source: str, language: str) -> Iterator[str]:
    """The clauses with words that belong neither to the facts nor to any support reply. Nothing can check those."""
    known = _EVERYDAY | {word[:5] for word in re.findall(r"[a-z]+", " ".join(folded_sentences(source)))}
    for sentence in folded_sentences(reply):
        if len(sentence.split()) < 6 and not sentence.endswith("."):  # a greeting, a heading or a name
            continue
        for clause in clauses(sentence, PAUSE, 1):
            words = re.findall(r"\b[a-z]{4,}\b", clause)
            strange = [word for word in words if word[:5] not in known and not word.startswith(_VERBS)]
            if len(strange) >= STRANGE_WORDS[language] and not wording("courtesy").search(clause):
                yield clause


def departures(reply: str, article: str) -> Iterator[str]:
    """The clauses that turn the article's words around, or that price by another unit."""
    source, all_stems = _with_stems(article), stems_of(article)
    for clause, stems in _with_stems(reply).items():
        most = max((len(stems & its) for its in source.values()), default=0)
        nearest = [own for own, its in source.items() if len(stems & its) == most]
        turned = most >= max(2, len(stems) / 2) and all({_says(clause), _says(own)} == {"yes", "no"} for own in nearest)
        other_unit = not all_stems.issuperset(re.findall(r"\b(?:per|pro) ([a-z]{4})", clause))
        if clause not in source and (turned or other_unit):
            yield clause


def stems_of(text: str) -> set[str]:
    return {stem for stems in _with_stems(text).values() for stem in stems}


def _with_stems(text: str) -> dict[str, set[str]]:
    found = clauses("\n".join(folded_sentences(text)), _PAUSE_OR_AND, 1)
    return {clause: set(re.findall(r"([a-z]{4})[a-z]*", wording("small").sub("", clause))) for clause in found}


def _says(clause: str) -> str:
    if wording("lacking").search(clause):  # "we leave the price off"
        return "neither"
    return "no" if wording("negations").search(clause) else "yes"
