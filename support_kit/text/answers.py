"""Short answers: a yes, a no, "hang on". A message is one only if every word of it is on the list for that answer."""

import json
import re
from collections.abc import Collection
from functools import cache

from support_kit.base import SCENARIOS
from support_kit.text.sentences import fold

_THUMBS_UP = str.maketrans({"👍": " yes ", "✅": " yes ", "👎": " no ", "❌": " no "})
_WORD = re.compile(r"[^\s.,!¡¿:;()\-–—*\"🙂😊🙏]+")  # a question mark or a wink is no mere punctuation


@cache
def listed(kind: str) -> frozenset[str]:
    """The phrases of one kind, in all three languages."""
    lists = json.loads((SCENARIOS / "answers.json").read_bytes()).get(kind, {})
    return frozenset(" ".join(words(phrase)) for line in lists.values() for phrase in line.split(", "))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text.translate(_THUMBS_UP)).replace("'", ""))


def made_of(text: str, kinds: Collection[str], holding: str | None = None) -> bool:
    """Can the text be cut into phrases of these kinds, with one of the kind `holding` among them?"""
    said = words(text)
    allowed = frozenset[str]().union(*map(listed, kinds), listed(holding) if holding else ())
    reached = {(0, holding is None)}  # how many words are accounted for, and whether the needed phrase is among them
    for start in range(len(said)):
        for found in [found for found in (False, True) if (start, found) in reached]:
            for end in range(start + 1, min(start + 8, len(said)) + 1):
                if (phrase := " ".join(said[start:end])) in allowed:
                    reached.add((end, found or phrase in listed(holding or "")))
    return (len(said), True) in reached


def is_yes(text: str, proposed: str | None) -> bool:
    """It may repeat the offer: "yes, cancel it" agrees to a cancellation, but not to a refund.

    A repeat alone is no yes, since it may be the same message sent twice.
    """
    return made_of(text, ["polite", f"do {proposed}"], holding="yes")


def is_no(text: str) -> bool:
    return made_of(text, ["polite", "wait", "with no"], holding="no")
