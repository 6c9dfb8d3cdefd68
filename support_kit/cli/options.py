"""The flags that commands share, and the business, records and agent that they describe."""

import runpy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter, validators
from cyclopts.types import ExistingFile

from support_kit import BadInput, Business, SupportStack, Thresholds, Ticket, World, load_scenarios, load_tickets
from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.base import SCENARIOS, describe
from support_kit.cobalt.business import COBALT
from support_kit.evaluate.mistakes import misspelt
from support_kit.files.storage import PathLike
from support_kit.llm import LLM, Recorder, Replay, from_spec
from support_kit.terminal import warn


def flag(metavar: str | None, purpose: str, **more: Any) -> Parameter:
    return Parameter(metavar=metavar, help=purpose, **more)


Text = str | None
Mode = Literal["models", "hybrid", "llm", "tools"]
SHARE, POSITIVE = validators.Number(gt=0, lt=1), validators.Number(gt=0)

Json = Annotated[bool, flag(None, "print JSON, one object a line")]
Columns = Annotated[Sequence[str], flag("FIELD=NAME", "which column holds a field, such as message=Body")]
Customer = Annotated[Text, flag("ID", "who is signed in, for a file with no customer column")]
Encoder = Annotated[Text, flag("DIR", "a folder with model.onnx and tokenizer.json, or none for n-grams alone")]
Plugin = Annotated[ExistingFile | None, flag("FILE", "a Python file whose extend(agent) returns your agent")]
StoreFile = Annotated[Text, flag("FILE", "a store file; default: Cobalt Market")]
NoBrowser = Annotated[bool, flag(None, "print the address, and do not open it")]


def columns_of(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise BadInput(f"--column takes FIELD=NAME, such as message=Body, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def at_most_one(**flags: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]
    if len(given) > 1:
        raise BadInput(f"{given[0]} does not go with {given[1]}.")


def keep_apart(outputs: Sequence[PathLike | None], inputs: Sequence[PathLike | None]) -> None:
    """No output may replace an input, a file in a folder that is read, or another output."""
    taken = [Path(path).resolve() for path in inputs if path]
    for output in filter(None, outputs):
        path = Path(output).resolve()
        there = [each for each in taken if each.exists()] if path.exists() else []
        if path in taken or any(path.samefile(each) or each in path.parents for each in there):
            raise BadInput(f"{output}: writing it would replace a file that this command uses. Name another.")
        taken.append(path)


@Parameter(name="*")
@dataclass(kw_only=True)
class BusinessOptions:
    folder: Annotated[Text, flag("DIR", "a folder made by `new`; default: Cobalt Market", name="--business")] = None
    stack: Annotated[Text, flag("FILE", "your own intents and messages, from SupportStack.save")] = None
    encoder: Encoder = None

    @cached_property
    def business(self) -> Business:
        return Business.load(self.folder) if self.folder else COBALT

    @property
    def inputs(self) -> list[PathLike | None]:
        return [*self.business.files, self.stack, self.encoder, SCENARIOS]

    def stack_with(self, llm: LLM | None = None) -> SupportStack:
        if self.stack:
            return SupportStack.load(self.stack, llm, self.encoder, self.business)
        return SupportStack(llm, encoder=self.encoder, business=self.business)

    def records(self, store: Text, db: Text = None, read_only: bool = False) -> Ledger:
        at_most_one(world=store, business=self.folder)
        if read_only and not Path(db or "").is_file():
            db = None
        world: Ledger = World.from_file(store, db, read_only) if store else self.business.world(db, read_only)
        return world

    def sealed_tickets(self) -> list[Ticket]:
        at_most_one(sealed=True, business=self.folder)
        return load_scenarios(sealed=True)

    def tickets(self, file: str, columns: Sequence[str], customer: Text, world: Ledger) -> list[Ticket]:
        """The customer is read from the column that the records know."""
        return load_tickets(file, columns_of(columns), customer, partial(self.business.find_customer, world))


@Parameter(name="*")
@dataclass(kw_only=True)
class ModelOptions(BusinessOptions):
    llm: Annotated[Text, flag("SPEC", "local[:MODEL], openai:MODEL, recorded[:large] or recorded:FILE")] = None
    record: Annotated[Text, flag("FILE", "keep the LLM's answers here, to replay with recorded:FILE")] = None

    @property
    def inputs(self) -> list[PathLike | None]:
        kind, _, file = (self.llm or "").partition(":")
        return [*super().inputs, file if kind == "recorded" else None]

    @contextmanager
    def open_stack(self, modes: Sequence[str] = ()) -> Iterator[SupportStack]:
        """A mode that needs an LLM gets a bundled recording, unless one is named."""
        if self.record and not self.llm:
            raise BadInput("--record needs --llm, to say which model to record.")
        llm = None
        if self.llm or set(modes) - {"models"}:
            llm = from_spec(self.llm or ("recorded:large" if "tools" in modes else "recorded"))  # flan calls no tools
        if isinstance(llm, Replay):
            warn(f"The LLM is a {llm.name}. It abstains on a prompt that was not recorded; --llm names a live model.")
        with Recorder(llm, self.record) if llm and self.record else nullcontext(llm) as used:
            yield self.stack_with(used)


@Parameter(name="*")
@dataclass(kw_only=True)
class AgentOptions(ModelOptions):
    mode: Annotated[Sequence[Mode], flag("MODE", "default: hybrid with --llm, models without")] = ()
    world: StoreFile = None
    thresholds: Annotated[Text, flag("FILE", "as saved by the threshold lab, or by calibrate --out")] = None
    plugin: Plugin = None
    no_drafts: Annotated[bool, flag(None, "reply from the templates, also with --llm")] = False

    @property
    def inputs(self) -> list[PathLike | None]:
        return [*super().inputs, self.world, self.thresholds, self.plugin]

    @property
    def modes(self) -> list[str]:
        return list(dict.fromkeys(self.mode)) or ["hybrid" if self.llm else "models"]

    def agent(self, stack: SupportStack, mode: str) -> Agent:
        thresholds = Thresholds.load(self.thresholds) if self.thresholds else None
        agent = stack.agent(mode, thresholds, llm_writes=bool(self.llm) and not self.no_drafts)
        trusted = ", ".join(name for name, row in agent.engine.thresholds.table.items() if row.get("llm") is not None)
        if mode == "llm":
            warn("Mode llm takes the LLM at its word, with no threshold. The guards and the gate still hold.")
        elif mode == "hybrid" and stack.llm_findings:
            warn(f"In hybrid the LLM is trusted on: {trusted or 'nothing, as it earned no threshold'}.")
        if self.plugin:
            return extended(agent, self.plugin)  # it may ask questions of its own, so any name may be right
        if thresholds and (faults := misspelt(agent, ())):
            raise BadInput(f"{self.thresholds}: {faults[0]}")
        return agent


def extended(agent: Agent, plugin: Path) -> Agent:
    try:
        extend = runpy.run_path(str(plugin)).get("extend")
        changed = extend(agent) if extend else None
    except Exception as error:
        raise BadInput(f"{plugin}: the plugin failed ({describe(error)}).") from error
    if not isinstance(changed, Agent):
        raise BadInput(f"{plugin}: a plugin defines extend(agent), which returns a SupportAgent.")
    return changed
