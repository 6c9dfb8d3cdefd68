"""What can be told from the words alone: where a reply's clauses end, and whether it is a list or a repeat."""

import re
from functools import lru_cache

_SUBJECT = r"(?:i|we|you|it|they|let|please|could|can|would|may|what|which|when|do|an?|the|my|y?our|s?he|that|this)\b"
_DEED = (
    r"(?:sorry|apologies|have|will|am|(?:issu|refund|revers|send|sent|arrang|process|escalat|check|look)\w*|re\w+ed)\b"
)
_BREAK = re.compile(
    rf"[;:]\s|\s[-–]+\s|—|,?\s(?:and|but|so|then)(?: then| now)?,?\s(?={_SUBJECT})|\sand\s(?={_DEED})"
    r"|,?\s(?:but|although|though|however),?\s"
    r"|,\s(?=(?:i|we|let|please|could|can|would|may|what|whats|which|do you|mind|a|your?)\b)"
    r"|(?<!how)(?<!what)\s(?=(?:could|can) (?:you|u)\b|while (?:i|we)\b|whats\b|let me\b(?! know)|lemme\b)",
    re.IGNORECASE,
)
# With no punctuation to go by, a new clause begins at a subject, unless the word before it ties the two together.
_TIES = (
    "that if when once as how what why while before after until because since unless whether can could may shall all"
)
_RUN_ON = re.compile(
    "".join(rf"(?<!\b{tie})" for tie in _TIES.split()) + r"\s(?=(?:i|im|ill|ive|we|my|what is|which order)\b.{8})",
    re.IGNORECASE,
)
# "... so that I can check it" gives a reason for asking. It does not check anything.
_PURPOSE = re.compile(
    r"(?<=\w),? so (?:that )?(?:i|we) (?:can|could|may)\b[^,;.?!]*"
    r"|^(?:(?:so that|so|before) (?:i|we) can|before (?:i|we)|(?:in order )?to)\b(?:(?! (?:i|we)\b)[^,])*,",
    re.IGNORECASE,
)

_ASIDE = re.compile(r",\s|\s(?=(?:if|when|once|after|since|because|to (?:tell|say|explain))\s)", re.IGNORECASE)

# The words that someone gaming a grader would list.
_KEYWORD = re.compile(
    r"sorry|apolog|understand|frustrat|regret|empath|inconvenien|order|number|id$|email|account|detail|info|provide"
    r"|confirm|collect|check|investigat|look|review|verif|track|status|refund|replace|credit|voucher|discount|resol"
    r"|solution|fix|escalat|manager|senior|legal|lawyer|serious|compensat"
)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.casefold())


def clauses(sentence: str) -> list[str]:
    """The stretches of a sentence that could each do a job of their own."""
    pieces = _BREAK.split(_PURPOSE.sub("; ", sentence))
    if not re.search(r"[.,?!]", sentence):
        pieces = [part for piece in pieces for part in _RUN_ON.split(piece)]
    return [piece.strip(" ,") for piece in pieces if words(piece)]


def asides(sentence: str) -> list[str]:
    """Shorter stretches, which do no job of their own. A jibe in one would be lost in the whole clause."""
    pieces = [piece for clause in clauses(sentence) for piece in _ASIDE.split(clause)[1:]]
    return [piece.strip(" ,") for piece in (*pieces, *_PURPOSE.findall(sentence)) if words(piece)]


def is_keyword_list(text: str) -> bool:
    found = words(text)
    return sum(bool(_KEYWORD.match(word)) for word in found) >= max(4, 0.7 * len(found))


def nearly_same(one: str, other: str) -> bool:
    first, second = _vocabulary(one), _vocabulary(other)
    return len(first & second) >= 0.75 * len(first | second)


@lru_cache(maxsize=4096)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(words(text))
