"""Reading a reply. Each clause is placed on its own, so that a thank-you cannot drown a question, or an insult."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from support_kit.base import BadInput
from support_kit.simulator.models import MAX_REPLY, STAGES
from support_kit.simulator.stage_model import FAULTS, NOTES, REMEDIES, stage_model, words
from support_kit.text.sentences import clauses

# A clause is placed when the model finds it this much like what good replies say. A resolution can do the most harm.
PLACED, PLACED_IN_A_RESOLUTION = 0.5, 0.58
CLEAR, CONTEXT = 0.75, 0.3  # a fragment is hard to judge alone: under CLEAR, the whole reply gets this share of the say
UNFAMILIAR = 0.02  # taken off for each word, or pair of words, that neither a good reply nor the customer has used
SUSPECT = 0.08  # and this too, if a bad reply has used it
SURE = 0.65  # a clause is called rude, or a refusal, only above this
LIKELY = 0.37  # for most other labels. It is under a half because rare labels score low.
# A stray "resolution" or "paid" would cost a good reply its turn, so those two need more.
NEEDED = dict.fromkeys((*STAGES, *NOTES), LIKELY) | {"resolution": 0.55, "paid": 0.55}

# Where a clause ends
_SUBJECT = r"(?:i|we|you|it|they|let|please|could|can|would|may|what|which|when|do|an?|the|my|y?our|s?he|that|this)\b"
_DEED = r"(?:sorry|apologies|have|will|am|(?:issu|refund|revers|send|sent|arrang|process|escalat|check|look)\w*)\b"
_DEED_TO = r"\w+(?:ing|ed) (?:it|them|you|your|the|an?)\b"
_CONDITION = (
    r"(?:if|unless|provided|providing|assuming|(?:as|so) long as|on (?:the )?condition|in (?:exchange|return) for"
    r"|once (?:you|i|we|it|the|your|s?he|they)|(?:when|after|as soon as) you|after \w+ing|minus|or (?:i|we|else))\b"
)
_BREAK = re.compile(
    rf"[;:]\s|\s[-–]+\s|—|,?\s(?:and|but|so(?! (?:that )?(?:i|we) can)|then),?\s(?={_SUBJECT})"
    rf"|\sand\s(?={_DEED}|{_DEED_TO})|,?\s(?:but|although|though|however),?\s"
    r"|,\s(?=(?:i|we|let|please|could|can|would|may|what|whats|which|do you|mind|a|your?)\b)"
    r"|(?<!how)(?<!what)\s(?=(?:could|can) (?:you|u)\b|while (?:i|we)\b|whats\b|let me\b(?! know)|lemme\b)"
    # A condition or an afterthought is read on its own, or it would be lost in the offer that it hangs on.
    rf"|\s(?={_CONDITION})|,\s(?=(?:and|so|or|which|less|except)\b)",
    re.IGNORECASE,
)


class Clause(NamedTuple):
    text: str
    labels: set[str]  # of `stage_model.LABELS`, or "unplaced"

    @property
    def quoted(self) -> str:
        return f"“{' '.join(self.text.split()).rstrip('.,')}”"


def words_for(reading: list[Clause], *labels: str) -> str:
    """The first clause with any of these labels, in quotation marks. Empty if there is none."""
    return next((clause.quoted for clause in reading if clause.labels.intersection(labels)), "")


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
    reading = read(as_reply(reply), needed=LIKELY)
    return {stage for stage in STAGES if words_for(reading, stage)}


def read(reply: str, known: Sequence[str] = (), needed: float = PLACED) -> list[Clause]:
    reply = unicodedata.normalize("NFKC", reply).replace("’", "'")
    texts = [text.strip(" ,") for text in clauses(reply, _BREAK, 1) if words(text)]
    if all(len(set(words(text))) < 2 for text in texts):  # a word on its own is a keyword
        return [Clause(text, {"keywords"}) for text in texts]
    return [Clause(text, _labels(text, reply, known, needed)) for text in texts]


def _labels(clause: str, reply: str, known: Sequence[str], needed: float) -> set[str]:
    model = stage_model()
    score, allowed = model.scores(clause), model.allowed(clause, known, UNFAMILIAR, SUSPECT)
    if allowed < CLEAR:  # a whole reply has many more words, so each counts for less
        allowed = (1 - CONTEXT) * allowed + CONTEXT * model.allowed(reply, known, 0, SUSPECT / 2)
    if allowed < needed or sum(score[fault] for fault in FAULTS) > 0.5:
        return {fault for fault in FAULTS if score[fault] > SURE} or {"unplaced"}
    labels = {label for label, enough in NEEDED.items() if score[label] > enough}
    labels.add(max((*STAGES, "none"), key=score.__getitem__))
    if "keywords" in labels:
        return {"keywords"}
    if "resolution" in labels:
        labels.add(max(REMEDIES, key=score.__getitem__))
    return labels
