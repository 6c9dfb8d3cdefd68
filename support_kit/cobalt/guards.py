"""Cobalt Market's guards: the two that any business has, and its own for second requests, languages and its goods."""

import re
from collections.abc import Sequence
from functools import partial

from support_kit.agent.case import Case, Guard
from support_kit.agent.guards import security, wants_a_person
from support_kit.agent.reading import NO_INTENT, SURE, separate_requests, without_llm
from support_kit.cobalt.questions import INTENT, SECOND_REQUEST
from support_kit.cobalt.which_order import which_orders
from support_kit.records import Facts
from support_kit.text.language import UNKNOWN, language_of
from support_kit.text.sentences import clauses
from support_kit.text.tags import tags_in, values

SUSPICION = 0.1  # from this chance of a second request on, a chat's clauses are read one by one
MOST_WORDS = 60  # of a message, in which goods are looked for
GENERAL_WORDS = {"en": ("order", "membership"), "es": ("pedido", "membresía"), "de": ("Bestellung", "Mitgliedschaft")}


def one_request(case: Case) -> Facts | None:
    """A mail's two requests go to one person, so that one answer deals with both. So do any that stay entangled."""
    if several_requests(case):
        return case.hand_off("escalate_triage", "triage", "the message holds more than one request", form="several")
    return None


def several_requests(case: Case) -> bool:
    second = case.decision(SECOND_REQUEST.name)
    if not case.chat and second.leans_yes and not second.accepted:  # a mail's second request must not be dropped
        intents = [without_llm(case.engine).decide(clause, [INTENT])["intent"] for clause in clauses(case.text)]
        sure = {intent.value for intent in intents if intent.confidence >= SURE}
        if len(sure - {NO_INTENT, "refund_other"}) > 1:  # "I want my money back" goes with any complaint
            case.settle(SECOND_REQUEST.name, True, "its clauses ask for different things")
    return case.decision(SECOND_REQUEST.name).is_yes and "intent_chosen" not in case.flags


def known_language(case: Case) -> Facts | None:
    """The model learned English, Spanish and German. In any other language it is as confident, and often wrong."""
    if "follow_up" not in case.flags and language_of(case.text) == UNKNOWN:
        return case.hand_off("escalate_triage", "triage", "the message is in a language that the agent does not know")
    return None


def in_general_words(case: Case) -> None:
    """An unsure chat is read once more, in words that the model knows."""
    if case.chat and not case.decision("intent").accepted and (text := general(case, case.text)) != case.text:
        intent = without_llm(case.engine).decide(text, case.agent.questions[:1])["intent"]
        if case.rule("it is clear in general words", intent.accepted and intent.value != NO_INTENT, text):
            case.decisions["intent"] = intent


GUARDS: tuple[Guard, ...] = (security, wants_a_person, one_request, known_language, in_general_words)


def separate(case: Case) -> dict[str, str]:
    """Two intents alone prove little, so a head of its own says whether a chat's message may hold two requests."""
    if len(clauses(case.text)) < 2:
        return {}
    suspected = dict(case.decide(SECOND_REQUEST).ranked).get(True, 0.0) >= SUSPICION
    if not (case.chat and (suspected or case.decision("intent").value == "product_question")):
        return {}
    requests = separate_requests(case, partial(general, case))
    if {"refund_duplicate_charge", "refund_other"} <= requests.keys():
        orders, today = case.call("list_orders"), case.world.settings.today
        words = requests["refund_other"]
        if not (which_orders(words, orders, today) or any(order.id in words for order in orders)):
            del requests["refund_other"]  # "and I want my money back" names nothing else, and is the same request
            case.settle(SECOND_REQUEST.name, False, "the money that is wanted back is the duplicate")
            if len(requests) == 1:
                case.settle("intent", "refund_duplicate_charge", "it is the one request in the message")
    return requests


def general(case: Case, text: str) -> str:
    """The text with "order" for each of the customer's own goods, and "membership" for the name of their plan."""
    order, membership = GENERAL_WORDS[case.language]
    orders, plan, today = case.call("list_orders"), case.call("get_subscription"), case.world.settings.today
    goods = [word for each in orders for item in each.items for word in re.findall(r"\w{3,}", item)]
    for word in re.findall(r"\w{3,}", text)[:MOST_WORDS]:
        if values(tags_in(word), "goods") and which_orders(word, orders, today):  # another name for one of them
            goods.append(word)
    return _replaced(_replaced(text, [plan.plan] if plan else [], membership), goods, order)


def _replaced(text: str, names: Sequence[str], word: str) -> str:
    """Each run of these names becomes the one word."""
    name = f"(?:{'|'.join(map(re.escape, names))})s?"
    return re.sub(rf"(?i)\b{name}(?:[ -]{name})*\b", word, text) if names else text
