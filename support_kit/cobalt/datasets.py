"""Labelled messages as examples: the bundled training and calibration sets, or rows of your own."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from support_kit.decide.questions import Value
from support_kit.files.articles import Article
from support_kit.models.bundled import rows_of
from support_kit.models.examples import Example
from support_kit.models.recipe import Split
from support_kit.text.language import nearest_language
from support_kit.text.orders import find_orders
from support_kit.text.wording import plain_cancellation

ANY_ORDER_ID = r"(?:[A-Z]{2,3}-)?\d{4,7}"  # the bundled messages come from many imagined stores
FRAMES = ("Do you offer {}?", "What is your policy on {}?", "{}?", "How does {} work?", "Tell me about {}")
_NOT_LABELS = ("text", "language", "orders", "requests")


@cache
def bundled(split: Split) -> tuple[Example, ...]:
    rows = rows_of(split)
    if split == "calibration":
        # The cancellation messages measure their own question only, and only those that would get as far as it.
        rows = [row for row in rows if "cancel_now" not in row or plain_cancellation(row["text"], row["language"])]
        rows = [{"text": r["text"], "cancel_now": r["cancel_now"]} if "cancel_now" in r else r for r in rows]
    else:  # and in training, the other messages join that question's own
        rows = [{"cancel_now": r["intent"] == "cancel_subscription", **r} if "intent" in r else r for r in rows]
        rows = [_with_plain_questions(row, number) if "article" in row else row for number, row in enumerate(rows)]
    return tuple(to_examples(rows))


def _with_plain_questions(row: dict[str, Any], turn: int) -> dict[str, Any]:
    """Each article also answers a few questions made from its title.

    The written questions avoid their article's words and the near misses use them, which would teach that they mean no.
    """
    article = Article.model_validate(row["article"])
    plain = [["en", FRAMES[(turn + step) % len(FRAMES)].format(article.title.lower())] for step in range(3)]
    plain += [[language, version.title + "?"] for language, version in article.translations.items()]
    return {**row, "answered": row["answered"] + plain}


def to_examples(rows: Iterable[Mapping[str, Any]], pattern: str = ANY_ORDER_ID) -> Iterator[Example]:
    """A row has a `text` and labels named after questions, or an `article` with `answered` and `unanswered`."""
    for row in rows:
        if "article" in row:
            article = Article.model_validate(row["article"])
            for key in ("answered", "unanswered"):
                for language, text in row[key]:
                    labels: dict[str, Value] = {"article_answers": key == "answered"}
                    yield Example(text, labels, passage=article.in_language(language).text)
            continue
        labels = {name: value for name, value in row.items() if name not in _NOT_LABELS}
        if "requests" in row:
            labels["second_request"] = len(row["requests"]) > 1
        candidates = find_orders(row["text"], pattern, nearest_language(row["text"])) if "orders" in row else []
        orders = {order.upper() for order in row.get("orders", ())}
        mentioned = tuple({c.value: None for c in candidates if c.value.upper() in orders})
        if candidates:  # with two orders named, the right answer is "no single one", and the agent asks
            labels["order"] = mentioned[0] if len(mentioned) == 1 else None
        yield Example(row["text"], labels, tuple(candidates), mentioned)
