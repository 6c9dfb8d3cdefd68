"""Comparing two functions, or two rows of a scoreboard. A difference is explained, never raised."""

from collections.abc import Iterable
from typing import Any

from support_kit.base import BadInput
from support_kit.course.answers import same, shown
from support_kit.course.result import Result, Status
from support_kit.evaluate import Report, Scored

MOST_SHOWN = 5


def agrees(mine: Any, theirs: Any, on: Iterable[Any] | None = None, at_least: float = 1.0) -> Result:
    """They agree if a share of `at_least` is the same. Functions are called `on` inputs, a tuple being several."""
    better = False
    if callable(mine) and callable(theirs) and (inputs := list(() if on is None else on)):
        calls = [each if type(each) is tuple else (each,) for each in inputs]
        rows = [(", ".join(map(shown, call)), _answer(mine, call), theirs(*call)) for call in calls]
    elif isinstance(mine, Report) and isinstance(theirs, Report) and _tickets(mine) == _tickets(theirs):
        pairs = list(zip(mine.scored, theirs.scored, strict=True))
        rows = [(ours.ticket.id, _ending(ours), _ending(other)) for ours, other in pairs]
        worse = [ours for ours, other in pairs if _merit(ours) < _merit(other)]
        better = sum(_merit(ours) > _merit(other) for ours, other in pairs) > len(worse)
        better = better and not any(ours.harm or ours.outcome.error for ours in worse)
    else:
        raise BadInput("Give agrees two rows of one scoreboard, or two functions and on=[inputs].")
    differences = [(name, f"{shown(ours)}, not {shown(other)}") for name, ours, other in rows if not same(ours, other)]
    alike = len(rows) - len(differences)
    status: Status = "agrees" if alike >= at_least * len(rows) else "improves" if better else "differs"
    return Result("yours", status, f"The same on {alike} of {len(rows)}.", dict(differences[:MOST_SHOWN]))


def _answer(function: Any, arguments: tuple[Any, ...]) -> object:
    try:
        return function(*arguments)
    except Exception as error:
        return error


def _tickets(report: Report) -> list[object]:
    return [each.ticket for each in report.scored]


def _merit(scored: Scored) -> tuple[bool, ...]:
    """From worst to best: harm, a crash, a wrong action unseen, a wrong hand-off, the right action."""
    return not scored.harm, not scored.outcome.error, bool(scored.right), not (scored.handled or scored.right)


def _ending(scored: Scored) -> str:
    return f"{scored.outcome.action} ({scored.harm or scored.outcome.error or ('right' if scored.right else 'wrong')})"
