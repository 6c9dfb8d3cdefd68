"""How a business's labelled rows become a small model."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from support_kit.base import log
from support_kit.decide import Provider, Question
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.fitting import fit_classifiers
from support_kit.models.help_centers import CENTERS, QUESTIONS, article_pairs, other_centers
from support_kit.models.small_model import SmallModel
from support_kit.text.language import nearest_language
from support_kit.text.orders import find_orders

Split = Literal["training", "calibration"]
Rows = Iterable[Mapping[str, Any]]


class Recipe:
    """The plain recipe: n-grams, words and the encoder, on the business's rows alone. Subclass it to add to that."""

    gates: Sequence[str] = ()  # see `SmallModel`
    chosen_by = ""  # whatever decides, besides `files`, which calibration rows are `bundled`
    notice = "Training the small model on your rows. This happens again only when they change."

    def reader(self, encoder: Encoder | None) -> Reader:
        return Reader(encoder)

    def files(self, split: Split) -> list[Path]:
        """The files that `bundled` and `reader` read. When one changes, the model is trained again."""
        return [QUESTIONS, CENTERS] if split == "calibration" else []

    def bundled(self, split: Split) -> Sequence[Example]:
        """Examples that come with the recipe. Other stores' help centers stand in for yours, which has no labels."""
        return list(article_pairs(other_centers())) if split == "calibration" else ()

    def examples(self, rows: Rows, questions: Sequence[Question]) -> list[Example]:
        """One example for each row, and one more for each extract question that has candidates in it."""
        found = []
        for row in rows:
            text, asked = row["text"], [question for question in questions if question.name in row]
            found.append(Example(text, {q.name: row[q.name] for q in asked if q.kind != "extract"}))
            for question in asked:
                if question.pattern and (candidates := find_orders(text, question.pattern, nearest_language(text))):
                    label = row[question.name]
                    meant = tuple(c.value for c in candidates if label and c.value.lower() == label.lower())
                    found.append(Example(text, {question.name: meant[0] if meant else label}, tuple(candidates), meant))
        return found

    def fit(self, reader: Reader, questions: Sequence[Question], own: Sequence[Example]) -> dict[str, Classifier]:
        examples, learnable = [*self.bundled("training"), *own], []
        for question in questions:
            if question.kind == "extract" or can_learn(question, examples):
                learnable.append(question)
            elif question.name != "article_answers":
                log.warning("The model cannot answer %s until the training rows show two answers to it.", question.name)
        return fit_classifiers(reader, learnable, examples, quick=bool(self.gates))

    def provider(self, model: SmallModel) -> Provider:
        return model.provider()


def can_learn(question: Question, examples: Sequence[Example]) -> bool:
    return len({each.labels[question.name] for each in examples if question.name in each.labels}) > 1
