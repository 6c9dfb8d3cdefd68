"""The labelled messages that come with the kit."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.base import SCENARIOS
from support_kit.files.articles import Article
from support_kit.models.examples import Example
from support_kit.models.glossary import Glossary

Split = Literal["training", "calibration"]

GLOSSARY = SCENARIOS / "glossary.json"
QUESTIONS = SCENARIOS / "calibration" / "articles.jsonl"  # most have no answer, as in a real inbox
CENTERS = SCENARIOS / "calibration" / "help_centers.json"
TURNS = SCENARIOS / "turns" / "training.jsonl"
LENT = ("wants_human", "injection")  # the questions that any business may borrow


def files_of(split: Split) -> list[Path]:
    return sorted((SCENARIOS / split).glob("*.jsonl"))


def rows_in(*paths: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def rows_of(split: Split) -> list[dict[str, Any]]:
    return rows_in(*files_of(split))


def glossary() -> Glossary:
    return Glossary(json.loads(GLOSSARY.read_bytes()))


def other_centers() -> dict[str, list[Article]]:
    """Help centers that no model was taught, like yours."""
    return {name: list(map(Article.model_validate, each)) for name, each in json.loads(CENTERS.read_bytes()).items()}


def article_pairs(centers: Mapping[str, Sequence[Article]]) -> Iterator[Example]:
    """Each question to one of these centers that triage sends to the search, beside the article that was `found`."""
    for row in rows_in(QUESTIONS):
        if row["found"] and row["center"] in centers:
            texts = {article.id: article.in_language(row["language"]).text for article in centers[row["center"]]}
            labels = {ARTICLE_ANSWERS.name: row["found"] in row["answered_by"]}
            yield Example(row["text"], labels, passage=texts[row["found"]], searched=tuple(texts.values()))
