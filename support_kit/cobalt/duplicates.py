"""Was an order paid for twice? Only the payment records can say."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from support_kit.agent.outcome import ZERO
from support_kit.cobalt.store import Order, Payment


def surplus(total: Decimal, amounts: Iterable[Decimal]) -> Decimal:
    """How far repeated amounts take the payments above the total. Split payments and instalments only add up to it."""
    counts = Counter(amounts)
    paid = sum((amount * times for amount, times in counts.items()), ZERO)
    repeated = sum((amount * (times - 1) for amount, times in counts.items()), ZERO)
    return max(ZERO, min(paid - total, repeated))


def duplicate_amount(order: Order, payments: Sequence[Payment]) -> Decimal:
    """What the customer is still owed for duplicate charges."""
    captured = [payment for payment in payments if payment.status == "captured"]
    paid_back = sum((payment.paid_back for payment in captured), ZERO)
    return max(ZERO, surplus(order.total, (payment.amount for payment in captured)) - paid_back)


def ever_duplicated(order: Order, payments: Sequence[Payment]) -> bool:
    """A refunded payment was captured once, so it counts here."""
    return surplus(order.total, (p.amount for p in payments if p.status in ("captured", "refunded"))) > 0


def repeats(payments: Sequence[Payment]) -> list[Payment]:
    """The captured payments that repeat an earlier amount, latest first: the ones to pay back."""
    first: dict[Decimal, Payment] = {}
    return [p for p in payments if p.status == "captured" and first.setdefault(p.amount, p) is not p][::-1]
