"""What a turn does, by its kind and by what is open. `reading.py` has said which kind it is."""

import re

from support_kit.agent.case import Case
from support_kit.agent.flow import serve
from support_kit.agent.outcome import Request
from support_kit.agent.reading import (
    LEANS,
    SMALL_TALK,
    SUPPLIES_A_DETAIL,
    answer_in,
    correct_detail,
    has_intent,
    is_guarded,
    is_help,
    take_answer,
    triage,
)
from support_kit.agent.routes import answer_from_articles, article_for
from support_kit.decide import trace
from support_kit.records import Facts, Offer
from support_kit.text.answers import chosen, leans_back

PATIENCE = 2  # answers that do not fit, after which a person takes over


def take_turn(case: Case, kind: str) -> None:
    """Leave what the reply says in `case.parts`, and what the next turn needs in `case.state`."""
    state, last = case.state, case.state.request
    standing = state.offer and case.world.use_offer(state.offer.id, case.customer_id)
    if kind == "yes" and case.rule("the offer still stands", standing):
        case.agreed = state.offer
    if last and _leans_on(case, last) and not article_for(case):
        case.rule("leans on an earlier turn", True, last.text)  # "is there a fee for that?"
        case.request.text = f"{last.text}\n{case.text}"
    if last and state.question:
        _while_open(case, kind, last, state.question)
    else:
        _while_idle(case, kind, last)
    if state.offer:
        state.offer = state.offer.replacing(id=case.world.open_offer(case.customer_id))
    if state.turn > 1 or state.question:
        trace.record("note", f"state: {state}")


def _while_open(case: Case, kind: str, request: Request, question: Facts) -> None:
    """The agent's last message asked something."""
    state, intent = case.state, case.decision("intent")
    other_intent = intent.accepted and intent.value != request.intent.value
    is_menu = question.asked == "intent" and not request.intent.accepted
    # An offer with no detail has nothing else to correct: "sorry, I meant my order".
    corrects_the_request = kind == "correction" and state.offer and not request.details
    request.keep_suspicion_of(case.request)
    if kind == "yes":
        state.language = question.language  # the same offer must come out again
        _resume(case, request)
    elif kind == "choice" and is_menu:
        _take_intent(case, request, str(chosen(answer_in(case), question.choices)))
    elif kind == "choice":
        take_answer(case, request, question)
        _resume(case, request)
    elif kind == "no" and is_menu:
        _to_a_person(case, request, "none of the intents on the menu is right")
    elif kind == "no":
        _decline(case, request)
    elif kind == "wait":
        _ask_again(case, request, question, "wait")
    elif is_menu and kind not in (*SMALL_TALK, "unclear", "question"):
        _instead_of_menu(case, request, question)
    elif is_guarded(case) or (kind == "request" and other_intent) or corrects_the_request:
        case.parts.append(case.resolve("aside", form="dropped"))
        _start(case)
    elif kind == "question" or (kind == "follow_up" and other_intent):
        answer = article_for(case) if answer_from_articles in case.agent.routes.values() else None
        case.parts += [answer] if answer else []
        _ask_again(case, request, question, "back" if answer else "no_article")
    elif kind in (*SUPPLIES_A_DETAIL, "request", "follow_up") and take_answer(case, request, question):
        _resume(case, request, case.request)
        if state.offer and state.question == question:
            case.parts.insert(-1, case.resolve("aside", form="not_yet"))
    elif state.repeats < (1 if state.offer else PATIENCE):
        state.repeats += 1
        _ask_again(case, request, question, "not_yet" if state.offer else "again")
    elif state.offer:
        _decline(case, request)
    else:
        _to_a_person(case, request, f"the customer's answers give no {question.asked}")


def _while_idle(case: Case, kind: str, last: Request | None) -> None:
    """Nothing is open, but the message may lean on what was said before."""
    state = case.state
    if kind == "undo" and state.done:
        reason = f"the customer wants this undone: {state.done}"
        case.parts.append(case.hand_off("escalate_support", "support", reason, form="undo"))
    elif kind == "recap" and state.done:
        case.parts.append(case.resolve("small_talk", form="recap", done=state.done))
    elif kind == "recap" and last and last.intent.accepted and not has_intent(case):
        last.implied, last.said = True, ""
        last.keep_suspicion_of(case.request)
        _go_on(case, last)  # nothing was done, so its route says how things stand
    elif kind in SMALL_TALK and case.chat:
        case.parts.append(case.resolve("small_talk", form=kind))
    elif kind == "aside":
        case.parts.append(case.resolve("small_talk"))
    elif kind in SUPPLIES_A_DETAIL and last:
        _same_request(case, last)
    elif kind == "follow_up" and last and state.topic:
        _about_the_topic(case, last)
    else:
        _start(case)


# Serving requests


def _start(case: Case) -> None:
    """The message is a new request, or several."""
    whole = case.request
    texts = [] if is_guarded(case) else list(case.business.separate(case).values())
    if len(texts) < 2:
        _serve(case, whole)
        return
    case.rule("the message holds several requests", True, " | ".join(texts))
    case.flags.append("several_requests")
    requests = []
    for number, text in enumerate(texts):
        case.request = Request(id=f"{whole.id}/{number}", turn=whole.turn, message=whole.message, text=text, said=text)
        triage(case)
        case.request.keep_suspicion_of(whole)
        requests.append(case.request)
    case.plain = False
    _serve(case, *requests)


def _serve(case: Case, *requests: Request) -> None:
    """Serve these and any that wait. Only one question can be open, so it comes last, and others wait their turn."""
    state = case.state
    queue, last_question = [*requests, *state.waiting], state.question
    state.question, state.offer, state.waiting = None, None, []
    for request in queue:
        facts = serve(case, request)
        if case.made:
            told = [facts] if not (facts.asked or facts.handoff_id) else [write.facts for write in case.made]
            state.done = " ".join(map(case.agent.template, told))
        if not state.question:
            state.request = request
        if not facts.asked:
            case.parts.append(facts)
        elif state.question:
            state.waiting.append(request)
        else:
            state.question = facts
            state.offer = Offer(facts=facts, write=case.unconfirmed) if facts.proposed else None
    if state.question and state.request:
        state.repeats = state.repeats + 1 if state.question == last_question and not state.offer else 0
        case.request = state.request
        if state.repeats > PATIENCE:
            _to_a_person(case, state.request, f"the customer's answers give no {state.question.asked}")
            return
        case.parts += [case.resolve("aside", form="next")] if state.waiting else []
        case.parts.append(state.question)


def _go_on(case: Case, request: Request) -> None:
    """Serve a request whose intent was decided in an earlier turn."""
    case.flags.append("follow_up")
    intent = request.intent
    case.rule(f"the request is {intent.value}", True, f"the {intent.plane} decided that in turn {request.turn}")
    _serve(case, request)


def _resume(case: Case, request: Request, new: Request | None = None) -> None:
    """Run an open request's route again. `new` holds further words, and what the models made of them."""
    request.message += f"\n\n{case.message}"
    request.said = new.text if new else ""
    if new:
        request.text += f"\n{new.text}"
        extracts = [question.name for question in case.agent.questions if question.kind == "extract"]
        request.decisions |= {name: new.decisions[name] for name in extracts if new.decisions[name].value}
    _go_on(case, request)


def _take_intent(case: Case, request: Request, intent: str) -> None:
    case.request = request
    case.settle("intent", intent, f"the customer chose it in turn {case.state.turn}")
    case.flags.append("intent_chosen")
    _serve(case, request)


def _instead_of_menu(case: Case, unsure: Request, menu: Facts) -> None:
    """The customer has said more, and chosen nothing. Both messages are then one request."""
    new, alone = case.request, case.request.intent
    new.message = f"{unsure.message}\n\n{new.message}"
    new.text = new.said = f"{unsure.text}\n{new.text}"
    triage(case)
    new.keep_suspicion_of(unsure)
    if alone.accepted:
        new.decisions["intent"] = alone
    elif not new.intent.accepted and alone.value in menu.choices and alone.confidence >= LEANS:
        case.settle("intent", str(alone.value), "of the menu's choices, the answer is most like this one")
    case.flags.append("follow_up")
    _serve(case, new)


def _same_request(case: Case, last: Request) -> None:
    """ "And the lamp?" or "sorry, I meant 7731": the last request again, with another detail."""
    new = case.request
    if not (last.intent.accepted and (case.state.topic or last.questions or not new.intent.accepted)):
        _start(case)
        return
    new.decisions["intent"], new.turn, new.message = last.intent, last.turn, f"{last.message}\n\n{new.message}"
    new.details, new.questions, new.implied = dict(last.details), list(last.questions), True
    correct_detail(new, answer_in(case))
    new.keep_suspicion_of(last)
    _go_on(case, new)


def _about_the_topic(case: Case, last: Request) -> None:
    """ "Can I cancel it?" is read once more, with the thing that "it" stands for."""
    topic = ", ".join(f"{name} {value}" for name, value in case.state.topic.items())
    case.rule("leans on an earlier turn", True, topic)
    case.flags.append("follow_up")
    text, replaced = re.subn(r"(?i)\b(?:it|that one|this one)\b", lambda _: topic, case.text, count=1)
    intent = case.engine.decide(text if replaced else f"{text} ({topic})", case.agent.questions[:1])["intent"]
    if intent.accepted or intent.value != last.intent.value:
        case.decisions["intent"] = intent
        _serve(case, case.request)
    else:
        _same_request(case, last)


def _leans_on(case: Case, last: Request) -> bool:
    """A help question with "that" in it, about the open request or the last help question."""
    same_intent = last.intent.value == case.request.intent.value
    return is_help(case) and leans_back(case.text) and bool(case.state.question or same_intent)


# Ending a request, or putting its question again


def _ask_again(case: Case, request: Request, question: Facts, why: str) -> None:
    case.request = request
    case.flags.append("asked_again")
    case.parts += [case.resolve("aside", form=why), question]


def _decline(case: Case, request: Request) -> None:
    case.request = request
    case.parts.append(case.resolve("declined", form="the_rest" if case.state.done else ""))
    request.wrote = False
    _serve(case)


def _to_a_person(case: Case, request: Request, reason: str) -> None:
    case.request = request
    case.parts.append(case.hand_off("escalate_triage", "triage", reason))
    _serve(case)
