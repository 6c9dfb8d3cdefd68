"""Lesson 11: a rule, a rehearsal and a route for Alder Street Library."""

from copy import deepcopy

from support_kit import Question, Refused, Thresholds, writes
from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.course.exercise import Exercise, Function, Trial
from support_kit.decide import Answer, Engine, Provider

ANSWERS = {"yes": Answer(True, 0.9), "no": Answer(False, 0.9), "an unsure yes": Answer(True, 0.2)}


def lost_card_case(card: str = "active", hardship: str = "no", suspected: bool = False) -> Case:
    """A case as a route gets it. `hardship` is the model's answer: "yes", "no" or "an unsure yes"."""
    record, message = {"card": card}, "I have lost my card."
    block = writes(lambda world, member: record.update(card="blocked"))
    tools = {"get_card": lambda world, member: record["card"], "block_card": block}
    model = Provider("model", "model", lambda text, questions: {"hardship": ANSWERS[hardship]})
    engine, world = Engine([model], Thresholds(defaults={"model": 0.8})), Ledger(None, "Alder Street Library")
    case = Case(message, message, "en", world, engine, {**tools, "create_ticket": Ledger.create_ticket}, "M-1")
    case.may_write = not suspected
    case.decide(Question(name="hardship", kind="yes_no", prompt="Is the member in hardship?"))
    return case


def routing(route: Function, card: str, hardship: str, suspected: bool) -> dict[str, object] | None:
    case = lost_card_case(card, hardship, suspected)
    with case.transaction:
        facts = route(case)
    return ended(facts.action, facts.queue, len(case.writes)) if facts else None


def ended(action: str, queue: str | None, written: int) -> dict[str, object]:
    return {"action": action, "queue": queue, "writes": written}


def rehearsing(rehearsal: Function, renewals: int, reserved: bool, member: str) -> dict[str, object]:
    before = {("M-2", "Kim"): {"renewals": renewals, "reserved": reserved}}
    try:
        answer = rehearsal(loans := deepcopy(before), member, "Kim")
    except Refused:
        answer = "Refused"
    return {"answer": answer, "loans changed": loans != before}


def only(answer: object) -> dict[str, object]:
    return {"answer": answer, "loans changed": False}


RULE = [
    Trial((4, [], 10), "agent", "The agent may waive a first small fee."),
    Trial((11, [], 10), "librarian", "A fee above the limit needs a librarian."),
    Trial((10, [], 10), "agent", "Exactly the limit is still allowed."),
    Trial((2, [5, 4], 10), "librarian", "Add all that was waived this year to the fee."),
    Trial((12, [6], 20), "agent", "Use the limit that you are given."),
    Trial((0, [30], 10), "nobody", "With no fee there is nothing to approve, whatever was waived before."),
]
REHEARSAL = [
    Trial((0, False, "M-2"), only(1), "Answer as the tool would after renewing, but change no record inside `loans`."),
    Trial((1, False, "M-2"), only(0), "The second renewal is allowed, and leaves none."),
    Trial((2, False, "M-2"), only("Refused"), "Raise Refused, as the tool does, after two renewals."),
    Trial((0, True, "M-2"), only("Refused"), "The tool refuses a title that is reserved."),
    Trial((0, False, "M-5"), only("Refused"), "The tool refuses a loan that is another member's."),
]
ROUTE = [
    Trial(("active", "no", False), ended("card_blocked", "desk", 1), "Block the card once, and return the hand-off."),
    Trial(("blocked", "no", False), ended("already_blocked", None, 0), "Look at the card before you write."),
    Trial(("active", "yes", False), ended("card_blocked", "welfare", 1), "Hardship chooses the queue."),
    Trial(("active", "an unsure yes", False), ended("card_blocked", "welfare", 1), "Ask leans_yes, not is_yes."),
    Trial(("active", "no", True), ended("block_needs_approval", "desk", 0), "Catch Refused, and hand off."),
    Trial(("active", "yes", True), ended("block_needs_approval", "welfare", 0), "Hardship changes only the queue."),
]

EXERCISES = (
    Exercise("who_approves", RULE),
    Exercise("rehearse_renewal", REHEARSAL, rehearsing, "M-2's loan has renewals={}, reserved={}. Member {} asks."),
    Exercise("lost_card_route", ROUTE, routing, "lost_card_route(lost_card_case({}, {}, suspected={}))"),
)
