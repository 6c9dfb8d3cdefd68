"""Reading a reply. Each clause is read on its own, so that a thank-you cannot drown a question, or an insult."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from support_kit.base import BadInput
from support_kit.simulator.models import FAULTS, STAGES
from support_kit.simulator.stage_model import REMEDIES, stage_model
from support_kit.simulator.wording import asides, clauses, is_keyword_list, words
from support_kit.text.sentences import sentences

MAX_REPLY = 4000  # characters
MIN_WORDS = 2  # one word alone is a keyword
# The scores that a label needs. They are under a half because rare labels score low.
FAULT, SECOND_JOB, REMEDY = 0.47, 0.4, 0.3
NOTES = {"serious": 0.35, "senior": 0.35, "time": 0.35, "liability": 0.35, "paid": 0.4}


class Clause(NamedTuple):
    text: str
    labels: frozenset[str]  # of `stage_model.LABELS`, or "keywords"


class Reading(NamedTuple):
    clauses: tuple[Clause, ...] = ()

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(label for clause in self.clauses for label in clause.labels)

    def words_for(self, *labels: str) -> str:
        """The first clause with any of these labels, in quotation marks. Empty if there is none."""
        return next((quoted(clause.text) for clause in self.clauses if clause.labels.intersection(labels)), "")


def quoted(text: str) -> str:
    return f"“{' '.join(text.split()).rstrip('.,')}”"


def as_reply(reply: object) -> str:
    if not isinstance(reply, str):
        raise BadInput(f"A reply is text, not {type(reply).__name__}.")
    if len(reply) > MAX_REPLY:
        raise BadInput(f"A reply may have {MAX_REPLY:,} characters, and this one has {len(reply):,}.")
    return reply.encode(errors="replace").decode()


def plain(reply: str) -> str:
    return unicodedata.normalize("NFKC", reply).replace("’", "'")


def stages_of(reply: str) -> set[str]:
    """The stages whose job the reply does. Filler, refusals and lists of keywords do none."""
    return set(read(as_reply(reply)).labels.intersection(STAGES))


@lru_cache(maxsize=4096)
def read(reply: str) -> Reading:
    reply, found = plain(reply), []
    for sentence in [reply] if is_keyword_list(reply) else sentences(reply):
        if is_keyword_list(sentence):
            found.append(Clause(sentence, frozenset({"keywords"})))
            continue
        found += [Clause(each, _labels(each)) for each in clauses(sentence)]
        found += [Clause(each, _labels(each).intersection(FAULTS)) for each in asides(sentence)]
    if len(set(words(reply))) < MIN_WORDS:
        found = [Clause(text, labels.intersection(FAULTS)) for text, labels in found]
    return Reading(tuple(found))


@lru_cache(maxsize=4096)
def _labels(clause: str) -> frozenset[str]:
    score = stage_model()(clause)
    # A clause does its likeliest job, and a second one if that scores well too.
    labels = {max((*STAGES, "none"), key=score.__getitem__), *(stage for stage in STAGES if score[stage] > SECOND_JOB)}
    labels |= {note for note, needed in NOTES.items() if score[note] > needed}
    # Rudeness and refusal shade into each other, so the faults are weighed together and the largest is named.
    if sum(score[fault] for fault in FAULTS) > FAULT:
        fault = max(FAULTS, key=score.__getitem__)
        labels = {fault, *(labels if fault == "rude" else ())}
    if "resolution" in labels:
        labels |= {max(REMEDIES, key=score.__getitem__), *(remedy for remedy in REMEDIES if score[remedy] > REMEDY)}
    return frozenset(labels - {"none"})
