"""Texts, amounts, dates and ids as people and spreadsheets type them. What is ambiguous is refused, never guessed."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints, ValidationInfo, model_validator

from support_kit.base import Frozen

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
CENT = Decimal("0.01")
MAX_DATE_CHARACTERS = 80  # dateutil is slow on a long text
CURRENCY_KEYS = ("currency", "currencycode")  # any record may state its currency, which must be the store's
YES = ("yes", "y", "true", "t", "1", "x", "ja", "j", "wahr", "si", "sí", "verdadero")
NO = ("no", "n", "false", "f", "0", "nein", "falsch", "falso")

_CURRENCY_WORDS = re.compile(r"\b(?:(?P<dollar>dollars?|dólar(?:es)?)|euros?)\b", re.IGNORECASE)
_AMOUNT = re.compile(r"([A-Za-z]{0,3} ?[$€£¥₹]?) ?([\d.,'’ ]{0,30}\d) ?([$€£¥₹]?[A-Za-z]{0,3})")
_ENGLISH_WAY = re.compile(r"(\d{0,15}|\d{1,3}([,'’ ])\d{3}(\2\d{3}){0,3})(\.\d\d?|\.\d\d0{2,6})?", re.ASCII)  # 1,234.50
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,15})?E[+-]\d\d?", re.IGNORECASE)
_FOREIGN_MONTHS = {
    "jan": "januar enero", "feb": "februar febrero", "mar": "märz mrz marzo", "apr": "abril", "may": "mai mayo",
    "jun": "juni junio", "jul": "juli julio", "aug": "agosto", "sep": "septiembre", "oct": "oktober okt octubre",
    "nov": "noviembre", "dec": "dezember dez diciembre", "of": "de",
}  # fmt: skip
_IN_ENGLISH = {word: english for english, words in _FOREIGN_MONTHS.items() for word in words.split()}


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Customer ID`, `customer_id` and `customerId` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def to_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float | date | time):
        raise ValueError(f"expected one text, not {str(value)[:60]}. Name the right column or path with --column.")
    text = value if isinstance(value, str) else str(value).removesuffix(".0")
    text = text.encode(errors="replace").decode()  # half an emoji cannot be stored or printed
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").strip())


def to_list(value: object, separators: str = r"[,;|\n]") -> list[str]:
    """A JSON list, or a cell such as `a, b` or `['a', 'b']`."""
    items = value if isinstance(value, Collection) and not isinstance(value, str | dict) else [value]
    parts = (part.strip(" []()'\"#") for item in items for part in re.split(separators, to_text(item)))
    return [part for part in parts if part]


def to_boolean(value: object) -> bool:
    word = str(to_label(str(value).removesuffix(".0")))
    if word not in YES + NO:
        raise ValueError(f"{str(value)[:40]!r} is neither yes nor no.")
    return word in YES


def to_id(value: object) -> object:
    """Spreadsheets turn the id 7730 into 7730.0."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    text = str(value).strip()
    if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", text):
        raise ValueError(f"a spreadsheet has turned this id into {text}. Format the column as text and export again")
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)


def to_label(value: object) -> object:
    """`Order Status` and `order-status` are the label `order_status`."""
    if not isinstance(value, str):
        return value
    return "_".join(unicodedata.normalize("NFKC", value).lower().replace("-", " ").split()).rstrip(".")


def to_amount(value: object, info: ValidationInfo) -> Decimal:
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    number = float(text.replace(",", ".")) if _EXPONENT.fullmatch(text) else value
    if isinstance(number, float) and abs(number - round(number, 2)) < 1e-9:
        text = f"{number:.2f}"
    with_signs = _CURRENCY_WORDS.sub(lambda word: "$" if word["dollar"] else "€", text)
    found = _AMOUNT.fullmatch(re.sub(r"(?<=\d[.,])-(?!\d)", "00", with_signs))  # 49,- is 49,00
    before, digits, after = found.groups() if found else ("", "none", "")
    # In German, the comma and the point have each other's jobs.
    english = digits if _ENGLISH_WAY.fullmatch(digits) else digits.translate(str.maketrans(".,", ",."))
    if not _ENGLISH_WAY.fullmatch(english):
        raise ValueError(f"{text[:40]!r} is not an amount of zero or more, such as 49.00")
    # 1.234 is about one or about a thousand. A currency sign in its usual place settles it: $1,234 and 1.234 €.
    is_settled = before.strip().endswith(("$", "£", "¥", "₹")) if "," in digits else after == "€"
    if re.fullmatch(r"0\d*,[\d,]+", english) or (re.fullmatch(r"\d+,\d{3}", english) and not is_settled):
        raise ValueError(f"{text!r} is ambiguous: write it with two decimals, such as 1234.00 or 1.23")
    for mark in re.findall(r"[A-Z]+|[^\sA-Z]", f"{before} {after}".upper()):
        _check_currency(mark, info)
    return Decimal(re.sub(r"[^\d.]", "", english)).quantize(CENT)


def _check_currency(mark: str, info: ValidationInfo) -> None:
    ours = (info.context or {}).get("currency")
    if ours and not ours.startswith(mark) and mark != SYMBOLS.get(ours, "$"):
        raise ValueError(f"{mark[:20]!r} is not the store's currency, {ours}")


def to_moment(value: object) -> datetime:
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil.parser import parse

    english = re.sub(r"[^\W\d]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), text)
    english = re.sub(r"(?:GMT|UTC)(?=[+-])", "", english)  # dateutil would read GMT+2 as two hours behind
    # A zone's name, such as CST, has several meanings. Only an offset counts, so that all machines agree.
    read = partial(parse, english if len(text) <= MAX_DATE_CHARACTERS else "", tzinfos=lambda _, offset: offset)
    is_year_first, is_dotted = re.match(r"\d{4}\D", text), re.match(r"\d\d?\. ?\d\d?\.", text)
    try:
        # Two readings with different defaults disagree when a part is missing or day and month could swap.
        moment: datetime = read(dayfirst=bool(is_dotted), default=datetime(2000, 1, 1))
        other = read(dayfirst=not is_year_first, default=datetime(2004, 3, 3))
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:40]!r} is not a date such as 2026-11-02") from None
    if moment != other:
        raise ValueError(f"the date {text!r} is ambiguous or incomplete: write it as year-month-day, as in 2026-11-02")
    return moment


Amount = Annotated[Decimal, BeforeValidator(to_amount)]
Day = Annotated[date, BeforeValidator(lambda value: to_moment(value).date())]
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
        for name in cls.unknown(data):
            if key_of(name) in CURRENCY_KEYS:
                _check_currency(str(data[name]).strip().upper(), info)
            elif info.context:
                info.context.setdefault("unknown", []).append(f"{cls.__name__.lower()}s.{name}")
        fields = {key_of(name): name for name in cls.model_fields}
        return {fields.get(key_of(str(key)), key): value for key, value in data.items() if not is_blank(value)}

    @classmethod
    def unknown(cls, data: dict[Any, Any]) -> list[str]:
        """The filled fields that this record has no place for."""
        known = set(map(key_of, cls.model_fields))
        return [key for key in data if key_of(str(key)) not in known and not is_blank(data[key])]
