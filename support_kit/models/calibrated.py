"""A business's rules and small models, and the thresholds that they earn on its calibration rows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from support_kit.agent.business import Business
from support_kit.agent.reading import TURN
from support_kit.base import BadInput, log
from support_kit.decide import Provider, Question, rule_provider
from support_kit.decide.engine import Answers
from support_kit.files.cache import digest, remembered
from support_kit.models.encoder import Encoder, EncoderChoice, load_encoder
from support_kit.models.examples import Example, calibration_key, example_of
from support_kit.models.measuring import TARGET, TARGETS, Finding, Marked, findings, mark, menu_finding
from support_kit.models.small_model import Borrowed, SmallModel, Turns
from support_kit.progress import progress
from support_kit.text.rules import RULE_PROVIDER, RULES
from support_kit.text.sentences import fold


class CalibratedModels:
    def __init__(self, business: Business, encoder: EncoderChoice = None) -> None:
        self.business, self._encoder = business, encoder
        self.calibrated = [question for question in business.all_questions if question.name not in business.stated]

    # The providers

    @cached_property
    def encoder(self) -> Encoder | None:
        return load_encoder(self._encoder)

    @cached_property
    def model(self) -> SmallModel:
        questions = [each for each in self.business.all_questions if each not in self.business.borrowed_questions]
        recipe: type[SmallModel] = self.business.recipe or SmallModel
        return recipe(questions, self.encoder, self.business.training)

    @cached_property
    def parts(self) -> list[SmallModel]:
        """The business's own model, and the heads that it borrows. Those have no encoder, so they learn quickly."""
        questions = self.business.borrowed_questions
        rows = [row for row in self.business.training if any(question.name in row for question in questions)]
        return [part for part in (self.model, Borrowed(questions, None, rows)) if part.exists]

    @cached_property
    def turn_provider(self) -> Provider:
        return Turns([TURN], self.encoder).provider

    @property
    def model_provider(self) -> Provider:
        return together(*(part.provider for part in self.parts), self.turn_provider)

    @property
    def rule_provider(self) -> Provider:
        lent = rule_provider({question.name: RULES[question.name] for question in self.business.borrowed_questions})
        return together(lent, self.business.rules) if self.business.rules else lent

    # What they are measured on

    @cached_property
    def your_examples(self) -> list[Example]:
        """The business's calibration rows. The model knows those that it was trained on by heart, so they go."""
        if not (rows := self.business.calibration):
            return []
        trained_on = [*self.business.training, *(row for part in self.parts for row in part.training_rows())]
        learned = {fold(row["text"]) for row in trained_on}
        unseen = [row for row in rows if fold(row["text"]) not in learned]
        if not unseen:
            raise BadInput("The model was trained on these very calibration rows. Calibrate on others.")
        if left := len(rows) - len(unseen):
            log.warning("Left out of calibration, as the model was trained on them: %s of %s rows.", left, len(rows))
        return [example_of(row, self.business.all_questions) for row in unseen]

    @property
    def labelled(self) -> set[str]:
        """The questions that those label. For the others, the kit's examples stand in."""
        return {name for example in self.your_examples for name in example.labels}

    def examples_for(self, question: Question) -> list[Example]:
        if question.name in self.labelled:
            return [each for each in self.your_examples if question.name in each.labels]
        return [each for part in self.parts for each in part.unseen_examples if question.name in each.labels]

    @cached_property
    def settled(self) -> set[tuple[str, str]]:
        """The questions and examples that a rule is sure of. In the cascade, no model is asked about those."""
        marked = [row for each in self.calibrated for row in mark(self.rule_provider, [each], self.examples_for(each))]
        return {(row.question, row.row) for row in marked if row.confidence == 1}

    @cached_property
    def marked(self) -> list[Marked]:
        """The small model's answers to what the rules leave open, beside the right ones."""
        rows = mark(self.model_provider, self.calibrated, progress(self.your_examples, "Calibrating"))
        left = {question.name for question in self.calibrated} - self.labelled
        rows += [row for part in self.parts for row in part.marked() if row.question in left]
        return [row for row in rows if (row.question, row.row) not in self.settled]

    # What they earn

    def target_of(self, name: str) -> float:
        return self.business.targets.get(name, TARGETS.get(name, TARGET))

    def calibrate(self, target: float | None = None) -> list[Finding]:
        """The small model's findings at any target. With none, each question has its own."""
        found, floors = list[Finding](), self.business.floors
        for question in self.calibrated:
            aim = target or self.target_of(question.name)
            found += findings("model", question, self.marked, aim, floors)
            if question.name != "intent":
                continue
            if rough := [row for row in self.marked if row.rough]:  # many tidy rows would hide their errors
                on_rough = findings("model", question, rough, aim, floors)[0].noting("set by the rough rows")
                found[-1] = max(found[-1], on_rough, key=lambda each: each.threshold or 2.0)  # "never" is strictest
            if "menu" not in self.business.stated:
                found.append(menu_finding(self.marked, found[-1], self.target_of("menu")))
        return found

    @cached_property
    def findings(self) -> list[Finding]:
        return self.kept(self.calibrate)

    def kept(self, measure: Callable[[], list[Finding]], answers: bytes = b"") -> list[Finding]:
        """Findings stay in the cache while the goals, rules, rows, models and an LLM's `answers` stay the same."""
        business = self.business
        # Your own rules are known by what they settle.
        rules = bool(business.rules) if business.rules in (None, RULE_PROVIDER) else sorted(self.settled)
        questions = [(each.name, each.prompt, each.options) for each in self.calibrated]
        goals = json.dumps([business.targets, business.floors, list(business.stated), questions], default=str)
        rows = json.dumps([rules, business.calibration, calibration_key()], default=str)
        key = digest(goals, rows, *(part.key for part in self.parts), answers)
        stored = remembered(f"findings-{key}", lambda: [finding.model_dump() for finding in measure()])
        return [Finding.model_validate(each) for each in stored]


def together(*providers: Provider) -> Provider:
    """One provider under the last one's name. Where two answer, the later wins."""

    def ask(text: str, questions: Sequence[Question]) -> Answers:
        return {name: answer for provider in providers for name, answer in provider.ask(text, questions).items()}

    return replace(providers[-1], ask=ask)
