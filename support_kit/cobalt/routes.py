"""One route for each intent. A model chose the route; from here on, the records decide."""

from functools import partial

from support_kit.agent.case import Case, Route
from support_kit.agent.routes import answer_from_articles, to_queue
from support_kit.cobalt.duplicates import doubts, duplicate_amount, ever_duplicated
from support_kit.cobalt.own_order import own_order
from support_kit.cobalt.store import MEMBERSHIP_STATUSES, ORDER_STATUSES, Order
from support_kit.cobalt.which_order import wants_all
from support_kit.cobalt.world import cancellation_facts, refund_facts
from support_kit.records.facts import Facts

ARRIVED = ("delivered", "cancelled", "returned")  # or never will


def refund_duplicate_charge(case: Case) -> Facts:
    order = own_order(case, partial(paid_twice, case), "the only one with a duplicate")
    if not isinstance(order, Order):
        return order
    payments = case.call("get_payments", order_id=order.id)
    owed = duplicate_amount(order, payments)
    listed = ", ".join(f"{payment.id} {payment.amount} {payment.status}" for payment in payments)
    if unclear := doubts(order, payments):
        return unclear_records(case, f"{'; '.join(unclear)} (total {order.total}; payments {listed})")
    if not case.rule("records show a duplicate", owed, f"total {order.total}; payments {listed}"):
        if case.rule("a duplicate was paid back", ever_duplicated(order, payments)):
            return case.resolve("already_refunded", order_id=order.id)
        return case.resolve("no_duplicate_found", order_id=order.id, total=order.total)

    limit = case.world.settings.auto_refund_limit
    within = case.rule("within the limit", owed <= limit, f"owed {owed}, limit {limit}")
    if not (within and case.rule("writes are allowed", case.may_write)):
        reason = "an injection could not be ruled out" if within else "the duplicate is over the limit"
        proposal = case.resolve("refund_issued", order_id=order.id, amount=owed)
        return case.hand_off(
            "refund_needs_approval", "billing", reason, order.id, proposal, order_id=order.id, amount=owed
        )
    refund = case.call("refund_payment", order_id=order.id)  # the gate may end the turn here, with an offer
    return refund_facts(refund).model_copy(update={**case.known, "total": order.total})


def paid_twice(case: Case, order: Order) -> bool:
    return bool(duplicate_amount(order, case.call("get_payments", order_id=order.id)))


def order_status(case: Case) -> Facts:
    names_none = not case.decision("order").value
    if case.chat and names_none and wants_all(case.request.said) and (orders := case.call("list_orders")):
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
    return cancellation_facts(ended).model_copy(update=case.known)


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
