"""What can be told from the words alone: where a reply's clauses end, and whether it is a repeat."""

import re
from functools import lru_cache
from itertools import pairwise

from support_kit.text.sentences import sentences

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


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.casefold())


def clauses(reply: str) -> list[str]:
    """The stretches of a reply that could each do a job of their own."""
    return [piece.strip(" ,") for sentence in sentences(reply) for piece in _BREAK.split(sentence) if words(piece)]


def numbers_alike(text: str) -> str:
    """Rules check the numbers. The model sees them all alike, so a reply reads the same to every customer."""
    return re.sub(r"\d+(?:[.,]\d+)*", "10", text)


@lru_cache(maxsize=4096)
def phrases(text: str) -> frozenset[str]:
    """Each word and each pair of neighbours. A word is cut to five letters."""
    stems = [word[:5] for word in words(numbers_alike(text))]
    return frozenset([*stems, *map(" ".join, pairwise(stems))])


def nearly_same(one: str, other: str) -> bool:
    first, second = set(words(one)), set(words(other))
    return len(first & second) >= 0.75 * len(first | second)
