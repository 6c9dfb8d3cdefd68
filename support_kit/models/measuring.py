"""Measuring a provider on labelled examples, and turning what it scored into thresholds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from support_kit.agent.flow import MENU
from support_kit.agent.guards import GUARD_FLOORS
from support_kit.base import Frozen
from support_kit.decide.calibration import choose_threshold, rows_needed
from support_kit.decide.engine import Provider, ask_safely
from support_kit.decide.questions import Answer, Question, Ranked, Value, shortlist
from support_kit.decide.thresholds import side, sides
from support_kit.models.examples import Example

# A target is the accuracy that accepted answers must show. A wrong article or menu says nothing false, so less will do.
TARGET, TARGETS = 0.95, {"article_answers": 0.9, "menu": 0.85}
# A floor is the lowest threshold that calibration may give. Without one, a good model would calibrate its unsure band
# away, and a message unlike any in the calibration set would sail through.
FLOOR, FLOORS = 0.3, {"intent": 0.4, "menu": 0.0, **GUARD_FLOORS}


class Marked(NamedTuple):
    """An answer beside the right one."""

    question: str
    side: str
    answer: Value
    confidence: float
    truth: Value
    row: str = ""  # the example's id
    rough: bool = False
    ranked: Ranked = ()  # of an intent

    @property
    def correct(self) -> bool:
        return self.answer == self.truth


class Finding(Frozen):
    """What calibration found for one question, or for one side of a yes/no question."""

    question: str
    provider: str
    target: float
    answers: int
    calibrated: float | None  # what the threshold would be without a floor
    threshold: float | None  # the loosest that passed its test, of those at or above the floor
    accepted: int
    accuracy: float | None  # of the accepted answers
    yeses: int | None = None  # in the calibration set
    missed_yeses: int | None = None  # true yeses that were accepted as no
    note: str = ""

    def noting(self, *remarks: str) -> Self:
        return self.replacing(note="; ".join(filter(None, [self.note, *remarks])))


def mark(provider: Provider, questions: Sequence[Question], examples: Iterable[Example]) -> list[Marked]:
    """The provider's answer to each question that an example is labelled for. Abstentions are left out."""
    marked = []
    for example in examples:
        asked = [example.pose(each) for each in questions if each.name in example.labels or provider.whole_batch]
        answers = ask_safely(provider, example.text, asked) if asked else {}
        for question in asked:
            if isinstance(answer := answers[question.name], Answer) and question.name in example.labels:
                said = (question.name, side(question, answer.value), answer.value, answer.confidence)
                ranked = answer.ranked if question.name == "intent" else ()
                marked.append(Marked(*said, example.labels[question.name], example.id, example.rough, ranked))
    return marked


def findings(
    provider: str, question: Question, marked: Sequence[Marked], target: float, floors: Mapping[str, float]
) -> list[Finding]:
    """A threshold for each side of the question. `floors` replace the usual ones."""
    found = []
    for key in sides(question):
        rows = [row for row in marked if row.side == key]
        confidence, correct = [row.confidence for row in rows], [row.correct for row in rows]
        floor = floors.get(key, floors.get(question.name, FLOORS.get(key, FLOOR)))
        threshold = choose_threshold(confidence, correct, target, floor=floor)
        accepted = [row.correct for row in rows if threshold is not None and row.confidence >= threshold]
        note = ""
        if len(rows) < rows_needed(target):
            note = f"too few rows: {rows_needed(target)} such answers are needed, and there are {len(rows)}"
        elif threshold is None:
            note = f"even its most confident answers cannot be shown {target:.0%} right"
        finding = Finding(
            question=key,
            provider=provider,
            target=target,
            answers=len(rows),
            calibrated=choose_threshold(confidence, correct, target),
            threshold=threshold,
            accepted=len(accepted),
            accuracy=sum(accepted) / len(accepted) if accepted else None,
            yeses=sum(bool(row.truth) for row in marked if row.question == question.name) if "." in key else None,
            missed_yeses=accepted.count(False) if key.endswith(".no") else None,
            note=note,
        )
        found.append(finding)
    return found


def menu_finding(marked: Sequence[Marked], intent: Finding, target: float) -> Finding:
    """Where the intent is unsure, from what chance on does the menu hold the right one?"""
    menus = []
    for row in marked:
        if row.ranked and (intent.threshold is None or row.confidence < intent.threshold):
            values, chance = shortlist(row.ranked)
            menus.append(Marked(MENU.name, MENU.name, True, chance, row.truth in values))
    [menu] = findings("model", MENU, menus, target, floors={})
    if menu.threshold is None or intent.threshold is None:
        return menu.replacing(threshold=0.0, calibrated=0.0).noting("it is always shown, with no promise")
    return menu


def threshold_table(found: Iterable[Finding]) -> dict[str, dict[str, float | None]]:
    table: dict[str, dict[str, float | None]] = {}
    for finding in found:
        table.setdefault(finding.question, {})[finding.provider] = finding.threshold
    return table
