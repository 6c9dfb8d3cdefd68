"""Labelled rows as examples to train a model on or to measure it with, and the rows that come with the kit."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.base import SCENARIOS
from support_kit.decide.questions import Candidate, Question, Value
from support_kit.files.articles import Article
from support_kit.files.cache import digest
from support_kit.text.language import nearest_language
from support_kit.text.orders import find_orders

Row = Mapping[str, Any]  # a `text`, and labels that are named after questions

QUESTIONS = SCENARIOS / "calibration" / "articles.jsonl"  # most have no answer, as in a real inbox
CENTERS = SCENARIOS / "calibration" / "help_centers.json"
ROUGH_SAMPLE = SCENARIOS / "rough_sample.jsonl"
ANY_ORDER_ID = r"(?:[A-Z]{2,3}-)?\d{4,7}"  # the bundled messages come from many imagined stores


class Example(NamedTuple):
    text: str
    labels: Mapping[str, Value]  # the right answer, by question name
    candidates: Mapping[str, Mapping[Candidate, bool]] = {}  # of each extract question, and whether each is a real one
    passage: str = ""
    searched: tuple[str, ...] = ()  # all the passages from which the search picked it
    rough: bool = False  # from the rough sample, whose messages may be terse, vague or off the topic

    @property
    def id(self) -> str:
        return digest(self.text, self.passage)

    def pose(self, question: Question) -> Question:
        """The question as it would be asked about this example."""
        if question.kind == "extract":
            return question.among(list(self.candidates.get(question.name, ())))
        return question.about(self.passage, self.searched) if self.passage else question


def example_of(row: Row, questions: Sequence[Question]) -> Example:
    """An extract question with no pattern is labelled in the column `orders`, which lists every order named."""
    text, labels, candidates = row["text"], {}, {}
    for question in questions:
        name = question.name
        if question.kind != "extract" and name in row:
            labels[name] = row[name]
        elif question.kind == "extract" and (name if question.pattern else "orders") in row:
            named = {value.upper() for value in ([row[name]] if question.pattern else row["orders"]) if value}
            if found := find_orders(text, question.pattern or ANY_ORDER_ID, nearest_language(text)):
                candidates[name] = {each: each.value.upper() in named for each in found}
                real = {each.value for each in found if candidates[name][each]}
                labels[name] = real.pop() if len(real) == 1 else row.get(name)  # of two orders, no single one is meant
    return Example(text, labels, candidates)


def files_of(split: Literal["training", "calibration"]) -> list[Path]:
    return sorted((SCENARIOS / split).glob("*.jsonl"))


def rows_in(*paths: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def rows_of(split: Literal["training", "calibration"]) -> list[dict[str, Any]]:
    return rows_in(*files_of(split))


def calibration_key() -> str:
    """It changes with any of the kit's calibration rows."""
    return digest(*(path.read_bytes() for path in (*files_of("calibration"), CENTERS, ROUGH_SAMPLE)))


def other_centers() -> dict[str, list[Article]]:
    """Help centers that no model was taught, like yours."""
    return {name: list(map(Article.model_validate, each)) for name, each in json.loads(CENTERS.read_bytes()).items()}


def article_pairs(centers: Mapping[str, Iterable[Article]]) -> Iterator[Example]:
    """Each question to one of these centers that triage sends to the search, beside the article that was `found`."""
    for row in rows_in(QUESTIONS):
        if row["found"] and row["center"] in centers:
            texts = {article.id: article.in_language(row["language"]).text for article in centers[row["center"]]}
            labels = {ARTICLE_ANSWERS.name: row["found"] in row["answered_by"]}
            yield Example(row["text"], labels, passage=texts[row["found"]], searched=tuple(texts.values()))
