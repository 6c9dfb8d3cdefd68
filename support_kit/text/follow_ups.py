"""After "Which order do you mean?", a bare "7730" is not a new ticket."""

import re
from collections.abc import Sequence

from support_kit.agent.case import Case
from support_kit.agent.outcome import Outcome
from support_kit.decide import Attempt, Candidate, Decision
from support_kit.text.sentences import fold

FILLER = frozenset(
    """a ah an here i id is it its m my no nr number oh ok okay one oops order please s sorry sure thank thanks that the
    think this was yes you claro de del el era es favor gracias mi numero pedido perdon por si ach bestellnummer
    bestellung bitte danke das die entschuldigung ist ja lautet meine nummer sie war""".split()  # noqa: SIM905
)


def continue_request(case: Case, orders: Sequence[Candidate], previous: Outcome) -> None:
    """If the message only supplies the order number that was asked for, take up the earlier request again."""
    if previous.action not in ("ask_order_id", "order_not_found") or len({order.value for order in orders}) != 1:
        return
    order, intent = orders[0], case.decision("intent")
    bare = set(re.findall(r"[a-z]+", fold(f"{order.before} {order.after}"))) <= FILLER and len(case.text) < 100
    if not case.rule("continues the last request", bare or not intent.accepted or intent.value == previous.intent):
        return
    if bare:
        certain = Attempt("rule", "rule", "accepted", order.value, 1.0, 1.0, "the number that was asked for")
        case.decisions["order"] = Decision.after("order", [*case.decision("order").attempts, certain])
        case.language = previous.language
    carried = ["intent", "urgency", "churn_risk"]
    if {"injection_suspected", "injection_unchecked"} & set(previous.flags) and not case.decision("injection").is_yes:
        carried.append("injection")  # a second message does not wash the first one clean
    case.decisions.update({name: previous.decisions[name] for name in carried if name in previous.decisions})
    case.message = f"{previous.message}\n\n{case.message}"
    case.flags.append("follow_up")
