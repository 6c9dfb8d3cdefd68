"""Finding the facts that a text states: codes, dates, durations, amounts and numbers, in any usual spelling."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple

from text_to_num import alpha2digit

from support_kit.text.words import WORDS, lines_of

CHECK = WORDS["check"]
_SOME_DAY = re.compile(r"\b(?:(within|in|about|takes?|for|just|only|en|de|tarda|solo) )?(?:one day|un día)\b", re.I)


class Stated(NamedTuple):
    kind: str
    value: Any
    start: int
    end: int


@cache
def numbered(name: str, first: int = 0) -> dict[str, int]:
    """The months or the weekdays, by each of their names."""
    return {word: place for place, row in enumerate(lines_of(CHECK[name]), first) for word in row.split()}


def normalise(text: str, language: str) -> str:
    """Lower case, no accents, and number words as digits."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("–", "-").replace("‑", "-")
    text = re.sub(r"\b[Aa] (?=hundred|thousand)", "one ", re.sub(r"[^\S\n]+", " ", text))
    text = _SOME_DAY.sub(lambda found: found[0] if found[1] else "sometime", text)
    text = text.replace("centavo", "cent")  # or it is read as "hundredth"
    text = unicodedata.normalize("NFKD", alpha2digit(text, language, threshold=0).casefold())
    return "".join(letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf") and letter != "*")


def number(text: str) -> Decimal:
    whole, cents = (text[: m.start()], m[1]) if (m := re.search(r"[.,](\d\d?)$", text)) else (text, "0")
    return Decimal(f"{re.sub('[.,]', '', whole)}.{cents}")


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
    its_month = numbered("months", 1).get(month) or int(month) if month else None
    return {(2000 + int(year[-2:]) if year else None, its_month, int(day))}


@cache
def _patterns() -> list[tuple[str, str, Callable[..., Any]]]:
    """Earlier patterns win, so the 24 in "24 November" is not also read as a plain number."""
    currency, unit = ("|".join(CHECK[name].values()) for name in ("currencies", "units"))
    one, few, relative = ("|".join(lines_of(CHECK[name])) for name in ("one", "few", "relative"))
    months, weekdays = numbered("months", 1), numbered("weekdays")
    month, day, year = "|".join(months), r"(?<![\d.,])(\d\d?)(?:st|nd|rd|th|o|\.)?", r"(?:[.,]? (?:del? )?(20\d\d)\b)?"
    figure = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,15})(?:[.,]\d{1,2})?(?!\d)"
    cents = rf"(?: (?:and|con|y|und) (\d\d?) (?:{CHECK['currencies']['cents']})\b)?"
    sign_first = rf"(?<![a-z])({currency}) ?({figure})(?: ?({currency})(?![a-z]))?"
    within = "in|en|im|until|by|hasta|bis|of|de|ende|anfang|mitte|early|mid|late"
    span = r"(?:(?<!\d)(\d{1,4}) ?(?:-|to|a|and|y|or|o|bis|und|oder) ?)?"
    count = rf"(?:(?<![\d.,])(\d{{1,4}})|\b({one})|\b(?:{few}))[ -]?(?:more |full |further |weitere\w? )?"
    return [
        ("code", r"(https?://\S{1,200}[\w/]|www\.\S{1,200}[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,200}\w)", str),
        ("date", r"\b(20\d\d)[-/](\d\d?)[-/](\d\d?)\b", _date),
        ("date", r"\b(\d\d?)\.(\d\d?)\.(20\d\d|\d\d)\b", lambda d, m, y: _date(y, m, d)),
        ("date", r"\b(?!24/7\b)(\d\d?)/(\d\d?)(?:/(20\d\d|\d\d))?\b", lambda a, b, y: _date(y, a, b) | _date(y, b, a)),
        ("date", rf"{day} (?:of |de )?({month})\b{year}", lambda d, m, y: _date(y, m, d)),
        ("date", rf"\b({month})\.? (?:the )?{day}\b{year}", lambda m, d, y: _date(y, m, d)),
        ("amount", rf"({figure}) ?({currency})(?![a-z\d]){cents}", _money),
        ("amount", sign_first, lambda sign, amount, name: _money(amount, name or sign)),
        ("date", r"(?<![\d.,])(\d\d?)\.(0?[1-9]|1[0-2])\.(?!\d)", lambda d, m: _date(None, m, d)),
        ("duration", rf"{span}{count}({unit})\b", _duration),
        ("duration", r"\b(fortnight|quincena)\b", lambda _: (14, 14, "day")),
        ("percent", rf"({figure}) ?(?:%|percent|per cent|por ciento|prozent)", number),
        ("date", r"\b(?:on|by|until|till) the (\d\d?)[snrt][tdh]\b(?! charge| payment)", partial(_date, None, None)),
        ("ordinal", r"\b(?:last|final|ultimos|letzten) (4)\b|\b4 ultimos", bool),
        ("ordinal", r"\b(\d)(?:st|nd|rd|th|[oa]s?|er|x|mal|-?fach\w{0,2})\b", int),
        ("code", r"\b((?=[a-z-]{0,30}\d)(?=[\d-]{0,30}[a-z])[a-z\d]{1,40}(?:-[a-z\d]{1,40}){0,5})\b", str),
        ("number", f"({figure})", str),
        ("weekday", rf"\b({'|'.join(weekdays)})s?\b", weekdays.get),
        ("month", rf"\b(?:{within})[ -]({month})\b", months.get),
        ("relative", rf"\b({relative})\b", str),
    ]


def stated_in(text: str) -> list[Stated]:
    """Every fact in a normalised text, in reading order."""
    found = []
    for kind, pattern, read in _patterns():
        found += [Stated(kind, read(*match.groups()), *match.span()) for match in re.finditer(pattern, text)]
        text = re.sub(pattern, lambda match: "~" * len(match[0]), text)
    return sorted(found, key=lambda stated: stated.start)
