"""Labelled messages as examples: the bundled training and calibration sets, or rows of your own."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from support_kit.base import SCENARIOS
from support_kit.files.articles import Article
from support_kit.models.bundled import Split, article_pairs, other_centers, rows_in, rows_of
from support_kit.models.examples import Example
from support_kit.models.passages import ANSWERED_BY, label_of
from support_kit.text.language import nearest_language
from support_kit.text.orders import find_orders
from support_kit.text.sentences import sentences

ROUGH_SAMPLE = SCENARIOS / "rough_sample.jsonl"
ANY_ORDER_ID = r"(?:[A-Z]{2,3}-)?\d{4,7}"  # the bundled messages come from many imagined stores


@cache
def bundled(split: Split) -> tuple[Example, ...]:
    rows = [row for row in rows_of(split) if "center" not in row]
    if split == "calibration":
        rough = [example._replace(rough=True) for example in to_examples(rows_in(ROUGH_SAMPLE))]
        return (*to_examples(rows), *rough, *article_pairs({**other_centers(), "cobalt": taught_articles()}))
    labels = {article.id: label_of(article) for article in taught_articles()}
    return tuple(to_examples({**r, ANSWERED_BY: labels[r[ANSWERED_BY]]} if r.get(ANSWERED_BY) else r for r in rows))


def taught_articles() -> list[Article]:
    """Cobalt Market's help articles, as the training rows know them."""
    return [Article.model_validate(row["article"]) for row in rows_of("training") if "article" in row]


def _about_article(row: Mapping[str, Any]) -> Iterator[Example]:
    """The questions that an article answers, its own title and sentences, and near misses that no article answers."""
    article = Article.model_validate(row["article"])
    own = [text for language in ("en", *article.translations) for text in sentences(article.in_language(language).text)]
    yield from (Example(text, {ANSWERED_BY: label_of(article)}) for text in own)
    for _, text in row["answered"]:  # these also show how a general question sounds, in each language
        yield Example(text, {ANSWERED_BY: label_of(article), "intent": "product_question"})
    yield from (Example(text, {ANSWERED_BY: None}) for _, text in row["unanswered"])


def to_examples(rows: Iterable[Mapping[str, Any]], pattern: str = ANY_ORDER_ID) -> Iterator[Example]:
    """A row has a `text` and labels named after questions, or an `article` with `answered` and `unanswered`."""
    for row in rows:
        if "article" in row:
            yield from _about_article(row)
            continue
        labels = {name: value for name, value in row.items() if name not in ("text", "language", "orders", "requests")}
        if "requests" in row:
            labels["second_request"] = len(row["requests"]) > 1
        candidates = find_orders(row["text"], pattern, nearest_language(row["text"])) if "orders" in row else []
        orders = {order.upper() for order in row.get("orders", ())}
        mentioned = tuple({c.value: None for c in candidates if c.value.upper() in orders})
        if candidates:  # with two orders named, the right answer is "no single one", and the agent asks
            labels["order"] = mentioned[0] if len(mentioned) == 1 else None
        yield Example(row["text"], labels, tuple(candidates), mentioned)
