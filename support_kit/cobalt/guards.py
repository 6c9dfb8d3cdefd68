"""Cobalt Market's guards: the two that any business has, one against a second request, and one for languages."""

from support_kit.agent.case import Case, Guard
from support_kit.agent.guards import security, wants_a_person
from support_kit.cobalt.questions import SECOND_REQUEST
from support_kit.decide.questions import Value
from support_kit.records.facts import Facts
from support_kit.text.language import UNKNOWN, language_of
from support_kit.text.sentences import clauses

# A write closes the ticket with nobody reading it, so before one, this much suspicion of a second request is enough.
# A cancellation needs less than a refund, which the records must also confirm. In a conversation the customer can
# simply ask again.
SUSPICION: dict[Value, float] = {"refund_duplicate_charge": 0.45, "cancel_subscription": 0.0}


def one_request(case: Case) -> Facts | None:
    if len(clauses(case.text)) < 2:
        return None
    second = case.decide(SECOND_REQUEST)
    enough = None if case.in_conversation else SUSPICION.get(case.decision("intent").value)
    if second.is_yes or (second.value is True and enough is not None and second.confidence >= enough):
        return case.hand_off("escalate_triage", "triage", "the message holds more than one request")
    return None


def known_language(case: Case) -> Facts | None:
    """The model learned English, Spanish and German. In any other language it is as confident, and often wrong."""
    if language_of(case.text) == UNKNOWN:
        return case.hand_off("escalate_triage", "triage", "the message is in a language that the agent does not know")
    return None


GUARDS: tuple[Guard, ...] = (security, wants_a_person, one_request, known_language)
