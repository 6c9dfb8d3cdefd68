"""What a turn does, by its kind and by what is open. `reading.py` has said which kind it is."""

import re

from support_kit.agent.case import Case
from support_kit.agent.flow import serve
from support_kit.agent.outcome import Request, State
from support_kit.agent.reading import ASKS_NOTHING, LEANS, NO_INTENT, SURE, Message, has_intent, is_guarded, triage
from support_kit.agent.routes import answer_from_articles, article_for
from support_kit.decide import trace
from support_kit.records.facts import Facts
from support_kit.text.answers import chosen, detail_in, is_no, leans_back

SUPPLIES_A_DETAIL = ("answer", "correction", "another")
SMALL_TALK = ("greeting", "thanks", "bye")
FEW_WORDS = 8  # a longer message that surely has another intent is a new request, whatever kind it looks like
PATIENCE = 2  # answers that do not fit, after which a person takes over


def take_turn(case: Case, state: State, kind: str, message: Message) -> None:
    """Leave what the reply says in `case.parts`, and what the next turn needs in `state`."""
    standing = state.offer and case.world.use_offer(state.offer.id, case.customer_id)
    if kind == "yes" and case.rule("the offer still stands", standing):
        case.agreed = state.offer
    is_help = case.agent.routes.get(str(case.decision("intent").value)) is answer_from_articles
    if kind == "follow_up" and is_help and state.question:
        kind = "question"
    if is_help and state.request and _leans_on(case, state, state.request) and not article_for(case):
        case.rule("leans on an earlier turn", True, state.request.text)  # "is there a fee for that?"
        case.request.text = f"{state.request.text}\n{case.text}"
    if kind in (*SUPPLIES_A_DETAIL, *SMALL_TALK, "no", "unclear", "wait") and _surely_new(case, state):
        kind = "request"
    if state.question and state.request:
        _while_open(case, state, state.request, state.question, kind, message)
    else:
        _while_idle(case, state, kind, message)
    if state.offer:
        state.offer = state.offer.model_copy(update={"id": case.world.open_offer(case.customer_id)})
    if state.turn > 1 or state.question:
        trace.record("note", _in_words(state))


def _while_open(case: Case, state: State, request: Request, question: Facts, kind: str, message: Message) -> None:
    """The agent's last message asked something."""
    intent, open_intent = case.decision("intent"), request.decisions.get("intent")
    other_intent = intent.accepted and not (open_intent and intent.value == open_intent.value)
    is_menu = question.asked == "intent" and open_intent is not None and not open_intent.accepted
    _keep_suspicion(case, request)
    if kind == "yes":
        case.language = state.language = question.language  # the same offer must come out again
        _resume(case, state, request)
    elif kind == "choice":
        _choose(case, state, request, str(chosen(message.answer, question.choices)), is_menu)
    elif kind == "no" and is_menu:
        _to_a_person(case, state, request, "none of the intents on the menu is right")
    elif kind == "no":
        _decline(case, state, request)
    elif kind == "wait":
        _ask_again(case, state, "wait")
    elif is_menu and kind not in (*SMALL_TALK, "unclear", "question"):
        _instead_of_menu(case, state, request, question)
    elif is_guarded(case) or (kind == "request" and other_intent) or _corrects_the_request(case, state, kind):
        case.parts.append(case.resolve("aside", form="dropped"))
        _start(case, state)
    elif kind == "question" or (kind == "follow_up" and other_intent):
        answer = article_for(case) if answer_from_articles in case.agent.routes.values() else None
        case.parts += [answer] if answer else []
        _ask_again(case, state, "back" if answer else "no_article")
    elif kind in (*SUPPLIES_A_DETAIL, "request", "follow_up") and _takes_detail(case, request, question, message):
        _resume(case, state, request, case.request)
        if state.offer and state.question == question:
            case.parts.insert(-1, case.resolve("aside", form="not_yet"))
    elif state.repeats < (1 if state.offer else PATIENCE):
        state.repeats += 1
        _ask_again(case, state, "not_yet" if state.offer else "again")
    elif state.offer:
        _decline(case, state, request)
    else:
        _to_a_person(case, state, request, f"the customer's answers give no {question.asked}")


def _while_idle(case: Case, state: State, kind: str, message: Message) -> None:
    """Nothing is open, but the message may lean on what was said before."""
    last = state.request
    just_wrote = bool(last and last.wrote and state.done)
    is_short = len(case.text.split()) <= FEW_WORDS
    if kind in ASKS_NOTHING and not just_wrote and _may_be_a_request(case, state):
        kind = "request"
    if (kind == "undo" and state.done) or (kind == "no" and just_wrote and not is_no(message.answer)):
        reason = f"the customer wants this undone: {state.done}"
        case.parts.append(case.hand_off("escalate_support", "support", reason, form="undo"))
    elif kind == "recap" and state.done:
        case.parts.append(case.resolve("small_talk", form="recap", done=state.done))
    elif kind in SMALL_TALK and case.chat:
        case.parts.append(case.resolve("small_talk", form=kind))
    elif kind in ("no", "unclear", "wait") and case.chat and is_short and (last or not has_intent(case)):
        case.parts.append(case.resolve("small_talk"))
    elif kind in SUPPLIES_A_DETAIL and last:
        _same_request(case, state, last, message)
    elif kind == "follow_up" and last and state.topic:
        _about_the_topic(case, state, last, message)
    else:
        _start(case, state)


# Serving requests


def _start(case: Case, state: State) -> None:
    """The message is a new request, or several."""
    whole = case.request
    texts = [] if is_guarded(case) else list(case.business.separate(case).values())
    if len(texts) < 2:
        _serve_all(case, state, [whole])
        return
    case.rule("the message holds several requests", True, " | ".join(texts))
    case.flags.append("several_requests")
    requests = []
    for number, text in enumerate(texts):
        case.request = Request(id=f"{whole.id}/{number}", turn=whole.turn, message=whole.message, text=text, said=text)
        triage(case)
        _keep_suspicion_of(whole, case.request)
        requests.append(case.request)
    case.plain = False
    _serve_all(case, state, requests)


def _serve_all(case: Case, state: State, requests: list[Request]) -> None:
    """Serve these and any that wait. Only one question can be open, so it comes last, and others wait their turn."""
    requests, last_question = [*requests, *state.waiting], state.question
    state.question, state.offer, state.waiting = None, None, []
    for request in requests:
        facts = serve(case, request)
        if case.made:
            told = [facts] if not (facts.asked or facts.handoff_id) else [write.facts for write in case.made]
            state.done = " ".join(map(case.agent.template, told))
        if not facts.asked:
            case.parts.append(facts)
        elif state.question:
            state.waiting.append(request)
            continue
        else:
            state.question, state.offer, state.request = facts, case.offer, request
        if not state.question:
            state.request = request
    if state.question and state.request:
        state.repeats = state.repeats + 1 if state.question == last_question and not state.offer else 0
        case.request = state.request
        if state.repeats > PATIENCE:
            _to_a_person(case, state, state.request, f"the customer's answers give no {state.question.asked}")
            return
        case.parts += [case.resolve("aside", form="next")] if state.waiting else []
        case.parts.append(state.question)


def _resume(case: Case, state: State, request: Request, new: Request | None = None) -> None:
    """Run an open request's route again. `new` holds further words, and what the models made of them."""
    request.message += f"\n\n{case.message}"
    request.said = new.text if new else ""
    if new:
        request.text += f"\n{new.text}"
        extracts = [question.name for question in case.agent.questions if question.kind == "extract"]
        request.decisions |= {name: new.decisions[name] for name in extracts if new.decisions[name].value}
    _carry(case, request)
    _serve_all(case, state, [request])


def _choose(case: Case, state: State, request: Request, value: str, is_menu: bool) -> None:
    assert state.question
    if not is_menu:
        request.details[str(state.question.asked)] = value
        request.questions.append(state.question)
        case.rule(f"{state.question.asked} is {value}", True, f"the customer chose it in turn {state.turn}")
        _resume(case, state, request)
        return
    case.request = request
    case.settle("intent", value, f"the customer chose it in turn {state.turn}")
    case.flags.append("intent_chosen")
    _serve_all(case, state, [request])


def _instead_of_menu(case: Case, state: State, unsure: Request, menu: Facts) -> None:
    """The customer has said more, and chosen nothing. Both messages are then one request."""
    new, intent = case.request, case.decision("intent")
    new.message, new.text = f"{unsure.message}\n\n{new.message}", f"{unsure.text}\n{new.text}"
    new.said = new.text
    triage(case)
    _keep_suspicion_of(unsure, new)
    if intent.accepted:
        new.decisions["intent"] = intent
    elif not case.decision("intent").accepted and intent.value in menu.choices and intent.confidence >= LEANS:
        case.settle("intent", str(intent.value), "of the menu's choices, the answer is most like this one")
    case.flags.append("follow_up")
    _serve_all(case, state, [new])


def _same_request(case: Case, state: State, last: Request, message: Message) -> None:
    """ "And the lamp?" or "sorry, I meant 7731": the last request again, with another detail."""
    new = case.request
    intent = last.decisions.get("intent")
    if not (intent and intent.accepted and (state.topic or last.questions or not case.decision("intent").accepted)):
        _start(case, state)
        return
    new.decisions["intent"], new.turn, new.message = intent, last.turn, f"{last.message}\n\n{new.message}"
    new.details, new.questions, new.implied = dict(last.details), list(last.questions), True
    _correct(new, message)
    _keep_suspicion_of(last, new)
    _carry(case, new)
    _serve_all(case, state, [new])


def _about_the_topic(case: Case, state: State, last: Request, message: Message) -> None:
    """ "Can I cancel it?" is read once more, with the thing that "it" stands for."""
    topic = ", ".join(f"{name} {value}" for name, value in state.topic.items())
    case.rule("leans on an earlier turn", True, topic)
    case.flags.append("follow_up")
    text, replaced = re.subn(r"(?i)\b(?:it|that one|this one)\b", lambda _: topic, case.text, count=1)
    intent = case.engine.decide(text if replaced else f"{text} ({topic})", case.agent.questions[:1])["intent"]
    if intent.accepted or intent.value != getattr(last.decisions.get("intent"), "value", None):
        case.decisions["intent"] = intent
        _serve_all(case, state, [case.request])
    else:
        _same_request(case, state, last, message)


# Details


def _takes_detail(case: Case, request: Request, question: Facts, message: Message) -> bool:
    """Put the answer among the request's details. Words about an offer may correct one, and the route reads them."""
    if question.proposed:
        _correct(request, message)
        return True
    if question.choices and not question.pattern:
        return False
    if not (value := detail_in(message.answer, question.pattern, str(question.asked))):
        return False
    request.details[str(question.asked)] = value
    request.questions.append(question)
    return case.rule(f"{question.asked} is given", True, f"{value!r}, in turn {case.request.turn}")


def _correct(request: Request, message: Message) -> None:
    """Replace the latest detail that the words fit."""
    for question in reversed(request.questions):
        if question.choices and not question.pattern:
            value = chosen(message.answer, question.choices)
        else:
            value = detail_in(message.answer, question.pattern, str(question.asked))
        if value:
            request.details[str(question.asked)] = value
            return


# Ending a request, or putting its question again


def _ask_again(case: Case, state: State, why: str) -> None:
    assert state.request and state.question
    case.request = state.request
    case.flags.append("asked_again")
    case.parts += [case.resolve("aside", form=why), state.question]


def _decline(case: Case, state: State, request: Request) -> None:
    case.request = request
    case.parts.append(case.resolve("declined", form="the_rest" if request.wrote else ""))
    request.wrote = False
    _serve_all(case, state, [])


def _to_a_person(case: Case, state: State, request: Request, reason: str) -> None:
    case.request = request
    case.parts.append(case.hand_off("escalate_triage", "triage", reason))
    _serve_all(case, state, [])


def _corrects_the_request(case: Case, state: State, kind: str) -> bool:
    """An offer with no detail has nothing else to correct: "sorry, I meant my order"."""
    return kind == "correction" and bool(state.offer and state.request and not state.request.details)


def _leans_on(case: Case, state: State, last: Request) -> bool:
    """A help question with "that" in it, about the open request or the last help question."""
    same_intent = getattr(last.decisions.get("intent"), "value", None) == case.decision("intent").value
    return leans_back(case.text) and bool(state.question or same_intent)


def _may_be_a_request(case: Case, state: State) -> bool:
    """Small talk would drop a request in silence, so a doubtful reading gives way to any sign of one."""
    has_sign = case.decision("intent").value != NO_INTENT or len(case.text.split()) > FEW_WORDS
    refuses_nothing = case.decision("turn").value == "no" and not state.request
    return has_sign and (refuses_nothing or case.decision("turn").confidence < LEANS)


def _surely_new(case: Case, state: State) -> bool:
    """A long message with a sure intent of its own is a request, unless the model is as sure that it is none."""
    if state.question and not (state.offer or state.question.choices):  # an address is long, and like no intent
        return False
    intent, last = case.decision("intent"), state.request and state.request.decisions.get("intent")
    is_new = has_intent(case) and not (last and last.value == intent.value)
    return (
        is_new and len(case.text.split()) > FEW_WORDS and case.decision("turn").confidence < SURE <= intent.confidence
    )


def _keep_suspicion(case: Case, request: Request) -> None:
    _keep_suspicion_of(case.request, request)


def _keep_suspicion_of(source: Request, target: Request) -> None:
    """One suspect message is enough: no other washes it clean."""
    injection = source.decisions.get("injection")
    if injection and (injection.leans_yes or injection.value is None):
        target.decisions["injection"] = injection


def _carry(case: Case, request: Request) -> None:
    intent = request.decisions.get("intent")
    case.flags.append("follow_up")
    if intent:
        case.rule(f"the request is {intent.value}", True, f"the {intent.plane} decided that in turn {request.turn}")


def _in_words(state: State) -> str:
    topic = [f"talking about {name} {value}" for name, value in state.topic.items()]
    question = [f"waiting for the {state.question.asked}"] if state.question else []
    waiting = [f"{len(state.waiting)} more to serve"] if state.waiting else []
    return "state: " + ("; ".join([*topic, *question, *waiting]) or "nothing is open")
