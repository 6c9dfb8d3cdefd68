"""The small model: one reading of a message answers every question about it."""

import math
from collections.abc import Mapping, Sequence

from support_kit.decide.engine import Answers
from support_kit.decide.questions import Answer, Question, Value
from support_kit.models.classifier import Classifier
from support_kit.models.features import Reader
from support_kit.models.passages import Matcher
from support_kit.text.sentences import parts

UNRIVALLED = 0.9  # a candidate's chance where training saw no false one: the pattern is then all there is to go by


def picker_of(question: Question) -> str:
    return f"candidates for {question.name}" if question.pattern else "candidates"


class SmallModel:
    def __init__(self, reader: Reader, classifiers: dict[str, Classifier], gates: Mapping[str, float]) -> None:
        """There is a classifier for whole `messages`, one for `candidates` in context, and maybe one for `articles`.

        A `quick` one reads messages without the encoder. Most need no more, and the encoder is the slow part.
        """
        self.reader, self.classifiers = reader, classifiers
        self.gates = gates  # how sure the quick classifier must be of each of these questions
        self.matcher = Matcher(reader, classifiers.get("articles"))

    def ask(self, text: str, questions: Sequence[Question]) -> Answers:
        answers = {}
        whole: dict[str, dict[Value, float]] = {}
        for question in questions:
            if question.kind == "extract":
                answers[question.name] = self._pick(question)
            elif question.passage:
                answers[question.name] = self.matcher.answers(text, question.passage, question.searched)
            elif question.name in self.classifiers["messages"].heads:
                whole = whole if question.name in whole else self.probabilities(text, question.name)
                answers[question.name] = Answer.from_probabilities(self._with_parts(question, text, whole))
        return answers

    def probabilities(self, text: str, needed: str = "") -> dict[str, dict[Value, float]]:
        """Each option's probability, for the questions about a whole message, the `needed` one among them."""
        quick = self._quickly(text)
        if quick and (not needed or needed in quick):
            return quick
        return self.classifiers["messages"].probabilities(self.reader.read(text))

    def _quickly(self, text: str) -> dict[str, dict[Value, float]] | None:
        if not (self.gates and "quick" in self.classifiers and self.reader.encodes(text)):
            return None
        quick = self.classifiers["quick"].probabilities(self.reader.spelling(text))
        return quick if all(max(quick[name].values()) >= sure for name, sure in self.gates.items()) else None

    def _with_parts(self, question: Question, text: str, whole: dict[str, dict[Value, float]]) -> dict[Value, float]:
        """One sentence drowns in a long text, so where one sentence can matter, each part is read too."""
        if question.yes_if == "whole" or len(pieces := parts(text)) == 1:
            return whole[question.name]
        yeses = [
            reading[question.name][True] for reading in (whole, *(self.probabilities(p, question.name) for p in pieces))
        ]
        yes = max(yeses) if question.yes_if == "any_part" else min(yeses)
        return {False: 1 - yes, True: yes}

    def _pick(self, question: Question) -> Answer:
        """A candidate wins by being the only real one. Two real ones, or none, make the answer None."""
        real: dict[Value, float] = {}
        for candidate in question.candidates:
            features = self.reader.in_context(candidate, question.candidates)
            picker = self.classifiers.get(picker_of(question))
            chance = picker.probabilities(features)["wanted"][True] if picker else UNRIVALLED
            real[candidate.value] = min(max(chance, real.get(candidate.value, 0.0)), 1 - 1e-9)
        none_is = math.prod(1 - chance for chance in real.values())
        only = {value: none_is * chance / (1 - chance) for value, chance in real.items()}
        return Answer.from_probabilities({None: 1 - sum(only.values()), **only})
