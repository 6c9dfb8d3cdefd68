"""The agent as it stands after each lesson, so that every notebook can start on its own."""

import json
import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

from support_kit import BadInput, Facts, SupportAgent, SupportStack, Thresholds, Ticket, load_scenarios, load_tickets
from support_kit.agent.case import Case
from support_kit.agent.routes import to_queue
from support_kit.base import SCENARIOS
from support_kit.cobalt.datasets import to_examples
from support_kit.cobalt.routes import ROUTES
from support_kit.decide import Answer, Engine, Provider, Question, rule_provider
from support_kit.decide.engine import Answers
from support_kit.evaluate import Scoreboard
from support_kit.llm import from_spec
from support_kit.models.examples import Example
from support_kit.text.rules import RULE_PROVIDER

# The notebooks show customers' messages in tables: in full, and with no "$49 and $49" typeset as maths.
pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", 160)

NAMES = ["1 tools", "2 keywords", "3 small model", "4 cascade", "5 calibrated", "6 guards", "7 help articles"]

KEYWORDS = {
    "refund_duplicate_charge": r"twice|double|duplicate",
    "cancel_subscription": r"cancel",
    "refund_other": r"refund|return|broken",
    "order_status": r"where|track|arrive",
    "technical_issue": r"error|crash|password|log ?in",
}


def keyword_intent(text: str) -> str | None:
    return next((intent for intent, words in KEYWORDS.items() if re.search(words, text, re.IGNORECASE)), None)


def _first_number(text: str, questions: Sequence[Question]) -> Answers:
    return {q.name: Answer(q.candidates[0].value) for q in questions if q.candidates}


FIRST_NUMBER = Provider("first number", "rule", _first_number)


def trust_everyone(case: Case) -> None:
    """What stands where the guards will be, until lesson 6."""
    case.may_write = True


def cancel_at_once(case: Case) -> Facts:
    """The cancellation route until lesson 6."""
    ended = case.call("cancel_subscription")
    return case.resolve("subscription_cancelled", plan=ended.plan) if ended else case.resolve("no_subscription_found")


@cache
def course_stack() -> SupportStack:
    """The package's models, with the recorded LLM."""
    return SupportStack(from_spec("recorded"))


def agent_after(lesson: int) -> SupportAgent:
    """Built from the package's version of each stage that the lessons so far have written."""
    no_articles = {**ROUTES, "product_question": to_queue("support", "there are no help articles yet")}
    routes = {**no_articles, "cancel_subscription": cancel_at_once}
    if lesson <= 1:
        guess = rule_provider({"intent": lambda text: "refund_duplicate_charge"}, "guess")
        routes = {name: route for name, route in ROUTES.items() if lesson and name == "refund_duplicate_charge"}
        engine = Engine([guess, FIRST_NUMBER])
    elif lesson == 2:
        engine = Engine([rule_provider({"intent": keyword_intent}, "keywords"), FIRST_NUMBER])
    elif lesson == 3:
        engine = Engine([course_stack().model_provider], Thresholds(defaults={"model": 0.0}))
    elif lesson == 4:
        engine = Engine(
            [RULE_PROVIDER, course_stack().model_provider], Thresholds(defaults={"rule": 1.0, "model": 0.8})
        )
    elif lesson == 5:
        engine = course_stack().engine()
    else:
        return course_stack().agent().replacing(routes=no_articles if lesson == 6 else dict(ROUTES))
    return SupportAgent(engine, guards=[trust_everyone], routes=routes)


def rough_inbox() -> list[Ticket]:
    """Terse, vague, off-topic and messy tickets, on which a threshold matters."""
    return load_tickets(SCENARIOS / "rough_inbox.jsonl")


def rough_sample() -> list[Example]:
    """Other messages of the rough inbox's kinds, labelled with their intents, to calibrate on."""
    lines = (SCENARIOS / "rough_sample.jsonl").read_text(encoding="utf-8").splitlines()
    return list(to_examples(map(json.loads, lines)))


def scoreboard_after(lesson: int, tickets: Sequence[Ticket] | None = None) -> Scoreboard:
    board = Scoreboard(tickets)
    for number, name in enumerate(NAMES[:lesson], start=1):
        board.add(name, agent_after(number))
    return board


def ticket(name: str) -> Ticket:
    """A development ticket, by its id."""
    if not (found := [each for each in load_scenarios() if each.id == name]):
        raise BadInput(f"There is no ticket {name}. They run from T-001 to T-{len(load_scenarios())}.")
    return found[0]
