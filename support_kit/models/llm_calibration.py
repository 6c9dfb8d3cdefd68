"""In `hybrid` an LLM earns its thresholds like any model, on the rows that the small model finds hardest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from support_kit.agent.business import Business
from support_kit.decide import Provider, Question
from support_kit.decide.calibration import rows_needed
from support_kit.decide.engine import Answers, ask_safely
from support_kit.decide.llm_provider import llm_provider
from support_kit.llm import LLM, Replay
from support_kit.models.examples import Example
from support_kit.models.measuring import Finding, Marked, findings, floors_of, mark, row_of, target_of
from support_kit.progress import progress

ENOUGH = 130  # rows for each threshold: at a target of 95% they can afford two errors
TRIAL = 20  # a model that does no better than guessing on this many is asked no more
PATIENCE = 5  # nor is a live one that gives no readable answer this often in a row


def hardest(
    name: str, examples: Sequence[Example], by_rules: Sequence[Marked], by_model: Sequence[Marked], target: float
) -> list[Example]:
    """For each threshold of a question, the least confident rows, in a fixed random order. No label has a say."""
    settled = {each.row for each in by_rules if each.question == name and each.confidence == 1}
    said = {each.row: (each.side, each.confidence) for each in by_model if each.question == name}
    rows = {row_of(each): each for each in examples if name in each.labels}
    by_side = defaultdict(list)
    for row in rows.keys() - settled:
        side, confidence = said.get(row, ("no answer", 0.0))
        by_side[side].append((confidence, row))
    enough = max(ENOUGH, 2 * rows_needed(target))
    return [rows[row] for row in sorted(row for each in by_side.values() for _, row in sorted(each)[:enough])]


@dataclass(frozen=True)
class Exam:
    """The rows on which an LLM is measured, question by question."""

    business: Business
    examples: Sequence[Example]
    samples: Sequence[tuple[Question, list[Example]]]
    target: float | None = None

    def calls(self, llm: LLM) -> int:
        """A model that can takes all the questions of triage in one call."""
        together = self.business.triage if llm.structured else ()
        return len({(q.name if q not in together else "", row_of(row)) for q, rows in self.samples for row in rows})

    def findings(self, llm: LLM) -> list[Finding]:
        provider, found, unread = self._as_for_a_ticket(llm_provider(llm)), [], 0
        for question, rows in self.samples:
            marked, asked, stopped = list[Marked](), 0, ""
            for row in progress(rows, f"Measuring the LLM on {question.name}"):
                answer = mark(provider, [question], [row])
                marked, asked, unread = marked + answer, asked + 1, 0 if answer else unread + 1
                if unread >= PATIENCE and not isinstance(llm, Replay):
                    stopped = f"it was asked no more after {unread} answers in a row failed or could not be read"
                elif _hopeless(marked):
                    stopped = f"it was asked no more after {TRIAL} answers no better than guesses"
                if stopped:
                    break
            missing = f"{asked - len(marked)} rows got no answer" if asked > len(marked) else ""
            target = self.target or target_of(self.business, question.name)
            for finding in findings("llm", question, marked, target, floors=floors_of(self.business, question)):
                found.append(finding.noting(missing, stopped))
        return found

    def _as_for_a_ticket(self, provider: Provider) -> Provider:
        """The questions of triage are asked together, and once for each message."""
        triage = self.business.triage
        with_candidates = {example.text: example for example in self.examples if example.candidates}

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
