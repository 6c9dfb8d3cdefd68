"""Reading a message: the customer's own words, the kind of turn, the details and the requests in it."""

import re
from collections.abc import Callable
from dataclasses import replace

from support_kit.agent.case import Case
from support_kit.agent.outcome import Outcome, Request, State
from support_kit.agent.routes import answer_from_articles
from support_kit.decide import Candidate, Decision, Engine, Question
from support_kit.records import Facts, Offer, Ticket
from support_kit.text.answers import chosen, detail_in, is_no, leans_back
from support_kit.text.language import reply_language
from support_kit.text.messages import background, own_words, read_mail
from support_kit.text.sentences import clauses
from support_kit.text.signatures import unsigned

TURN = Question(
    name="turn",
    kind="choice",
    prompt="What kind of turn is this?",
    options={
        "request": "a request that stands by itself",
        "question": "a general question, which a help article may answer",
        "follow_up": "a new request about the thing that is being talked about",
        "answer": "a detail that was asked for",
        "correction": "a detail that replaces an earlier one",
        "another": "the same request for another thing",
        "no": "turns the offer down, or withdraws the request",
        "unclear": "neither a plain yes nor a no",
        "wait": "asks for a moment",
        "undo": "wants the last write taken back",
        "recap": "asks what was done",
        "greeting": "opens the chat, with no request yet",
        "thanks": "thanks, and no more",
        "bye": "ends the chat",
    },
)
SUPPLIES_A_DETAIL = ("answer", "correction", "another")
SMALL_TALK = ("greeting", "thanks", "bye")
ASKS_NOTHING = (*SMALL_TALK, "wait", "no", "unclear")
NO_INTENT = "other"  # the usual name of the intent that takes all the rest, greetings and asides too
SURE = 0.9  # the confidence that it takes to overrule another reading of the same words
LEANS = 0.5  # an answer that is likelier than all the others together, accepted or not
LIKELY = 0.7  # from here on, a clause's intent is worth a question to the customer
MOST_CLAUSES = 8  # a longer message tells a story, and its clauses are no list of requests
FEW_WORDS = 8  # a longer message is no mere answer or aside, whatever kind it looks like


def state_after(previous: Outcome | None, customer_id: str) -> State:
    """The state in which a turn starts. Another customer's outcome counts for nothing."""
    if previous is None or previous.customer_id not in (None, customer_id):
        return State(turn=1)
    state = previous.state.model_copy(deep=True)
    if not state.turn and previous.intent and previous.action.startswith("ask_"):  # as an earlier release stored it
        words = {"message": previous.message, "text": previous.message, "said": previous.message}
        state.request = Request(id=previous.message, decisions=previous.decisions, **words)
        state.question = previous.facts.replacing(asked=previous.action.removeprefix("ask_"))
        state.offer = Offer(facts=previous.facts) if previous.facts.proposed else None
        state.language = previous.language
    state.turn = max(state.turn, 1) + 1
    return state


def read(ticket: Ticket, state: State) -> Ticket:
    """The ticket as this turn reads it. The state takes note of its subject and its language."""
    if ticket.subject == state.subject:  # said again, it would make "yes" more than a yes
        ticket = ticket.replacing(subject="")
    state.subject, words = ticket.subject or state.subject, own_words(ticket)
    if len(words.split()) >= 4 or not state.language:  # "ok" and "7730" are in no language
        state.language = reply_language(words)
    return ticket


def answer_in(case: Case) -> str:
    """All that the customer wrote today, less a name under it: a yes must account for every word of this."""
    own, whole = read_mail(case.ticket)
    return unsigned(own, whole) if case.state.question else own


def triage(case: Case, *background: str) -> None:
    """Put the business's questions to the cascade. Code finds the candidates that an extract question picks from."""

    def candidates(question: Question) -> list[Candidate]:
        pattern, find = case.world.pattern_of(question), case.business.find_orders
        found = (find(text, pattern, case.language) for text in (case.text, *background) if text and pattern)
        return list(next(filter(None, found), []))

    case.decide(*(q.among(candidates(q)) if q.kind == "extract" else q for q in case.agent.questions))


# The kind of turn


def kind_of_turn(case: Case) -> str:
    """Code knows a yes, a choice and a bare no. Any other message is triaged, and a model says what kind it is."""
    state = case.state
    if question := state.question:
        choice = chosen(answer_in(case), question.choices)
        if state.offer:
            plain_yes = choice == "yes" or case.agent.is_yes(answer_in(case), case.agent.template(question))
            if case.rule("a plain yes", plain_yes):
                return "yes"
        elif choice:
            return "choice"
        if case.rule("a plain no", choice or is_no(answer_in(case))):
            return "no"
    triage(case, *background(case.ticket))
    if is_guarded(case) or not case.text or not (case.chat or state.turn > 1):
        return "request"
    if state.request and re.fullmatch(r"\*[^*]+", case.text):  # how people correct a word in a chat
        return "correction"
    kind = _by_the_model(case)
    if kind == "follow_up" and state.question and is_help(case):
        return "question"
    if state.question and _stands_by_itself(case, kind):
        return "request"
    if kind in (*SUPPLIES_A_DETAIL, *ASKS_NOTHING) and _surely_new(case):
        return "request"
    return _with_nothing_open(case, kind) if kind in ASKS_NOTHING and not state.question else kind


def _by_the_model(case: Case) -> str:
    kind = case.decide(TURN)
    if kind.accepted or (case.request.intent.value == NO_INTENT and kind.value in ASKS_NOTHING):
        return str(kind.value)
    return "answer" if case.state.question and not has_intent(case) else "request"


def _surely_new(case: Case) -> bool:
    """A long message with a sure intent of its own is a request, unless the model is as sure that it is none."""
    state, intent = case.state, case.request.intent
    if state.question and not (state.offer or state.question.choices):  # an address is long, and like no intent
        return False
    is_new = has_intent(case) and not (state.request and state.request.intent.value == intent.value)
    return is_new and not _is_short(case) and case.decision("turn").confidence < SURE <= intent.confidence


def _stands_by_itself(case: Case, kind: str) -> bool:
    """ "Where is 7731?" has an intent and an id of its own, so it is no remark on what is open."""
    if not (has_intent(case) and case.ids_in(case.request)) or is_help(case):
        return False
    offered = case.state.offer and case.state.request
    if offered and kind in SUPPLIES_A_DETAIL:  # it may correct the offer, if that has a detail to correct
        return not (offered.details or case.ids_in(offered))
    return kind in ("follow_up", "question")


def _with_nothing_open(case: Case, kind: str) -> str:
    """Small talk would drop a request in silence, so a doubtful reading gives way to any sign of one."""
    last, by_model = case.state.request, case.decision("turn")
    has_sign = case.request.intent.value != NO_INTENT or not _is_short(case)
    is_doubtful = by_model.confidence < LEANS or (by_model.value == "no" and not last)
    if last and last.wrote and case.state.done:
        if kind == "no" and not is_no(answer_in(case)):
            return "undo"
    elif has_sign and is_doubtful:
        return "request"
    if kind in SMALL_TALK:
        return kind
    return "aside" if case.chat and _is_short(case) and (last or not has_intent(case)) else "request"


def _is_short(case: Case) -> bool:
    return len(case.text.split()) <= FEW_WORDS


def is_help(case: Case) -> bool:
    return case.agent.routes.get(str(case.request.intent.value)) is answer_from_articles


def has_intent(case: Case) -> bool:
    return case.request.intent.accepted and case.request.intent.value != NO_INTENT


def is_guarded(case: Case) -> bool:
    """A wish for a person and an injection go to the guards, whatever else is open."""
    return case.decision("wants_human").leans_yes or case.decision("injection").is_yes


# The details that an answer gives


def take_answer(case: Case, request: Request, question: Facts) -> bool:
    """Put the answer among the request's details. Words about an offer may correct one, and the route reads them."""
    answer = answer_in(case)
    if question.proposed:
        correct_detail(request, answer)
        return True
    if value := chosen(answer, question.choices) or _detail(question, answer):
        request.details[str(question.asked)] = value
        request.questions.append(question)
        case.rule(f"{question.asked} is given", True, f"{value!r}, in turn {case.state.turn}")
    return bool(value)


def correct_detail(request: Request, answer: str) -> None:
    """Replace the latest detail that the words fit."""
    for question in reversed(request.questions):
        if value := _detail(question, answer):
            request.details[str(question.asked)] = value
            return


def _detail(question: Facts, answer: str) -> str | None:
    if question.choices and not question.pattern:
        return chosen(answer, question.choices)
    return detail_in(answer, question.pattern, str(question.asked))


# Several requests in one message


def without_llm(engine: Engine) -> Engine:
    """For a second reading of a message, which is not worth a fee."""
    return replace(engine, providers=[each for each in engine.providers if each.plane != "llm"])


def separate_requests(case: Case, reword: Callable[[str], str] = str) -> dict[str, str]:
    """The words of each request in a message, by intent. A clause that asks for another thing starts a new one.

    `reword` may put a clause in words that the model knows better.
    """
    pieces = clauses(case.text)
    if not 2 <= len(pieces) <= MOST_CLAUSES:
        return {}
    requests: dict[str, list[str]] = {}
    current: list[str] = []
    for piece in pieces:
        intent, kind = without_llm(case.engine).decide(reword(piece), [case.agent.questions[0], TURN]).values()
        if _asks(intent, kind):
            name = str(intent.value)
            if name in requests and kind.value == "question" and kind.confidence >= SURE and not leans_back(piece):
                name += f" {len(requests)}"  # a second help question has an article of its own
            current = requests.setdefault(name, [] if requests else current)
        current.append(piece)
    return {intent: " ".join(words) for intent, words in requests.items()}


def _asks(intent: Decision, kind: Decision) -> bool:
    """Is this clause a request? An unsure one counts too, and gets its menu: none is dropped in silence."""
    if intent.value == NO_INTENT:
        return intent.accepted and kind.value == "request" and kind.confidence >= SURE
    if kind.value in ("answer", "no"):  # "It is number 7730" belongs to the request before it. "End my plan" is no no.
        return kind.confidence < SURE <= intent.confidence
    if kind.value in (*ASKS_NOTHING, "correction"):
        return False
    return intent.accepted or intent.confidence >= LIKELY
