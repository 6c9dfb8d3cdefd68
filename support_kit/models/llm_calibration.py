"""In `hybrid` an LLM earns its thresholds like any model, on the rows that the small model finds hardest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from support_kit.base import cache_folder
from support_kit.decide import Question
from support_kit.decide.calibration import rows_needed
from support_kit.decide.llm_provider import llm_provider
from support_kit.files.cache import digest
from support_kit.llm import LLM, Recorder, Replay
from support_kit.models.calibrated import CalibratedModels
from support_kit.models.examples import Example
from support_kit.models.measuring import Finding, Marked, findings, mark
from support_kit.progress import announce, progress

ENOUGH = 130  # rows for each threshold: at a target of 95% they can afford two errors
TRIAL = 20  # a model that does no better than guessing on this many is asked no more
PATIENCE = 5  # nor is a live one that gives no readable answer this often in a row


def recording_of(llm: LLM) -> Path:
    """A live LLM's answers are kept in the cache, so that none is paid for twice."""
    if isinstance(llm, Replay | Recorder):
        return llm.path
    return cache_folder() / f"answers-{digest(llm.identity or llm.name)}.jsonl.gz"


def hardest(models: CalibratedModels, question: Question, target: float | None = None) -> list[Example]:
    """For each threshold of a question, the least confident rows, in a fixed random order. No label has a say."""
    said = {each.row: (each.side, each.confidence) for each in models.marked if each.question == question.name}
    rows = {each.id: each for each in models.examples_for(question) if (question.name, each.id) not in models.settled}
    by_side = defaultdict(list)
    for row in rows:
        side, confidence = said.get(row, ("no answer", 0.0))
        by_side[side].append((confidence, row))
    enough = max(ENOUGH, 2 * rows_needed(target or models.target_of(question.name)))
    return [rows[row] for row in sorted(row for each in by_side.values() for _, row in sorted(each)[:enough])]


def batch_of(models: CalibratedModels, llm: LLM, question: Question) -> Sequence[Question]:
    """As for a ticket, the questions of triage share one prompt if the LLM can manage that."""
    return models.business.triage if llm.structured and question in models.business.triage else [question]


def measure(models: CalibratedModels, llm: Replay | Recorder, target: float | None = None) -> list[Finding]:
    provider, found, unread = llm_provider(llm), [], 0
    for question in models.calibrated:
        batch, marked, unanswered, stopped = batch_of(models, llm, question), list[Marked](), 0, ""
        for row in progress(hardest(models, question, target), f"Measuring the LLM on {question.name}"):
            if answer := [each for each in mark(provider, batch, [row]) if each.question == question.name]:
                marked, unread = marked + answer, 0
            else:
                unanswered, unread = unanswered + 1, unread + 1
            if unread >= PATIENCE and isinstance(llm, Recorder):
                stopped = f"it was asked no more after {unread} answers in a row failed or could not be read"
            elif len(marked) == TRIAL and _only_guesses(marked):
                stopped = f"it was asked no more after {TRIAL} answers no better than guesses"
            if stopped:
                break
        earned = findings("llm", question, marked, target or models.target_of(question.name), models.business.floors)
        found += [each.noting(f"{unanswered} rows got no answer" if unanswered else "", stopped) for each in earned]
    return found


def measure_live(models: CalibratedModels, llm: LLM, target: float | None) -> list[Finding]:
    asked = [(question, row) for question in models.calibrated for row in hardest(models, question, target)]
    calls = {(batch_of(models, llm, question)[0].name, row.id) for question, row in asked}
    announce(f"Calibrating {llm.name} takes {len(calls)} calls, less those whose answers are kept already.")
    recording_of(llm).parent.mkdir(parents=True, exist_ok=True)
    with llm if isinstance(llm, Recorder) else Recorder(llm, recording_of(llm)) as recorder:
        found = measure(models, recorder, target)
    if recorder is not llm and not any(finding.answers for finding in found):
        recorder.path.unlink()  # rubbish must not be replayed once the server has been put right
    return found


def _only_guesses(answers: Sequence[Marked]) -> bool:
    guessing = max(Counter(answer.truth for answer in answers).values())
    return sum(answer.correct for answer in answers) <= min(guessing, 0.8 * len(answers))
