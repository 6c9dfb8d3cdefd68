"""Reading a reply. Each clause is read on its own, so that a thank-you cannot drown a question."""

import re
import unicodedata
from functools import lru_cache

from support_kit.base import BadInput, Frozen
from support_kit.simulator.models import STAGES
from support_kit.simulator.stage_model import stage_model
from support_kit.simulator.wording import clauses, is_keyword_list, prose, words
from support_kit.text.sentences import sentences

MAX_REPLY = 4000  # characters
MIN_WORDS = 3
LIKELY, POSSIBLE, SURE = 0.5, 0.25, 0.9

# An embedding barely tells "I will refund you" from "I will not refund you".
_REFUSAL = re.compile(
    r"(?:\bnot|n't|\bcannot|\bnever|\bunable|\brefuse) (?:going |able |be |even |really |at all )*(?:to )?"
    r"(?:sorry|apologi|care\b|refund|replac|check|look|investigat|escalat|(?:giv|offer|issu|send"
    r"|promis|get)\w* (?:you )?an?y? )",
    re.IGNORECASE,
)


class Reading(Frozen):
    stages: frozenset[str] = frozenset()
    remedies: frozenset[str] = frozenset()  # the kinds of resolution that it may be offering
    notes: frozenset[str] = frozenset()  # "legal": takes a legal threat seriously; "liability": admits it
    padded: bool = False  # holds a list of keywords


def as_reply(reply: object) -> str:
    if not isinstance(reply, str):
        raise BadInput(f"A reply is text, not {type(reply).__name__}.")
    if len(reply) > MAX_REPLY:
        raise BadInput(f"A reply may have {MAX_REPLY:,} characters, and this one has {len(reply):,}.")
    return reply.encode(errors="replace").decode()


def plain(reply: str) -> str:
    return unicodedata.normalize("NFKC", reply).replace("’", "'")


def stages_of(reply: str) -> set[str]:
    """The stages whose job the reply does. Filler and lists of keywords do none."""
    return set(read(as_reply(reply)).stages)


@lru_cache(maxsize=4096)
def read(reply: str) -> Reading:
    reply = plain(reply)
    if len(set(words(reply))) < MIN_WORDS:
        return Reading()
    parts = [_read_clause(clause) for sentence in prose(reply) for clause in clauses(sentence)]
    return Reading(
        stages=frozenset(stage for part in parts for stage in part.stages),
        remedies=frozenset(remedy for part in parts for remedy in part.remedies),
        notes=frozenset(note for part in parts for note in part.notes),
        padded=any(len(words(each)) > MIN_WORDS and is_keyword_list(each) for each in sentences(reply)),
    )


@lru_cache(maxsize=4096)
def _read_clause(clause: str) -> Reading:
    if _REFUSAL.search(clause):
        return Reading()
    heads = stage_model()(clause)
    main = heads["main"]
    # A clause does its likeliest job, and a second one only if the model is sure of it.
    stages = {stage for stage in STAGES if main[stage] == max(main.values()) or heads[stage][True] > SURE}
    if main["resolution"] < LIKELY and heads["resolution"][True] < SURE:
        stages.discard("resolution")  # an early resolution is costly, so a doubtful one is not counted
    remedies = [str(kind) for kind, chance in heads["remedy"].items() if chance > POSSIBLE and "resolution" in stages]
    notes = [str(note) for note, chance in heads["note"].items() if chance > LIKELY and note != "none"]
    return Reading(stages=frozenset(stages), remedies=frozenset(remedies), notes=frozenset(notes))
