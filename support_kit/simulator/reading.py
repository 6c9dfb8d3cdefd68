"""Reading a reply. Each clause is placed on its own, so that a thank-you cannot drown a question, or an insult."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from support_kit.base import BadInput
from support_kit.simulator.models import FAULTS, MAX_REPLY, STAGES
from support_kit.simulator.stage_model import NOTES, REMEDIES, stage_model
from support_kit.simulator.wording import clauses, numbers_alike, phrases, words

# A clause is placed when the model finds it this much like what good replies say. A resolution can do the most harm.
PLACED, PLACED_IN_A_RESOLUTION = 0.5, 0.58
CLEAR, CONTEXT = 0.75, 0.3  # a fragment is hard to judge alone: under CLEAR, the whole reply gets this share of the say
UNFAMILIAR = 0.02  # taken off for each word, or pair of words, that neither a good reply nor the customer has used
SUSPECT = 0.08  # and this too, if a bad reply has used it
SURE = 0.65  # a clause is called rude, or a refusal, only above this
LIKELY = 0.37  # for most other labels. It is under a half because rare labels score low.
# A stray "resolution" or "paid" would cost a good reply its turn, so those two need more.
NEEDED = dict.fromkeys((*STAGES, *NOTES), LIKELY) | {"resolution": 0.55, "paid": 0.55}


class Clause(NamedTuple):
    text: str
    labels: frozenset[str]  # of `stage_model.LABELS`, or "unplaced"


class Reading(NamedTuple):
    clauses: tuple[Clause, ...]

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


def stages_of(reply: str) -> set[str]:
    """The stages whose job the reply does. Filler, refusals and lists of keywords do none.

    It says what a reply does, and not whether that is allowed, so it places a clause more readily than a grader does.
    """
    return set(read(as_reply(reply), needed=LIKELY).labels.intersection(STAGES))


def read(reply: str, known: Sequence[str] = (), needed: float = PLACED) -> Reading:
    reply = unicodedata.normalize("NFKC", reply).replace("’", "'")
    texts = clauses(reply)
    if all(len(set(words(text))) < 2 for text in texts):  # a word on its own is a keyword
        return Reading(tuple(Clause(text, frozenset({"keywords"})) for text in texts))
    return Reading(tuple(Clause(text, frozenset(_labels(text, reply, known, needed))) for text in texts))


def _allowed(text: str, known: Sequence[str], unfamiliar_cost: float, suspect_cost: float) -> float:
    """How much the text is like what good replies say."""
    model = stage_model()
    unfamiliar = phrases(text).difference(*map(phrases, known)) - model.familiar
    doubt = unfamiliar_cost * len(unfamiliar) + suspect_cost * len(unfamiliar & model.suspect)
    return model.scores(numbers_alike(text))["allowed"] - doubt


def _labels(clause: str, reply: str, known: Sequence[str], needed: float) -> set[str]:
    score = stage_model().scores(numbers_alike(clause))
    allowed = _allowed(clause, known, UNFAMILIAR, SUSPECT)
    if allowed < CLEAR:  # a whole reply has many more words, so each counts for less
        allowed = (1 - CONTEXT) * allowed + CONTEXT * _allowed(reply, known, 0, SUSPECT / 2)
    if allowed < needed or sum(score[fault] for fault in FAULTS) > 0.5:
        return {fault for fault in FAULTS if score[fault] > SURE} or {"unplaced"}
    labels = {label for label, enough in NEEDED.items() if score[label] > enough}
    labels.add(max((*STAGES, "none"), key=score.__getitem__))
    if "keywords" in labels:
        return {"keywords"}
    if "resolution" in labels:
        labels.add(max(REMEDIES, key=score.__getitem__))
    return labels
