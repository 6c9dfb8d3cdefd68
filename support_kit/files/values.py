"""Amounts, dates and ids as people and spreadsheets type them. What is ambiguous is refused, never guessed."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StringConstraints, ValidationInfo

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
CENT = Decimal("0.01")

_AMOUNT = re.compile(
    r"(?P<before>[A-Za-z]{0,3} ?[$€£¥₹]?) ?(?P<whole>\d{0,15}|\d{1,3}(?P<group>[.,'’ ])\d{3}(?:(?P=group)\d{3}){0,3})"
    r"(?:(?P<point>[.,])(?P<cents>\d{1,2}|\d\d0{2,6}|-))? ?(?P<after>[$€£¥₹]?[A-Za-z]{0,3})"
)


def to_amount(value: object, info: ValidationInfo | None = None) -> Decimal:
    if isinstance(value, float) and abs(value - round(value, 2)) < 1e-9:
        value = f"{value:.2f}"
    text = " ".join(str(value).split())
    found = _AMOUNT.fullmatch(text)
    if not found or not (found["whole"] or (found["cents"] or "").isdigit()):
        raise ValueError(f"{text[:40]!r} is not an amount of zero or more, such as 49.00")
    if found["group"] in (".", ",") and found["point"] in (None, found["group"]) and text.count(found["group"]) < 3:
        if found["point"] or text.count(found["group"]) == 1:
            raise ValueError(f"{text!r} is ambiguous: write it with two decimals, such as 1234.00 or 1.23")
    currency = (info.context or {}).get("currency") if info else None
    for mark in re.findall(r"[A-Z]+|[^\sA-Z]", f"{found['before']} {found['after']}".upper()):
        if currency and not currency.startswith(mark) and mark != SYMBOLS.get(currency, "$"):
            raise ValueError(f"{text!r} is not in the store's currency, {currency}")
    return Decimal(f"{re.sub('[^0-9]', '', found['whole']) or 0}.{(found['cents'] or '').strip('-') or 0}").quantize(
        CENT
    )


def to_moment(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = str(value).strip()
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil.parser import parse

    year_first, dotted = bool(re.match(r"\d{4}\D", text)), bool(re.match(r"\d\d?\.\d\d?\.", text))
    try:
        # Two readings with different defaults disagree when a part is missing or day and month could swap.
        one = parse(text[:80], dayfirst=dotted, default=datetime(2000, 1, 1))
        other = parse(text[:80], dayfirst=not year_first, default=datetime(2004, 3, 3))
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a date such as 2026-11-02") from None
    if one != other:
        raise ValueError(
            f"the date {text!r} is ambiguous or incomplete: write it as year-month-day, such as 2026-11-02"
        )
    return one


def to_date(value: object) -> date:
    return to_moment(value).date()


def to_id(value: object) -> object:
    """Spreadsheets turn the id 7730 into 7730.0."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    text = str(value).strip()
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdigit() else text


def to_label(value: object) -> object:
    """`Order Status` and `order-status` are the label `order_status`."""
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


Amount = Annotated[Decimal, BeforeValidator(to_amount)]
Day = Annotated[date, BeforeValidator(to_date)]
Moment = Annotated[datetime, BeforeValidator(to_moment), AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))]
Id = Annotated[str, StringConstraints(min_length=1), BeforeValidator(to_id)]
Label = Annotated[str, BeforeValidator(to_label)]
