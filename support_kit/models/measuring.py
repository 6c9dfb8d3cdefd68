"""Measuring a provider on labelled examples, and turning what it scored into thresholds."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from support_kit.ahead import read_ahead
from support_kit.base import Frozen
from support_kit.decide.calibration import choose_threshold, rows_needed
from support_kit.decide.engine import Provider, ask_safely
from support_kit.decide.questions import Answer, Question, Value
from support_kit.decide.thresholds import side, sides
from support_kit.files.cache import digest
from support_kit.models.examples import Example


class Marked(NamedTuple):
    """An answer beside the right one."""

    question: str
    side: str
    answer: Value
    confidence: float
    truth: Value
    row: str = ""  # tells the example from every other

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


def row_of(example: Example) -> str:
    return digest(example.text, example.passage)


def mark(provider: Provider, questions: Sequence[Question], examples: Iterable[Example]) -> list[Marked]:
    """The provider's answer to each question that an example is labelled for. Abstentions are left out."""
    marked = []
    for example in read_ahead(examples, lambda coming: provider.prepare(coming.text)):
        if asked := [example.pose(question) for question in questions if question.name in example.labels]:
            answers = ask_safely(provider, example.text, asked)
            for question in asked:
                if isinstance(answer := answers[question.name], Answer):
                    truth = example.labels[question.name]
                    key = side(question, answer.value)
                    marked.append(Marked(question.name, key, answer.value, answer.confidence, truth, row_of(example)))
    return marked


def not_settled(marked: Iterable[Marked], by_rules: Iterable[Marked]) -> list[Marked]:
    """The answers to what the rules leave open. In the cascade, a model is asked nothing else."""
    settled = {(each.question, each.row) for each in by_rules if each.confidence == 1}
    return [each for each in marked if (each.question, each.row) not in settled]


def findings(
    provider: str,
    question: Question,
    marked: Sequence[Marked],
    target: float = 0.95,
    risk: float = 0.05,
    floors: Mapping[str, float] | None = None,
) -> list[Finding]:
    found = []
    for key in sides(question):
        rows = [row for row in marked if row.side == key]
        choose = partial(choose_threshold, [r.confidence for r in rows], [r.correct for r in rows], target, risk)
        calibrated, threshold = choose(), choose((floors or {}).get(key, 0.0))
        accepted = [row for row in rows if threshold is not None and row.confidence >= threshold]
        right = sum(row.correct for row in accepted)
        note = ""
        if len(rows) < (needed := rows_needed(target, risk)):
            note = f"too few rows: {needed} such answers are needed, and there are {len(rows)}"
        elif threshold is None:
            note = f"even its most confident answers cannot be shown {target:.0%} right"
        found.append(
            Finding(
                question=key,
                provider=provider,
                target=target,
                answers=len(rows),
                calibrated=calibrated,
                threshold=threshold,
                accepted=len(accepted),
                accuracy=right / len(accepted) if accepted else None,
                yeses=sum(r.question == question.name and bool(r.truth) for r in marked) if "." in key else None,
                missed_yeses=len(accepted) - right if key.endswith(".no") else None,
                note=note,
            )
        )
    return found


def threshold_table(found: Iterable[Finding]) -> dict[str, dict[str, float | None]]:
    table: dict[str, dict[str, float | None]] = {}
    for finding in found:
        table.setdefault(finding.question, {})[finding.provider] = finding.threshold
    return table
