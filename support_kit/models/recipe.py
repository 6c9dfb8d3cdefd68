"""How a business's labelled rows become a small model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from support_kit.base import log
from support_kit.decide import Question
from support_kit.decide.engine import Answers
from support_kit.models import bundled
from support_kit.models.bundled import Split
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.small_model import SmallModel, picker_of
from support_kit.text.language import nearest_language
from support_kit.text.orders import find_orders

Rows = Iterable[Mapping[str, Any]]


class Recipe:
    """The plain recipe: n-grams, words and the encoder, on the business's rows alone. Subclass it to add to that."""

    gates: Mapping[str, float] = {}  # see `SmallModel`
    freedom = 0.4  # see `Classifier.fit`

    def reader(self, encoder: Encoder | None) -> Reader:
        return Reader(encoder)

    def files(self, split: Split) -> list[Path]:
        """The files that `bundled` and `reader` read. When one changes, the model is trained again."""
        return [bundled.QUESTIONS, bundled.CENTERS] if split == "calibration" else []

    def bundled(self, split: Split) -> Sequence[Example]:
        """Examples that come with the recipe. Other stores' help centers stand in for yours, which has no labels."""
        return list(bundled.article_pairs(bundled.other_centers())) if split == "calibration" else ()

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
        """A head for each question about the whole message, and a picker for each extract."""
        examples, names = [*self.bundled("training"), *own], []
        fitted: dict[str, Classifier] = {}
        for question in questions:
            if question.kind == "extract":
                fitted |= _fit_picker(reader, question, examples)
            elif can_learn(question, examples):
                names.append(question.name)
            elif question.name != "article_answers":
                log.warning("The model cannot answer %s until the training rows show two answers to it.", question.name)
        balanced = [question.name for question in questions if question.kind == "yes_no"]
        fitted["messages"] = fit_heads(reader, names, examples, freedom=self.freedom, balanced=balanced)
        if reader.encoder and self.gates:
            fitted["quick"] = fit_heads(Reader(None, reader.glossary), names, examples, balanced=balanced)
        return fitted

    def ask(self, model: SmallModel, text: str, questions: Sequence[Question]) -> Answers:
        return model.ask(text, questions)


class Borrowed(Recipe):
    """The heads that the kit lends. They do without the encoder, so adding rows to them is quick."""

    def reader(self, encoder: Encoder | None) -> Reader:
        return Reader(None, bundled.glossary())

    def files(self, split: Split) -> list[Path]:
        return [bundled.GLOSSARY, *bundled.files_of(split)]

    def bundled(self, split: Split) -> Sequence[Example]:
        rows = bundled.rows_of(split)
        return [
            Example(row["text"], labels) for row in rows if (labels := {n: row[n] for n in bundled.LENT if n in row})
        ]


class Turns(Recipe):
    """What kind of turn is a message: an answer, a no, a side question? One model serves every business."""

    freedom = 1.0

    def files(self, split: Split) -> list[Path]:
        return [bundled.TURNS]

    def bundled(self, split: Split) -> Sequence[Example]:
        return [Example(row["text"], {"turn": row["turn"]}) for row in bundled.rows_in(bundled.TURNS)]


def can_learn(question: Question, examples: Sequence[Example]) -> bool:
    return len({each.labels[question.name] for each in examples if question.name in each.labels}) > 1


def fit_heads(reader: Reader, names: Collection[str], examples: Sequence[Example], **settings: Any) -> Classifier:
    examples = [each for each in examples if each.labels.keys() & names]
    labels = [{name: each.labels[name] for name in names if name in each.labels} for each in examples]
    return Classifier.fit(reader.read_all([each.text for each in examples], "Reading"), labels, **settings)


def _fit_picker(reader: Reader, question: Question, examples: Sequence[Example]) -> dict[str, Classifier]:
    numbers = [(each, candidate) for each in examples if question.name in each.labels for candidate in each.candidates]
    labels = [{"wanted": candidate.value in each.mentioned} for each, candidate in numbers]
    if len({label["wanted"] for label in labels}) < 2:
        return {}
    rows = [reader.in_context(candidate, each.candidates) for each, candidate in numbers]
    return {picker_of(question): Classifier.fit(rows, labels)}
