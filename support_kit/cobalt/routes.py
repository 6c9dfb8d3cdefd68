"""One route for each intent. A model chose the route; from here on, the records decide."""

from support_kit.agent.case import Case, Route
from support_kit.agent.routes import answer_from_articles, to_queue
from support_kit.cobalt.duplicates import doubts, duplicate_amount, ever_duplicated, repeats
from support_kit.cobalt.questions import CANCEL_NOW
from support_kit.cobalt.store import MEMBERSHIP_STATUSES, ORDER_STATUSES, Order
from support_kit.cobalt.unmistakable import unmistakable
from support_kit.decide import Attempt, Decision
from support_kit.records.facts import Facts


def own_order(case: Case) -> Order | Facts:
    """The order that the customer means, or the way the case ends without one."""
    guess = case.decision("order")
    if guess.value and not guess.accepted and _likely(guess):
        # The model is unsure that this number is an order. If the customer has one of that number, it is.
        own: Order | None = case.call("lookup_order", order_id=guess.value)
        if own and case.rule("the records know the number", own):
            confirmed = Attempt("records", "rule", "accepted", guess.value, 1.0, 1.0)
            case.decisions["order"] = Decision.after("order", [*guess.attempts, confirmed])
            return own
    if not case.rule("order is named", case.order_id):
        return case.resolve("ask_order_id")
    order: Order | None = case.call("lookup_order", order_id=case.order_id)
    case.rule("order is the customer's", order)
    return order or case.resolve("order_not_found", order_id=case.order_id)


def unclear_records(case: Case, reason: str) -> Facts:
    case.rule("the records are clear", False, reason)
    return case.hand_off("escalate_support", "support", reason)


def _likely(guess: Decision) -> bool:
    return any(a.value == guess.value and a.threshold is not None and a.confidence >= 0.5 for a in guess.attempts)


def refund_duplicate_charge(case: Case) -> Facts:
    if not isinstance(order := own_order(case), Order):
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

    cards = {payment.card for payment in repeats(payments)}
    offer = {"order_id": order.id, "amount": owed, "card": cards.pop() if len(cards) == 1 else None}
    limit = case.world.settings.auto_refund_limit
    within = case.rule("within the limit", owed <= limit, f"owed {owed}, limit {limit}")
    if not (within and case.rule("writes are allowed", case.may_write)):
        reason = "an injection could not be ruled out" if within else "the duplicate is over the limit"
        proposal = case.resolve("refund_issued", **offer)
        return case.hand_off(
            "refund_needs_approval", "billing", reason, order.id, proposal, order_id=order.id, amount=owed
        )
    # The records show that money is owed. They cannot show that the customer wants it on this card, now.
    at_once = not case.agreed and unmistakable(case, "refund")
    if not at_once and (waiting := case.confirm("refund_issued", "support", **offer)):
        return waiting

    refund = case.call("refund_payment", order_id=order.id)
    if not refund.amount:  # the same complaint got there first
        return case.resolve("already_refunded", order_id=order.id)
    return case.resolve("refund_issued", order_id=order.id, amount=refund.amount, total=order.total, card=refund.card)


def order_status(case: Case) -> Facts:
    if not isinstance(order := own_order(case), Order):
        return order
    if order.status not in ORDER_STATUSES:
        return unclear_records(case, f"the order's status is {order.status}")
    if order.status in ("delivered", "cancelled", "returned"):
        return case.resolve("order_status", order_id=order.id, status=order.status, delivered_at=order.delivered_at)
    return case.resolve("order_status", order_id=order.id, **order.model_dump(include=_SHIPPING))


_SHIPPING = {"status", "carrier", "tracking", "eta"}


def cancel_subscription(case: Case) -> Facts:
    membership = case.call("get_subscription")
    if membership and membership.status not in MEMBERSHIP_STATUSES:
        return unclear_records(case, f"the membership's status is {membership.status}")
    if not case.rule("membership is active", membership and membership.status == "active"):
        return case.resolve("no_subscription_found")
    if not case.rule("writes are allowed", case.may_write):
        return case.hand_off("escalate_triage", "triage", "an injection could not be ruled out")
    # No record can confirm a wish to leave. So the customer confirms it, wherever they can be asked.
    if case.in_conversation or not (unmistakable(case, "cancel") and case.decide(CANCEL_NOW).is_yes):
        offer = {"plan": membership.plan, "ends_at": membership.renews_at, "account": case.customer_id}
        if waiting := case.confirm("subscription_cancelled", **offer):
            return waiting
    if not (ended := case.call("cancel_subscription")):
        return case.resolve("no_subscription_found")
    return case.resolve("subscription_cancelled", plan=ended.plan, ends_at=ended.renews_at)


product_question = answer_from_articles

ROUTES: dict[str, Route] = {
    "refund_duplicate_charge": refund_duplicate_charge,
    "order_status": order_status,
    "cancel_subscription": cancel_subscription,
    "product_question": product_question,
    "refund_other": to_queue("returns", "a return, a damaged item or a cancelled order"),
    "technical_issue": to_queue("technical", "the site or the app does not work"),
    "other": to_queue("support", "no workflow covers the request"),
}
