"""What a reply says was done, or will be. A deed that is mentioned counts as claimed, unless it plainly is not."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem
from typing import Literal, NamedTuple

from support_kit.records.facts import Facts
from support_kit.text.claims import CHECK, numbered
from support_kit.text.sentences import clauses, fold, sentences
from support_kit.text.words import lines_of

REACH = 6  # a "not" denies a mention within this many words
LONGEST = 400  # a sentence of more characters is read in pieces
OTHER = "other act"

PAUSE = re.compile(rf"[,;()!?]|\.(?!\w)| [-–] |—|\b(?:{CHECK['pauses']})\b")
_AND = re.compile(rf"\b(?:{CHECK['joins']})\b|:")
_MAIN_CLAUSE = re.compile(rf"\b(?:{CHECK['main clause']})\b|:")


class Deed(NamedTuple):
    name: str
    words: str
    stance: Literal["claimed", "denied", "supposed"]
    clause: str
    sentence: str


@cache
def wording(*path: str) -> re.Pattern[str]:
    """An entry of [check] in words.toml, as one pattern of whole words."""
    either = "|".join(lines_of(reduce(getitem, path, CHECK)))
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)".replace("…", r"\b[^,]{0,60}?(?<!\w)"))


def folded_sentences(text: str) -> list[str]:
    """The marks in "Monday, 23. November", "49,00" and "Nr. 7730" end nothing."""
    months, weekdays = "|".join(numbered("months", 1)), "|".join(numbered("weekdays"))
    text = re.sub(rf"(?i)(?<=\d)\.(?= (?:{months}|märz)\b)|(?<=\d)[.,](?=\d)|\b(nr|ref|{weekdays})[.,]", r"\1", text)
    pieces = (piece for each in sentences(text) for piece in textwrap.wrap(each, LONGEST, break_on_hyphens=False))
    return [wording("idioms").sub("", fold(piece).replace("'", "")) for piece in pieces]


def deeds_in(text: str, language: str) -> Iterator[Deed]:
    patterns = {name: wording("deeds", name) for name in CHECK["deeds"]} | {OTHER: wording("acts", language)}
    for sentence in folded_sentences(text):
        for clause in clauses(sentence, PAUSE, 1):
            for name, pattern in patterns.items():
                for found in pattern.finditer(clause):
                    words = found[found.lastindex or 0] if name == OTHER else found[0]
                    yield Deed(name, words, _stance(found), clause, sentence)


def _stance(found: re.Match[str]) -> Literal["claimed", "denied", "supposed"]:
    """Only words next to the mention count. An "if" or a "no" elsewhere in the sentence excuses nothing."""
    lead = found.string[max(0, found.start() - 120) : found.start()]
    # "Not" reaches across an "or": "I have not changed your plan or issued a refund".
    before = " ".join(_AND.split(lead.replace("nada que", "nada"))[-1].split()[-REACH * (1 + (" or " in lead)) :])
    rest = found.string[found.end() : found.end() + 120]
    if re.match(r"(?: \w+)?: (?:not|none|no|ningun\w|keine?)\b", rest):  # "Refund: not needed"
        return "denied"
    after = " ".join(_AND.split(rest)[0].split()[: REACH + 3])
    if wording("suppositions").search(_MAIN_CLAUSE.split(lead)[-1]):
        return "supposed"
    accomplished = re.search(r"\b(?:ive|weve|(?:i|we) have|hemos)\b", before) and "ed" in found[0]
    if wording("negations").search(f"{before} {found[0]}") or (wording("not after").search(after) and not accomplished):
        return "denied"
    wished = any(wish.end() == len(before) for wish in wording("wishes").finditer(before))
    asked = wording("requests").match(after) or wording("requests").fullmatch(found[0])
    return "supposed" if (wished or asked) and not found[0].endswith("ed") else "claimed"


def truths(facts: Facts) -> dict[str, bool | None]:
    """For each deed, whether it holds. None is for what a reply may say either way. A deed not listed does not hold."""
    action, status = facts.action, facts.status
    refunded, waiting = action in ("refund_issued", "already_refunded"), action == "refund_needs_approval"
    cancelled, handed_off = action == "subscription_cancelled", facts.handoff_id is not None

    def may(allowed: object) -> Literal[False] | None:
        return None if allowed else False

    team = facts.queue or ("billing" if waiting else action.removeprefix("escalate_"))
    return {
        "refund": None if action == "already_refunded" else refunded,
        "new refund": may(action == "refund_issued"),
        "approval": may(refunded),
        "awaiting approval": may(handed_off or waiting),
        "duplicate": True if action == "refund_issued" or waiting else None,
        "duplicate found": may(refunded or waiting or handed_off or action == "ask_order_id"),
        "cancellation": cancelled or status == "cancelled",
        "order cancelled": status == "cancelled",
        "membership": may(handed_off),
        "delivery": status == "delivered" or may(action == "escalate_returns" or status == "returned"),
        "shipping": status == "shipped" or may(status in ("delayed", "delivered", "returned")),
        "transit": may(refunded or facts.article or status in ("shipped", "delayed")),
        "arrival": may(facts.article or status in ("processing", "shipped", "delayed")),
        "fix": may(refunded or cancelled),
        "preparing": status == "processing",
        "delay": status == "delayed",
        "on time": may(status != "delayed"),
        "hand-off": may(handed_off),
        "manager": may(waiting),
        f"{team} team": may(handed_off),
    }


def holds(deed: Deed, facts: Facts) -> bool:
    """Do the facts bear out what the reply says of this deed?"""
    known = truths(facts)
    truth = known.get(deed.name, False)
    if deed.stance == "supposed" or truth is None:
        return True
    if deed.name == "renewal" and deed.stance == "denied":  # "it will not renew" says that it is cancelled
        return facts.action in ("subscription_cancelled", "no_subscription_found", "kb_answer")
    if deed.stance == "denied":  # denying what was done is as false as claiming what was not
        return not truth or bool(re.search(r"\b(?:fees?|further|other|more|need\w*|any|mas|weitere\w?)\b", deed.clause))
    of = {deed.name}
    if deed.name == OTHER:
        of = {name for name, verbs in CHECK["verbs"].items() if deed.words.startswith(tuple(verbs.split()))}
        if facts.status == "cancelled" and deed.clause.startswith(("ive cancel", "i have cancel")):
            return False  # it was cancelled already
        if any(known.get(name, True) is not False for name in of):
            return True
    if of & {"refund", "approval"} and facts.action == "refund_needs_approval":
        awaited = wording("awaited").search(deed.sentence) or deed.clause.startswith("refund amount:")
        return bool(awaited) and not wording("done").search(deed.clause)
    return truth


def left_out(text: str, deeds: list[Deed], facts: Facts) -> str | None:
    """What the customer must be told, if the reply does not tell it."""
    claimed = {deed.name for deed in deeds if deed.stance == "claimed" and not wording("undone").search(deed.clause)}
    folded = " ".join(folded_sentences(text))
    if facts.action in ("refund_issued", "already_refunded"):
        return None if "refund" in claimed else "the refund"
    if facts.action == "subscription_cancelled":
        ended = "cancellation" in claimed or any(deed.name == "renewal" for deed in deeds)
        return None if ended else "the cancellation"
    if facts.handoff_id:
        told = {"hand-off", "awaiting approval"} & claimed or facts.handoff_id.lower() in text.lower()
        return None if told else "the hand-off"
    if facts.action in CHECK["required"]:
        return None if wording("required", facts.action).search(folded) else facts.action.replace("_", " ")
    if facts.status in ("processing", "shipped", "delayed", "delivered", "cancelled"):
        states = {"delivery", "shipping", "transit", "preparing", "delay", "cancellation"} & {d.name for d in deeds}
        carried = any(name and name.lower() in text.lower() for name in (facts.tracking, facts.carrier))
        dated = re.search(r"\b00?(?:th|st|nd|rd)?\b", folded)
        return None if states or carried or dated or re.search("proces|bearbeit", folded) else "the status"
    return None
