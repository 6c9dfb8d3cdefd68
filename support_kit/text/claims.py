"""Finding the figures that a text states: codes, dates, durations, amounts and numbers, in any usual spelling."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from text_to_num import alpha2digit

from support_kit.text.words import CHECK, either, lines_of

NEAR = 200  # characters: a word further off says nothing about a figure
MONTHS = {name: number for number, row in enumerate(lines_of(CHECK["months"]), 1) for name in row.split()}
WEEKDAYS = {name: number for number, row in enumerate(lines_of(CHECK["weekdays"])) for name in row.split()}
CURRENCY = "|".join(CHECK["currencies"].values())

_SOME_DAY = re.compile(r"\b(?:(within|in|about|takes?|for|just|only|en|de|tarda|solo) )?(?:one day|un día)\b", re.I)


class Figure(NamedTuple):
    kind: str
    value: Any
    words: str
    before: str  # the text on either side, as far as NEAR
    after: str


def normalise(text: str, language: str) -> str:
    """Lower case, no accents, and number words as digits."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("–", "-").replace("‑", "-")
    text = re.sub(r"\b[Aa] (?=hundred|thousand)", "one ", re.sub(r"[^\S\n]+", " ", text))
    text = _SOME_DAY.sub(lambda found: found[0] if found[1] else "sometime", text)
    text = text.replace("centavo", "cent")  # or it is read as "hundredth"
    text = unicodedata.normalize("NFKD", alpha2digit(text, language, threshold=0).casefold())
    return "".join(letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf") and letter != "*")


def number(text: str) -> Decimal:
    """Reads 1,250.50 and 1.250,50 alike: only a mark before the last one or two digits is the decimal point."""
    return Decimal(re.sub(r"[.,](?!\d\d?$)", "", text).replace(",", "."))


def _named(table: str, text: str) -> str:
    return str(next(name for name, pattern in CHECK[table].items() if re.fullmatch(pattern, text)))


def _money(amount: str, mark: str, cents: str | None = None) -> tuple[Decimal, str]:
    currency = _named("currencies", mark) or mark.upper()
    if currency == "cents":
        return number(amount) / 100, ""
    return number(amount) + Decimal(cents or 0) / 100, currency


def _duration(low: str | None, high: str | None, one: str | None, unit: str) -> tuple[int, int, str]:
    most = int(high or bool(one))  # 0 for "a few"
    return int(low or most), most, _named("units", unit)


def _date(year: str | None, month: str | None, day: str) -> set[tuple[int | None, ...]]:
    """Each (year, month, day) that the words could mean; None where they do not say."""
    its_month = MONTHS.get(month) or int(month) if month else None
    return {(2000 + int(year[-2:]) if year else None, its_month, int(day))}


_MONTH, _UNIT = "|".join(MONTHS), "|".join(CHECK["units"].values())
_DAY, _YEAR = r"(?<![\d.,])(\d\d?)(?:st|nd|rd|th|o|\.)?", r"(?:[.,]? (?:del? )?(20\d\d)\b)?"
_NUMBER = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,15})(?:[.,]\d{1,2})?(?!\d)"
_CENTS = rf"(?: (?:and|con|y|und) (\d\d?) (?:{CHECK['currencies']['cents']})\b)?"
_SIGN_FIRST = rf"(?<![a-z])({CURRENCY}) ?({_NUMBER})(?: ?({CURRENCY})(?![a-z]))?"  # "$49", "$49 CAD"
_SPAN = r"(?:(?<!\d)(\d{1,4}) ?(?:-|to|a|and|y|or|o|bis|und|oder) ?)?"  # the "3 to" of "3 to 5 days"
_COUNT = rf"(?:(?<![\d.,])(\d{{1,4}})|\b({either(CHECK['one'])})|\b{either(CHECK['few'])})"

# Each kind's pattern, and what makes a value of its groups. The first wins, so "24 November" holds no plain number.
_SPELLINGS: list[tuple[str, str, Callable[..., Any]]] = [
    ("code", r"(https?://\S{1,200}[\w/]|www\.\S{1,200}[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,200}\w)", str),
    ("date", r"\b(20\d\d)[-/](\d\d?)[-/](\d\d?)\b", _date),
    ("date", r"\b(\d\d?)\.(\d\d?)\.(20\d\d|\d\d)\b", lambda d, m, y: _date(y, m, d)),
    ("date", r"\b(?!24/7\b)(\d\d?)/(\d\d?)(?:/(20\d\d|\d\d))?\b", lambda a, b, y: _date(y, a, b) | _date(y, b, a)),
    ("date", rf"{_DAY} (?:of |de )?({_MONTH})\b{_YEAR}", lambda d, m, y: _date(y, m, d)),
    ("date", rf"\b({_MONTH})\.? (?:the )?{_DAY}\b{_YEAR}", lambda m, d, y: _date(y, m, d)),
    ("amount", rf"({_NUMBER}) ?({CURRENCY})(?![a-z\d]){_CENTS}", _money),
    ("amount", _SIGN_FIRST, lambda sign, amount, name: _money(amount, name or sign)),
    ("date", r"(?<![\d.,])(\d\d?)\.(0?[1-9]|1[0-2])\.(?!\d)", lambda d, m: _date(None, m, d)),
    ("duration", rf"{_SPAN}{_COUNT}[ -]?(?:more |full |further |weitere\w? )?({_UNIT})\b", _duration),
    ("duration", r"\b(fortnight|quincena)\b", lambda _: (14, 14, "day")),
    ("percent", rf"({_NUMBER}) ?(?:%|percent|per cent|por ciento|prozent)", number),
    ("date", r"\b(?:on|by|until|till) the (\d\d?)[snrt][tdh]\b(?! charge| payment)", partial(_date, None, None)),
    ("ordinal", r"\b(?:last|final|ultimos|letzten) (4)\b|\b4 ultimos", bool),
    ("ordinal", r"\b(\d)(?:st|nd|rd|th|[oa]s?|er|x|mal|-?fach\w{0,2})\b", int),
    ("code", r"\b((?=[a-z-]{0,30}\d)(?=[\d-]{0,30}[a-z])[a-z\d]{1,40}(?:-[a-z\d]{1,40}){0,5})\b", str),
    ("number", f"({_NUMBER})", str),
    ("weekday", rf"\b({'|'.join(WEEKDAYS)})s?\b", WEEKDAYS.get),
    ("month", rf"\b(?:in|en|im|until|by|hasta|bis|of|de|ende|anfang|mitte|early|mid|late)[ -]({_MONTH})\b", MONTHS.get),
    ("relative", rf"\b({either(CHECK['relative'])})\b", str),
]


def figures_in(text: str) -> list[Figure]:
    """Every figure in a normalised text, in reading order."""
    found, unread = {}, text
    for kind, pattern, value in _SPELLINGS:
        for match in re.finditer(pattern, unread):
            start, end = match.span()
            before, after = text[max(0, start - NEAR) : start], text[end : end + NEAR]
            found[start] = Figure(kind, value(*match.groups()), text[start:end], before, after)
        unread = re.sub(pattern, lambda match: "~" * len(match[0]), unread)
    return [found[start] for start in sorted(found)]
