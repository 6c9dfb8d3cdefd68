"""Was an order paid for twice? Only the payment records can say."""

from collections.abc import Sequence
from decimal import Decimal

from support_kit.cobalt.store import ORDER_STATUSES, PAYMENT_STATUSES, Order, Payment
from support_kit.records import ZERO


def surplus(total: Decimal, amounts: Sequence[Decimal]) -> Decimal:
    """How far repeated amounts take the payments above the total. Split payments and instalments only add up to it."""
    overpaid = sum(amounts) - total
    repeated = sum(amounts, ZERO) - sum(set(amounts))
    return max(ZERO, min(overpaid, repeated))


def duplicate_amount(order: Order, payments: Sequence[Payment]) -> Decimal:
    """What the customer is still owed for duplicate charges."""
    captured = [payment for payment in payments if payment.status == "captured"]
    too_much = surplus(order.total, [payment.amount for payment in captured])
    paid_back = sum(payment.paid_back for payment in captured)
    return max(ZERO, too_much - paid_back)


def ever_duplicated(order: Order, payments: Sequence[Payment]) -> bool:
    """A refunded payment was captured once, so it counts here."""
    amounts = [payment.amount for payment in payments if payment.status in ("captured", "refunded")]
    return surplus(order.total, amounts) > 0


def repeats(payments: Sequence[Payment]) -> list[Payment]:
    """The captured payments that repeat an earlier amount, latest first: the ones to pay back."""
    captured = [payment for payment in payments if payment.status == "captured"]
    amounts = [payment.amount for payment in captured]
    return [payment for at, payment in enumerate(captured) if payment.amount in amounts[:at]][::-1]


def doubts(order: Order, payments: Sequence[Payment]) -> list[str]:
    """Why the records settle neither that there is a duplicate nor that there is none. Any one calls for a person."""
    found = [f"the order's status is {order.status}"] if order.status not in ORDER_STATUSES else []
    for payment in payments:
        if payment.status not in PAYMENT_STATUSES:
            found.append(f"the status of {payment.id} is {payment.status}")
        in_part = 0 < payment.paid_back < payment.amount
        if payment.paid_back > payment.amount or (in_part and payment.status != "captured"):
            found.append(f"{payment.id} is {payment.status}, with {payment.paid_back} of {payment.amount} paid back")

    # An unknown field may record a refund. It is harmless only as the same word on every charge, such as "visa".
    charges = [payment for payment in payments if payment.status == "captured"]
    for name in dict.fromkeys(name for charge in charges for name in charge.unread):
        words = {charge.unread.get(name, "") for charge in charges}
        if len(charges) > 1 and (len(words) > 1 or "" in words):
            found.append(f"the payments have the unknown field {name}")

    # Once the duplicates are paid back, the store should hold no more than the total.
    held = sum((charge.amount - charge.paid_back for charge in charges), ZERO) - duplicate_amount(order, payments)
    waiting = [payment.amount for payment in payments if payment.status in ("pending", "authorized")]
    if held > order.total:
        found.append(f"{held - order.total} too much was paid, which no repeated charge explains")
    elif held + sum(waiting) > order.total:
        found.append("a further charge is pending")
    return found
