"""What Cobalt Market's model has beyond labelled rows: bundled messages, a glossary, and a head for second requests."""

from collections.abc import Sequence
from pathlib import Path

from support_kit.cobalt import datasets
from support_kit.cobalt.questions import SECOND_REQUEST
from support_kit.cobalt.second_request import second_request, train_second_request
from support_kit.decide import Question
from support_kit.decide.engine import Answers
from support_kit.models.bundled import CENTERS, GLOSSARY, Split, files_of, glossary
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.passages import ANSWERED_BY
from support_kit.models.recipe import Recipe, Rows, fit_heads
from support_kit.models.small_model import SmallModel
from support_kit.text.language import is_english

OWN_ROWS_COUNT = 3  # times each, since a few hundred of yours stand beside thousands of bundled ones


class CobaltRecipe(Recipe):
    gates = {"intent": 0.9, "injection": 0.97, "wants_human": 0.97}  # from here on, the encoder changes next to nothing

    def reader(self, encoder: Encoder | None) -> Reader:
        return Reader(encoder, glossary(), is_english)

    def files(self, split: Split) -> list[Path]:
        return [GLOSSARY, *files_of(split), *([datasets.ROUGH_SAMPLE, CENTERS] if split == "calibration" else [])]

    def bundled(self, split: Split) -> Sequence[Example]:
        return datasets.bundled(split)

    def examples(self, rows: Rows, questions: Sequence[Question]) -> list[Example]:
        rows, added = list(rows), [question for question in questions if question.pattern]
        names = {question.name for question in added}
        plain = datasets.to_examples({k: v for k, v in row.items() if k not in names} for row in rows)
        return [*plain, *(example for example in super().examples(rows, added) if example.candidates)]

    def fit(self, reader: Reader, questions: Sequence[Question], own: Sequence[Example]) -> dict[str, Classifier]:
        fitted = super().fit(reader, [q for q in questions if q != SECOND_REQUEST], list(own) * OWN_ROWS_COUNT)
        examples = [*self.bundled("training"), *list(own) * OWN_ROWS_COUNT]
        fitted["articles"] = fit_heads(reader, [ANSWERED_BY], examples, freedom=1.0)
        return fitted | train_second_request(reader, examples)

    def ask(self, model: SmallModel, text: str, questions: Sequence[Question]) -> Answers:
        answers = dict(model.ask(text, questions))
        if any(question.name == SECOND_REQUEST.name for question in questions):
            answers[SECOND_REQUEST.name] = second_request(model, text)
        return answers
