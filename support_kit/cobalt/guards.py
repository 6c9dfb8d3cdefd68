"""Cobalt Market's guards: the two that any business has, one against a second request, and one for languages."""

from support_kit.agent.case import Case, Guard
from support_kit.agent.guards import security, wants_a_person
from support_kit.agent.reading import separate_requests
from support_kit.cobalt.questions import SECOND_REQUEST
from support_kit.cobalt.which_order import which_orders
from support_kit.records.facts import Facts
from support_kit.text.language import UNKNOWN, language_of
from support_kit.text.sentences import clauses

SUSPICION = 0.1  # from this chance of a second request on, a chat's clauses are read one by one


def separate(case: Case) -> dict[str, str]:
    """Two intents alone prove little, so a head of its own says whether a chat's message may hold two requests."""
    if len(clauses(case.text)) < 2:
        return {}
    chances = dict(case.decide(SECOND_REQUEST).ranked)
    if not case.chat or chances.get(True, 0.0) < SUSPICION:
        return {}
    requests = separate_requests(case)
    if {"refund_duplicate_charge", "refund_other"} <= requests.keys():
        orders, today = case.call("list_orders"), case.world.settings.today
        words = requests["refund_other"]
        if not (which_orders(words, orders, today) or any(order.id in words for order in orders)):
            del requests["refund_other"]  # "and I want my money back" names nothing else, and is the same request
            case.settle(SECOND_REQUEST.name, False, "the money that is wanted back is the duplicate")
    return requests


def one_request(case: Case) -> Facts | None:
    """A mail's two requests go to one person, so that one answer deals with both. So do any that stay entangled."""
    if case.decision(SECOND_REQUEST.name).is_yes and "intent_chosen" not in case.flags:
        return case.hand_off("escalate_triage", "triage", "the message holds more than one request", form="several")
    return None


def known_language(case: Case) -> Facts | None:
    """The model learned English, Spanish and German. In any other language it is as confident, and often wrong."""
    if "follow_up" not in case.flags and language_of(case.text) == UNKNOWN:
        return case.hand_off("escalate_triage", "triage", "the message is in a language that the agent does not know")
    return None


GUARDS: tuple[Guard, ...] = (security, wants_a_person, one_request, known_language)
