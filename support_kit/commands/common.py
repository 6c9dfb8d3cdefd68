"""What the commands share: the flags that describe an agent."""

import argparse
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import cast

from support_kit import BadInput, Business, SupportAgent, SupportStack, Thresholds, Ticket, World, load_tickets
from support_kit.agent.ledger import Ledger
from support_kit.base import describe
from support_kit.cobalt.business import COBALT
from support_kit.cobalt.questions import UNMISTAKABLE
from support_kit.decide.thresholds import sides
from support_kit.llm import LLM, Recorder, Replay, from_spec
from support_kit.stack import MODES
from support_kit.terminal import warn


def fraction(text: str) -> float:
    if not 0 < (value := float(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1, such as 0.95")
    return value


def add_stack_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--business", metavar="DIR", help="a folder made by `new`; default: Cobalt Market")
    parser.add_argument("--encoder", metavar="DIR", help="a folder with model.onnx and tokenizer.json")
    parser.add_argument("--stack", metavar="FILE", help="your own intents and messages, from SupportStack.save")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_stack_arguments(parser)
    parser.add_argument("--llm", metavar="SPEC", help="local[:MODEL], openai:MODEL, recorded[:large] or recorded:FILE")
    parser.add_argument("--record", metavar="FILE", help="keep the LLM's answers here, to replay with recorded:FILE")


def add_agent_arguments(parser: argparse.ArgumentParser, many_modes: bool = False) -> None:
    action = "append" if many_modes else "store"
    parser.add_argument("--mode", choices=MODES, action=action, help="default: hybrid with --llm, models without")
    parser.add_argument("--world", metavar="FILE", help="a store file; default: Cobalt Market")
    parser.add_argument("--thresholds", metavar="FILE", help="as saved by the threshold lab or by calibrate --out")
    parser.add_argument("--plugin", metavar="FILE", help="a Python file whose extend(agent) returns your agent")
    parser.add_argument("--no-drafts", action="store_true", help="reply from the templates, also with --llm")
    add_model_arguments(parser)


def add_column_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--column", metavar="FIELD=NAME", action="append", default=[], help="such as message=Body")


def columns_of(args: argparse.Namespace) -> dict[str, str]:
    if bad := [pair for pair in args.column if "=" not in pair]:
        raise BadInput(f"--column takes FIELD=NAME, such as message=Body, not {bad[0]!r}.")
    return dict(pair.split("=", 1) for pair in args.column)


def tickets_of(args: argparse.Namespace, business: Business) -> list[Ticket]:
    """The file's tickets, with the customer read from the column that the store knows. No database is made for it."""
    db = getattr(args, "db", None)
    world = world_of(args, business, db if db and Path(db).is_file() else None)
    return load_tickets(args.file, columns_of(args), args.customer, partial(business.find_customer, world))


def modes_of(args: argparse.Namespace) -> list[str]:
    named = [args.mode] if isinstance(args.mode, str) else args.mode
    return list(dict.fromkeys(named or ["hybrid" if args.llm else "models"]))


def business_of(args: argparse.Namespace) -> Business:
    if not args.business:
        return cast(Business, COBALT)
    if getattr(args, "world", None):
        raise BadInput("--world is a store file for Cobalt Market's agent, so it does not go with --business.")
    path = Path(args.business, "business.py") if Path(args.business).is_dir() else Path(args.business)
    if not (path.is_file() and path.suffix == ".py"):
        raise BadInput(f"{args.business}: no business.py is there. `support-kit new` writes one.")
    sys.path.append(str(path.resolve().parent))  # it may import the modules beside it
    try:
        business = runpy.run_path(str(path.absolute())).get("business")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path.absolute())]
        raise BadInput(f"{path}{f', line {lines[-1]}' if lines else ''}: {describe(error)}") from error
    if not isinstance(business, Business):
        raise BadInput(f"{path}: must set `business` to a Business.")
    return business


def world_of(args: argparse.Namespace, business: Business, db: str | None = None) -> Ledger:
    return cast(Ledger, World.from_file(args.world, db) if args.world else business.world(db))


@contextmanager
def stack_of(args: argparse.Namespace, business: Business, needs_llm: bool = False) -> Iterator[SupportStack]:
    if args.record and not args.llm:
        raise BadInput("--record needs --llm, to say which model to record.")
    with ExitStack() as cleanup:
        bundled = (
            "recorded:large" if "mode" in args and "tools" in modes_of(args) else "recorded"
        )  # flan calls no tools
        llm: LLM | None = from_spec(args.llm or bundled) if args.llm or needs_llm else None
        if isinstance(llm, Replay):
            warn(f"The LLM is a {llm.name}. It abstains on a prompt that was not recorded; --llm names a live model.")
        if llm and args.record:
            llm = cleanup.enter_context(Recorder(llm, args.record))
        yield stack_with(llm, args, business)


def stack_with(llm: LLM | None, args: argparse.Namespace, business: Business) -> SupportStack:
    if args.encoder:
        from support_kit.models.encoder import load_encoder

        load_encoder(args.encoder)  # a folder named on the command line must be right
    if args.stack:
        return SupportStack.load(args.stack, llm, args.encoder, business)
    return SupportStack(llm, encoder=args.encoder, business=business)


def agent_of(args: argparse.Namespace, stack: SupportStack, mode: str) -> SupportAgent:
    if args.plugin and not Path(args.plugin).is_file():
        raise BadInput(f"{args.plugin}: no such plugin file.")
    thresholds = Thresholds.load(args.thresholds) if args.thresholds else None
    agent = stack.agent(mode, thresholds, llm_writes=bool(args.llm) and not args.no_drafts)
    if mode == "llm":
        warn("Mode llm takes the LLM at its word: its answers have no threshold. Every guard that is code still holds.")
    if mode == "tools":
        warn(
            "In mode tools the LLM chooses the calls and its reply is sent unchecked. Only the tools' own checks hold."
        )
    if mode == "hybrid":
        table = agent.engine.thresholds.table
        earned = ", ".join(question for question, row in table.items() if row.get("llm") is not None)
        warn(f"In hybrid the LLM is trusted only on: {earned}." if earned else "In hybrid the LLM earned no threshold.")
    if args.plugin:
        return _extended(agent, args.plugin)  # it may ask questions of its own, so any name may be right
    known = {name for question in (*stack.all_questions, UNMISTAKABLE) for name in (question.name, *sides(question))}
    if thresholds and (unknown := sorted(thresholds.table.keys() - known)):
        raise BadInput(f"{args.thresholds}: there is no question {unknown[0]!r}. Known: {', '.join(sorted(known))}.")
    return agent


def _extended(agent: SupportAgent, plugin: str) -> SupportAgent:
    try:
        extend = runpy.run_path(plugin).get("extend")
        extended = extend(agent) if extend else None
    except Exception as error:
        raise BadInput(f"{plugin}: the plugin failed ({describe(error)}).") from error
    if not isinstance(extended, SupportAgent):
        raise BadInput(f"{plugin}: a plugin defines extend(agent), which returns a SupportAgent.")
    return extended


def warn_of_failures(errors: Counter[str]) -> None:
    """A route that raises sends its ticket to triage, where it would look like one more unsure ticket."""
    for error, count in [(error, count) for error, count in errors.most_common() if error][:5]:
        warn(f"A route failed on {count} of the tickets, which went to triage: {error}")
