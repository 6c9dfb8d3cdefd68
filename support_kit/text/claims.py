"""Finding the facts that a text states: codes, dates, durations, amounts and numbers, in any usual spelling."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from text_to_num import alpha2digit


class Stated(NamedTuple):
    kind: str
    value: Any
    start: int
    end: int


def _table(*rows: str) -> dict[str, int]:
    return {word: number for number, row in enumerate(rows) for word in row.split()}


MONTHS = _table(
    "", "january jan enero ene januar janner", "february feb febrero februar", "march mar marzo marz",
    "april apr abril abr", "may mayo mai", "june jun junio juni", "july jul julio juli", "august aug agosto",
    "september sep sept septiembre", "october oct octubre oktober okt", "november nov noviembre",
    "december dec diciembre dic dezember dez",
)  # fmt: skip
WEEKDAYS = _table(
    "monday lunes montag", "tuesday martes dienstag", "wednesday miercoles mittwoch", "thursday jueves donnerstag",
    "friday viernes freitag", "saturday sabado samstag sonnabend", "sunday domingo sonntag",
)  # fmt: skip
UNITS = {
    "minute": r"min(?:ute[sn]?|utos?|s)?",
    "hour": r"hours?|hrs?|h|horas?|stunden?|std",
    "business day": r"(?:business|working|work)[ -]?days?|dias? (?:habil|laborable|laboral)\w{0,2}"
    r"|(?:werk|arbeits|bankarbeits|geschafts)tag\w{0,2}",
    "day": r"(?:calendar )?days?|dias?|(?:kalender)?tag(?:e[ns]?|s)?",
    "week": r"weeks?|semanas?|wochen?",
    "month": r"months?|mes(?:es)?|monat(?:e[ns]?|s)?",
    "year": r"years?|anos?|jahr(?:e[ns]?)?",
}
CURRENCIES = {
    "CAD": r"cad|ca?\$|canadian dollars?|dolares canadienses|kanadische\w? dollar",
    "AUD": r"aud|au?\$|australian dollars?|dolares australianos|australische\w? dollar",
    "USD": r"usd|us ?\$|\$|(?:us[ -]|u\.s\. )?dollars?|dolar(?:es)?|bucks",
    "EUR": r"eur|€|euros?",
    "GBP": r"gbp|£|(?:british )?pounds?|libras?|(?:britische\w? )?pfund|quid",
    "CHF": r"chf|(?:swiss )?francs?|francos?|(?:schweizer )?franken",
    "JPY": r"jpy|¥|yen(?:es)?",
    "INR": r"inr|₹|rupees?|rupias?|rupien",
    "MXN": r"mxn|mx\$|pesos?",
    "cents": r"cents?|centavos?|centimos?|¢",
    "": r"nzd|sek|nok|dkk|pln|czk|brl|cny|ars|clp|cop|zar|sgd|hkd|kronor|kronen|zloty|yuan|reais|btc",
}

_NUMBER = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,15})(?:[.,]\d{1,2})?(?!\d)"
CURRENCY = "|".join(CURRENCIES.values())
_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DAY = r"(?<![\d.,])(\d\d?)(?:st|nd|rd|th|o|\.)?"
_YEAR = r"(?:[.,]? (?:del? )?(20\d\d)\b)?"
_ONE = r"(?:within|in|about|takes?|for|en|de|tarda|innerhalb|binnen|dauert|braucht|etwa) (?:an?|un[ao]?|ein\w{0,2})"
_FEW = r"a few|a couple of|several|next few|coming|un[oa]s(?: poc[oa]s)?|poc[oa]s|(?:un|1) par de|vari[oa]s|proxim[oa]s"
_FEW += r"|paar|wenige[nr]?|einige[nr]?|nachsten|halbe[nr]?|half an?|media|a matter of|cuestion de|within"
_SOME_DAY = re.compile(r"\b(?:(within|in|about|takes?|for|just|only|en|de|tarda|solo) )?(?:one day|un día)\b", re.I)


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


def _named(table: dict[str, str], text: str) -> str:
    return next(name for name, pattern in table.items() if re.fullmatch(pattern, text))


def _money(amount: str, mark: str, cents: str | None = None) -> tuple[Decimal, str]:
    currency = _named(CURRENCIES, mark) or mark.upper()
    if currency == "cents":
        return number(amount) / 100, ""
    return number(amount) + Decimal(cents or 0) / 100, currency


def _dates(*readings: tuple[str | int | None, ...]) -> frozenset[tuple[int | None, ...]]:
    """Each (year, month, day) that the words could mean; None where they do not say."""
    return frozenset(tuple(int(part) if part else None for part in reading) for reading in readings)


def _year(text: str | None) -> str | None:
    return f"20{text}" if text and len(text) == 2 else text


# Earlier patterns win, so the 24 in "24 November" is not also read as a plain number.
_PATTERNS: list[tuple[str, str, Callable[..., Any]]] = [
    ("code", r"(https?://\S{1,200}[\w/]|www\.\S{1,200}[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,200}\w)", str),
    ("date", r"\b(20\d\d)[-/](\d\d?)[-/](\d\d?)\b", lambda y, m, d: _dates((y, m, d))),
    ("date", r"\b(\d\d?)\.(\d\d?)\.(20\d\d|\d\d)\b", lambda d, m, y: _dates((_year(y), m, d))),
    (
        "date",
        r"\b(?!24/7\b)(\d\d?)/(\d\d?)(?:/(20\d\d|\d\d))?\b",
        lambda a, b, y: _dates((_year(y), a, b), (_year(y), b, a)),
    ),
    ("date", rf"{_DAY} (?:of |de )?({_MONTH})\b{_YEAR}", lambda d, m, y: _dates((y, MONTHS[m], d))),
    ("date", rf"\b({_MONTH})\.? (?:the )?{_DAY}\b{_YEAR}", lambda m, d, y: _dates((y, MONTHS[m], d))),
    (
        "amount",
        rf"({_NUMBER}) ?({CURRENCY})(?![a-z\d])(?: (?:and|con|y|und) (\d\d?) (?:{CURRENCIES['cents']})\b)?",
        _money,
    ),
    (
        "amount",
        rf"(?<![a-z])({CURRENCY}) ?({_NUMBER})(?: ?({CURRENCY})(?![a-z]))?",
        lambda c, n, c2: _money(n, c2 or c),
    ),
    ("date", r"(?<![\d.,])(\d\d?)\.(0?[1-9]|1[0-2])\.(?!\d)", lambda d, m: _dates((None, m, d))),
    (
        "duration",
        rf"(?:(?<!\d)(\d{{1,4}}) ?(?:-|to|a|and|y|or|o|bis|und|oder) ?)?(?:(?<![\d.,])(\d{{1,4}})|\b({_ONE})"
        rf"|\b(?:{_FEW}))"
        rf"[ -]?(?:more |full |further |weitere\w? )?({'|'.join(UNITS.values())})\b",
        lambda low, high, one, unit: (int(low or high or bool(one)), int(high or bool(one)), _named(UNITS, unit)),
    ),
    ("duration", r"\b(fortnight|quincena)\b", lambda _: (14, 14, "day")),
    ("percent", rf"({_NUMBER}) ?(?:%|percent|per cent|por ciento|prozent)", number),
    (
        "date",
        r"\b(?:on|by|until|till) the (\d\d?)(?:st|nd|rd|th)\b(?! charge| payment)",
        lambda d: _dates((None, None, d)),
    ),
    ("ordinal", r"\b(?:last|final|ultimos|letzten) (4)\b|\b4 ultimos", bool),
    ("ordinal", r"\b(\d)(?:st|nd|rd|th|[oa]s?|er|x|mal|-?fach\w{0,2})\b", int),
    ("code", r"\b((?=[a-z-]{0,30}\d)(?=[\d-]{0,30}[a-z])[a-z\d]{1,40}(?:-[a-z\d]{1,40}){0,5})\b", str),
    ("number", f"({_NUMBER})", str),
    ("weekday", rf"\b({'|'.join(WEEKDAYS)})s?\b", WEEKDAYS.get),
    ("month", rf"\b(?:in|en|im|until|by|hasta|bis|of|de|ende|anfang|mitte|early|mid|late)[ -]({_MONTH})\b", MONTHS.get),
    (
        "relative",
        r"\b(tomorrow|tonight|overnight|yesterday|(?<!la )manana|ayer|(?<!guten )(?:uber)?morgen|gestern|christmas"
        r"|navidad|noon|midday"
        r"|weihnachten|(?:this|next|last|end of the) (?:week|month|year)|(?:this|next|by the|before the) weekend"
        r"|(?:esta|proxima) semana|semana que viene|proximo mes|fin(?:al|ales)? del? (?:mes|ano|semana)"
        r"|(?:este|proximo) (?:mes|ano)|esta (?:tarde|noche)"
        r"|(?:later|by|end of|before the end of the) (?:to)?day|this (?:afternoon|evening)|(?:noch|bis) heute"
        r"|heute (?:noch|abend)"
        r"|(?:diese|nachste|kommende)[nr]? (?:woche|monat)|(?:monats|jahres)ende"
        r"|ende de[rs] (?:woche|monats|jahres))\b",
        str,
    ),
]
_COMPILED = [(kind, re.compile(pattern), read) for kind, pattern, read in _PATTERNS]


def stated_in(text: str) -> list[Stated]:
    """Every fact in a normalised text, in reading order."""
    found = []
    for kind, pattern, read in _COMPILED:
        found += [Stated(kind, read(*match.groups()), *match.span()) for match in pattern.finditer(text)]
        text = pattern.sub(lambda match: "~" * len(match[0]), text)
    return sorted(found, key=lambda stated: stated.start)
