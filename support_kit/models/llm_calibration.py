"""In `hybrid` an LLM earns its thresholds like any model, on the rows that the small model finds hardest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from support_kit.base import cache_folder
from support_kit.decide import Provider, Question
from support_kit.decide.calibration import rows_needed
from support_kit.decide.engine import Answers, ask_safely
from support_kit.decide.llm_provider import llm_provider
from support_kit.files.cache import digest
from support_kit.llm import LLM, Recorder, Replay
from support_kit.models.calibrated import CalibratedModels, kept
from support_kit.models.examples import Example
from support_kit.models.measuring import Finding, Marked, findings, floors_of, mark, row_of, target_of
from support_kit.progress import announce, progress

ENOUGH = 130  # rows for each threshold: at a target of 95% they can afford two errors
TRIAL = 20  # a model that does no better than guessing on this many is asked no more
PATIENCE = 5  # nor is a live one that gives no readable answer this often in a row


def free_findings(models: CalibratedModels, llm: LLM) -> list[Finding]:
    """From answers that cost nothing: a recording's, or those that `paid_findings` has kept."""
    if not isinstance(llm, Replay):
        return free_findings(models, Replay(_answers_of(llm))) if _answers_of(llm).exists() else []
    if not llm.identity:
        return measure(models, llm)
    return kept(digest(llm.identity, repr(models.calibrated), models.key), lambda: measure(models, llm))


def paid_findings(models: CalibratedModels, llm: LLM, target: float | None) -> list[Finding]:
    """Ask a live LLM, and keep its answers, so that none is paid for twice."""
    together = models.business.triage if llm.structured else ()  # these take one call for each message
    calls = {
        ("" if q in together else q.name, row_of(row)) for q in models.calibrated for row in hardest(models, q, target)
    }
    announce(f"Calibrating {llm.name} takes {len(calls)} calls, less those whose answers are kept already.")
    _answers_of(llm).parent.mkdir(parents=True, exist_ok=True)
    with llm if isinstance(llm, Recorder) else Recorder(llm, _answers_of(llm)) as recorder:
        found = measure(models, recorder, target)
    if recorder is not llm and not any(finding.answers for finding in found):
        _answers_of(llm).unlink()  # rubbish must not be replayed once the server has been put right
    return found


def _answers_of(llm: LLM) -> Path:
    if isinstance(llm, Recorder):
        return llm.table.path
    return cache_folder() / f"answers-{digest(llm.identity or llm.name)}.jsonl.gz"


def hardest(models: CalibratedModels, question: Question, target: float | None = None) -> list[Example]:
    """For each threshold of a question, the least confident rows, in a fixed random order. No label has a say."""
    name = question.name
    settled = {each.row for each in models.by_rules if each.question == name and each.confidence == 1}
    said = {each.row: (each.side, each.confidence) for each in models.marked if each.question == name}
    rows = {row_of(each): each for each in models.calibration_examples if name in each.labels}
    by_side = defaultdict(list)
    for row in rows.keys() - settled:
        side, confidence = said.get(row, ("no answer", 0.0))
        by_side[side].append((confidence, row))
    enough = max(ENOUGH, 2 * rows_needed(target or target_of(models.business, name)))
    return [rows[row] for row in sorted(row for each in by_side.values() for _, row in sorted(each)[:enough])]


def measure(models: CalibratedModels, llm: LLM, target: float | None = None) -> list[Finding]:
    business, provider, found, unread = models.business, _as_for_a_ticket(models, llm_provider(llm)), [], 0
    for question in models.calibrated:
        marked, asked, stopped = list[Marked](), 0, ""
        for row in progress(hardest(models, question, target), f"Measuring the LLM on {question.name}"):
            answer = mark(provider, [question], [row])
            marked, asked, unread = marked + answer, asked + 1, 0 if answer else unread + 1
            if unread >= PATIENCE and not isinstance(llm, Replay):
                stopped = f"it was asked no more after {unread} answers in a row failed or could not be read"
            elif _hopeless(marked):
                stopped = f"it was asked no more after {TRIAL} answers no better than guesses"
            if stopped:
                break
        missing = f"{asked - len(marked)} rows got no answer" if asked > len(marked) else ""
        aim, floors = target or target_of(business, question.name), floors_of(business, question)
        found += [each.noting(missing, stopped) for each in findings("llm", question, marked, aim, floors=floors)]
    return found


def _as_for_a_ticket(models: CalibratedModels, provider: Provider) -> Provider:
    """The questions of triage are asked together, and once for each message."""
    triage = models.business.triage
    with_candidates = {example.text: example for example in models.calibration_examples if example.candidates}

    @cache
    def together(text: str) -> Answers:
        example = with_candidates.get(text, Example(text, {}))
        return ask_safely(provider, text, [example.pose(question) for question in triage])

    def ask(text: str, asked: Sequence[Question]) -> Answers:
        in_triage = any(question.name == asked[0].name for question in triage)
        return together(text) if provider.whole_batch and in_triage else provider.ask(text, asked)

    return replace(provider, ask=ask)


def _hopeless(answers: Sequence[Marked]) -> bool:
    if len(answers) != TRIAL:
        return False
    guessing = max(Counter(answer.truth for answer in answers).values())
    return sum(answer.correct for answer in answers) <= min(guessing, 0.8 * TRIAL)
