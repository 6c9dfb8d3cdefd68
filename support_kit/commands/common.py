"""What the commands share: safe printing, and the flags that describe an agent."""

import argparse
import re
import runpy
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support_kit import BadInput, SupportAgent, SupportStack, Thresholds, World
from support_kit.cobalt.questions import FOLLOW_UPS
from support_kit.decide.thresholds import sides
from support_kit.decide.trace import describe
from support_kit.llm import LLM, Recorder, Replay, from_spec
from support_kit.models.stack import MODES

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: object) -> str:
    """A customer's message must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(text: object = "") -> None:
    print(safe(text), flush=True)


def warn(text: object) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def fraction(text: str) -> float:
    if not 0 < (value := float(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1, such as 0.95")
    return value


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", metavar="DIR", help="a folder with model.onnx and tokenizer.json")
    parser.add_argument("--stack", metavar="FILE", help="your own intents and messages, from SupportStack.save")
    parser.add_argument("--llm", metavar="SPEC", help="local[:MODEL], openai:MODEL or recorded[:FILE]")
    parser.add_argument("--record", metavar="FILE", help="keep the LLM's answers here, to replay with recorded:FILE")


def add_agent_arguments(parser: argparse.ArgumentParser, many_modes: bool = False) -> None:
    action = "append" if many_modes else "store"
    parser.add_argument("--mode", choices=MODES, action=action, help="default: hybrid with --llm, models without")
    parser.add_argument("--world", metavar="FILE", help="a store file; default: Cobalt Market")
    parser.add_argument("--thresholds", metavar="FILE", help="as saved by the threshold lab or by calibrate --out")
    parser.add_argument("--plugin", metavar="FILE", help="a Python file whose extend(agent) returns your agent")
    add_model_arguments(parser)


def add_column_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--column", metavar="FIELD=NAME", action="append", default=[], help="such as message=Body")


def columns_of(args: argparse.Namespace) -> dict[str, str]:
    if bad := [pair for pair in args.column if "=" not in pair]:
        raise BadInput(f"--column takes FIELD=NAME, such as message=Body, not {bad[0]!r}.")
    return dict(pair.split("=", 1) for pair in args.column)


def modes_of(args: argparse.Namespace) -> list[str]:
    named = [args.mode] if isinstance(args.mode, str) else args.mode
    return list(dict.fromkeys(named or ["hybrid" if args.llm else "models"]))


def world_of(args: argparse.Namespace, db: str | None = None) -> World:
    return World.from_file(args.world, db) if args.world else World(db=db)


@contextmanager
def stack_of(args: argparse.Namespace, needs_llm: bool = False) -> Iterator[SupportStack]:
    if args.record and not args.llm:
        raise BadInput("--record needs --llm, to say which model to record.")
    with ExitStack() as cleanup:
        llm: LLM | None = from_spec(args.llm or "recorded") if args.llm or needs_llm else None
        if isinstance(llm, Replay):
            warn(f"The LLM is a {llm.name}. It abstains on a prompt that was not recorded; --llm names a live model.")
        if llm and args.record:
            llm = cleanup.enter_context(Recorder(llm, args.record))
        if args.encoder:
            from support_kit.models.encoder import load_encoder

            load_encoder(args.encoder)  # a folder named on the command line must be right
        yield (
            SupportStack.load(args.stack, llm, args.encoder) if args.stack else SupportStack(llm, encoder=args.encoder)
        )


def agent_of(args: argparse.Namespace, stack: SupportStack, mode: str) -> SupportAgent:
    thresholds = Thresholds.load(args.thresholds) if args.thresholds else None
    agent = stack.agent(mode, thresholds, llm_writes=bool(args.llm))
    if mode == "llm":
        warn("Mode llm takes the LLM at its word: its answers have no threshold. Every guard that is code still holds.")
    if mode == "hybrid":
        table = agent.engine.thresholds.table
        earned = ", ".join(question for question, row in table.items() if row.get("llm") is not None)
        warn(f"In hybrid the LLM is trusted only on: {earned}." if earned else "In hybrid the LLM earned no threshold.")
    if args.plugin:
        return _extended(agent, args.plugin)  # it may ask questions of its own, so any name may be right
    known = {name for question in (*agent.questions, *FOLLOW_UPS) for name in (question.name, *sides(question))}
    if thresholds and (unknown := sorted(thresholds.table.keys() - known)):
        raise BadInput(f"{args.thresholds}: there is no question {unknown[0]!r}. Known: {', '.join(sorted(known))}.")
    return agent


def _extended(agent: SupportAgent, plugin: str) -> SupportAgent:
    if not Path(plugin).is_file():
        raise BadInput(f"{plugin}: no such plugin file.")
    try:
        extend = runpy.run_path(plugin).get("extend")
        extended = extend(agent) if extend else None
    except Exception as error:
        raise BadInput(f"{plugin}: the plugin failed ({describe(error)}).") from error
    if not isinstance(extended, SupportAgent):
        raise BadInput(f"{plugin}: a plugin defines extend(agent), which returns a SupportAgent.")
    return extended
