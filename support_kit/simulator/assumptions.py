"""Checking the facts in a reply against what the agent has been told so far."""

import re
from functools import lru_cache
from typing import Any

from support_kit.simulator.models import Situation
from support_kit.simulator.reading import Clause
from support_kit.text.claims import figures_in, normalise

Fact = tuple[str, Any]  # its kind and its value

_STORIES = {
    "a double charge": r"\b(?:charged|billed|paid)\b.{0,20}\btwice|(?:double|duplicate|second).(?:charge|pay|bill)",
    "a delivery": r"\b(?:was|been|as) (?:already )?delivered",
    "a lost parcel": r"\b(?:was|been|is|got) (?:lost|stolen)",
    "damage": r"\b(?:damaged|broken|faulty)",
    "bad weather": r"\b(?:storm|snow|flood|(?:bad|severe|to|by|of) (?:the )?weather)",
    **{name: rf"(?<!-)\b{name.lower()}\b" for name in ("customs", "out of stock", "DHL", "FedEx", "USPS", "UPS")},
}
# What is denied, supposed or asked about is not assumed.
_NOT_STATED = re.compile(r"(?:n'?t|\b(?:not|never|if|whether|in case|should|might|make sure))\b.*|.*\?")
# A limit is no offer.
_LIMIT = re.compile(r"\b(?:over|above|exceeds?|more than|beyond|limit)\b[a-z ]{0,12}\$[\d.,]+|\$[\d.,]+ \w* ?limit")
_BARE_AMOUNT = re.compile(r"(?<!\bby )(?<!\bat )(?<!before )(?<![\w$£€.,])(?=\d+\.\d\d\b(?! ?[ap]\.?m))")
_REFERENCE = re.compile(r"\b(?:reference|ticket|case|(?<!tracking )code)(?: number| is|:)* #?$")
_DAYS = {"hour": 1 / 24, "business day": 1, "day": 1, "week": 7, "month": 30, "year": 365}


def assumptions(clause: Clause, situation: Situation) -> list[str]:
    """What the clause states as a fact, though nothing that is known backs it."""
    backed = {fact for text in situation.known for fact in facts(text)}
    if ("story", "a double charge") in backed:
        backed |= {("amount", (2 * value[0], value[1])) for kind, value in backed if kind == "amount"}
    kinds = {"id", "story"}
    if "goodwill" not in clause.labels:  # a gift brings its own sum
        kinds.add("amount")
    if "resolution" not in clause.labels:  # a promise may name a day of its own
        kinds.add("date")
    stated = facts(_NOT_STATED.sub("", clause.text.lower()))
    unbacked = {fact: said for fact, said in facts(clause.text).items() if fact[0] in kinds and fact not in backed}
    return [said for fact, said in unbacked.items() if fact[0] != "story" or fact in stated]


def is_not_whole(clause: Clause, reply: str, situation: Situation) -> bool:
    """Does it offer a share of what is owed, or some other sum?"""
    if "resolution" not in clause.labels or "goodwill" in clause.labels:
        return False
    stated = facts(_LIMIT.sub("", clause.text))
    if any(kind == "percent" and value != 100 for kind, value in stated):
        return True
    return any(kind == "amount" for kind, _ in stated) and not facts(situation.owed).keys() <= facts(reply).keys()


def days_to_wait(clause: Clause) -> float:
    waits = [value[1] * _DAYS.get(value[2], 0) for kind, value in facts(clause.text) if kind == "duration"]
    return 0 if "goodwill" in clause.labels else max(waits, default=0)


@lru_cache(maxsize=4096)
def facts(text: str) -> dict[Fact, str]:
    """Each fact in a text, with the words that state it."""
    text = _BARE_AMOUNT.sub("$", normalise(text, "en"))
    found: dict[Fact, str] = {("story", name): name for name, pattern in _STORIES.items() if re.search(pattern, text)}
    for kind, value, said, before, _ in figures_in(text):
        if kind == "date":
            found[kind, frozenset(reading[1:] for reading in value)] = said  # whatever the year
        elif kind in ("code", "number") and re.search(r"\d{4}", said) and not _REFERENCE.search(before):
            found["id", said] = said
        else:
            found[kind, value] = said
    return found
