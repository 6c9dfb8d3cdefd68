"""The providers and their thresholds, put together for each mode."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, cast

from support_kit.agent import desk
from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.labels import added_rows
from support_kit.agent.ledger import Ledger
from support_kit.agent.tool_loop import ToolAgent
from support_kit.base import BadInput, Frozen, cache_folder, log
from support_kit.cobalt.business import COBALT
from support_kit.decide import Candidate, Engine, Provider, Question, Thresholds, rule_provider
from support_kit.decide.engine import Answers
from support_kit.decide.llm_provider import llm_provider
from support_kit.files import storage
from support_kit.files.cache import digest, remembered
from support_kit.files.storage import PathLike, write_text
from support_kit.llm import DEFAULT_LOCAL, LLM, RECORDING, Recorder, Replay
from support_kit.models.encoder import Encoder, EncoderChoice, load_encoder
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.llm_calibration import Exam, hardest
from support_kit.models.measuring import Finding, Marked, calibrate, mark, not_settled, target_of, threshold_table
from support_kit.models.recipe import Borrowed, Recipe, Rows
from support_kit.models.small_model import SmallModel
from support_kit.models.trained import Trained
from support_kit.models.turns import turn_provider
from support_kit.progress import announce
from support_kit.text.rules import RULE_PROVIDER, RULES
from support_kit.text.writer import llm_writer

CASCADES = ("models", "hybrid", "llm")
MODES = (*CASCADES, "tools")
STATED = {"turn": 0.25}  # set by hand, for every business
NO_THRESHOLD_YET = (
    "%s has no threshold yet, so its answers are not accepted. "
    "To get one, run `support-kit calibrate` with the same --llm, or stack.calibrate_llm()."
)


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


class Additions(Frozen, title="stack"):
    """What you add to a business. It is all that a stack file holds: the model is trained again from it."""

    format: int = 2  # version 1 has no `business`, and is Cobalt Market's
    business: str = COBALT.name
    intents: dict[str, str] = {}
    training: list[dict[str, Any]] = []
    calibration: list[dict[str, Any]] = []

    def added_to(self, business: Business) -> Business:
        replaced = {name for row in self.calibration for name in row} - {"text"}
        kept = [{name: row[name] for name in row if name not in replaced} for row in business.calibration]
        return business.replacing(
            intents={**business.intents, **self.intents},
            training=(*business.training, *self.training),
            calibration=(*self.calibration, *kept),
        )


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
        self.llm, self._encoder, self._given = llm, encoder, business or COBALT
        self.business = self._given.replacing(intents={**self._given.intents, **(intents or {})})
        self.questions, self.all_questions = self.business.triage, self.business.all_questions
        self.additions = Additions(
            business=self.business.name,
            intents=dict(intents or {}),
            training=self.check_rows(training, "The training rows"),
            calibration=self.check_rows(calibration, "The calibration rows"),
        )
        self.business = self.additions.added_to(self._given)
        self._calibrated = [question for question in self.all_questions if question.name not in self.business.stated]

    def agent(self, mode: str = "models", thresholds: Thresholds | None = None, llm_writes: bool = False) -> Agent:
        if mode == "tools":
            engine = replace(self.engine("models", thresholds), mode=mode)  # for the guards and the kind of turn
            return ToolAgent(engine, self.business, llm=self._need_llm(), described=self.business.all_tools)
        writer = llm_writer(self._need_llm()) if llm_writes else None
        return SupportAgent(self.engine(mode, thresholds), self.business, writer)

    def engine(self, mode: str = "models", thresholds: Thresholds | None = None) -> Engine:
        """`thresholds` overrides the calibrated ones, entry by entry."""
        if mode not in CASCADES:
            raise BadInput(f"There is no engine for mode {mode!r}. The modes are {', '.join(MODES)}; tools has none.")
        providers = [turn_provider(self.encoder)] if mode == "llm" else [self.rule_provider, self.model_provider]
        if mode != "models":
            providers.append(self.llm_provider)
        chosen = self.thresholds(mode).merged(thresholds.table if thresholds else {})
        # Finding the nearest article is a search and not a decision, so all modes share it.
        similarity = self.model.matcher.similarity if self._own.exists else None
        return Engine(providers, chosen, mode, similarity, self.encoder and Reader(self.encoder).meaning)

    def thresholds(self, mode: str = "models") -> Thresholds:
        stated = {name: {"model": value} for name, value in {**STATED, **self.business.stated}.items()}
        if mode == "llm":  # the LLM is taken at its word, as most agents do
            return Thresholds(table=stated, defaults={"llm": 0.0})
        table = threshold_table([*self.findings, *(self.llm_findings if mode == "hybrid" else ())])
        return Thresholds(table={**table, **stated})

    @cached_property
    def encoder(self) -> Encoder | None:
        return load_encoder(self._encoder)

    @property
    def model(self) -> SmallModel:
        if not self._own.exists:
            raise BadInput(f"{self.business.name} has no model yet: it needs training rows of two intents or more.")
        return self._own.model

    @property
    def rule_provider(self) -> Provider:
        """The business's own rules come after those that it borrows, so they win."""
        lent = rule_provider({question.name: RULES[question.name] for question in self.business.borrowed_questions})
        own = self.business.rules or lent
        return replace(own, ask=partial(_ask_all, [lent, own])) if self.business.borrowed_questions else own

    @property
    def model_provider(self) -> Provider:
        parts = [replace(part.provider, ask=partial(_ask_about, part.provider, part.questions)) for part in self._parts]
        parts.append(turn_provider(self.encoder))
        return replace(parts[0], ask=partial(_ask_all, parts))

    @property
    def llm_provider(self) -> Provider:
        return llm_provider(self._need_llm())

    @cached_property
    def calibration_examples(self) -> list[Example]:
        return [example for part in self._parts for example in part.calibration_examples]

    @cached_property
    def left_out(self) -> int:
        """How many calibration rows were trained on, and so are not used."""
        count = max((len(part.left_out) for part in self._parts), default=0)
        if count and count == len(self.business.calibration):
            raise BadInput("The model was trained on these very calibration rows. Calibrate on others.")
        if count:
            log.warning("Left out of calibration, because the model was trained on them: %s rows.", count)
        return count

    @cached_property
    def marked(self) -> list[Marked]:
        """The small model's answers to what the rules leave of the calibration set, beside the right ones."""
        _ = self.left_out
        rows = [
            row for part in self._parts for row in part.marked([q for q in part.questions if q in self._calibrated])
        ]
        return not_settled(rows, self._by_rules)

    @cached_property
    def findings(self) -> list[Finding]:
        return _kept(self._key, lambda: self._calibrate(None))

    def calibrate(self, target: float | None = None) -> list[Finding]:
        """The small model's findings at any target, for the questions that your rows label, or else for all."""
        return self._of_your_rows(self._calibrate(target))

    def calibrated_on(self, rows: Rows) -> Self:
        """The same stack, with its thresholds taken from these rows."""
        intents, training, calibration = self.additions.intents, self.additions.training, self.additions.calibration
        given = {"intents": intents, "training": training, "calibration": list(rows) or calibration}
        return type(self)(self.llm, encoder=self._encoder, business=self._given, **cast(Any, given))

    @cached_property
    def llm_findings(self) -> list[Finding]:
        """From answers that cost nothing: a recording's, or those that `calibrate_llm` has kept."""
        llm = self._need_llm()
        if isinstance(llm, Replay):
            replay = llm
        elif isinstance(llm, Recorder):
            replay = Replay(llm.table.path)
        elif llm.identity and _answers_of(llm).exists():
            replay = Replay(_answers_of(llm))
        elif llm.identity == f"local:{DEFAULT_LOCAL}" and self._given is COBALT:
            replay = Replay(RECORDING)  # this very model's answers come with the kit
        else:
            replay = None
        found = []
        if replay:
            key = replay.identity and digest(replay.identity, repr(self._calibrated), self._key)
            found = _kept(key, lambda: self._exam(None).findings(replay))
        if replay is llm or any(finding.answers for finding in found):
            return found
        log.warning(NO_THRESHOLD_YET, llm.name)
        return []

    def llm_calls(self, target: float | None = None) -> int:
        """How many calls `calibrate_llm` makes, if every answer can be read and none has been kept."""
        return self._exam(target).calls(self._need_llm())

    def calibrate_llm(self, target: float | None = None) -> list[Finding]:
        """Measure the LLM, so that `hybrid` can trust it where it is good. No answer is paid for twice."""
        llm, exam = self._need_llm(), self._exam(target)
        if isinstance(llm, Replay):
            return self._of_your_rows(exam.findings(llm))
        announce(f"Calibrating {llm.name} takes {exam.calls(llm)} calls, less those whose answers are kept already.")
        cache_folder().mkdir(parents=True, exist_ok=True)
        with llm if isinstance(llm, Recorder) else Recorder(llm, _answers_of(llm)) as recorder:
            found = exam.findings(recorder)
        if recorder is not llm and not (llm.identity and any(finding.answers for finding in found)):
            _answers_of(llm).unlink()  # rubbish must not be replayed once the server has been put right
        self.llm_findings = self._exam(None).findings(recorder.table)
        return self._of_your_rows(found)

    def check_rows(self, rows: Rows, where: PathLike) -> list[dict[str, Any]]:
        """A label that the question does not have would count as the model's mistake, or be learned as a new answer."""
        return added_rows(self.business, self.all_questions, rows, str(where))

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps(self.additions.model_dump(), ensure_ascii=False, indent=1))

    @classmethod
    def load(
        cls, path: PathLike, llm: LLM | None = None, encoder: EncoderChoice = None, business: Business | None = None
    ) -> Self:
        saved = storage.load(Additions, path, needs=("format", "training"))
        if saved.business != (business or COBALT).name:
            raise BadInput(f"{path}: adds to {saved.business}. Load it with that business.")
        try:
            return cls(llm, encoder=encoder, business=business, **saved.model_dump(exclude={"format", "business"}))
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def __repr__(self) -> str:
        return f"<SupportStack: rules, small model{f', {self.llm.name}' if self.llm else ''}>"

    def _need_llm(self) -> LLM:
        if self.llm is None:
            raise BadInput('This needs an LLM. Make the stack with one: SupportStack(from_spec("recorded")).')
        return self.llm

    def _calibrate(self, target: float | None) -> list[Finding]:
        return [
            each for question in self._calibrated for each in calibrate(self.business, question, self.marked, target)
        ]

    def _of_your_rows(self, found: list[Finding]) -> list[Finding]:
        rows = self.additions.calibration
        labelled = {name for example in self._own.recipe.examples(rows, self.all_questions) for name in example.labels}
        labelled |= {"menu"} if "intent" in labelled else set()
        return [finding for finding in found if not rows or finding.question.partition(".")[0] in labelled]

    def _exam(self, target: float | None) -> Exam:
        examples, samples = self.calibration_examples, []
        for question in self._calibrated:
            aim = target or target_of(self.business, question.name)
            samples.append((question, hardest(question.name, examples, self._by_rules, self.marked, aim)))
        return Exam(self.business, examples, samples, target)

    @cached_property
    def _by_rules(self) -> list[Marked]:
        return mark(self.rule_provider, self._calibrated, self.calibration_examples)

    @cached_property
    def _key(self) -> str:
        """Tells these goals, rules, models and rows from any others. Your own rules are known by their answers."""
        rules = "the kit's" if self.business.rules is RULE_PROVIDER else repr(self._by_rules)
        goals = repr((self.business.targets, self.business.floors, [question.name for question in self._calibrated]))
        return digest(rules, goals, str("menu" in self.business.stated), *(part.key for part in self._parts))

    @cached_property
    def _own(self) -> Trained:
        business = self.business
        own = [question for question in self.all_questions if question not in business.borrowed_questions]
        return Trained(business.recipe or Recipe(), own, self.encoder, business.training, business.calibration)

    @cached_property
    def _parts(self) -> list[Trained]:
        """The business's own model, and the heads that it borrows."""
        parts = [self._own] if self._own.exists else []
        if borrowed := self.business.borrowed_questions:
            splits = (self.business.training, self.business.calibration)
            rows = [[row for row in split if any(q.name in row for q in borrowed)] for split in splits]
            parts.append(Trained(Borrowed(), borrowed, None, *rows))
        return parts


def _kept(key: str, measure: Callable[[], list[Finding]]) -> list[Finding]:
    """From the cache, if there is a key and it has been measured before."""
    if not key:
        return measure()
    rows = remembered(f"findings-{key}", lambda: [finding.model_dump() for finding in measure()])
    return [Finding.model_validate(row) for row in rows]


def _answers_of(llm: LLM) -> Path:
    return cache_folder() / f"answers-{digest(llm.identity or llm.name)}.jsonl.gz"


def _ask_all(providers: Sequence[Provider], text: str, questions: Sequence[Question]) -> Answers:
    return {name: answer for provider in providers for name, answer in provider.ask(text, questions).items()}


def _ask_about(provider: Provider, known: Sequence[Question], text: str, questions: Sequence[Question]) -> Answers:
    names = {question.name for question in known}
    return provider.ask(text, [question for question in questions if question.name in names])
