"""Measuring a provider on labelled examples, and turning what it scored into thresholds."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from support_kit.agent.business import Business
from support_kit.agent.flow import MENU
from support_kit.agent.guards import GUARD_FLOORS
from support_kit.base import Frozen
from support_kit.decide.calibration import choose_threshold, rows_needed
from support_kit.decide.engine import Provider, ask_safely
from support_kit.decide.questions import Answer, Question, Ranked, Value, shortlist
from support_kit.decide.thresholds import side, sides
from support_kit.files.cache import digest
from support_kit.models.examples import Example

TARGET, TARGETS = 0.95, {"article_answers": 0.9, "menu": 0.85}  # a wrong article or menu says nothing false
# Without a floor, a message unlike any in the calibration set would sail through.
FLOOR, FLOORS = 0.3, {"intent": 0.4, **GUARD_FLOORS}


class Marked(NamedTuple):
    """An answer beside the right one."""

    question: str
    side: str
    answer: Value
    confidence: float
    truth: Value
    row: str = ""  # tells the example from every other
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

    def noting(self, *remarks: str) -> "Finding":
        return self.model_copy(update={"note": "; ".join(filter(None, [self.note, *remarks]))})


def target_of(business: Business, name: str) -> float:
    return business.targets.get(name, TARGETS.get(name, TARGET))


def floors_of(business: Business, question: Question) -> dict[str, float]:
    own = business.floors
    return {key: own.get(key, own.get(question.name, FLOORS.get(key, FLOOR))) for key in sides(question)}


def row_of(example: Example) -> str:
    return digest(example.text, example.passage)


def mark(provider: Provider, questions: Sequence[Question], examples: Iterable[Example]) -> list[Marked]:
    """The provider's answer to each question that an example is labelled for. Abstentions are left out."""
    marked = []
    for example in examples:
        asked = [example.pose(question) for question in questions if question.name in example.labels]
        answers = ask_safely(provider, example.text, asked) if asked else {}
        for question in asked:
            if isinstance(answer := answers[question.name], Answer):
                said = (question.name, side(question, answer.value), answer.value, answer.confidence)
                ranked = answer.ranked if question.name == "intent" else ()
                marked.append(Marked(*said, example.labels[question.name], row_of(example), example.rough, ranked))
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


def calibrate(business: Business, question: Question, marked: Sequence[Marked], target: float | None) -> list[Finding]:
    """The small model's findings for one question. Those for the intent include the menu's."""
    find = partial(findings, "model", question, target=target or target_of(business, question.name))
    found = find(marked, floors=floors_of(business, question))
    if question.name != "intent":
        return found
    [intent] = found
    if rough := [row for row in marked if row.rough]:  # many tidy rows would hide their errors, so they pass alone too
        [on_rough] = find(rough, floors=floors_of(business, question))
        intent = max(intent, on_rough.noting("set by the rough rows"), key=lambda each: each.threshold or 2.0)
    unsure = [row for row in marked if row.ranked and (intent.threshold is None or row.confidence < intent.threshold)]
    [menu] = findings("model", MENU, list(map(_as_menu, unsure)), target_of(business, MENU.name))
    if menu.threshold is None or intent.threshold is None:
        menu = menu.model_copy(update={"threshold": 0.0, "calibrated": 0.0}).noting(
            "it is always shown, with no promise"
        )
    return [intent] if MENU.name in business.stated else [intent, menu]


def _as_menu(row: Marked) -> Marked:
    values, chance = shortlist(row.ranked)
    return Marked(MENU.name, MENU.name, True, chance, row.truth in values, row.row)


def threshold_table(found: Iterable[Finding]) -> dict[str, dict[str, float | None]]:
    table: dict[str, dict[str, float | None]] = {}
    for finding in found:
        table.setdefault(finding.question, {})[finding.provider] = finding.threshold
    return table
