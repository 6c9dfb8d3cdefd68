"""The course's tickets, and the agent as it stands after each lesson, so that every notebook can start on its own."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

from support_kit import BadInput, SupportAgent, SupportStack, Thresholds, Ticket, load_scenarios, load_tickets
from support_kit.agent.agent import Agent
from support_kit.agent.case import Case
from support_kit.agent.routes import to_queue
from support_kit.agent.tools import write_tool, writes
from support_kit.base import SCENARIOS
from support_kit.cobalt.routes import ROUTES
from support_kit.cobalt.world import TOOLS
from support_kit.decide import Engine, rule_provider
from support_kit.decide.rules import Rule
from support_kit.evaluate import Scoreboard
from support_kit.llm import from_spec

# The notebooks show customers' messages in tables: in full, and with no "$49 and $49" typeset as maths.
pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", 160)

NAMES = {
    1: "1 tools",
    2: "2 keywords",
    3: "3 small model",
    4: "4 cascade",
    5: "5 calibrated",
    6: "6 guardrails",
    7: "7 asks first",
    8: "8 conversations",
    9: "9 with an LLM",
    10: "10 help articles",
    11: "11 tool loop",
    12: "12 cascade, fixed",
}
PROMISES = {5: "intents 95% right", 6: "no write if suspicious", 7: "asks if in doubt", 9: "fewer questions"}
FIRST_CHAT = 8  # from this lesson on, the tickets are played as chats
STRONG = "recorded:large"  # the LLM from lesson 9 on

PHRASES = ["charged twice", "two times"]
KEYWORDS = {
    "refund_duplicate_charge": r"twice|double|duplicate",
    "cancel_subscription": r"cancel",
    "refund_other": r"refund|return|broken",
    "order_status": r"where is|wheres|track|shipped|on its way",
    "technical_issue": r"error|crash|password|log ?in",
}
NO_ARTICLES = {**ROUTES, "product_question": to_queue("support", "there are no help articles yet")}
WRITES = ("refund_duplicate_charge", "cancel_subscription")
AT_ONCE = {  # the same tools, for which nobody is asked first
    name: writes(undoable=True, confirm=False, reports=write.reports)(write.function)
    for name, tool in TOOLS.items()
    if (write := write_tool(tool))
}


def charged_twice(text: str) -> str | None:
    return "refund_duplicate_charge" if any(phrase in text.lower() for phrase in PHRASES) else None


def keyword_intent(text: str) -> str | None:
    for intent, pattern in KEYWORDS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return intent
    return None


def careful_intent(text: str) -> str | None:
    intent = keyword_intent(text)
    return charged_twice(text) or (None if intent in WRITES else intent)


def trust_everyone(case: Case) -> None:
    """What stands where the guards will be, until lesson 6."""
    case.may_write = True


@cache
def course_stack(llm: str = "recorded") -> SupportStack:
    """The package's models, with an LLM."""
    return SupportStack(from_spec(llm))


def engine_of(intent: Rule) -> Engine:
    """Triage by one rule. If a message holds one number that could be an order's, it is taken for that."""
    return Engine([rule_provider({"intent": intent}, "keywords", picks={"order": lambda number: True})])


def engine_after(lesson: int, llm: str = STRONG) -> Engine:
    if lesson <= 2:
        return [Engine([]), engine_of(charged_twice), engine_of(careful_intent)][lesson]
    stack = course_stack()
    if lesson == 3:
        return Engine([stack.model_provider], Thresholds(defaults={"model": 0.5}))
    if lesson == 4:
        return Engine([stack.rule_provider, stack.model_provider], Thresholds(defaults={"rule": 1.0, "model": 0.9}))
    return stack.engine("models") if lesson < 9 else course_stack(llm).engine("hybrid")


def agent_after(lesson: int, llm: str = STRONG) -> Agent:
    """Built from the package's version of each stage that the lessons so far have written."""
    if lesson == 11:
        return course_stack(llm).agent("tools")
    agent = SupportAgent(engine_after(lesson, llm))
    if lesson >= 12:
        agent = agent.with_thresholds(agent.engine.thresholds.set("intent", "model", 0.99))
    if lesson < 10:
        agent = agent.replacing(routes=NO_ARTICLES)
    if lesson < 7:
        agent = agent.replacing(tools=TOOLS | AT_ONCE)
    if lesson < 6:
        agent = agent.replacing(guards=[trust_everyone])
    return agent


def rough_inbox() -> list[Ticket]:
    """Terse, vague, off-topic and messy tickets, on which a threshold matters."""
    return load_tickets(SCENARIOS / "rough_inbox.jsonl")


def course_tickets() -> list[Ticket]:
    """Every third development ticket, two that only look like cancellations, and every second rough one.

    They were chosen so that each lesson has tickets to change. They teach; docs/benchmarks.md measures.
    """
    return [*load_scenarios()[1::3], ticket("T-204"), ticket("T-211"), *rough_inbox()[::2]]


def scoreboard_after(lesson: int, tickets: Sequence[Ticket] | None = None, last: int | None = None) -> Scoreboard:
    """A row for each lesson so far, or only for the `last` few, which is quicker."""
    board = Scoreboard(course_tickets() if tickets is None else tickets)
    numbers = [number for number in NAMES if number <= lesson]
    for number in numbers[-last:] if last else numbers:
        board.add(NAMES[number], agent_after(number), number >= FIRST_CHAT, PROMISES.get(number, ""))
    return board


def ticket(name: str) -> Ticket:
    """A development ticket, such as T-001, or one of the rough inbox, such as R-001."""
    if not (found := [each for each in [*load_scenarios(), *rough_inbox()] if each.id == name]):
        raise BadInput(f"There is no ticket {name}. Their ids look like T-001 and R-001.")
    return found[0]
