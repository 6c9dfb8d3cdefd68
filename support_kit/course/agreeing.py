"""Comparing what a learner wrote in a lesson with the package's version. A difference is explained, never raised."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from support_kit.base import BadInput
from support_kit.course.answers import same, shown
from support_kit.course.exercise import Function
from support_kit.course.result import Result, Status

if TYPE_CHECKING:
    from support_kit.evaluate import Report
    from support_kit.evaluate.scoring import Scored

MOST_SHOWN = 5


def agrees(mine: Any, theirs: Any, on: Iterable[Any] | None = None, at_least: float = 1.0) -> Result:
    """Compare two rows of a scoreboard, or two functions `on` some inputs, of which a tuple is several arguments.

    They agree if they give the same answer in a share of `at_least`.
    """
    if callable(mine) and callable(theirs) and (inputs := list(() if on is None else on)):
        return _functions(mine, theirs, inputs, at_least)
    if hasattr(mine, "scored") and hasattr(theirs, "scored"):
        return _reports(mine, theirs, at_least)
    raise BadInput('Give agrees two rows of a scoreboard, such as board["mine"], or two functions and on=[inputs].')


def _functions(mine: Function, theirs: Function, inputs: list[Any], at_least: float) -> Result:
    differences = []
    for each in inputs:
        arguments = each if type(each) is tuple else (each,)
        expected = theirs(*arguments)
        try:
            if same(answer := mine(*arguments), expected):
                continue
            did = f"gives {shown(answer)}"
        except Exception as error:
            did = shown(error)
        differences.append((", ".join(map(shown, arguments)), f"Yours {did}. The package's gives {shown(expected)}."))
    summary = f"The same answer on {len(inputs) - len(differences)} of {len(inputs)} inputs."
    status: Status = "agrees" if len(inputs) - len(differences) >= at_least * len(inputs) else "differs"
    if status == "differs":
        summary += " That need not be a mistake: judge for yourself which answer is the better one."
    name = getattr(mine, "__name__", "")
    return Result(name if name.isidentifier() else "your function", status, summary, dict(differences[:MOST_SHOWN]))


def _reports(mine: "Report", theirs: "Report", at_least: float) -> Result:
    """Tickets have labels, so here a difference can be told to be better or worse."""
    if [each.ticket for each in mine.scored] != [each.ticket for each in theirs.scored]:
        raise BadInput("The two were scored on different tickets, so they cannot be compared.")
    pairs = [pair for pair in zip(mine.scored, theirs.scored, strict=True) if _ending(pair[0]) != _ending(pair[1])]
    worse = [(ours, other) for ours, other in pairs if _merit(ours) < _merit(other)]
    better = [(ours, other) for ours, other in pairs if _merit(ours) > _merit(other)]
    alike = len(mine.scored) - len(pairs)
    summary = f"The same ending on {alike} of {len(mine.scored)} tickets."
    if pairs:
        summary += f" By the labels, yours is better on {len(better)} and worse on {len(worse)}."
    if alike >= at_least * len(mine.scored):
        return Result("your agent", "agrees", summary)
    improves = len(better) > len(worse) and not any(ours.harm or ours.outcome.error for ours, _ in worse)
    details = {
        ours.ticket.id: f"{shown(ours.ticket.text)}\nYours: {_ending(ours)}. The package's: {_ending(other)}."
        for ours, other in [*worse, *better, *pairs][:MOST_SHOWN]
    }
    return Result("your agent", "improves" if improves else "differs", summary, details)


def _merit(scored: "Scored") -> tuple[bool, ...]:
    """From worst to best: harm, a crash, a wrong action unseen, a wrong hand-off, the right action."""
    return not scored.harm, not scored.outcome.error, bool(scored.right), not (scored.handled or scored.right)


def _ending(scored: "Scored") -> str:
    verdict = {True: "right", False: "not as labelled", None: "no label"}[scored.right]
    remark = f"harmful: {scored.harm}" if scored.harm else verdict
    return f"{scored.outcome.action} ({remark})" + f" after {scored.outcome.error}" * bool(scored.outcome.error)
