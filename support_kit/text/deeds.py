"""What a reply says was done, or will be. A deed that is mentioned counts as claimed, unless it plainly is not."""

import re
import textwrap
from collections.abc import Iterator
from typing import Literal, NamedTuple

from support_kit.records import Facts
from support_kit.text.claims import MONTHS, WEEKDAYS
from support_kit.text.sentences import clauses, fold, sentences
from support_kit.text.words import CHECK, wording

REACH = 6  # a "not" denies a mention within this many words
LONGEST = 400  # a sentence of more characters is read in pieces
OTHER = "other act"  # one that is on no list, and is known by its grammar alone

# The deeds that follow from each action and status. A reply may claim these, and may not deny them.
CERTAIN = {
    "refund_issued": {"refund", "duplicate"},
    "refund_needs_approval": {"duplicate"},
    "subscription_cancelled": {"cancellation"},
    "status processing": {"preparing"},
    "status shipped": {"shipping"},
    "status delayed": {"delay"},
    "status delivered": {"delivery"},
    "status cancelled": {"cancellation", "order cancelled"},
}
# These it may claim or deny.
POSSIBLE = {
    "refund_issued": {"new refund", "approval", "duplicate found", "transit", "fix"},
    "already_refunded": {"refund", "approval", "duplicate found", "transit", "fix"},
    "refund_needs_approval": {"awaiting approval", "duplicate found", "manager"},
    "subscription_cancelled": {"fix"},
    "ask_order_id": {"duplicate found"},
    "escalate_returns": {"delivery"},
    "status processing": {"arrival"},
    "status shipped": {"transit", "arrival"},
    "status delayed": {"shipping", "transit", "arrival"},
    "status delivered": {"shipping"},
    "status returned": {"shipping", "delivery"},
}

PAUSE = re.compile(rf"[,;()!?]|\.(?!\w)| [-–] |—|\b(?:{CHECK['pauses']})\b")
_AND = re.compile(rf"\b(?:{CHECK['joins']})\b|:")
_MAIN_CLAUSE = re.compile(rf"\b(?:{CHECK['main clause']})\b|:")
# The marks in "Monday, 23. November", "49,00" and "Nr. 7730" end nothing.
_NO_PAUSE = rf"(?i)(?<=\d)\.(?= (?:{'|'.join(MONTHS)}|märz)\b)|(?<=\d)[.,](?=\d)|\b(nr|ref|{'|'.join(WEEKDAYS)})[.,]"

Stance = Literal["claimed", "denied", "supposed"]


class Deed(NamedTuple):
    name: str
    words: str
    stance: Stance
    clause: str
    sentence: str


def folded_sentences(text: str) -> list[str]:
    """A text as the patterns of deeds read it: folded, with no apostrophes and no idioms such as "no worries"."""
    whole = sentences(re.sub(_NO_PAUSE, r"\1", text))
    pieces = (piece for sentence in whole for piece in textwrap.wrap(sentence, LONGEST, break_on_hyphens=False))
    return [wording("idioms").sub("", fold(piece).replace("'", "")) for piece in pieces]


def deeds_in(text: str, language: str) -> Iterator[Deed]:
    for sentence in folded_sentences(text):
        for clause in clauses(sentence, PAUSE, 1):
            for name in CHECK["deeds"]:
                for found in wording(name, "deeds").finditer(clause):
                    yield Deed(name, found[0], _stance(found), clause, sentence)
            for found in wording(language, "acts").finditer(clause):  # the last group is the verb
                yield Deed(OTHER, found[found.lastindex or 0], _stance(found), clause, sentence)


def _stance(found: re.Match[str]) -> Stance:
    """Only words next to the mention count. An "if" or a "no" elsewhere in the sentence excuses nothing."""
    lead, mention, rest = found.string[: found.start()][-120:], found[0], found.string[found.end() :][:120]
    reach = 2 * REACH if " or " in lead else REACH  # "I have not changed your plan or issued a refund"
    before = " ".join(_AND.split(lead.replace("nada que", "nada"))[-1].split()[-reach:])
    after = " ".join(_AND.split(rest)[0].split()[: REACH + 3])
    if re.match(r"(?: \w+)?: (?:not|none|no|ningun\w|keine?)\b", rest):  # "Refund: not needed"
        return "denied"
    if wording("suppositions").search(_MAIN_CLAUSE.split(lead)[-1]):
        return "supposed"
    accomplished = re.search(r"\b(?:ive|weve|(?:i|we) have|hemos)\b", before) and "ed" in mention
    if wording("negations").search(f"{before} {mention}") or (wording("not after").search(after) and not accomplished):
        return "denied"
    wished = any(wish.end() == len(before) for wish in wording("wishes").finditer(before))
    asked = wording("requests").match(after) or wording("requests").fullmatch(mention)
    return "supposed" if (wished or asked) and not mention.endswith("ed") else "claimed"


def _follow(table: dict[str, set[str]], facts: Facts) -> set[str]:
    return table.get(facts.action, set()) | table.get(f"status {facts.status}", set())


def _claimable(facts: Facts) -> set[str]:
    """The deeds that a reply may claim. Any other is false."""
    names = _follow(CERTAIN, facts) | _follow(POSSIBLE, facts) | {"duplicate"}  # it may repeat the complaint
    if facts.handoff_id:
        team = "billing" if facts.action == "refund_needs_approval" else facts.action.removeprefix("escalate_")
        names |= {"hand-off", "awaiting approval", "duplicate found", "membership", f"{facts.queue or team} team"}
    if facts.article:
        names |= {"transit", "arrival"}
    if facts.status != "delayed":
        names.add("on time")
    return names


def holds(deed: Deed, facts: Facts) -> bool:
    """Do the facts bear out what the reply says of this deed?"""
    if deed.stance == "supposed":
        return True
    if deed.stance == "denied":
        if deed.name == "renewal":  # "it will not renew" says that it is cancelled
            return facts.action in ("subscription_cancelled", "no_subscription_found", "kb_answer")
        in_part = re.search(r"\b(?:fees?|further|other|more|need\w*|any|mas|weitere\w?)\b", deed.clause)
        return deed.name not in _follow(CERTAIN, facts) or bool(in_part)  # "no further refund"
    meant = {deed.name}
    if deed.name == OTHER:
        if facts.status == "cancelled" and deed.clause.startswith(("ive cancel", "i have cancel")):
            return False  # it was cancelled already
        meant = {name for name, verbs in CHECK["verbs"].items() if deed.words.startswith(tuple(verbs.split()))}
    if "always" in meant or meant & _claimable(facts):
        return True
    if facts.action == "refund_needs_approval" and meant & {"refund", "approval"}:
        return bool(wording("awaited").search(deed.sentence)) and not wording("done").search(deed.clause)
    return False


def left_out(reply: str, deeds: list[Deed], facts: Facts) -> str | None:
    """What the customer must be told, if the reply does not tell it."""
    mentioned, folded = {deed.name for deed in deeds}, " ".join(folded_sentences(reply))
    claimed = {deed.name for deed in deeds if deed.stance == "claimed" and not wording("undone").search(deed.clause)}
    if facts.action in ("refund_issued", "already_refunded"):
        return None if "refund" in claimed else "the refund"
    if facts.action == "subscription_cancelled":
        return None if "cancellation" in claimed or "renewal" in mentioned else "the cancellation"
    if facts.handoff_id:
        told = {"hand-off", "awaiting approval"} & claimed or facts.handoff_id.lower() in reply.lower()
        return None if told else "the hand-off"
    if facts.action in CHECK["required"]:
        return None if wording(facts.action, "required").search(folded) else facts.action.replace("_", " ")
    if f"status {facts.status}" in CERTAIN:
        states = {"delivery", "shipping", "transit", "preparing", "delay", "cancellation"} & mentioned
        carried = any(name and name.lower() in reply.lower() for name in (facts.tracking, facts.carrier))
        dated_or_processing = re.search(r"\b00?(?:th|st|nd|rd)?\b|proces|bearbeit", folded)
        return None if states or carried or dated_or_processing else "the status"
    return None
