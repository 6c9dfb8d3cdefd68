"""The questions on which the article score is calibrated. Most have no answer, as in a real inbox."""

import json
from collections.abc import Iterator, Mapping, Sequence

from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.base import SCENARIOS
from support_kit.files.articles import Article
from support_kit.models.examples import Example

QUESTIONS = SCENARIOS / "calibration" / "articles.jsonl"
CENTERS = SCENARIOS / "calibration" / "help_centers.json"


def other_centers() -> dict[str, list[Article]]:
    """Help centers that no model was taught, like yours."""
    return {name: list(map(Article.model_validate, each)) for name, each in json.loads(CENTERS.read_bytes()).items()}


def article_pairs(centers: Mapping[str, Sequence[Article]]) -> Iterator[Example]:
    """Each question to one of these centers, beside the article that the search `found` for it.

    None was found for a message that triage sends elsewhere: it never gets as far as this decision.
    """
    for row in map(json.loads, QUESTIONS.read_bytes().splitlines()):
        if row["found"] and row["center"] in centers:
            articles = {article.id: article.in_language(row["language"]) for article in centers[row["center"]]}
            found = articles[row["found"]].picked_from(list(articles.values()))
            yield Example(row["text"], {ARTICLE_ANSWERS.name: found.id in row["answered_by"]}, passage=found.text)
