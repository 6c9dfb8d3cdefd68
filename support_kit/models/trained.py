"""A small model trained on labelled rows, and its answers to the kit's calibration rows. Both are kept in the cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from support_kit.decide import Provider, Question
from support_kit.decide.engine import Answers
from support_kit.files.cache import Arrays, cached, digest, remembered
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.measuring import Marked, mark
from support_kit.models.recipe import Recipe, Rows, can_learn
from support_kit.models.small_model import SmallModel
from support_kit.progress import announce, progress
from support_kit.text.sentences import fold

VERSION = 5  # part of every cache key: raise it when the same rows would give another model or other thresholds


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    questions: Sequence[Question]
    encoder: Encoder | None
    training: Rows = ()

    @cached_property
    def exists(self) -> bool:
        """A business whose rows are yet to be labelled has no model."""
        if self.recipe.files("training"):
            return bool(self.questions)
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
        return Provider("model", "model", partial(self._ask, self.model))

    def _ask(self, model: SmallModel, text: str, questions: Sequence[Question]) -> Answers:
        known = {question.name for question in self.questions}
        return self.recipe.ask(model, text, [question for question in questions if question.name in known])

    def calibration_examples(self) -> list[Example]:
        """Those that come with the recipe, less any that your training rows repeat."""
        names, learned = {question.name for question in self.questions}, {fold(row["text"]) for row in self.training}
        examples = self.recipe.bundled("calibration")
        return [each for each in examples if each.labels.keys() & names and fold(each.text) not in learned]

    def marked(self) -> list[Marked]:
        """The model's answers to those, beside the right ones."""

        def measure() -> list[Marked]:
            return mark(self.provider, self.questions, progress(self.calibration_examples(), "Calibrating"))

        return [Marked(*row) for row in remembered(f"marked-{self.key}", measure)]

    @cached_property
    def key(self) -> str:
        """Tells this model and its calibration examples from any other."""
        return digest(self._model_key, *(path.read_bytes() for path in self.recipe.files("calibration")))

    @cached_property
    def _model_key(self) -> str:
        shape = [(question.name, question.kind, question.yes_if, question.pattern) for question in self.questions]
        made_by = [VERSION, type(self.recipe).__qualname__, self.encoder and self.encoder.fingerprint, shape]
        files = (path.read_bytes() for path in self.recipe.files("training"))
        return digest(repr(made_by), json.dumps(list(self.training), default=str), *files)
