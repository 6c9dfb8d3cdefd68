"""Which of their own orders does the customer mean? Models point at one; the records say whether it is theirs."""

import re
from collections.abc import Callable, Sequence

from support_kit.agent.case import Case
from support_kit.cobalt.store import Order
from support_kit.cobalt.which_order import which_orders
from support_kit.decide import Candidate
from support_kit.records.facts import Facts
from support_kit.text.answers import leans_back, listed, words
from support_kit.text.replies import spelled

MOST_CHOICES = 5  # the latest orders; an older one is found by its number or its goods
_CLAUSE_END = re.compile(r"[,;!?\n]|\.\s+(?!\d)|\s[-–]\s|\b(?:but|sino|sondern)\b")
_NUMBER_SIGN = re.compile(r"\bno\.?[ :#]*$", re.IGNORECASE)


def own_order(case: Case, likely: Callable[[Order], bool], why: str) -> Order | Facts:
    """The order that the customer means, or the question that ends the turn. `likely` ones suit the request."""
    number, denied = _number(case)
    if number:
        order: Order | None = case.call("lookup_order", order_id=number)
        if not case.rule("order is the customer's", order) or order is None:
            return _ask(case, case.call("list_orders"), not_found=number)
        return _remember(case, order)

    orders = [order for order in case.call("list_orders") if order.id not in denied]
    today, current = case.world.settings.today, case.state.topic.get("order")
    described = which_orders(case.request.said, orders, today, current, case.engine.embed)
    if described == [] and current and leans_back(case.request.said):  # "sweet, and where is it?" names no goods
        described = None
    earlier = case.details.get("order") or (current if "follow_up" in case.flags else None)
    suited = [order for order in (orders if described is None else described) if likely(order)]
    clues = {
        "the customer's words describe it": described or [],
        "it is the one being talked about": [order for order in orders if described is None and order.id == earlier],
        why: suited,
        "it was talked about before": [order for order in orders if described is None and order.id == current],
        "the customer has no other": orders if described is None else [],
    }
    several_named = len({candidate.value for candidate in _candidates(case)} & {order.id for order in orders}) > 1
    for reason, fitting in clues.items():
        if len(fitting) == 1 and not several_named:
            case.settle("order", fitting[0].id, reason)
            case.plain = False  # a write on an order that nobody named is always offered first
            return _remember(case, fitting[0])
    return _ask(case, described if described and not several_named else orders)


def named_orders(case: Case) -> list[Order]:
    """The customer's own orders whose numbers they give, and do not take back."""
    found = [case.call("lookup_order", order_id=number) for number in _meant(_candidates(case))[0]]
    return [order for order in found if order]


def _number(case: Case) -> tuple[str | None, set[str]]:
    """The order number in the customer's latest words, and any that they say it is not."""
    if not case.request.said:  # a yes or a choice: there are no new words
        chosen = case.details.get("order_id")
        return chosen if case.call("lookup_order", order_id=chosen or "") else case.details.get("order"), set()
    meant, denied = _meant(_candidates(case))
    guess = case.decision("order")
    corrected = case.chat and len({candidate.value for candidate in _candidates(case)}) > len(meant)
    is_named = guess.accepted and guess.value and (guess.value in meant or not corrected)
    if "follow_up" not in case.flags and case.rule("order is named", is_named):
        return str(guess.value), denied
    own = [number for number in meant if case.call("lookup_order", order_id=number)]
    if len(own) == 1 and ("follow_up" in case.flags or guess.value == own[0] or corrected):
        case.settle("order", own[0], "the customer gives this number, and the records know it")
        case.plain = case.plain and not corrected
        return own[0], denied
    if len(meant) == 1 and "follow_up" in case.flags and (guess.value == meant[0] or "order_id" in case.details):
        case.settle("order", meant[0], "the customer gives this number")
        return meant[0], denied
    return None, denied


def _candidates(case: Case) -> Sequence[Candidate]:
    return case.business.find_orders(case.request.said, case.world.settings.order_id_pattern, case.language)


def _meant(candidates: Sequence[Candidate]) -> tuple[list[str], set[str]]:
    """ "Not 7730, 7731" and "7730, sorry, 7731" both mean 7731."""
    meant, denied = list[str](), set[str]()
    for candidate in candidates:
        if listed("correction") & set(words(re.split(r"\d", candidate.before)[-1])):
            meant = []
        before = _CLAUSE_END.split(_NUMBER_SIGN.sub("", candidate.before))[-1]
        last_words = words(before)[-3:]
        if listed("negation") & set(last_words) and last_words[-1] not in listed("correction"):  # "no I mean 7731"
            denied.add(candidate.value)
        elif candidate.value not in meant:
            meant.append(candidate.value)
    return meant, denied


def _remember(case: Case, order: Order) -> Order:
    case.details.pop("order_id", None)
    case.details["order"] = case.state.topic["order"] = case.reference = order.id
    return order


def _ask(case: Case, orders: Sequence[Order], not_found: str | None = None) -> Facts:
    """Any words may answer: a number, a choice, or what was bought."""
    case.details.pop("order", None)
    money = case.resolve("")
    choices = {
        order.id: f"{order.id}: {', '.join([*order.items, spelled(order.total, money)])}"
        for order in orders[-MOST_CHOICES:]
    }
    question = case.ask("order_id", choices=choices, pattern=r"(?s:.+)", form="choices" if choices else "")
    if not_found:
        return question.replacing(action="order_not_found", order_id=not_found)
    return question
