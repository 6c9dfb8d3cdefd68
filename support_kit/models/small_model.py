"""The small model: it learns from labelled rows, and then one reading of a message answers every question about it."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from support_kit.base import SCENARIOS, log
from support_kit.decide import Answer, Provider, Question
from support_kit.decide.engine import Answers
from support_kit.decide.questions import Value
from support_kit.files.cache import Arrays, cached, digest, remembered
from support_kit.models import examples as kit
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example, Row, example_of
from support_kit.models.features import Reader
from support_kit.models.glossary import GLOSSARY
from support_kit.models.measuring import Marked, mark
from support_kit.models.passages import Matcher
from support_kit.progress import announce, progress
from support_kit.text.sentences import fold, parts

VERSION = 5  # part of every cache key: raise it when the same rows would give another model or other thresholds
UNRIVALLED = 0.9  # a candidate's chance where training saw no false one: the pattern is then all there is to go by

Reading = dict[str, dict[Value, float]]  # for each question about a whole message, each option's probability


class SmallModel:
    """The plain model reads n-grams, words and meaning, and knows only your rows. Subclass it to add to that."""

    bundled: Sequence[Path] = ()  # files of rows that it learns before yours
    with_glossary = False  # see `Reader`
    freedom = 0.4  # see `Classifier.fit`

    def __init__(self, questions: Sequence[Question], encoder: Encoder | None, rows: Sequence[Row] = ()) -> None:
        """It is trained when it is first needed, and kept in the cache."""
        self.questions, self.rows, self.reader = questions, rows, Reader(encoder, self.with_glossary)
        self.names = {question.name for question in questions}
        shape = [(question.name, question.kind, question.yes_if, question.pattern) for question in questions]
        made_by = [VERSION, type(self).__qualname__, encoder and encoder.fingerprint, shape, rows]
        self.key = digest(json.dumps(made_by, default=str), *(path.read_bytes() for path in (*self.bundled, GLOSSARY)))

    # Learning

    @property
    def exists(self) -> bool:
        """A business whose rows are yet to be labelled has no model."""
        if self.bundled:
            return bool(self.questions)
        return any(varies(question, self.rows) for question in self.questions if question.kind != "extract")

    def training_rows(self) -> list[Row]:
        return [*(row for row in kit.rows_in(*self.bundled) if row.keys() & self.names), *self.rows]

    def fit(self, questions: Sequence[Question], rows: Sequence[Row]) -> dict[str, Classifier]:
        """A picker for each extract question, and one classifier of `messages` with a head for each of the others."""
        fitted, heads = dict[str, Classifier](), []
        for question in questions:
            if question.kind == "extract":
                fitted |= fit_picker(self.reader, question, rows)
            elif varies(question, rows):
                heads.append(question)
            elif question.name != "article_answers":
                log.warning("The model cannot answer %s until the training rows show two answers to it.", question.name)
        return fitted | {"messages": fit_heads(self.reader, heads, rows, self.freedom)}

    @cached_property
    def classifiers(self) -> dict[str, Classifier]:
        def train() -> Arrays:
            announce("Training the small model. This happens again only when its rows or its encoder change.")
            fitted = self.fit(self.questions, self.training_rows())
            return {key: array for name in fitted for key, array in fitted[name].to_arrays(f"{name}.").items()}

        arrays = cached(f"model-{self.key}", train)
        names = [key.removesuffix(".heads") for key in arrays if key.endswith(".heads")]
        return {name: Classifier.from_arrays(arrays, f"{name}.") for name in names}

    # Answering

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.reader, self.classifiers.get("articles"))

    @property
    def provider(self) -> Provider:
        _ = self.classifiers  # so that no ticket waits for the training
        return Provider("model", "model", self.ask)

    def ask(self, text: str, questions: Sequence[Question]) -> Answers:
        answers, read = {}, cache(self.read)
        for question in [each for each in questions if each.name in self.names]:
            if question.kind == "extract":
                answers[question.name] = self.pick(question)
            elif question.passage:
                answers[question.name] = self.matcher.answers(text, question.passage, question.searched)
            elif question.name in self.classifiers["messages"].heads:
                answers[question.name] = Answer.from_probabilities(with_parts(read, text, question))
        return answers

    def read(self, text: str) -> Reading:
        return self.classifiers["messages"].probabilities(self.reader.read(text))

    def pick(self, question: Question) -> Answer:
        """A candidate wins by being the only real one. Two real ones, or none, make the answer None."""
        picker, real = self.classifiers.get(picker_of(question)), dict[Value, float]()
        for candidate in question.candidates:
            features = self.reader.in_context(candidate, question.candidates)
            chance = picker.probabilities(features)["wanted"][True] if picker else UNRIVALLED
            real[candidate.value] = min(max(chance, real.get(candidate.value, 0.0)), 1 - 1e-9)
        none_is = math.prod(1 - chance for chance in real.values())
        only = {value: none_is * chance / (1 - chance) for value, chance in real.items()}
        return Answer.from_probabilities({None: 1 - sum(only.values()), **only})

    # Being measured, for the questions that your calibration rows do not label

    def kit_examples(self) -> Iterable[Example]:
        """Other stores' help centers stand in for yours, which has no labels."""
        return kit.article_pairs(kit.other_centers())

    @cached_property
    def unseen_examples(self) -> list[Example]:
        learned = {fold(row["text"]) for row in self.rows}
        examples = [each for each in self.kit_examples() if each.labels.keys() & self.names]
        return [each for each in examples if fold(each.text) not in learned]

    def marked(self) -> list[Marked]:
        def measure() -> list[Marked]:
            return mark(self.provider, self.questions, progress(self.unseen_examples, "Calibrating"))

        return [Marked(*row) for row in remembered(f"marked-{digest(self.key, kit.calibration_key())}", measure)]


class Borrowed(SmallModel):
    """The heads that the kit lends to any business, for its guards."""

    bundled, with_glossary = kit.files_of("training"), True

    def kit_examples(self) -> Iterable[Example]:
        return [example_of(row, self.questions) for row in kit.rows_of("calibration")]


class Turns(SmallModel):
    """What kind of turn is a message: an answer, a no, a side question? One model serves every business."""

    bundled, freedom = [SCENARIOS / "turns" / "training.jsonl"], 1.0


def varies(question: Question, rows: Sequence[Row]) -> bool:
    return len({row[question.name] for row in rows if question.name in row}) > 1


def fit_heads(reader: Reader, questions: Sequence[Question], rows: Sequence[Row], freedom: float) -> Classifier:
    examples = [example for row in rows if (example := example_of(row, questions)).labels]
    features = reader.read_all([each.text for each in examples], "Reading")
    balanced = [question.name for question in questions if question.kind == "yes_no"]
    return Classifier.fit(features, [each.labels for each in examples], freedom, balanced)


def picker_of(question: Question) -> str:
    return f"candidates for {question.name}" if question.pattern else "candidates"


def fit_picker(reader: Reader, question: Question, rows: Sequence[Row]) -> dict[str, Classifier]:
    features, labels = [], []
    for row in rows:
        candidates = example_of(row, [question]).candidates.get(question.name, {})
        features += [reader.in_context(each, list(candidates)) for each in candidates]
        labels += [{"wanted": is_real} for is_real in candidates.values()]
    if len({label["wanted"] for label in labels}) < 2:
        return {}
    return {picker_of(question): Classifier.fit(features, labels)}


def with_parts(read: Callable[[str], Reading], text: str, question: Question) -> dict[Value, float]:
    """One sentence drowns in a long text, so where one sentence can matter, each part is read too."""
    if question.yes_if == "whole" or len(pieces := parts(text)) == 1:
        return read(text)[question.name]
    yeses = [read(piece)[question.name][True] for piece in (text, *pieces)]
    yes = max(yeses) if question.yes_if == "any_part" else min(yeses)
    return {False: 1 - yes, True: yes}
