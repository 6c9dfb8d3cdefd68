"""The providers and their thresholds, put together for each mode. Here alone, Cobalt Market is the default."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from support_kit.agent import desk
from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.labels import labelled_rows
from support_kit.agent.ledger import Ledger
from support_kit.agent.tool_loop import ToolAgent
from support_kit.base import BadInput, Frozen, log, naming
from support_kit.cobalt.business import COBALT
from support_kit.decide import Engine, Provider, Thresholds
from support_kit.decide.llm_provider import llm_provider
from support_kit.files import storage
from support_kit.files.storage import PathLike
from support_kit.llm import LLM, Replay
from support_kit.models.calibrated import CalibratedModels
from support_kit.models.encoder import EncoderChoice
from support_kit.models.examples import Row
from support_kit.models.features import Reader
from support_kit.models.llm_calibration import measure, measure_live, recording_of
from support_kit.models.measuring import Finding, threshold_table
from support_kit.text.writer import llm_writer

CASCADES = ("models", "hybrid", "llm")
MODES = (*CASCADES, "tools")
STATED = {"turn": 0.25}  # set by hand, for every business
NEVER_ACCEPTED = "Your calibration rows replace the business's, and with them %s is never accepted (%s)."
NO_THRESHOLD_YET = (
    "%s has no threshold yet, so its answers are not accepted. "
    "To get one, run `support-kit calibrate` with the same --llm, or stack.calibrate_llm()."
)


@dataclass(frozen=True, repr=False)
class SupportAgent(Agent):
    """An agent for Cobalt Market, unless it is given another business."""

    business: Business = COBALT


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


class SupportStack(CalibratedModels):
    def __init__(
        self,
        llm: LLM | None = None,
        *,
        encoder: EncoderChoice = None,
        intents: Mapping[str, str] | None = None,
        training: Iterable[Row] = (),
        calibration: Iterable[Row] = (),
        business: Business | None = None,
    ) -> None:
        """Nothing is loaded or trained until it is needed.

        `encoder` is a model folder, or False to do without one. `intents` adds options, as {label: meaning}.
        `training` rows join the business's. `calibration` rows replace them, for the questions that they label.
        """
        business, added = business or COBALT, dict(intents or {})
        business = business.replacing(intents={**business.intents, **added})
        training = labelled_rows(training, business.all_questions, "The training rows", business.not_labels)
        calibration = labelled_rows(calibration, business.all_questions, "The calibration rows", business.not_labels)
        self.additions = Additions(business=business.name, intents=added, training=training, calibration=calibration)
        self._replaced = {name for row in calibration for name in row} - {"text"}
        kept = [{name: row[name] for name in row if name not in self._replaced} for row in business.calibration]
        business = business.replacing(training=(*business.training, *training), calibration=(*calibration, *kept))
        super().__init__(business, encoder)
        self.llm = llm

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
        providers = [self.turn_provider] if mode == "llm" else [self.rule_provider, self.model_provider]
        if mode != "models":
            providers.append(self.llm_provider)
        chosen = self.thresholds(mode).merged(thresholds.table if thresholds else {})
        # Finding the nearest article is a search and not a decision, so all modes share it.
        similarity = self.model.matcher.similarity if self.model.exists else None
        return Engine(providers, chosen, mode, similarity, Reader(self.encoder).meaning if self.encoder else None)

    def thresholds(self, mode: str = "models") -> Thresholds:
        stated = {name: {"model": value} for name, value in {**STATED, **self.business.stated}.items()}
        if mode == "llm":  # the LLM is taken at its word, as most agents do
            return Thresholds(table=stated, defaults={"llm": 0.0})
        for finding in self.findings:
            if finding.threshold is None and finding.question.partition(".")[0] in self._replaced:
                log.warning(NEVER_ACCEPTED, finding.question, finding.note)
        table = threshold_table([*self.findings, *(self.llm_findings if mode == "hybrid" else ())])
        return Thresholds(table={**table, **stated})

    @property
    def llm_provider(self) -> Provider:
        return llm_provider(self._need_llm())

    @cached_property
    def llm_findings(self) -> list[Finding]:
        """This makes no call. A replay calibrates by itself, and a live LLM has no findings until `calibrate_llm`."""
        llm = self._need_llm()
        path = recording_of(llm)
        found = self.kept(lambda: measure(self, Replay(path)), path.read_bytes()) if path.exists() else []
        if isinstance(llm, Replay) or any(finding.answers for finding in found):
            return found
        log.warning(NO_THRESHOLD_YET, llm.name)
        return []

    def calibrate_llm(self, target: float | None = None) -> list[Finding]:
        """Measure the LLM, so that `hybrid` can trust it where it is good. It first says how many calls that takes."""
        llm = self._need_llm()
        vars(self).pop("llm_findings", None)  # they are out of date after this
        return measure(self, llm, target) if isinstance(llm, Replay) else measure_live(self, llm, target)

    def save(self, path: PathLike) -> None:
        storage.write_file(path, json.dumps(self.additions.model_dump(), ensure_ascii=False, indent=1))

    @classmethod
    def load(
        cls, path: PathLike, llm: LLM | None = None, encoder: EncoderChoice = None, business: Business | None = None
    ) -> Self:
        saved = storage.load(Additions, path, needs=("format", "training"))
        if saved.business != (business or COBALT).name:
            raise BadInput(f"{path}: adds to {saved.business}. Load it with that business.")
        with naming(path):
            stack = cls(llm, encoder=encoder, business=business, **saved.model_dump(exclude={"format", "business"}))
        stack.additions = saved.replacing(format=stack.additions.format)  # its rows may hold notes, which `save` keeps
        return stack

    def _need_llm(self) -> LLM:
        if self.llm is None:
            raise BadInput('This needs an LLM. Make the stack with one: SupportStack(from_spec("recorded")).')
        return self.llm

    def __repr__(self) -> str:
        return f"<SupportStack: rules, small model{f', {self.llm.name}' if self.llm else ''}>"
