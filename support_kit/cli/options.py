"""The flags that commands share, and the business, records and agent that they describe."""

import runpy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter, validators
from cyclopts.types import ExistingFile

from support_kit import BadInput, Business, SupportStack, Thresholds, Ticket, World, load_scenarios, load_tickets
from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.base import SCENARIOS, describe
from support_kit.cli.terminal import warn
from support_kit.cobalt.business import COBALT
from support_kit.evaluate.mistakes import misspelt
from support_kit.files.storage import PathLike
from support_kit.llm import LLM, Recorder, Replay, from_spec


def flag(purpose: str, **more: Any) -> Parameter:
    return Parameter(help=purpose, **more)


def number(**limits: Any) -> Parameter:
    return Parameter(validator=validators.Number(**limits))


def only(*fields: str) -> Parameter:
    """For a command that takes just these of the `Options`."""
    return Parameter(parse=f"^(options|{'|'.join(fields)})$")


def all_but(*fields: str) -> Parameter:
    return Parameter(parse=f"^(?!({'|'.join(fields)})$)")


ONE_OF = Parameter(group=Group("Give at most one", validator=validators.mutually_exclusive))

File = Path | None
Text = str | None
Mode = Literal["models", "hybrid", "llm", "tools"]
Share = Annotated[float, number(gt=0, lt=1)]
Json = Annotated[bool, flag("print JSON, one object a line")]
Columns = Annotated[Sequence[str], flag("which column holds a field, such as message=Body", metavar="FIELD=NAME")]
Encoder = Annotated[Text, flag("a folder with model.onnx and tokenizer.json, or none for n-grams alone")]
NoBrowser = Annotated[bool, flag("print the address, and do not open it")]


def columns_of(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise BadInput(f"--column takes FIELD=NAME, such as message=Body, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def keep_apart(outputs: Sequence[File], inputs: Sequence[PathLike | None]) -> None:
    """No output may replace an input, a file in a folder that is read, or another output."""
    taken = [Path(path).resolve() for path in inputs if path]
    for output in filter(None, outputs):
        path = output.resolve()
        there = [each for each in taken if each.exists()] if path.exists() else []
        if path in taken or any(path.samefile(each) or each in path.parents for each in there):
            raise BadInput(f"{output}: writing it would replace a file that this command uses. Name another.")
        taken.append(path)


@Parameter(name="*")
@dataclass
class Options:
    folder: Annotated[File, flag("a folder made by `new`; default: Cobalt Market", name="--business")] = None
    world: Annotated[File, flag("a store file; default: Cobalt Market")] = None
    customer: Annotated[Text, flag("the id of who is signed in, such as C-1002")] = None
    column: Columns = ()
    mode: Annotated[Sequence[Mode], flag("default: hybrid with --llm, else models; bench and record use more")] = ()
    llm: Annotated[Text, flag("local[:MODEL], openai:MODEL, recorded[:large] or recorded:FILE")] = None
    record: Annotated[File, flag("keep the LLM's answers here, to replay with recorded:FILE")] = None
    no_drafts: Annotated[bool, flag("reply from the templates, also with an LLM")] = False
    thresholds: Annotated[File, flag("as saved by the threshold lab, or by calibrate --out")] = None
    stack: Annotated[File, flag("your own intents and messages, from SupportStack.save")] = None
    plugin: Annotated[ExistingFile | None, flag("a Python file whose extend(agent) returns your agent")] = None
    encoder: Encoder = None

    @cached_property
    def business(self) -> Business:
        return Business.load(self.folder) if self.folder else COBALT

    @property
    def modes(self) -> list[str]:
        return list(dict.fromkeys(self.mode)) or ["hybrid" if self.llm else "models"]

    def keep_apart(self, outputs: Sequence[File], *inputs: File) -> None:
        """A command's own files, together with those that these flags name."""
        named = [self.world, self.thresholds, self.stack, self.plugin, self.encoder]
        replayed = self.llm and self.llm.partition("recorded:")[2]
        keep_apart([*outputs, self.record], [*inputs, *named, replayed, *self.business.files, SCENARIOS])

    def records(self, db: PathLike | None = None) -> Ledger:
        if self.world and self.folder:
            raise BadInput("--world does not go with --business.")
        return World.from_file(self.world, db) if self.world else self.business.world(db)

    def tickets(self, file: Path, customer: Text, world: Ledger) -> list[Ticket]:
        """The customer is read from the column that the records know."""
        return load_tickets(file, columns_of(self.column), customer, partial(self.business.find_customer, world))

    def sealed_tickets(self) -> list[Ticket]:
        if self.folder:
            raise BadInput("--sealed does not go with --business.")
        return load_scenarios(sealed=True)

    def stack_with(self, llm: LLM | None = None) -> SupportStack:
        if self.stack:
            return SupportStack.load(self.stack, llm, self.encoder, self.business)
        return SupportStack(llm, encoder=self.encoder, business=self.business)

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

    def agent(self, stack: SupportStack, mode: str) -> Agent:
        thresholds = Thresholds.load(self.thresholds) if self.thresholds else None
        agent = stack.agent(mode, thresholds, llm_writes=bool(self.llm) and not self.no_drafts)
        if mode == "llm":
            warn("Mode llm takes the LLM at its word, with no threshold. The guards and the gate still hold.")
        elif mode == "hybrid" and stack.llm_findings:
            trusted = [name for name, row in agent.engine.thresholds.table.items() if row.get("llm") is not None]
            warn(f"In hybrid the LLM is trusted on: {', '.join(trusted) or 'nothing, as it earned no threshold'}.")
        if self.plugin:
            return _extended(agent, self.plugin)  # it may ask questions of its own, so any name may be right
        if thresholds and (faults := misspelt(agent, ())):
            raise BadInput(f"{self.thresholds}: {faults[0]}")
        return agent


def _extended(agent: Agent, plugin: Path) -> Agent:
    try:
        extend = runpy.run_path(str(plugin)).get("extend")
        changed = extend(agent) if extend else None
    except Exception as error:
        raise BadInput(f"{plugin}: the plugin failed ({describe(error)}).") from error
    if not isinstance(changed, Agent):
        raise BadInput(f"{plugin}: a plugin defines extend(agent), which returns a SupportAgent.")
    return changed
