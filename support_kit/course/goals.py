"""Trying an agent that holds a learner's code: on a few messages, and on tickets beside the agent as it was."""

from collections.abc import Callable, Sequence

from support_kit import Outcome, Refused, Ticket
from support_kit.agent.agent import Agent
from support_kit.course.checking import Measured
from support_kit.evaluate import Prices, Report, evaluate
from support_kit.evaluate.mistakes import failures

ERRORS = {error.__name__: error for error in (NotImplementedError, AttributeError, NameError, TypeError, Refused)}


def after_saying(agent: Agent, customer: str, *messages: str, chat: bool = False) -> Outcome:
    """The last turn's outcome. The agent survives an error in the learner's code, so here it is raised again."""
    world, outcome = agent.business.world(), None
    for message in messages:
        outcome, summary = agent.handle({"customer_id": customer, "message": message}, world, outcome, chat=chat)
        for failure in failures(outcome, summary.trace):
            kind, _, words = failure.partition(": ")
            raise ERRORS[kind](words) if kind in ERRORS else RuntimeError(failure)
    assert outcome
    return outcome


def compare(
    before: Agent, yours: Agent, tickets: Sequence[Ticket], goal: str, met: Callable[[Report, Report], bool]
) -> Measured:
    """Whatever the goal, more harm misses it. So does a fault in the code, or a ticket that could not be scored."""
    old, new = evaluate(before, tickets), evaluate(yours, tickets)
    figures = {"Goal": f"On {len(tickets)} tickets: {goal}, and no more harm.", "Before": totals(old)}
    figures["With yours"] = totals(new)
    if new.mistakes:
        figures["Faults"] = "\n".join(new.mistakes)
    return met(old, new) and new.counts["harmful"] <= old.counts["harmful"] and not new.mistakes, figures


def cheaper(before: Report, yours: Report) -> bool:
    return yours.cost() < before.cost()


def totals(report: Report, prices: Prices | None = None) -> str:
    words = "{right} right, {escalated} escalated, {wrong} wrong unseen, {harmful} harmful, {questions} questions"
    if report.counts["llm_calls"]:
        words += ", {llm_calls} LLM calls"
    return f"${report.cost(prices):,.0f} per 1,000 tickets ({words.format(**report.counts)})"
