"""A small model trained on labelled rows, and its answers to the calibration rows. Both are kept in the cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from support_kit.decide import Provider, Question
from support_kit.files.cache import Arrays, cached, digest, remembered
from support_kit.models.bundled import Split
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.measuring import Marked, mark
from support_kit.models.recipe import Recipe, Rows, can_learn
from support_kit.models.small_model import SmallModel
from support_kit.progress import announce, progress
from support_kit.text.sentences import fold

VERSION = 4  # part of every cache key: raise it when the same rows would give another model or other thresholds


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    questions: Sequence[Question]
    encoder: Encoder | None
    training: Rows = ()
    calibration: Rows = ()  # these replace the recipe's own, for the questions that they label

    @cached_property
    def exists(self) -> bool:
        """A business whose rows are yet to be labelled has no model."""
        if self.recipe.files("training"):
            return True
        examples = self.recipe.examples(self.training, self.questions)
        return any(can_learn(question, examples) for question in self.questions if question.kind != "extract")

    @cached_property
    def model(self) -> SmallModel:
        def train() -> Arrays:
            announce("Training the small model. This happens again only when its rows or its encoder change.")
            fitted = self.recipe.fit(reader, self.questions, self.recipe.examples(self.training, self.questions))
            return {key: array for name in fitted for key, array in fitted[name].to_arrays(f"{name}.").items()}

        reader = self.recipe.reader(self.encoder)
        arrays = cached(f"model-{self._model_key}", train)
        names = [key.removesuffix(".heads") for key in arrays if key.endswith(".heads")]
        return SmallModel(reader, {n: Classifier.from_arrays(arrays, f"{n}.") for n in names}, self.recipe.gates)

    @property
    def provider(self) -> Provider:
        return self.recipe.provider(self.model)

    @cached_property
    def left_out(self) -> list[str]:
        """The calibration rows that were trained on. The model knows them by heart, so they would flatter it."""
        if not self.calibration:
            return []
        learned = self._learned | {fold(example.text) for example in self.recipe.bundled("training")}
        return [row["text"] for row in self.calibration if fold(row["text"]) in learned]

    @cached_property
    def calibration_examples(self) -> list[Example]:
        kept = [
            each._replace(labels={name: label for name, label in each.labels.items() if name not in self.replaced})
            for each in self._bundled()
        ]
        return self._own + kept

    @cached_property
    def replaced(self) -> set[str]:
        return {name for example in self._own for name in example.labels}

    def marked(self, questions: Sequence[Question]) -> list[Marked]:
        """The model's answers on the calibration set, beside the right ones."""

        def measure(examples: Sequence[Example]) -> list[Marked]:
            return mark(self.provider, questions, progress(examples, "Calibrating"))

        key = digest(self._model_key, repr([question.name for question in questions]), *self._bytes("calibration"))
        rows = map(Marked._make, remembered(f"marked-{key}", lambda: measure(self._bundled())))
        return measure(self._own) + [row for row in rows if row.question not in self.replaced]

    @cached_property
    def key(self) -> str:
        """Tells this model and its calibration set from any other."""
        return digest(self._model_key, json.dumps(list(self.calibration), default=str), *self._bytes("calibration"))

    @cached_property
    def _model_key(self) -> str:
        shape = [(question.name, question.kind, question.yes_if, question.pattern) for question in self.questions]
        made_by = [VERSION, type(self.recipe).__qualname__, self.encoder and self.encoder.fingerprint, shape]
        return digest(repr(made_by), json.dumps(list(self.training), default=str), *self._bytes("training"))

    @cached_property
    def _learned(self) -> set[str]:
        return {fold(row["text"]) for row in self.training}

    @cached_property
    def _own(self) -> list[Example]:
        left_out = set(self.left_out)
        return self.recipe.examples([row for row in self.calibration if row["text"] not in left_out], self.questions)

    def _bundled(self) -> list[Example]:
        names, examples = {question.name for question in self.questions}, self.recipe.bundled("calibration")
        return [each for each in examples if each.labels.keys() & names and fold(each.text) not in self._learned]

    def _bytes(self, split: Split) -> list[bytes]:
        return [path.read_bytes() for path in self.recipe.files(split)]
