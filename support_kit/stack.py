"""The providers and their thresholds, put together for each mode."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, Self

from support_kit.agent import desk
from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.labels import added_rows
from support_kit.agent.ledger import Ledger
from support_kit.agent.tool_loop import ToolAgent
from support_kit.base import BadInput, log
from support_kit.cobalt.business import COBALT
from support_kit.decide import Candidate, Engine, Provider, Question, Thresholds, rule_provider
from support_kit.decide.engine import Answers, Similarity
from support_kit.decide.llm_provider import llm_provider
from support_kit.files.cache import digest
from support_kit.files.storage import PathLike
from support_kit.llm import DEFAULT_LOCAL, LLM, from_spec
from support_kit.models.additions import Additions
from support_kit.models.bundled import Borrowed
from support_kit.models.encoder import Encoder, EncoderUnavailable, load_encoder
from support_kit.models.examples import Example
from support_kit.models.goals import Goals
from support_kit.models.llm_calibration import Cascade, measure_llm
from support_kit.models.measuring import Finding, Marked, mark, not_settled, threshold_table
from support_kit.models.recipe import Recipe, Rows
from support_kit.models.small_model import SmallModel
from support_kit.models.trained import Trained
from support_kit.models.turns import turn_provider
from support_kit.text.rules import RULE_PROVIDER, RULES
from support_kit.text.writer import llm_writer

CASCADES = ("models", "hybrid", "llm")
MODES = (*CASCADES, "tools")

EncoderChoice = PathLike | Literal[False] | None


@dataclass(frozen=True, repr=False)
class SupportAgent(Agent):
    """An agent for Cobalt Market, unless it is given another business."""

    business: Business = COBALT

    @property
    def find_orders(self) -> Callable[[str, str, str], Sequence[Candidate]]:
        return self.business.find_candidates

    def replacing(self, **stages: Any) -> Self:
        if "find_orders" in stages:
            stages["find_candidates"] = stages.pop("find_orders")
        return super().replacing(**stages)


class Desk(desk.Desk):
    def __init__(self, world: Ledger, business: Business | None = None) -> None:
        """Cobalt Market's, unless it is given another business."""
        super().__init__(world, business or COBALT)


class SupportStack:
    def __init__(
        self,
        llm: LLM | None = None,
        *,
        encoder: EncoderChoice = None,
        intents: Mapping[str, str] | None = None,
        training: Rows = (),
        calibration: Rows = (),
        business: Business | None = None,
    ) -> None:
        """Nothing is loaded or trained until it is needed. With no `business`, it is Cobalt Market.

        `encoder` is a model folder, or False to do without one. `intents` adds options, as {label: meaning}.
        `training` rows join the business's. `calibration` rows replace them, for the questions that they label.
        """
        self.llm, self._encoder = llm, encoder
        self.business: Business = business or COBALT
        intent, *others = self.business.all_questions
        intent = intent.model_copy(update={"options": {**intent.options, **(intents or {})}})
        self.questions = (intent, *self.business.triage[1:])
        self.all_questions = (intent, *others)
        self.goals = Goals(self.business, self.all_questions)
        self.additions = Additions(
            intents=dict(intents or {}),
            training=self.check_rows(training, "The training rows"),
            calibration=self.check_rows(calibration, "The calibration rows"),
        )

    def engine(self, mode: str = "models", thresholds: Thresholds | None = None) -> Engine:
        """`thresholds` overrides the calibrated ones, entry by entry."""
        if mode == "tools":
            raise BadInput('In mode tools the LLM decides without a cascade. Use stack.agent("tools").')
        if mode not in MODES:
            raise BadInput(f"Unknown mode {mode!r}. The modes are {', '.join(MODES)}.")
        providers = [self.rule_provider, self.model_provider] if mode != "llm" else [turn_provider(self.encoder)]
        if mode != "models":
            providers.append(self.llm_provider)
        chosen = self.thresholds(mode).merged(thresholds.table if thresholds else {})
        return Engine(providers, chosen, mode, self._similarity, self.encoder and partial(_embed, self.encoder))

    def agent(self, mode: str = "models", thresholds: Thresholds | None = None, llm_writes: bool = False) -> Agent:
        if mode == "tools":
            engine = replace(self.engine("models", thresholds), mode=mode)  # for the guards and the kind of turn
            business = self.business.replacing(intents=self.questions[0].options)
            return ToolAgent(engine, business, llm=self._need_llm(), described=business.all_tools)
        writer = llm_writer(self._need_llm()) if llm_writes else None
        business = self.business.replacing(intents=self.questions[0].options)
        return SupportAgent(self.engine(mode, thresholds), business, writer)

    def thresholds(self, mode: str = "models") -> Thresholds:
        stated = {name: {"model": value} for name, value in {"turn": 0.25, **self.goals.stated}.items()}
        if mode == "llm":  # the LLM is taken at its word, as most agents do
            return Thresholds(table=stated, defaults={"llm": 0.0})
        table = threshold_table([*self.findings, *(self.llm_findings if mode == "hybrid" else ())])
        return Thresholds(table={**table, **stated})

    @cached_property
    def encoder(self) -> Encoder | None:
        try:
            return None if self._encoder is False else load_encoder(self._encoder)
        except EncoderUnavailable as error:
            log.warning("%s Going on with n-grams alone, on thresholds calibrated for that.", error)
            return None

    @property
    def model(self) -> SmallModel:
        if not self._own.exists:
            raise BadInput(f"{self.business.name} has no model yet: it needs training rows of two intents or more.")
        return self._own.model

    @property
    def rule_provider(self) -> Provider:
        lent = rule_provider({question.name: RULES[question.name] for question in self.business.borrowed_questions})
        own = self.business.rules
        return own if own and not self.business.borrowed_questions else _joined(own or lent, [lent, own or lent])

    @property
    def model_provider(self) -> Provider:
        parts = [replace(part.provider, ask=partial(_ask_about, part.provider, part.questions)) for part in self._parts]
        parts.append(turn_provider(self.encoder))
        return _joined(parts[0], parts)

    @property
    def llm_provider(self) -> Provider:
        return llm_provider(self._need_llm())

    @cached_property
    def calibration_examples(self) -> list[Example]:
        return [example for part in self._parts for example in part.calibration_examples]

    @cached_property
    def marked(self) -> list[Marked]:
        """The small model's answers to what the rules leave of the calibration set, beside the right ones."""
        wanted = self.goals.calibrated
        rows = [row for part in self._parts for row in part.marked([q for q in part.questions if q in wanted])]
        return not_settled(rows, self._by_rules)

    @cached_property
    def findings(self) -> list[Finding]:
        return self.goals.kept_findings(self._key, lambda: (self.goals.findings("model", self.marked), True))

    @cached_property
    def llm_findings(self) -> list[Finding]:
        if not (identity := self._need_llm().identity):
            return self._measure_llm()[0]
        return self.goals.kept_findings(digest(identity, repr(self.goals.calibrated), self._key), self._measure_llm)

    def calibrated_on(self, rows: Rows) -> Self:
        """The same stack, with its thresholds taken from these rows."""
        own = {**dict(self.additions), "calibration": list(rows) or self.additions.calibration}
        return type(self)(self.llm, encoder=self._encoder, business=self.business, **own)

    def calibrate(self, target: float | None = None) -> list[Finding]:
        """Findings at any target, for the questions that your calibration rows label, or for all if you gave none."""
        found = self.goals.findings("model", self.marked, target)
        found += self._measure_llm(target)[0] if self.llm else []
        wanted = self._recalibrated if self.additions.calibration else self.goals.targets
        return [finding for finding in found if finding.question.partition(".")[0] in wanted]

    def check_rows(self, rows: Rows, where: PathLike) -> list[dict[str, Any]]:
        """A label that the question does not have would count as the model's mistake, or be learned as a new answer."""
        return added_rows(self.business, self.all_questions, rows, str(where))

    def save(self, path: PathLike) -> None:
        self.additions.save(path, _owner(self.business))

    @classmethod
    def load(
        cls, path: PathLike, llm: LLM | None = None, encoder: EncoderChoice = None, business: Business | None = None
    ) -> Self:
        additions = Additions.load(path, _owner(business))
        try:
            return cls(llm, encoder=encoder, business=business, **dict(additions))
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def __repr__(self) -> str:
        return f"<SupportStack: rules, small model{f', {self.llm.name}' if self.llm else ''}>"

    @property
    def _similarity(self) -> Similarity | None:
        """Finding the nearest article is a search and not a decision, so all modes share it."""
        return self.model.matcher.similarity if self._own.exists else None

    def _need_llm(self) -> LLM:
        if self.llm is None:
            raise BadInput('This needs an LLM. Make the stack with one: SupportStack(from_spec("recorded")).')
        return self.llm

    def _measure_llm(self, target: float | None = None) -> tuple[list[Finding], bool]:
        llm = self._need_llm()
        as_bundled = self.additions == Additions() and not _owner(self.business) and self.encoder
        if llm.identity == f"local:{DEFAULT_LOCAL}" and as_bundled:
            llm = from_spec("recorded")  # this very model's answers to the calibration set are in the recording
        before = self.goals.findings("model", self.marked, target)
        cascade = Cascade(self.calibration_examples, self._by_rules, self.marked, before)
        return measure_llm(llm, cascade, self.goals, self.questions, target)

    @cached_property
    def _by_rules(self) -> list[Marked]:
        return mark(self.rule_provider, self.goals.calibrated, self.calibration_examples)

    @cached_property
    def _key(self) -> str:
        """Tells these rules, this model and these rows from any others. Your own rules are known by their answers."""
        rules = "the kit's" if self.business.rules is RULE_PROVIDER else repr(self._by_rules)
        return digest(rules, *(part.key for part in self._parts))

    @cached_property
    def _recalibrated(self) -> set[str]:
        """The questions that the added calibration rows label."""
        examples = self._own.recipe.examples(self.additions.calibration, self.all_questions)
        return {name for example in examples for name in example.labels}

    @cached_property
    def _own(self) -> Trained:
        own = [question for question in self.all_questions if question not in self.business.borrowed_questions]
        return Trained(self.business.recipe or Recipe(), own, self.encoder, *self._rows())

    @cached_property
    def _parts(self) -> list[Trained]:
        """The business's own model, and the heads that it borrows."""
        parts = [self._own] if self._own.exists else []
        if borrowed := self.business.borrowed_questions:
            rows = ([row for row in split if any(q.name in row for q in borrowed)] for split in self._rows())
            parts.append(Trained(Borrowed(), borrowed, None, *rows))
        return parts

    def _rows(self) -> tuple[Rows, Rows]:
        replaced = {name for row in self.additions.calibration for name in row} - {"text"}
        kept = [{name: row[name] for name in row if name not in replaced} for row in self.business.calibration]
        return [*self.business.training, *self.additions.training], [*self.additions.calibration, *kept]


def _embed(encoder: Encoder, text: str) -> Any:
    return encoder.encode(text).vector


def _owner(business: Business | None) -> str | None:
    return business.name if business and business.name != "Cobalt Market" else None


def _joined(first: Provider, providers: Sequence[Provider]) -> Provider:
    """One provider under the name of `first`. Where two answer the same question, the later one wins."""
    return replace(first, ask=partial(_ask_all, providers))


def _ask_all(providers: Sequence[Provider], text: str, questions: Sequence[Question]) -> Answers:
    return {name: answer for provider in providers for name, answer in provider.ask(text, questions).items()}


def _ask_about(provider: Provider, known: Sequence[Question], text: str, questions: Sequence[Question]) -> Answers:
    names = {question.name for question in known}
    return provider.ask(text, [question for question in questions if question.name in names])
