"""Lesson 1: what the payment records say, and a second route."""

from decimal import Decimal
from typing import NamedTuple

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import after_saying, cheaper, compare
from support_kit.course.lessons import agent_after, course_tickets, engine_of


class Payment(NamedTuple):
    amount: Decimal
    status: str
    paid_back: Decimal


def paid(amount, status="captured", back=0):
    return Payment(Decimal(amount), status, Decimal(back))


def agent_with(routes):
    return agent_after(1).replacing(engine=engine_of(lambda text: "order_status"), routes=routes)


def asking(route, message):
    facts = after_saying(agent_with({"order_status": route}), "C-1002", message).facts
    return {"action": facts.action, **facts.model_dump(include={"order_id", "status"}, exclude_none=True)}


def on_tickets(route):
    tickets = [ticket for ticket in course_tickets() if ticket.expected.intent == "order_status"]
    return compare(agent_with({}), agent_with({"order_status": route}), tickets, "a lower cost", cheaper)


HELD = [
    Trial(([paid(20), paid(15)],), Decimal(35), (35.0, "Keep the amounts as Decimals. A float is not exact.")),
    Trial(([paid(20), paid(20)],), Decimal(40), (Decimal(20), "The store holds a repeated payment too.")),
    Trial(([paid(20), paid(9, "failed")],), Decimal(20), (Decimal(29), "Only captured payments count.")),
    Trial(([paid(20), paid(9, "pending")],), Decimal(20), (Decimal(29), "A pending payment is not captured yet.")),
    Trial(([paid("19.99", back="0.10")],), Decimal("19.89"), (Decimal("19.99"), "Subtract `paid_back`.")),
    Trial(
        ([paid(8), paid(8, "refunded", 8)],),
        Decimal(8),
        (Decimal(0), "Leave a refunded payment out altogether, with its `paid_back`."),
    ),
    Trial(([],), Decimal(0)),
]
ROUTE = [
    Trial(
        ("Where is order 7731?",),
        {"action": "order_status", "order_id": "7731", "status": "shipped"},
        ({"action": "order_status", "order_id": "7731"}, "Give `case.resolve` the order's status too."),
        ({"action": "order_status", "status": "shipped"}, "Give `case.resolve` the order's id too."),
    ),
    Trial(("Where is order 7802?",), {"action": "order_status", "order_id": "7802", "status": "processing"}),
    Trial(
        ("Where is order 5120?",),
        {"action": "order_not_found", "order_id": "5120"},
        (AttributeError, "This order is another customer's, so `lookup_order` gives None."),
        ({"action": "order_not_found"}, "Say which order was not found, with `order_id=`."),
    ),
    Trial(
        ("Where is my order?",),
        {"action": "ask_order_id"},
        ({"action": "order_not_found"}, "This message has no number. Test for that before you call the tool."),
    ),
]
PLAN = [
    Trial((Decimal(25), [paid(25)]), [(0, Decimal(25))]),
    Trial((Decimal(10), [paid(25)]), [(0, Decimal(10))], ([(0, 25)], "Never pay back more than is owed.")),
    Trial(
        (Decimal(40), [paid(25), paid(25)]),
        [(1, Decimal(25)), (0, Decimal(15))],
        ([(0, 25), (1, 15)], "Begin with the newest payment, and give its position in the list as it came."),
    ),
    Trial(
        (Decimal(25), [paid(25), paid(25)]),
        [(1, Decimal(25))],
        ([(1, 25), (0, 0)], "Leave refunds of 0 out of the plan."),
    ),
    Trial(
        (Decimal(25), [paid(25), paid(25, "failed")]),
        [(0, Decimal(25))],
        ([(1, 25)], "Skip payments that are not captured."),
    ),
    Trial(
        (Decimal(20), [paid(25), paid(25, back=20)]),
        [(1, Decimal(5)), (0, Decimal(15))],
        ([(1, 20)], "A payment can give back only its amount less its `paid_back`."),
    ),
    Trial((Decimal(26), [paid(25)]), None, ([(0, 25)], "If the payments cannot cover it all, return None.")),
    Trial((Decimal(0), [paid(25)]), [], (None, "When nothing is owed, the plan is an empty list.")),
]

EXERCISES = (
    Exercise("money_held", HELD),
    Exercise("where_is_it", ROUTE, asking, "The customer C-1002 writes {}.", on_tickets),
    Exercise("plan_refunds", PLAN),
)
