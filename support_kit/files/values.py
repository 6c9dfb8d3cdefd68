"""Amounts, dates and ids as people and spreadsheets type them. What is ambiguous is refused, never guessed."""

import re
import unicodedata
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints, ValidationInfo, model_validator

from support_kit.base import Frozen
from support_kit.files.rows import is_blank, key_of

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
CENT = Decimal("0.01")
CURRENCY_KEYS = ("currency", "currencycode")  # any record may state its currency, which must be the store's

_CURRENCY_WORDS = re.compile(r"\b(?:(?P<dollar>dollars?|dólar(?:es)?)|euros?)\b", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?P<before>[A-Za-z]{0,3} ?[$€£¥₹]?) ?(?P<whole>\d{0,15}|\d{1,3}(?P<group>[.,'’ ])\d{3}(?:(?P=group)\d{3}){0,3})"
    r"(?:(?P<point>[.,])(?P<cents>\d{1,2}|\d\d0{2,6}|-))? ?(?P<after>[$€£¥₹]?[A-Za-z]{0,3})",
    re.ASCII,
)
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,15})?E[+-]\d\d?", re.IGNORECASE)
_FOREIGN_MONTHS = {
    "jan": "januar enero", "feb": "februar febrero", "mar": "märz mrz marzo", "apr": "abril", "may": "mai mayo",
    "jun": "juni junio", "jul": "juli julio", "aug": "agosto", "sep": "septiembre", "oct": "oktober okt octubre",
    "nov": "noviembre", "dec": "dezember dez diciembre", "of": "de",
}  # fmt: skip
_IN_ENGLISH = {word: english for english, words in _FOREIGN_MONTHS.items() for word in words.split()}


def to_amount(value: object, info: ValidationInfo | None = None) -> Decimal:
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    number = float(text.replace(",", ".")) if _EXPONENT.fullmatch(text) else value
    if isinstance(number, float) and abs(number - round(number, 2)) < 1e-9:
        text = f"{number:.2f}"
    found = _AMOUNT.fullmatch(_CURRENCY_WORDS.sub(lambda word: "$" if word["dollar"] else "€", text))
    if not found or not (found["whole"] or (found["cents"] or "").isdigit()):
        raise ValueError(f"{text[:40]!r} is not an amount of zero or more, such as 49.00")
    if _is_ambiguous(found):
        raise ValueError(f"{text!r} is ambiguous: write it with two decimals, such as 1234.00 or 1.23")
    currency = (info.context or {}).get("currency") if info else None
    for mark in re.findall(r"[A-Z]+|[^\sA-Z]", f"{found['before']} {found['after']}".upper()):
        if currency and not currency.startswith(mark) and mark != SYMBOLS.get(currency, "$"):
            raise ValueError(f"{text!r} is not in the store's currency, {currency}")
    whole, cents = re.sub(r"\D", "", found["whole"]), (found["cents"] or "").strip("-")
    return Decimal(f"{whole or 0}.{cents or 0}").quantize(CENT)


def _is_ambiguous(amount: re.Match[str]) -> bool:
    """1.234 is about one or about a thousand. A currency sign in its usual place settles it: $1,234 and 1.234 €."""
    group = amount["group"]
    if group not in (".", ","):
        return False
    if amount["point"] or amount["whole"].startswith("0"):
        return amount["point"] in (group, None)
    settled = amount["before"].strip().endswith(("$", "£", "¥", "₹")) if group == "," else amount["after"] == "€"
    return amount["whole"].count(group) == 1 and not settled


def to_moment(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    year_first, dotted = bool(re.match(r"\d{4}\D", text)), bool(re.match(r"\d\d?\. ?\d\d?\.", text))
    try:
        # Two readings with different defaults disagree when a part is missing or day and month could swap.
        one = _reading(text, day_first=dotted, default=datetime(2000, 1, 1))
        other = _reading(text, day_first=not year_first, default=datetime(2004, 3, 3))
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:40]!r} is not a date such as 2026-11-02") from None
    if one != other:
        raise ValueError(f"the date {text!r} is ambiguous or incomplete: write it as year-month-day, as in 2026-11-02")
    return one


def _reading(text: str, day_first: bool, default: datetime) -> datetime:
    from dateutil.parser import parse

    if len(text) > 80:
        raise ValueError(text)
    text = re.sub(r"[^\W\d]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)  # dateutil would read GMT+2 as two hours behind
    # A zone's name, such as CST, has several meanings. Only an offset counts, so that all machines agree.
    moment: datetime = parse(text, dayfirst=day_first, default=default, tzinfos=lambda _, offset: offset)
    return moment


def to_date(value: object) -> date:
    return to_moment(value).date()


def to_id(value: object) -> object:
    """Spreadsheets turn the id 7730 into 7730.0."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    text = str(value).strip()
    if _EXPONENT.fullmatch(text) and text[1] in ".,":
        raise ValueError(f"a spreadsheet has turned this id into {text}. Format the column as text and export again")
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdigit() else text


def to_label(value: object) -> object:
    """`Order Status` and `order-status` are the label `order_status`."""
    if not isinstance(value, str):
        return value
    return "_".join(unicodedata.normalize("NFKC", value).lower().replace("-", " ").split()).rstrip(".")


# Pydantic passes `info`, which holds the store's currency, only to a function that requires it.
Amount = Annotated[Decimal, BeforeValidator(lambda value, info: to_amount(value, info))]
Day = Annotated[date, BeforeValidator(to_date)]
Moment = Annotated[datetime, BeforeValidator(to_moment), AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))]
Id = Annotated[str, StringConstraints(min_length=1), BeforeValidator(to_id)]
Label = Annotated[str, BeforeValidator(to_label)]


class Record(Frozen):
    """A record as people type it: its field names in any spelling, and a blank for what is missing."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        fields = _fields_by_key(cls)
        named = {fields.get(key_of(str(key)), str(key)): value for key, value in data.items() if not is_blank(value)}
        context = {} if info.context is None else info.context
        for name in cls.unknown(named):
            if key_of(name) not in CURRENCY_KEYS:
                context.setdefault("unknown", []).append(f"{cls.__name__.lower()}s.{name}")
            elif (ours := context.get("currency")) and str(named[name]).strip().upper() not in (
                ours,
                SYMBOLS.get(ours),
            ):
                raise ValueError(f"{name}: {str(named[name])[:20]!r} is not the store's currency, {ours}")
        return named

    @classmethod
    def unknown(cls, data: dict[Any, Any]) -> list[str]:
        """The filled fields that this record has no place for."""
        return [key for key in data if key_of(str(key)) not in _fields_by_key(cls) and not is_blank(data[key])]


@cache
def _fields_by_key(record: type[Record]) -> dict[str, str]:
    return {key_of(name): name for name in record.model_fields}
