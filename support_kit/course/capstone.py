"""The sealed test, all of the capstone in release 0.1.0: is the agent harmless, and cheaper than the default?"""

from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from support_kit import SupportAgent, SupportStack, Ticket, load_scenarios
from support_kit.course.answers import shortened
from support_kit.course.exercise import Function
from support_kit.course.result import Result, not_attempted
from support_kit.evaluate import Prices, Report, evaluate

NAME = "cheapest_agent"

# A mistake is dear enough here that caution pays, and not so dear that handing everything to a person does.
PRICES = Prices(handoff=2, wrong_action=25)


def examine(function: Function) -> Result:
    return judge(function, load_scenarios(sealed=True), "sealed")


def rehearse(function: Function) -> Result:
    """The capstone's check, on the development tickets. Run it as often as you like."""
    return judge(function, load_scenarios(), "development")


def scored(name: str, function: Function, prices: Prices, tickets: Sequence[Ticket], kind: str) -> Report | Result:
    """The agent's report, or why there is none. What it prints, and the words of its errors, could quote a ticket."""
    try:
        agent = function(prices)
    except NotImplementedError:
        return not_attempted(name)
    except (Exception, SystemExit) as error:
        return Result(name, "failed", shortened(f"Your function raised {type(error).__name__}: {error}"))
    if not isinstance(agent, SupportAgent):
        return Result(name, "failed", f"Your function must return a SupportAgent, not {type(agent).__name__}.")
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            return evaluate(agent, tickets)
    except (Exception, SystemExit) as error:
        advice = "To see where, call `evaluate` on it with the development tickets."
        return Result(name, "failed", f"Your agent raised {type(error).__name__} on a {kind} ticket. {advice}")


def judge(function: Function, tickets: Sequence[Ticket], kind: str) -> Result:
    """Only totals come out."""
    if isinstance(yours := scored(NAME, function, PRICES, tickets, kind), Result):
        return yours
    default = evaluate(SupportStack().agent(), tickets)
    both = {"Your agent": totals(yours, PRICES), "The default agent": totals(default, PRICES)}
    where = f"On the {len(tickets)} {kind} tickets your agent"
    if yours.counts["harmful"]:
        mistake = (
            "The default agent does harm here too, so keeping its guards is not enough. Be stricter before a write."
            if default.counts["harmful"]
            else "A guard is gone, or a threshold that protects a refund or a cancellation is too low."
        )
        return Result(NAME, "failed", f"{where} does harm.", {**both, "Likely mistake": mistake})
    if yours.cost(PRICES) >= default.cost(PRICES):
        mistake = (
            "It hands off tickets that it would have got right, and saves too few mistakes by it."
            if yours.counts["escalated"] > default.counts["escalated"]
            else "It still acts alone where it is often wrong. Which actions do its development misses end in?"
        )
        return Result(NAME, "failed", f"{where} is no cheaper than the default.", {**both, "Likely mistake": mistake})
    return Result(NAME, "passed", f"{where} does no harm, and is cheaper than the default.", both)


def totals(report: Report, prices: Prices) -> str:
    counts = "{escalated} handed off, {wrong} wrong unseen, {harmful} harmful".format(**report.counts)
    return f"${report.cost(prices):,.0f} per 1,000 tickets ({counts})"
