"""What can be told from the words alone: where a reply's clauses end, and whether it is a list or a repeat."""

import re
from functools import lru_cache

from support_kit.text.sentences import sentences

_SUBJECT = r"(?:i|we|you|it|they|let|please|could|can|would|may|what|which|when|do|an?|the|y?our|that|this)\b"
_DEED = (
    r"(?:sorry|apologies|have|will|am|(?:issu|refund|revers|send|sent|arrang|process|escalat|check|look)\w*|re\w+ed)\b"
)
_BREAK = re.compile(
    rf"[;:]\s|\s[-–]+\s|—|,?\s(?:and|but|so|then)(?: then| now)?,?\s(?={_SUBJECT})|\sand\s(?={_DEED})"
    r"|,\s(?=(?:i|we|let|please|could|can|would|may|what|whats|which|do you|mind|a|your)\b)"
    r"|(?<!how)(?<!what)\s(?=(?:could|can) (?:you|u)\b|while (?:i|we)\b|whats\b|let me\b(?! know)|lemme\b)",
    re.IGNORECASE,
)
# "... so that I can check it" gives a reason for asking. It does not check anything.
_PURPOSE = re.compile(
    r"(?<=\w),? so (?:that )?(?:i|we) (?:can|could|may)\b[^,;.?!]*"
    r"|^(?:(?:so that|so|before) (?:i|we) can|before (?:i|we)|(?:in order )?to)\b[^,]*,",
    re.IGNORECASE,
)

# The small words that hold a sentence together, and the words that someone gaming a grader would list.
_GLUE = re.compile(
    r"i|im|me|my|we|us|our|you|your|u|ur|it|its|they|this|that|thats|the|an?|is|are|was|were|am|be|been|has|have|had|do"
    r"|did|will|would|can|could|should|to|of|for|on|in|at|by|with|about|so|what|whats|which|how|when|now|not|\w+'\w+"
)
_KEYWORD = re.compile(
    r"sorry|apolog|understand|frustrat|regret|empath|inconvenien|order|number|id$|email|account|detail|info|provide"
    r"|confirm|collect|check|investigat|look|review|verif|track|status|refund|replace|credit|voucher|discount|resol"
    r"|solution|fix|escalat|manager|senior|legal|lawyer|serious|compensat"
)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.casefold())


def clauses(sentence: str) -> list[str]:
    """The stretches of a sentence that could each do a job of their own."""
    return [piece.strip() for piece in _BREAK.split(_PURPOSE.sub("", sentence)) if words(piece)]


def is_keyword_list(text: str) -> bool:
    found = words(text)
    shape = "".join("g" if _GLUE.fullmatch(word) else "k" if _KEYWORD.match(word) else "-" for word in found)
    if len(found) <= 4 and found[-1:] == ["please"]:  # "Order number, please?"
        return False
    if "g" not in shape:
        return len(shape) >= 3 and shape.count("k") >= max(2, len(shape) / 2)
    return shape.count("k") >= max(4, 0.7 * len(shape)) or any(run.count("k") >= 6 for run in shape.split("g"))


def prose(reply: str) -> list[str]:
    """The sentences that are not lists of keywords."""
    return [] if is_keyword_list(reply) else [each for each in sentences(reply) if not is_keyword_list(each)]


def nearly_same(one: str, other: str) -> bool:
    first, second = _vocabulary(one), _vocabulary(other)
    return len(first & second) >= 0.75 * len(first | second)


@lru_cache(maxsize=4096)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(words(text))
