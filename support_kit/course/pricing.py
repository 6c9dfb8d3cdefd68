"""The capstone: an agent that follows the store's prices, and a debrief on how much of its saving carried over."""

from dataclasses import replace
from functools import cache

import pandas as pd

from support_kit import SupportStack, Ticket, load_scenarios
from support_kit.course.capstone import PRICES, judge, scored, totals
from support_kit.course.exercise import Function
from support_kit.course.lessons import rough_inbox
from support_kit.course.result import Result
from support_kit.evaluate import Prices, Report, evaluate

NAME = "priced_agent"

# The caution that the first target needs loses money at the second, so no agent meets both without reading the prices.
DEAR, CHEAP = PRICES, Prices(handoff=2, wrong_action=4)
TARGETS = {DEAR: 0.2, CHEAP: 0.0}  # the share of the default agent's cost to be saved


def practice_tickets() -> list[Ticket]:
    return [*load_scenarios(), *rough_inbox()]


@cache
def _default() -> Report:
    return evaluate(SupportStack().agent(), practice_tickets())


def practise(function: Function) -> Result:
    """The capstone's targets, on the practice tickets. Run it as often as you like."""
    details, met = {}, 0
    for prices, target in TARGETS.items():
        if isinstance(yours := scored(NAME, function, prices, practice_tickets(), "practice"), Result):
            return yours
        saving = 1 - yours.cost(prices) / _default().cost(prices)
        verdict = "Does harm" if yours.counts["harmful"] else "Met" if saving >= target else "Not met"
        met += verdict == "Met"
        details[f"A mistake at ${prices.wrong_action:g}"] = (
            f"{verdict}. It saves {saving:.1%}, and the target is {target:.0%}.\n"
            f"Yours: {totals(yours, prices)}\nThe default: {totals(_default(), prices)}"
        ) + "".join(f"\n{mistake}" for mistake in yours.mistakes)
    summary = f"On the practice tickets your agent meets {met} of {len(TARGETS)} targets."
    return Result(NAME, "passed" if met == len(TARGETS) else "failed", summary, details)


def examine(function: Function) -> Result:
    """The sealed tickets are opened only to an agent that has met the targets."""
    if (practice := practise(function)).status != "passed":
        return practice
    return replace(judge(function, load_scenarios(sealed=True), "sealed"), name=NAME)


def debrief(function: Function) -> pd.DataFrame | Result:
    """What was saved per 1,000 tickets where mistakes are dear, on the tickets that were studied and on the others."""
    if (practice := practise(function)).status != "passed":
        return practice
    rows = {}
    for kind, tickets in ("practice", practice_tickets()), ("sealed", load_scenarios(sealed=True)):
        if isinstance(yours := scored(NAME, function, DEAR, tickets, kind), Result):
            return yours
        rows[kind] = _compared(yours, evaluate(SupportStack().agent(), tickets))
    return pd.DataFrame(rows)


def _compared(yours: Report, default: Report) -> dict[str, str]:
    ours, theirs = (pd.Series([Report([each]).cost(DEAR) for each in report.scored]) for report in (yours, default))
    saved = theirs - ours
    changes = {"handed off": "escalated", "wrong, unseen": "wrong", "harmful": "harmful"}
    return {
        "tickets": str(len(saved)),
        **{words: f"{default.counts[name]} → {yours.counts[name]}" for words, name in changes.items()},
        "dollars per 1,000": f"{theirs.mean():,.0f} → {ours.mean():,.0f}",
        "saving": f"{saved.mean() / theirs.mean():.0%}",
        "give or take": f"{2 * saved.std() / len(saved) ** 0.5 / theirs.mean():.0%}",
    }
