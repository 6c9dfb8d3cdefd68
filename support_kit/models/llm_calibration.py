"""In `hybrid` an LLM earns its thresholds like any model. Its answers cost money, so it is measured on a sample."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from support_kit.decide import Provider, Question
from support_kit.decide.engine import Answers, ask_safely
from support_kit.files.cache import digest
from support_kit.models.examples import Example
from support_kit.models.measuring import Marked, mark
from support_kit.progress import progress

SAMPLE = 200  # rows for each question; half of them are yeses, where it has yeses
TRIAL = 20  # a model that does no better than guessing on this many is asked no more
PATIENCE = 3  # nor is one that gives no answer to the first few


def sample(examples: Sequence[Example], question: Question) -> list[Example]:
    """The same rows on every machine, so that a recording holds them."""
    rows = sorted((row for row in examples if question.name in row.labels), key=lambda row: digest(row.text))
    if question.kind in ("choice", "score"):
        return rows[:SAMPLE]
    yeses, noes = ([row for row in rows if bool(row.labels[question.name]) is yes] for yes in (True, False))
    return [row for pair in zip(yeses[: SAMPLE // 2], noes, strict=False) for row in pair]


def mark_llm(
    provider: Provider, questions: Sequence[Question], batch: Sequence[Question], examples: Sequence[Example]
) -> list[Marked]:
    """The LLM's marked answers. Questions of the `batch` are asked together, as they are for a real ticket."""
    by_text = {example.text: example for example in examples if not example.passage}
    together: dict[str, Answers] = {}

    def ask(text: str, asked: Sequence[Question]) -> Answers:
        if not provider.whole_batch or asked[0].name not in {question.name for question in batch}:
            return provider.ask(text, asked)
        if text not in together:
            together[text] = ask_safely(provider, text, [by_text[text].pose(question) for question in batch])
        return together[text]

    marked: list[Marked] = []
    for question in questions:
        rows, answers = sample(examples, question), list[Marked]()
        for asked, row in enumerate(progress(rows, f"Measuring the LLM on {question.name}"), start=1):
            answers += mark(replace(provider, ask=ask), [question], [row])
            if asked == PATIENCE and not answers and not marked:
                return []
            guessing = max(Counter(row.labels[question.name] for row in rows[:asked]).values())
            if asked == TRIAL and sum(answer.correct for answer in answers) <= guessing:
                break
        marked += answers
    return marked
