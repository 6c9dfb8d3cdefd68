"""A small model trained on labelled rows, and its answers to the calibration rows. Both are kept in the cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from support_kit.decide import Provider, Question
from support_kit.files.cache import Arrays, cached, digest, remembered
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.measuring import Marked, mark
from support_kit.models.recipe import Recipe, Rows, Split, can_learn
from support_kit.models.small_model import SmallModel
from support_kit.progress import announce, progress

VERSION = 3  # part of every cache key: raise it when the same rows would give another model or other thresholds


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
        reader = self.recipe.reader(self.encoder)

        def train() -> Arrays:
            announce(self.recipe.notice)
            own = self.recipe.examples(self.training, self.questions)
            return SmallModel(reader, self.recipe.fit(reader, self.questions, own)).to_arrays()

        return SmallModel.from_arrays(reader, cached(f"model-{self._model_key}", train), self.recipe.gates)

    @property
    def provider(self) -> Provider:
        return self.recipe.provider(self.model)

    @cached_property
    def calibration_examples(self) -> list[Example]:
        kept = [
            each._replace(labels={name: label for name, label in each.labels.items() if name not in self._replaced})
            for each in self._bundled
        ]
        return self._own + kept

    def marked(self, questions: Sequence[Question]) -> list[Marked]:
        """The model's answers on the calibration set, beside the right ones."""

        def measure(examples: Sequence[Example]) -> list[Marked]:
            return mark(self.provider, questions, progress(examples, "Calibrating"))

        key = digest(self._model_key, repr([question.name for question in questions]), self._bundled_key)
        rows = remembered(f"marked-rows-{key}", lambda: measure(self._bundled))
        return measure(self._own) + [row for row in map(Marked._make, rows) if row.question not in self._replaced]

    @cached_property
    def key(self) -> str:
        """Tells this model and its calibration set from any other."""
        return digest(self._model_key, self.calibration_key)

    @cached_property
    def calibration_key(self) -> str:
        return digest(str(VERSION), json.dumps(list(self.calibration), default=str), self._bundled_key)

    @cached_property
    def _bundled_key(self) -> str:
        return digest(self.recipe.chosen_by, *self._bytes("calibration"))

    @cached_property
    def _model_key(self) -> str:
        shape = [(question.name, question.kind, question.yes_if, question.pattern) for question in self.questions]
        made_by = [VERSION, type(self.recipe).__qualname__, self.encoder and self.encoder.fingerprint, shape]
        return digest(repr(made_by), json.dumps(list(self.training), default=str), *self._bytes("training"))

    @cached_property
    def _bundled(self) -> list[Example]:
        names = {question.name for question in self.questions}
        return [example for example in self.recipe.bundled("calibration") if example.labels.keys() & names]

    @cached_property
    def _own(self) -> list[Example]:
        return self.recipe.examples(self.calibration, self.questions)

    @cached_property
    def _replaced(self) -> set[str]:
        return {name for example in self._own for name in example.labels}

    def _bytes(self, split: Split) -> list[bytes]:
        return [path.read_bytes() for path in self.recipe.files(split)]
