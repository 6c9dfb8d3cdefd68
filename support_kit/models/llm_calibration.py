"""In `hybrid` an LLM earns its thresholds like any model: on the rows that those before it leave open."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from support_kit.base import log
from support_kit.decide import Provider, Question
from support_kit.decide.calibration import rows_needed
from support_kit.decide.engine import Answers, ask_safely
from support_kit.decide.llm_provider import NEVER_ASKED, llm_provider
from support_kit.decide.thresholds import sides
from support_kit.llm.base import LLM, Completion, LLMError, Request, Unusable
from support_kit.models.examples import Example
from support_kit.models.goals import Goals
from support_kit.models.measuring import Finding, Marked, mark, row_of
from support_kit.progress import progress

ENOUGH = 130  # rows for each threshold: at a target of 95% they can afford two errors
MOST = 400  # rows for each question, since answers cost money
TRIAL = 20  # a model that does no better than guessing on this many is asked no more
PATIENCE = 5  # nor is one whose calls fail this often in a row


class Cascade(NamedTuple):
    """The calibration rows, and what the rules and the small model made of them."""

    examples: Sequence[Example]
    by_rules: Sequence[Marked]
    by_model: Sequence[Marked]
    findings: Sequence[Finding]

    def sample(self, question: Question, enough: int = ENOUGH) -> tuple[list[Example], int]:
        """The rows that reach the LLM, in an order that is random but fixed, and how many others had to join them.

        A good small model leaves too few to show anything. Those that it accepts with least confidence then make up
        the number, as if its threshold were stricter. No row is picked by its label.
        """
        kept_back = {each.row for each in self.by_rules if each.question == question.name and each.confidence == 1}
        added: set[str] = set()
        for finding in self.findings:
            if finding.question in sides(question) and finding.threshold is not None:
                said = sorted((each.confidence, each.row) for each in self.by_model if each.side == finding.question)
                kept_back |= {row for confidence, row in said if confidence >= finding.threshold}
                added |= {row for confidence, row in said[:enough] if confidence >= finding.threshold}
        kept_back -= added
        rows = [row for row in self.examples if question.name in row.labels and row_of(row) not in kept_back]
        rows = sorted(rows, key=row_of)[: max(MOST, 2 * enough)]
        return rows, sum(row_of(row) in added for row in rows)


class Patient:
    """The LLM while it is measured: it waits for a busy server, and counts the calls that fail all the same."""

    def __init__(self, llm: LLM) -> None:
        self.llm, self.failed, self.in_a_row = llm, 0, 0
        self.name, self.identity, self.chat, self.structured = llm.name, llm.identity, llm.chat, llm.structured

    def complete(self, request: Request) -> Completion:
        try:
            completion = self.llm.complete(request.model_copy(update={"patient": True}))
        except LLMError as error:
            if not isinstance(error, Unusable):
                self.failed, self.in_a_row = self.failed + 1, self.in_a_row + 1
            raise
        self.in_a_row = 0
        return completion


def measure_llm(
    llm: LLM, cascade: Cascade, goals: Goals, batch: Sequence[Question], target: float | None = None
) -> tuple[list[Finding], bool]:
    """The LLM's findings, and whether every call went through."""
    patient = Patient(llm)
    provider = _as_for_a_ticket(llm_provider(patient), batch, cascade.examples)
    marked: list[Marked] = []
    notes = {}
    for question in (question for question in goals.calibrated if question.name not in NEVER_ASKED):
        rows, added = cascade.sample(question, max(ENOUGH, 2 * rows_needed(target or goals.targets[question.name])))
        answers, asked = list[Marked](), 0
        for row in progress(rows, f"Measuring the LLM on {question.name}"):
            if patient.in_a_row >= PATIENCE or _hopeless(answers):
                break
            answers, asked = answers + mark(provider, [question], [row]), asked + 1
        marked += answers
        remarks = {
            f"{added} of the question's {len(rows)} rows only come close to reaching the LLM": added,
            f"{asked - len(answers)} rows got no answer": asked - len(answers),
            f"it was asked no more after {TRIAL} answers no better than guesses": _hopeless(answers),
        }
        notes[question.name] = [remark for remark, applies in remarks.items() if applies]
    if patient.failed:
        log.warning("%s calls failed while %s was measured, so it will be measured again.", patient.failed, llm.name)
    found = [
        finding.model_copy(update={"note": "; ".join(filter(None, [finding.note, *notes[name]]))})
        for finding in goals.findings("llm", marked, target)
        if (name := finding.question.partition(".")[0]) in notes
    ]
    return found, not patient.failed


def _hopeless(answers: Sequence[Marked]) -> bool:
    if len(answers) != TRIAL:
        return False
    guessing = max(Counter(answer.truth for answer in answers).values())
    return sum(answer.correct for answer in answers) <= min(guessing, 0.8 * TRIAL)


def _as_for_a_ticket(provider: Provider, batch: Sequence[Question], examples: Sequence[Example]) -> Provider:
    """Questions of the `batch` are asked together, and once for each message."""
    by_text = {example.text: example for example in examples if not example.passage and example.labels}
    by_text |= {example.text: example for example in examples if example.candidates}
    together: dict[str, Answers] = {}

    def ask(text: str, asked: Sequence[Question]) -> Answers:
        if not provider.whole_batch or asked[0].name not in {question.name for question in batch}:
            return provider.ask(text, asked)
        if text not in together:
            together[text] = ask_safely(provider, text, [by_text[text].pose(question) for question in batch])
        return together[text]

    return replace(provider, ask=ask)
