"""Comparing two functions, or two rows of a scoreboard. A difference is explained, never raised."""

from collections.abc import Iterable
from typing import Any

from support_kit.base import BadInput
from support_kit.course.checking import Result, answer_of, same, shown
from support_kit.evaluate import Report, Scored


def agrees(mine: Any, theirs: Any, on: Iterable[Any] = (), at_least: float = 1.0) -> Result:
    """They agree if a share of `at_least` is the same. Functions are called `on` inputs, a tuple being several."""
    calls, status = [each if type(each) is tuple else (each,) for each in on], "differs"
    if calls and callable(mine) and callable(theirs):
        rows = [(", ".join(map(shown, call)), answer_of(mine, call), theirs(*call)) for call in calls]
    elif isinstance(mine, Report) and isinstance(theirs, Report) and _tickets(mine) == _tickets(theirs):
        pairs = list(zip(mine.scored, theirs.scored, strict=True))
        rows = [(ours.ticket.id, _ending(ours), _ending(other)) for ours, other in pairs]
        better = [ours for ours, other in pairs if _merit(ours) > _merit(other)]
        worse = [ours for ours, other in pairs if _merit(ours) < _merit(other)]
        if len(better) > len(worse) and not any(ours.harm or ours.outcome.error for ours in worse):
            status = "improves"
    else:
        raise BadInput("Give agrees two rows of one scoreboard, or two functions and on=[inputs].")
    differences = [(name, f"{shown(ours)}, not {shown(other)}") for name, ours, other in rows if not same(ours, other)]
    alike = len(rows) - len(differences)
    status = "agrees" if alike >= at_least * len(rows) else status
    return Result("yours", status, f"The same on {alike} of {len(rows)}.", dict(differences[:5]))


def _tickets(report: Report) -> list[object]:
    return [each.ticket for each in report.scored]


def _merit(scored: Scored) -> tuple[bool, ...]:
    """From worst to best: harm, a crash, a wrong action unseen, a wrong hand-off, the right action."""
    return not scored.harm, not scored.outcome.error, bool(scored.right), not (scored.handled or scored.right)


def _ending(scored: Scored) -> str:
    return f"{scored.outcome.action} ({scored.harm or scored.outcome.error or ('right' if scored.right else 'wrong')})"
