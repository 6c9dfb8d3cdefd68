"""Checking the facts in a reply against what the agent has been told so far."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from support_kit.simulator.models import Situation
from support_kit.simulator.reading import Reading, plain
from support_kit.simulator.wording import clauses
from support_kit.text.claims import normalise, stated_in
from support_kit.text.sentences import sentences

Fact = tuple[str, object]  # its kind and its value

_PARCEL = r"(?:parcel|package|delivery|shipment)"
_WAS = r"(?:was|were|been|is|got|arrived|came)"
_STORIES = {
    "a late parcel": rf"{_PARCEL}\b.{{0,40}}\b(?:late|delayed|overdue)|(?:late|delayed) {_PARCEL}",
    "a double charge": r"(?:charged|billed|paid)\b.{0,20}\btwice|(?:double|duplicate|second).(?:charge|pay|bill)",
    "a delivery": r"(?:was|been|as) (?:already )?delivered|is delivered\W*$",
    "a lost parcel": rf"{_WAS} (?:lost|stolen)",
    "damage": rf"{_WAS} (?:damaged|broken|faulty)|(?:damaged|broken|faulty) (?:item|product)",
    "a cancelled order": rf"order\b.{{0,12}}\b{_WAS} cancell?ed",
    "a single charge": r"(?:charged|billed) (?:only )?once|no duplicate|only (?:1|a single) charge",
    "bad weather": r"storm|(?:bad|severe|to|by|of) (?:the )?weather|snow|flood",
    "customs": r"customs",
    "the wrong depot": r"wrong depot|misrouted",
    "the sorting centre": r"sorting (?:cent|facility|hub)",
    "a wrong address": r"(?:wrong|incorrect) address",
    "a stock shortage": r"out of stock",
    **{carrier: carrier.lower() + r"\b" for carrier in ("DHL", "FedEx", "USPS")},
    "UPS": r"(?<!-)ups\b",
}
_PATTERNS = {story: re.compile(rf"\b(?:{pattern})") for story, pattern in _STORIES.items()}
_SUPPOSING = re.compile(r"\b(?:if|whether|in case|unless|make sure|ensure|might|may have|for example|such as|e\.g)\b.*")
_QUESTION = re.compile(r"(?:is|was|were|are|did|do|has|have|could|can|would|what|which|when|where)\b.*\?")
# An offer brings its own figures: a voucher's worth, the day of a call, the number of a new ticket.
_GIFT = re.compile(
    r"voucher|coupon|discount|gift card|goodwill|compensation|\bcredit\b(?! (?:card|you\b|back|\$))|postage"
    r"|(?:shipping|delivery) (?:fee|cost|charge)|\d (?:for )?shipping"
)
_LIMIT = re.compile(r"\b(?:over|above|exceeds?|more than|up to|beyond|limit)\b[a-z ]{0,12}\$[\d.,]+|\$[\d.,]+ limit")
_BARE_AMOUNT = re.compile(r"(?<!\bby )(?<!\bat )(?<!before )(?<![\w$£€.,])(?=\d+\.\d\d\b(?! ?[ap]\.?m))")
_PROMISE = re.compile(r"\b(?:call|phone|contact|touch|hear|back|replacement|new one|refund)")
_REFERENCE = re.compile(r"\b(?:reference|ticket|case|code)(?<!tracking code)(?<!order reference)(?: number| is)* #?$")
# A clause is searched for its amounts and again for its other facts. Remembering it halves the work.
_normalised, _stated = lru_cache(maxsize=256)(normalise), lru_cache(maxsize=256)(stated_in)


def assumptions(reply: str, known: Sequence[str]) -> list[str]:
    """What the reply states as a fact, though nothing that is known backs it."""
    if not (claims := _claims(reply)):
        return []
    backed = {fact for text in known for fact in _told(text)}
    if ("story", "a double charge") in backed:
        backed |= {("amount", 2 * each) for text in known for each in _amounts(text)}
    return list(dict.fromkeys(said for said, readings in claims if not readings & backed))


def wrong_amount(reading: Reading, situation: Situation) -> str:
    """The first clause with a sum that the records lack, or that offers some other sum than what is owed."""
    owed = _amounts(situation.owed)
    backed = {each for text in situation.known for each in _amounts(text)} | owed | {2 * each for each in owed}
    named = {each for clause in reading.clauses for each in _amounts(clause.text)}
    for text, labels in reading.clauses:
        if (amounts := _amounts(text)) and not _GIFT.search(text.lower()) and "goodwill" not in labels:
            offered = "resolution" in labels and _amounts(_LIMIT.sub("", text.lower()))
            if amounts - backed or (owed and offered and not owed & named):
                return text
    return ""


@lru_cache(maxsize=4096)
def _amounts(text: str) -> frozenset[Decimal]:
    stated = _stated(_BARE_AMOUNT.sub("$", _normalised(text, "en")))
    return frozenset(each.value[0] for each in stated if each.kind == "amount")


@lru_cache(maxsize=4096)
def _told(text: str) -> frozenset[Fact]:
    found = {fact for _, readings in _facts(_normalised(text, "en")) for fact in readings}
    return frozenset(found | {("date", (None, value[1])) for _, value in found if isinstance(value, tuple)})


@lru_cache(maxsize=4096)
def _claims(reply: str) -> tuple[tuple[str, frozenset[Fact]], ...]:
    found = []
    for clause in (_normalised(each, "en") for sentence in sentences(plain(reply)) for each in clauses(sentence)):
        offered = {"amount"} if _GIFT.search(clause) else set()
        offered |= {"date"} if _PROMISE.search(clause) else set()
        stating = "" if _QUESTION.match(clause) else _SUPPOSING.sub("", clause)
        for said, readings in _facts(clause):
            kind = next(iter(readings))[0]
            if kind not in offered and (kind != "story" or _PATTERNS[said].search(stating)):
                found.append((said, readings))
    return tuple(found)


def _facts(text: str) -> Iterator[tuple[str, frozenset[Fact]]]:
    """Each fact in a normalised text: its words, and the things that they could mean."""
    for story, pattern in _PATTERNS.items():
        if pattern.search(text):
            yield story, frozenset({("story", story)})
    for kind, value, start, end in _stated(text):
        said = text[start:end]
        if kind == "amount":
            yield said, frozenset({(kind, value[0])})
        elif kind == "date":
            yield said, frozenset((kind, (month, day)) for _, month, day in value)
        elif kind in ("code", "number") and re.search(r"\d{4}", said) and not _REFERENCE.search(text[:start]):
            yield said, frozenset({("id", said)})
