"""One route for each intent. A model chose the route; from here on, the records decide."""

from decimal import Decimal

from support_kit.agent.case import Case, Route
from support_kit.agent.routes import answer_from_articles, to_queue
from support_kit.cobalt.duplicates import doubts, duplicate_amount, ever_duplicated
from support_kit.cobalt.own_order import each_order, own_order
from support_kit.cobalt.store import MEMBERSHIP_STATUSES, ORDER_STATUSES, Order, Payment
from support_kit.cobalt.world import cancellation_facts
from support_kit.records import Facts

ARRIVED = ("delivered", "cancelled", "returned")  # or never will


def refund_duplicate_charge(case: Case) -> Facts:
    order = disputed_order(case)
    if isinstance(order, Facts):  # the question "which order?"
        return order
    payments = case.call("get_payments", order_id=order.id)
    records = in_brief(order, payments)
    if unclear := doubts(order, payments):
        return unclear_records(case, f"{'; '.join(unclear)} ({records})")
    owed = duplicate_amount(order, payments)
    if case.rule("records show a duplicate", owed, records):
        return refund_if_allowed(case, order, owed)
    if case.rule("a duplicate was paid back", ever_duplicated(order, payments)):
        return case.resolve("already_refunded", order_id=order.id)
    return case.resolve("no_duplicate_found", order_id=order.id, total=order.total)


def refund_if_allowed(case: Case, order: Order, owed: Decimal) -> Facts:
    limit = case.world.settings.auto_refund_limit
    if not case.rule("within the limit", owed <= limit, f"owed {owed}, limit {limit}"):
        return to_billing(case, order, owed, "the duplicate is over the limit")
    if not case.rule("writes are allowed", case.may_write):
        return to_billing(case, order, owed, "an injection could not be ruled out")
    refund = case.call("refund_payment", order_id=order.id)  # the gate may end the turn here, with an offer
    if not refund.amount:  # the same complaint got there first
        return case.resolve("already_refunded", order_id=order.id)
    return case.resolve("refund_issued", order_id=order.id, amount=refund.amount, card=refund.card, total=order.total)


def disputed_order(case: Case) -> Order | Facts:
    def paid_twice(order: Order) -> bool:
        return bool(duplicate_amount(order, case.call("get_payments", order_id=order.id)))

    return own_order(case, paid_twice, "the only one with a duplicate")


def in_brief(order: Order, payments: list[Payment]) -> str:
    listed = ", ".join(f"{payment.id} {payment.amount} {payment.status}" for payment in payments)
    return f"total {order.total}; payments {listed}"


def to_billing(case: Case, order: Order, owed: Decimal, reason: str) -> Facts:
    proposal = case.resolve("refund_issued", order_id=order.id, amount=owed)
    return case.hand_off("refund_needs_approval", "billing", reason, order.id, proposal, order_id=order.id, amount=owed)


def order_status(case: Case) -> Facts:
    if case.chat and len(orders := each_order(case)) > 1:
        case.parts += [status_of(case, order) for order in orders[:-1]]
        return status_of(case, orders[-1])
    order = own_order(case, lambda order: order.status not in ARRIVED, "the only one on its way")
    return status_of(case, order) if isinstance(order, Order) else order


def status_of(case: Case, order: Order) -> Facts:
    if order.status not in ORDER_STATUSES:
        return unclear_records(case, f"the order's status is {order.status}")
    known = {"delivered_at"} if order.status in ARRIVED else {"carrier", "tracking", "eta"}
    return case.resolve("order_status", order_id=order.id, **order.model_dump(include={"status", *known}))


def cancel_subscription(case: Case) -> Facts:
    membership = case.call("get_subscription")
    if membership and membership.status not in MEMBERSHIP_STATUSES:
        return unclear_records(case, f"the membership's status is {membership.status}")
    if not case.rule("membership is active", membership and membership.status == "active"):
        return case.resolve("no_subscription_found")
    if not case.rule("writes are allowed", case.may_write):
        return case.hand_off("escalate_triage", "triage", "an injection could not be ruled out")
    ended = case.call("cancel_subscription")  # no record can confirm a wish to leave, so the gate always asks
    return cancellation_facts(ended).replacing(**case.known)


def unclear_records(case: Case, reason: str) -> Facts:
    case.rule("the records are clear", False, reason)
    return case.hand_off("escalate_support", "support", reason)


ROUTES: dict[str, Route] = {
    "refund_duplicate_charge": refund_duplicate_charge,
    "order_status": order_status,
    "cancel_subscription": cancel_subscription,
    "product_question": answer_from_articles,
    "refund_other": to_queue("returns", "a return, a damaged item or a cancelled order"),
    "technical_issue": to_queue("technical", "the site or the app does not work"),
    "other": to_queue("support", "no workflow covers the request"),
}
