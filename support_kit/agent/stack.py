"""The providers and their thresholds, put together for each mode."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import ValidationError

from support_kit.agent import training as small
from support_kit.agent.agent import SupportAgent
from support_kit.agent.datasets import bundled, files_of, to_examples
from support_kit.agent.llm_calibration import mark_llm
from support_kit.agent.questions import FLOORS, FOLLOW_UPS, INTENT, STATED, TARGETS, TRIAGE
from support_kit.agent.rules import RULE_PROVIDER
from support_kit.agent.writer import llm_writer
from support_kit.base import BadInput, Frozen, explain, log
from support_kit.decide import Engine, Provider, Thresholds
from support_kit.decide.encoder import Encoder, EncoderUnavailable, load_encoder
from support_kit.decide.examples import Example
from support_kit.decide.llm_provider import llm_provider
from support_kit.decide.measuring import Finding, Marked, mark, threshold_table
from support_kit.decide.small_model import SmallModel
from support_kit.files.cache import Arrays, cached, digest
from support_kit.files.storage import PathLike, check_format, parse_json, read_text, write_text
from support_kit.llm import DEFAULT_LOCAL, LLM, from_spec
from support_kit.progress import announce, progress

FORMAT = 1
MODES = ("models", "hybrid", "llm")
OWN_ROWS_COUNT = 3  # times each, since a few hundred of yours stand beside thousands of bundled ones

Rows = Iterable[Mapping[str, Any]]


class Additions(Frozen):
    """What you add to the bundled data. It is all that a saved stack holds: the model is trained again from it."""

    intents: dict[str, str] = {}
    training: list[dict[str, Any]] = []
    calibration: list[dict[str, Any]] = []


class SupportStack:
    def __init__(
        self,
        llm: LLM | None = None,
        *,
        encoder: PathLike | Literal[False] | None = None,
        intents: Mapping[str, str] | None = None,
        training: Rows = (),
        calibration: Rows = (),
    ) -> None:
        """Nothing is loaded or trained until it is needed.

        `encoder` is a model folder, or False to do without one. `intents` adds options, as {label: meaning}.
        `training` rows join the bundled ones. `calibration` rows replace them, for the questions that they label.
        """
        self.llm, self._encoder = llm, encoder
        self.additions = Additions(
            intents=dict(intents or {}), training=list(map(dict, training)), calibration=list(map(dict, calibration))
        )
        intent = INTENT.model_copy(update={"options": {**INTENT.options, **self.additions.intents}})
        self.questions = tuple(intent if question is INTENT else question for question in TRIAGE)
        self._all_questions = (*self.questions, *FOLLOW_UPS)
        self._routing = [question for question in self._all_questions if question.name in TARGETS]
        self.check_rows(self.additions.training, "The training rows")
        self.check_rows(self.additions.calibration, "The calibration rows")

    def engine(self, mode: str = "models", thresholds: Thresholds | None = None) -> Engine:
        """`thresholds` overrides the calibrated ones, entry by entry."""
        if mode not in MODES:
            raise BadInput(f"Unknown mode {mode!r}. The modes are {', '.join(MODES)}.")
        providers = [RULE_PROVIDER, self.model_provider] if mode != "llm" else []
        if mode != "models":
            providers.append(self.llm_provider)
        chosen = self.thresholds(mode).merged(thresholds.table if thresholds else {})
        # Finding the nearest article is a search and not a decision, so all three modes share it.
        return Engine(providers, chosen, mode, self.model.matcher.similarity)

    def agent(
        self, mode: str = "models", thresholds: Thresholds | None = None, llm_writes: bool = False
    ) -> SupportAgent:
        writer = llm_writer(self._need_llm()) if llm_writes else None
        return SupportAgent(self.engine(mode, thresholds), self.questions, writer=writer)

    def thresholds(self, mode: str = "models") -> Thresholds:
        if mode == "llm":  # the LLM is taken at its word, as most agents do
            return Thresholds(defaults={"llm": 0.0})
        table = threshold_table([*self.findings, *(self.llm_findings if mode == "hybrid" else ())])
        return Thresholds(table={**table, **{name: {"model": value} for name, value in STATED.items()}})

    @cached_property
    def encoder(self) -> Encoder | None:
        try:
            return None if self._encoder is False else load_encoder(self._encoder)
        except EncoderUnavailable as error:
            log.warning("%s Going on with n-grams alone, on thresholds calibrated for that.", error)
            return None

    @cached_property
    def model(self) -> SmallModel:
        reader = small.store_reader(self.encoder)

        def train() -> Arrays:
            announce("Training the small model. This happens once and takes about a minute.")
            own = list(to_examples(self.additions.training * OWN_ROWS_COUNT))
            examples, kept = [*bundled("training"), *own], {}
            if own and not any(example.passage for example in own):  # articles are slow to read, and none is new
                examples = [example for example in examples if not example.passage]
                kept = SupportStack(encoder=self._encoder).model.classifiers["passages"].to_arrays("passages.")
            return small.train(reader, self._all_questions, examples).to_arrays() | kept

        return SmallModel.from_arrays(reader, cached(f"model-{self._model_key}", train), small.GATES)

    @property
    def model_provider(self) -> Provider:
        return small.model_provider(self.model)

    @property
    def llm_provider(self) -> Provider:
        return llm_provider(self._need_llm())

    @cached_property
    def calibration_examples(self) -> list[Example]:
        own = list(to_examples(self.additions.calibration))
        kept = [
            e._replace(labels={k: v for k, v in e.labels.items() if k not in self._recalibrated})
            for e in bundled("calibration")
        ]
        return own + kept

    @cached_property
    def marked(self) -> list[Marked]:
        """The small model's answers on the calibration set, beside the right ones."""
        key = digest(self._model_key, *(path.read_bytes() for path in files_of("calibration")))
        rows = _remembered(f"marked-{key}", lambda: self._mark(bundled("calibration")))
        own = self._mark(list(to_examples(self.additions.calibration)))
        return own + [row for row in map(Marked._make, rows) if row.question not in self._recalibrated]

    @cached_property
    def findings(self) -> list[Finding]:
        return self._findings("model", self._model_key, lambda: self.marked)

    @cached_property
    def llm_findings(self) -> list[Finding]:
        identity = self._need_llm().identity
        return self._findings("llm", identity and digest(identity, repr(self._routing)), self._mark_llm)

    def calibrated_on(self, rows: Rows) -> Self:
        """The same stack, with its thresholds taken from these rows."""
        own = self.additions
        rows = list(rows) or own.calibration
        return type(self)(self.llm, encoder=self._encoder, intents=own.intents, training=own.training, calibration=rows)

    def calibrate(self, target: float | None = None) -> list[Finding]:
        """Findings at any target, for the questions that your calibration rows label, or for all if you gave none."""
        questions = [q for q in self._routing if q.name in self._recalibrated or not self.additions.calibration]
        found = small.calibrate("model", questions, self.marked, target)
        return found + small.calibrate("llm", questions, self._mark_llm(), target) if self.llm else found

    def check_rows(self, rows: Rows, where: PathLike) -> None:
        """A label that the question does not have would count as the model's mistake, or be learned as a new answer."""
        for number, row in enumerate(rows, start=1):
            if not isinstance(row.get("text"), str):
                raise BadInput(f'{where}, labelled row {number}: has no "text".')
            for q in self._all_questions:
                if q.name in row and row[q.name] not in q.values:
                    known = ", ".join(map(str, q.values))
                    raise BadInput(f"{where}, labelled row {number}: unknown {q.name} {row[q.name]!r}. Known: {known}.")

    def save(self, path: PathLike) -> None:
        write_text(path, json.dumps({"format": FORMAT, **self.additions.model_dump()}, ensure_ascii=False, indent=1))

    @classmethod
    def load(cls, path: PathLike, llm: LLM | None = None, encoder: PathLike | Literal[False] | None = None) -> Self:
        document = parse_json(read_text(path), str(path))
        check_format(document, "stack", FORMAT, path)
        if "training" not in document:
            raise BadInput(f'{path}: not a stack file (it has no "training").')
        try:
            return cls(llm, encoder=encoder, **dict(Additions.model_validate(document)))
        except ValidationError as error:
            raise BadInput(f"{path}: {explain(error)}") from None
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def __repr__(self) -> str:
        return f"<SupportStack: rules, small model{f', {self.llm.name}' if self.llm else ''}>"

    def _need_llm(self) -> LLM:
        if self.llm is None:
            raise BadInput('This needs an LLM. Make the stack with one: SupportStack(from_spec("recorded")).')
        return self.llm

    def _mark(self, examples: Sequence[Example]) -> list[Marked]:
        return mark(self.model_provider, self._routing, progress(examples, "Calibrating"))

    @cached_property
    def _recalibrated(self) -> set[str]:
        """The questions that your own calibration rows label."""
        return {name for example in to_examples(self.additions.calibration) for name in example.labels}

    def _mark_llm(self) -> list[Marked]:
        llm = self._need_llm()
        if llm.identity == f"local:{DEFAULT_LOCAL}" and self.additions == Additions():
            llm = from_spec("recorded")  # this very model's answers to the calibration set are in the recording
        return mark_llm(llm_provider(llm), self._routing, self.questions, self.calibration_examples)

    @cached_property
    def _model_key(self) -> str:
        shape = [(question.name, question.kind, question.yes_if) for question in self._all_questions]
        data = [path.read_bytes() for path in files_of("training")]
        return digest(
            small.recipe(self.encoder), repr(shape), json.dumps(self.additions.training * OWN_ROWS_COUNT), *data
        )

    @cached_property
    def _calibration_key(self) -> str:
        return digest(json.dumps(self.additions.calibration), *(path.read_bytes() for path in files_of("calibration")))

    def _findings(self, provider: str, key: str, measure: Callable[[], Sequence[Marked]]) -> list[Finding]:
        if not key:
            return small.calibrate(provider, self._routing, measure())

        def find() -> list[dict[str, Any]]:
            marked = measure()
            found = [finding.model_dump() for finding in small.calibrate(provider, self._routing, marked)]
            if not marked:
                raise _NotKept(found)  # a server that is down today should not be distrusted for ever
            return found

        try:
            rows = _remembered(f"findings-{digest(key, self._calibration_key, repr((TARGETS, FLOORS)))}", find)
        except _NotKept as unkept:
            rows = unkept.args[0]
        return [Finding.model_validate(row) for row in rows]


class _NotKept(Exception):
    pass


def _remembered(name: str, build: Callable[[], Sequence[Any]]) -> list[Any]:
    stored = cached(name, lambda: {"json": np.frombuffer(json.dumps(build()).encode(), dtype=np.uint8)})
    return list(json.loads(stored["json"].tobytes()))
