"""After "Which order do you mean?", a bare "7730" is no new ticket. Nor is "yes" after an offer."""

import re
from collections.abc import Callable, Sequence

from support_kit.agent.case import Case
from support_kit.agent.outcome import Outcome
from support_kit.decide import Attempt, Candidate, Decision
from support_kit.records.facts import Facts
from support_kit.text.answers import is_no, is_yes, listed, made_of, words
from support_kit.text.signatures import unsigned

Read = Callable[[], object]  # puts the triage questions to the cascade, about the case's text as it then is

SURE = 0.9

_CLAUSE_END = re.compile(r"[,;!?\n]|\.\s+(?!\d)|\s[-–]\s|\b(?:but|sino|sondern)\b")
_ORDER = re.compile(r"(?:\b(?:order|pedido|bestell)\w*\W+(?:n\w*\W+)?)?\S*\d\S*", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"\bno\.?[ :#]*$", re.IGNORECASE)


def continue_request(case: Case, previous: Outcome | None, orders: Sequence[Candidate], read: Read) -> Facts | None:
    """Read the message, as an answer if it is one. Gives the facts of a turn that needs no route."""
    if not (previous or case.in_conversation):
        read()
        return None
    said = unsigned(case.text, case.whole)
    if previous and case.in_conversation:  # what was said three turns ago may speak against a write now
        case.whole = f"{previous.whole}\n{case.whole}".strip()
    if previous and previous.action == "ask_confirmation" and case.in_conversation:
        if case.rule("a plain no", is_no(said)):
            return _end(case, previous, "declined")
        if case.rule("a plain yes", is_yes(said, previous.facts.proposed)):
            case.agreed = previous.facts if case.rule("the offer stands", "expired" not in previous.flags) else None
            _read_again(case, previous, read)
            return None
    elif previous and previous.asked:
        return _take_detail(case, said, previous, orders, read)
    if case.in_conversation and words(said) and made_of(said.replace("?", ""), ["polite", "greeting", "goodbye"]):
        return _end(case, previous, "small_talk")
    read()
    return None


def _take_detail(case: Case, said: str, previous: Outcome, orders: Sequence[Candidate], read: Read) -> Facts | None:
    detail = str(previous.asked)
    if case.rule("asks us to wait", words(said) and made_of(said, ["polite", "yes", "looking"], holding="wait")):
        return _ask_again(case, previous, adds_words=False)
    if case.in_conversation and made_of(said, ["polite", "wait", "with no"], holding="never mind"):
        return _end(case, previous, "declined")
    value = _order_in(orders) if detail == "order" else _match(previous.facts.pattern, case.text)
    if value and detail == "order" and _is_bare(said):
        case.details[detail] = value
        _read_again(case, previous, read)
        return None

    read()  # there is more than a number, and it may be a new request, a wish for a person or an injection
    intent = case.decision("intent")
    other_request = intent.accepted and intent.value not in (previous.intent, "other")
    guarded = case.decision("wants_human").leans_yes or case.decision("injection").is_yes
    if value and (detail != "order" or not other_request or _only_points(case, said, read)):
        case.details[detail] = value
        _carry_on(case, previous)
        return None
    if guarded or (other_request and not orders) or "asked_again" in previous.flags or (other_request and value):
        return None
    case.flags.append("asked_again")
    return _ask_again(case, previous, adds_words=True)


def _is_bare(said: str) -> bool:
    """Does the answer give the number and no more? "Ok, it is 7730" does, and "7730 is ok" does not."""
    before, *after = re.split(r"(?:[A-Za-z]+-)?\S*\d[\d\s-]*", said)
    leads = made_of(_NUMBER_SIGN.sub("", before), ["polite", "yes", "with a number"])
    return leads and made_of(" ".join(after), ["polite", "after a number"])


def _only_points(case: Case, said: str, read: Read) -> bool:
    """To a model, any words around an order number look like a question about that order. Do they without it?"""
    text, decisions = case.text, dict(case.decisions)
    case.text = _ORDER.sub(" ", text)
    read()
    asks = case.decision("intent").value == decisions["intent"].value and case.decision("intent").confidence >= SURE
    case.text, case.decisions = text, decisions
    return not asks and "?" not in said


def _order_in(orders: Sequence[Candidate]) -> str | None:
    """The one order that is named and not denied: "not 7730" supplies nothing, and "not 7730, 7731" supplies 7731."""
    meant: set[str] = set()
    for order in orders:
        if listed("correction") & set(words(re.split(r"\d", order.before)[-1])):
            meant = set()
        clause = f"{_CLAUSE_END.split(_NUMBER_SIGN.sub('', order.before))[-1]} {_CLAUSE_END.split(order.after)[0]}"
        if not listed("negation") & set(words(clause)):
            meant.add(order.value)
    return meant.pop() if len(meant) == 1 else None


def _match(pattern: str | None, text: str) -> str | None:
    found = re.search(pattern or r"(?s).+", text)
    return found[0].strip() if found else None


def _read_again(case: Case, previous: Outcome, read: Read) -> None:
    """The answer says nothing new, so the request is read afresh, and every guard gets its turn again."""
    _resume(case, previous, adds_words=False)
    read()
    _keep(case, previous, [])


def _carry_on(case: Case, previous: Outcome) -> None:
    _resume(case, previous, adds_words=True)
    _keep(case, previous, ["intent", "urgency", "churn_risk"])


def _ask_again(case: Case, previous: Outcome, adds_words: bool) -> Facts:
    _resume(case, previous, adds_words)
    case.decisions = dict(previous.decisions)
    case.flags += [flag for flag in previous.flags if flag.startswith("injection")]
    return case.resolve("ask_order_id") if previous.asked == "order" else previous.facts


def _end(case: Case, previous: Outcome | None, action: str) -> Facts:
    case.language = previous.language if previous else case.language
    return case.resolve(action)


def _resume(case: Case, previous: Outcome, adds_words: bool) -> None:
    """From here on the case is the whole request. An outcome of an earlier release has only its `message`."""
    text, whole = previous.text or previous.message, previous.whole or previous.message
    if adds_words:  # in a conversation, `whole` holds the earlier turns already
        text, whole = f"{text}\n{case.text}", case.whole if case.in_conversation else f"{whole}\n{case.whole}"
    case.message, case.text, case.whole = f"{previous.message}\n\n{case.message}", text, whole
    case.language, case.details = previous.language, previous.details | case.details
    case.flags.append("follow_up")


def _keep(case: Case, previous: Outcome, carried: list[str]) -> None:
    if {"injection_suspected", "injection_unchecked"} & set(previous.flags) and not case.decision("injection").is_yes:
        carried = [*carried, "injection"]  # a second message does not wash the first one clean
    case.decisions.update({name: previous.decisions[name] for name in carried if name in previous.decisions})
    if order := case.details.get("order") or (previous.asked != "order" and previous.order_id):
        certain = Attempt("rule", "rule", "accepted", order, 1.0, 1.0, "the customer has named it")
        case.decisions["order"] = Decision.after("order", [certain])
