"""Fitting the small model's classifiers to labelled examples."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from support_kit.decide.questions import Question, Value
from support_kit.models.classifier import Classifier
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.passages import ANSWERED_BY
from support_kit.models.small_model import picker_of
from support_kit.progress import progress
from support_kit.text.ngrams import Vocabulary


def fit_classifiers(
    reader: Reader,
    questions: Sequence[Question],
    examples: Sequence[Example],
    meanwhile: Callable[[], dict[str, Classifier]] = dict,
    quick: bool = True,
) -> dict[str, Classifier]:
    """All that a `SmallModel` needs, and whatever `meanwhile` fits. A second thread keeps the other core busy."""
    extracts = {question.name for question in questions if question.kind == "extract"}
    names = {question.name for question in questions} - extracts
    careful = {question.name for question in questions if question.yes_if == "all_parts"}
    balanced = [question.name for question in questions if question.kind == "yes_no"]
    messages = [each for each in examples if each.labels.keys() & (names | extracts)]
    texts = [each.text for each in messages]

    with reader.meanings(texts, "Reading for meaning") as vectors, ThreadPoolExecutor(1) as pool:
        spellings = [reader.spelling(text) for text in progress(texts, "Counting n-grams")]
        vocabularies = [Vocabulary.learn(bag) for bag in zip(*(row.bags for row in spellings), strict=True)]
        others = [
            pool.submit(meanwhile),
            pool.submit(_fit_candidates, reader, messages, questions),
            pool.submit(_fit_articles, reader, [each for each in examples if ANSWERED_BY in each.labels]),
        ]
        fit = partial(Classifier.fit, balanced=balanced, vocabularies=vocabularies)
        fitted = {"quick": fit(spellings, _labels(messages, names - careful))} if reader.encoder and quick else {}
        fitted["messages"] = fit(list(map(reader.joined, spellings, vectors)), _labels(messages, names))
        for other in others:
            fitted |= other.result()
    return fitted


def _labels(examples: Sequence[Example], names: set[str]) -> list[dict[str, Value]]:
    return [{name: value for name, value in each.labels.items() if name in names} for each in examples]


def _fit_candidates(
    reader: Reader, messages: Sequence[Example], questions: Sequence[Question]
) -> dict[str, Classifier]:
    fitted = {}
    for question in (question for question in questions if question.kind == "extract"):
        numbers = [(each, c) for each in messages if question.name in each.labels for c in each.candidates]
        labels = [{"wanted": candidate.value in each.mentioned} for each, candidate in numbers]
        if len({label["wanted"] for label in labels}) > 1:
            rows = [reader.in_context(candidate, each.candidates) for each, candidate in numbers]
            fitted[picker_of(question)] = Classifier.fit(rows, labels)
    return fitted


def _fit_articles(reader: Reader, examples: Sequence[Example]) -> dict[str, Classifier]:
    """Which article answers a question? For most questions the label is None."""
    if not examples:
        return {}
    rows = reader.read_all([each.text for each in examples])
    return {"articles": Classifier.fit(rows, _labels(examples, {ANSWERED_BY}), freedom=1.0)}
