"""Which of their own orders does the customer mean? A number counts first, then a description, then any other clue."""

from collections.abc import Callable, Sequence

from support_kit.agent.case import Case
from support_kit.cobalt.store import Order
from support_kit.cobalt.which_order import wants_all, which_orders
from support_kit.records import Facts
from support_kit.text.answers import leans_back
from support_kit.text.orders import Numbers
from support_kit.text.replies import spelled

MOST_CHOICES = 5  # the latest orders; an older one is found by its number or its goods


def own_order(case: Case, suits: Callable[[Order], bool], why: str) -> Order | Facts:
    """The order, or the question that ends the turn. `why` is what the trace says if only one `suits` the request."""
    numbers = _numbers(case)
    if number := _number(case, numbers):
        order = case.call("lookup_order", order_id=number)
        if case.rule("order is the customer's", order):
            return _remember(case, order)
        return _ask(case, case.call("list_orders")).replacing(action="order_not_found", order_id=number)

    orders = [order for order in case.call("list_orders") if order.id not in numbers.denied]
    if sum(order.id in numbers.given for order in orders) > 1:  # no clue may choose between two that they named
        return _ask(case, orders)
    current = case.state.topic.get("order")
    described = which_orders(case.request.said, orders, case.world.settings.today, current, case.engine.embed)
    if not described and current and leans_back(case.request.said):  # "sweet, and where is it?" names no goods
        described = None
    if described is not None:
        clues = {"the customer's words describe it": described, why: list(filter(suits, described))}
    else:
        earlier = case.details.get("order") or (current if "follow_up" in case.flags else None)
        clues = {
            "it is the one being talked about": [order for order in orders if order.id == earlier],
            why: list(filter(suits, orders)),
            "it was talked about before": [order for order in orders if order.id == current],
            "the customer has no other": orders,
        }
    for reason, fitting in clues.items():
        if len(fitting) == 1:
            case.settle("order", fitting[0].id, reason)
            case.plain = False  # a write on an order that nobody named is always offered first
            return _remember(case, fitting[0])
    return _ask(case, described or orders)


def each_order(case: Case) -> list[Order]:
    """The orders in "where are 7730 and 7802?" or in "all my orders"."""
    found = [case.call("lookup_order", order_id=number) for number in _numbers(case).meant]
    return list(filter(None, found)) or (case.call("list_orders") if wants_all(case.request.said) else [])


def _numbers(case: Case) -> Numbers:
    return Numbers(case.business.find_orders(case.request.said, case.world.settings.order_id_pattern, case.language))


def _number(case: Case, numbers: Numbers) -> str | None:
    """The model's pick, if it is sure. Otherwise a number that stands alone, and has something more in its favour."""
    if not case.request.said:  # a yes or a choice brings no new words
        chosen = case.details.get("order_id")
        return chosen if case.call("lookup_order", order_id=chosen or "") else case.details.get("order")
    guess, follows_up = case.decision("order"), "follow_up" in case.flags
    corrected = case.chat and len(numbers.given) > len(numbers.meant)
    is_named = guess.accepted and guess.value and (guess.value in numbers.meant or not corrected)
    if not follows_up and case.rule("order is named", is_named):
        return str(guess.value)
    own = [number for number in numbers.meant if case.call("lookup_order", order_id=number)]
    if len(own) == 1 and (follows_up or corrected or guess.value == own[0]):
        case.settle("order", own[0], "the customer gives this number, and the records know it")
        case.plain = case.plain and not corrected
        return own[0]
    if len(numbers.meant) == 1 and follows_up and (guess.value in numbers.meant or "order_id" in case.details):
        case.settle("order", numbers.meant[0], "the customer gives this number")  # and will hear that it is unknown
        return numbers.meant[0]
    return None


def _remember(case: Case, order: Order) -> Order:
    case.details.pop("order_id", None)
    case.details["order"] = case.state.topic["order"] = case.reference = order.id
    return order


def _ask(case: Case, orders: Sequence[Order]) -> Facts:
    """Any words may answer: a number, a choice, or what was bought."""
    case.details.pop("order", None)
    choices = {}
    for order in orders[-MOST_CHOICES:]:
        price = spelled(order.total, case.resolve(""))
        choices[order.id] = f"{order.id}: {', '.join([*order.items, price])}"
    return case.ask("order_id", choices=choices, pattern=r"(?s:.+)", form="choices" if choices else "")
