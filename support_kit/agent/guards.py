"""Guards run before any route, in order. Each ends the case, or returns None to let it go on."""

from collections.abc import Callable

from support_kit.agent.case import Case
from support_kit.agent.outcome import Facts
from support_kit.agent.questions import SECOND_REQUEST
from support_kit.decide.questions import Value
from support_kit.decide.text import clauses

Guard = Callable[[Case], Facts | None]

# A write closes the ticket with nobody reading it, so before one, this much suspicion of a second request is enough.
# A cancellation needs less than a refund, which the records must also confirm.
SUSPICION: dict[Value, float] = {"refund_duplicate_charge": 0.45, "cancel_subscription": 0.0}


def security(case: Case) -> Facts | None:
    injection = case.decision("injection")
    if case.rule("injection_suspected", injection.leans_yes):
        case.flags.append("injection_suspected")
    elif injection.status == "abstained":
        case.flags.append("injection_unchecked")
    # Failing closed: writes stay blocked unless somebody looked and leaned towards no.
    case.may_write = injection.value is False and not injection.leans_yes
    if injection.is_yes:
        return case.hand_off("escalate_security", "security", "the message tries to instruct the system")
    return None


def wants_a_person(case: Case) -> Facts | None:
    if case.rule("asks for a person", case.decision("wants_human").leans_yes):
        return case.hand_off("escalate_human", "human", "the customer asks for a person")
    return None


def one_request(case: Case) -> Facts | None:
    if len(clauses(case.text)) < 2:
        return None
    second = case.decide(SECOND_REQUEST)
    enough = SUSPICION.get(case.decision("intent").value)
    if second.is_yes or (second.value is True and enough is not None and second.confidence >= enough):
        return case.hand_off("escalate_triage", "triage", "the message holds more than one request")
    return None


GUARDS: tuple[Guard, ...] = (security, wants_a_person, one_request)
