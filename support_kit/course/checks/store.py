"""Lesson 1: what the payment records say."""

from decimal import Decimal
from typing import NamedTuple

from support_kit.course.exercise import Exercise, Trial


class Payment(NamedTuple):
    amount: Decimal
    status: str
    paid_back: Decimal


def paid(amount: int | str, status: str = "captured", back: int | str = 0) -> Payment:
    return Payment(Decimal(amount), status, Decimal(back))


EXERCISES = (
    Exercise(
        "money_held",
        [
            Trial(([paid(20), paid(15)],), Decimal(35), "Add up the amounts, and keep them as Decimals."),
            Trial(([paid(20), paid(20)],), Decimal(40), "A repeated payment is still money that the store holds."),
            Trial(([paid(20), paid(9, "pending"), paid(7, "refunded")],), Decimal(20), "Only captured payments count."),
            Trial(([paid("19.99", back="0.10")],), Decimal("19.89"), "Take off `paid_back`, and do not use floats."),
            Trial(([paid(8), paid(8, "refunded", 8)],), Decimal(8), "Leave out a refunded payment's `paid_back` too."),
            Trial(([],), Decimal(0), "With no payments the store holds 0."),
        ],
    ),
    Exercise(
        "duplicate_verdict",
        [
            Trial((Decimal(30), [paid(30), paid(30)]), "refund_due", "A surplus among the captured payments is owed."),
            Trial((Decimal(30), [paid(30)]), "no_duplicate_found", "One payment of the total is no duplicate."),
            Trial(
                (Decimal(30), [paid(30), paid(30, "refunded")]),
                "already_refunded",
                "A refunded payment was captured once, so it counts when you ask whether there ever was a duplicate.",
            ),
            Trial(
                (Decimal(30), [paid(30, "refunded")]),
                "no_duplicate_found",
                "A refund alone does not prove a duplicate: this order was paid once and returned.",
            ),
            Trial(
                (Decimal(30), [paid(30), paid(30, "failed")]),
                "no_duplicate_found",
                "A failed payment never took any money.",
            ),
            Trial(
                (Decimal(60), [paid(30), paid(30)]),
                "no_duplicate_found",
                "Instalments only add up to the total. Use `surplus`.",
            ),
            Trial(
                (Decimal(30), [paid(30), paid(30, back=30)]), "already_refunded", "Take `paid_back` off what is owed."
            ),
            Trial((Decimal(30), [paid(30), paid(30, back=10)]), "refund_due", "Only a part was paid back."),
            Trial(
                (Decimal(30), [paid(30), paid(30), paid(30, "refunded", 30)]),
                "refund_due",
                "One of two duplicates is still owed. Ask that first, and of the captured payments only.",
            ),
        ],
    ),
    Exercise(
        "plan_refunds",
        [
            Trial(
                (Decimal(25), [paid(25), paid(25)]),
                [(1, Decimal(25))],
                "Begin with the newest payment, the last in the list, and stop when nothing is owed.",
            ),
            Trial((Decimal(10), [paid(25)]), [(0, Decimal(10))], "Never pay back more than is owed."),
            Trial(
                (Decimal(40), [paid(25), paid(25)]),
                [(1, Decimal(25)), (0, Decimal(15))],
                "Carry what is still owed to the next payment.",
            ),
            Trial(
                (Decimal(25), [paid(25), paid(25, "failed")]),
                [(0, Decimal(25))],
                "Skip payments that are not captured, but keep the positions of the full list.",
            ),
            Trial(
                (Decimal(20), [paid(25), paid(25, back=20)]),
                [(1, Decimal(5)), (0, Decimal(15))],
                "A payment can only give back its amount less its `paid_back`.",
            ),
            Trial(
                (Decimal(5), [paid(25), paid(25, back=25)]), [(0, Decimal(5))], "Leave refunds of 0 out of the plan."
            ),
            Trial(
                (Decimal(26), [paid(25)]), None, "When the payments cannot cover it, return None and not half a plan."
            ),
            Trial((Decimal(0), [paid(25)]), [], "When nothing is owed the plan is an empty list."),
        ],
    ),
)
