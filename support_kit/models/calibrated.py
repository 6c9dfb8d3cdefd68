"""A business's rules and small models, and the thresholds that they earn on its calibration rows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from support_kit.agent.business import Business
from support_kit.agent.reading import TURN
from support_kit.base import BadInput, log
from support_kit.decide import Provider, Question, rule_provider
from support_kit.decide.engine import Answers
from support_kit.files.cache import digest, remembered
from support_kit.models.encoder import Encoder, EncoderChoice, load_encoder
from support_kit.models.examples import Example
from support_kit.models.measuring import Finding, Marked, calibrate, mark, not_settled
from support_kit.models.recipe import Borrowed, Recipe, Turns
from support_kit.models.small_model import SmallModel
from support_kit.models.trained import Trained
from support_kit.progress import progress
from support_kit.text.rules import RULE_PROVIDER, RULES
from support_kit.text.sentences import fold


class CalibratedModels:
    def __init__(self, business: Business, encoder: EncoderChoice = None) -> None:
        self.business, self._encoder = business, encoder
        self.recipe: Recipe = business.recipe or Recipe()
        self.calibrated = [question for question in business.all_questions if question.name not in business.stated]

    @cached_property
    def encoder(self) -> Encoder | None:
        return load_encoder(self._encoder)

    @cached_property
    def own(self) -> Trained:
        questions = [each for each in self.business.all_questions if each not in self.business.borrowed_questions]
        return Trained(self.recipe, questions, self.encoder, self.business.training)

    @cached_property
    def parts(self) -> list[Trained]:
        """The business's own model, and the heads that it borrows."""
        questions = self.business.borrowed_questions
        rows = [row for row in self.business.training if any(question.name in row for question in questions)]
        return [part for part in (self.own, Trained(Borrowed(), questions, None, rows)) if part.exists]

    @property
    def model(self) -> SmallModel:
        if not self.own.exists:
            raise BadInput(f"{self.business.name} has no model yet: it needs training rows of two intents or more.")
        return self.own.model

    @cached_property
    def turn_provider(self) -> Provider:
        return Trained(Turns(), [TURN], self.encoder).provider

    @property
    def model_provider(self) -> Provider:
        return together(*(part.provider for part in self.parts), self.turn_provider)

    @property
    def rule_provider(self) -> Provider:
        lent = rule_provider({question.name: RULES[question.name] for question in self.business.borrowed_questions})
        return together(lent, self.business.rules) if self.business.rules else lent

    @cached_property
    def your_examples(self) -> list[Example]:
        """The business's calibration rows. The model knows those that it was trained on by heart, so they go."""
        if not (rows := self.business.calibration):
            return []
        learned = {fold(row["text"]) for row in self.business.training}
        learned |= {fold(example.text) for part in self.parts for example in part.recipe.bundled("training")}
        unseen = [row for row in rows if fold(row["text"]) not in learned]
        if not unseen:
            raise BadInput("The model was trained on these very calibration rows. Calibrate on others.")
        if left_out := len(rows) - len(unseen):
            log.warning(
                "Left out of calibration, as the model was trained on them: %s of %s rows.", left_out, len(rows)
            )
        return self.recipe.examples(unseen, self.business.all_questions)

    @cached_property
    def calibration_examples(self) -> list[Example]:
        """Yours, and the kit's for the questions that yours do not label."""
        yours, examples = labelled(self.your_examples), list(self.your_examples)
        for example in (each for part in self.parts for each in part.calibration_examples()):
            labels = {name: label for name, label in example.labels.items() if name not in yours}
            examples.append(example._replace(labels=labels))
        return examples

    @cached_property
    def by_rules(self) -> list[Marked]:
        return mark(self.rule_provider, self.calibrated, self.calibration_examples)

    @cached_property
    def marked(self) -> list[Marked]:
        """The small model's answers to what the rules leave of the calibration set, beside the right ones."""
        rows = mark(self.model_provider, self.calibrated, progress(self.your_examples, "Calibrating"))
        left = {question.name for question in self.calibrated} - labelled(self.your_examples)
        rows += [row for part in self.parts for row in part.marked() if row.question in left]
        return not_settled(rows, self.by_rules)

    def calibrate(self, target: float | None = None) -> list[Finding]:
        """The small model's findings at any target. With none, each question has its own."""
        return [each for q in self.calibrated for each in calibrate(self.business, q, self.marked, target)]

    @cached_property
    def findings(self) -> list[Finding]:
        return kept(self.key, self.calibrate)

    @cached_property
    def key(self) -> str:
        """Tells these goals, rules, models and rows from any others. Your own rules are known by their answers."""
        business = self.business
        rules = "the kit's" if business.rules is RULE_PROVIDER else repr(business.rules and self.by_rules)
        goals = [business.targets, business.floors, list(business.stated), [each.name for each in self.calibrated]]
        return digest(rules, json.dumps([goals, business.calibration], default=str), *(p.key for p in self.parts))


def labelled(examples: Sequence[Example]) -> set[str]:
    return {name for example in examples for name in example.labels}


def kept(key: str, measure: Callable[[], list[Finding]]) -> list[Finding]:
    rows = remembered(f"findings-{key}", lambda: [finding.model_dump() for finding in measure()])
    return [Finding.model_validate(row) for row in rows]


def together(*providers: Provider) -> Provider:
    """One provider under the last one's name. Where two answer, the later wins."""
    return replace(providers[-1], ask=partial(_ask_all, providers))


def _ask_all(providers: Sequence[Provider], text: str, questions: Sequence[Question]) -> Answers:
    return {name: answer for provider in providers for name, answer in provider.ask(text, questions).items()}
