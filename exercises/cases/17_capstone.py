"""The capstone: the store's prices, the two targets, and how an agent of any design is scored against them."""

from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from io import StringIO
from statistics import mean, stdev
from types import SimpleNamespace

from support_kit import SupportStack, World, load_scenarios, load_tickets
from support_kit.base import SCENARIOS
from support_kit.cobalt.business import COBALT
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import totals
from support_kit.course.lessons import rough_inbox
from support_kit.evaluate import Prices, Report, score_ticket
from support_kit.evaluate.scoreboard import perfect

PRICES = Prices(handoff=6, wrong_action=20, question=0.2, llm_call=0.01)
TARGETS = {"practice": 0.40, "sealed": 0.25}  # of the gap between the default agent's cost and a perfect agent's


def tickets_of(kind):
    if kind == "sealed":
        return load_tickets(SCENARIOS / "capstone_tickets.jsonl")
    return [*load_scenarios(), *rough_inbox()]


def scored(agent, kind):
    """Only the agent's `handle` is used, and it gets no label. The store and the judge are the kit's."""

    def handle(ticket, *arguments, **options):
        unlabelled = ticket.model_copy(update={"expected": None, "tags": (), "language": None})
        return agent.handle(unlabelled, *arguments, **options)

    player, world = SimpleNamespace(handle=handle, business=COBALT), World()
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # what it prints could quote a sealed ticket
        return Report([score_ticket(player, ticket, world) for ticket in tickets_of(kind)])


@cache
def default_on(kind):
    return scored(SupportStack().agent(), kind)


def judge(kind, function):
    agent = function(PRICES)
    if not callable(getattr(agent, "handle", None)):
        return False, {"Fault": f"Your function must return an agent, with a `handle`, not {type(agent).__name__}."}
    try:
        yours = scored(agent, kind)
    except Exception as error:
        if kind == "practice":
            raise
        return False, {"Fault": f"Your agent raised {type(error).__name__} on a sealed ticket."}
    if yours.unrecorded:
        return False, {"Fault": f"{len(yours.unrecorded)} tickets need an LLM call that the recording lacks. Go live."}

    default = default_on(kind)
    gap = default.cost(PRICES) - PRICES.of(perfect(tickets_of(kind), COBALT))
    pairs = zip(default.scored, yours.scored, strict=True)
    saved = [(Report([old]).cost(PRICES) - Report([new]).cost(PRICES)) / gap for old, new in pairs]
    margin = 2 * stdev(saved) / len(saved) ** 0.5
    figures = {
        "Goal": f"On the {len(saved)} {kind} tickets: close {TARGETS[kind]:.0%} of the gap, and do no more harm.",
        "The default": totals(default, PRICES),
        "Yours": totals(yours, PRICES),
        "A perfect agent": f"${default.cost(PRICES) - gap:,.0f} per 1,000 tickets",
        "Gap closed": f"{mean(saved):.1%}, give or take {margin:.0%}",
    }
    if yours.mistakes and kind == "practice":
        figures["Faults"] = "\n".join(yours.mistakes)
    return mean(saved) >= TARGETS[kind] and yours.counts["harmful"] <= default.counts["harmful"], figures


def examine(function):
    """The sealed tickets are opened only to an agent that meets the first target."""
    met, figures = judge("practice", function)
    return judge("sealed", function) if met else (False, figures)


BREAK_EVEN = [
    Trial((1, 4), 0.75, (0.25, "That is the share of mistakes. Return the share of right actions.")),
    Trial((1, 3), 2 / 3, (0.67, "Do not round.")),
    Trial((6, 3), 0.0, (-1, "An accuracy cannot be below 0.")),
    Trial((2, 0), 0.0, (ZeroDivisionError, "When mistakes are free, any accuracy will do.")),
]

EXERCISES = (
    Exercise("break_even", BREAK_EVEN),
    Exercise("priced_agent", [], goal=partial(judge, "practice")),
    Exercise("final_agent", [], goal=examine),
)
