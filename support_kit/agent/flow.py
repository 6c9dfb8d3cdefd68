"""Serving one request: the guards, the intent, the route. And how a request ends when its route cannot."""

import json

from support_kit.agent.case import Case
from support_kit.agent.gate import NeedsPerson, Unconfirmed
from support_kit.agent.outcome import Request
from support_kit.agent.reading import NO_INTENT
from support_kit.base import blame
from support_kit.decide import Answer, Provider, Question, trace
from support_kit.decide.questions import shortlist
from support_kit.records import Facts, Write

MENU = Question(name="menu", kind="choice", prompt="Is the intent on the menu?", options={"shown": "it is"})


def flow(case: Case) -> Facts:
    """The way of one request: each guard may end it, and then the route for its intent does."""
    for guard in case.agent.guards:
        if facts := guard(case):
            return facts
    intent = case.decision("intent")
    if not case.rule("intent is clear", intent.accepted and case.text):
        if case.chat and (question := case.agent.menu(case)):
            return question
        guesses = ", ".join(str(value) for value, _ in intent.ranked) or "none"
        return case.hand_off("escalate_triage", "triage", f"the intent is unclear; best guesses: {guesses}")
    route = case.agent.routes.get(str(intent.value))
    if route is None:
        return case.hand_off("escalate_triage", "triage", f"there is no route for {intent.value}")
    return route(case)


def menu(case: Case) -> Facts | None:
    """Ask which of the likeliest intents is meant, if together they are likely enough."""
    intents, chance = shortlist(case.decision("intent").ranked)
    if not (intents and case.text and likely_enough(case, chance)):
        return None
    in_order = sorted(map(str, intents), key=lambda intent: intent == NO_INTENT)  # "something else" comes last
    choices = {intent: case.business.in_words(intent, case.language) for intent in in_order}
    return case.ask("intent", choices=choices)


def likely_enough(case: Case, chance: float) -> bool:
    """The chance meets the threshold `menu` like any model's answer, so it is traced and has a slider."""
    provider = Provider("model", "model", lambda text, questions: {MENU.name: Answer("shown", chance)})
    return case.engine.consult(provider, case.text, MENU).accepted


def serve(case: Case, request: Request) -> Facts:
    """Run the flow on a request. Whatever the guards and the route do, it ends in facts that are true."""
    case.take_up(request)
    case.reference = _reference(case)
    before = len(case.writes)
    facts = _attempt(case)
    case.agreed = None  # a yes is for its own request, used or not
    new = case.writes[before:]
    if proposed := [write for write in new if write.status == "proposed"]:
        return _propose(case, proposed, facts)
    if facts.unfinished:
        case.parts += map(_told, case.made)
    elif facts.asked or facts.handoff_id:
        case.parts += [_told(write) for write in new if write.counts]
    request.wrote = bool(case.made)
    return facts


def _attempt(case: Case) -> Facts:
    try:
        with case.running():
            facts = case.agent.flow(case)
        if case.unconfirmed:
            raise Unconfirmed(case.unconfirmed)
        if not isinstance(facts, Facts):
            raise TypeError(f"it returned {facts!r}, and not case.resolve(...) or case.hand_off(...)")
        return facts
    except Unconfirmed as stop:
        return case.agent.offer(case, stop.write)
    except NeedsPerson as stop:
        return _to_approve(case, stop.write, "an injection could not be ruled out")
    except Exception as error:
        case.flags.append("route_failed")
        case.error = blame(error, f"the route for {case.decision('intent').value}")
        trace.record("note", "route failed", error=case.error)
        return case.hand_off("escalate_triage", "triage", f"the route failed: {case.error}")


def _propose(case: Case, writes: list[Write], facts: Facts) -> Facts:
    """A route that ended well after one write has worded that write's reply. Else each write speaks for itself."""
    if len(writes) == 1 and not (facts.asked or facts.handoff_id):
        writes = [writes[0].replacing(facts=facts.replacing(does=writes[0].facts.does))]
    reason = "a file holds no consent, so a person decides" if case.may_write else "an injection could not be ruled out"
    return [_to_approve(case, write, reason) for write in writes][-1]


def _to_approve(case: Case, write: Write, reason: str) -> Facts:
    call = json.dumps([write.tool, write.arguments], sort_keys=True)
    return case.hand_off("needs_approval", "approvals", reason, call, write, proposed=write.facts.action)


def _told(write: Write) -> Facts:
    if write.status == "failed":
        return write.facts.replacing(action="write_unsure")
    return write.facts


def _reference(case: Case) -> str | None:
    """The id that the customer has named, or else the one that their message leans on."""
    talked_about = list(case.state.topic.values()) if "follow_up" in case.flags else []
    return next(iter(case.ids_in(case.request) + talked_about), None)
