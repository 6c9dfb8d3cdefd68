"""`support-kit record`: fill a recording through files of prompts and answers, with no connection to the LLM."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from support_kit import BadInput, SupportStack, Ticket, load_scenarios, load_tickets
from support_kit.agent.ledger import Ledger
from support_kit.commands import common
from support_kit.evaluate import WhatIf, evaluate
from support_kit.llm.batches import BatchRecorder
from support_kit.stack import CASCADES, MODES
from support_kit.terminal import say, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", help="the file to fill, such as class.jsonl.gz")
    parser.add_argument("--model", metavar="NAME", help="the model that will answer; needed for a new recording")
    parser.add_argument("--answers", metavar="FILE", help="read this output of a batch into the recording")
    parser.add_argument("--prompts", metavar="FILE", help="write the prompts that are still missing here")
    parser.add_argument("--tickets", metavar="FILE", help="default: the business's test tickets")
    parser.add_argument("--sealed", action="store_true", help="add the sealed tickets")
    parser.add_argument("--customer", metavar="ID", help="who is signed in, for a file with no customer column")
    parser.add_argument("--mode", choices=MODES, action="append", help="default: every mode")
    parser.add_argument("--no-drafts", action="store_true", help="ask for no replies")
    parser.add_argument("--world", metavar="FILE", help="a store file; default: Cobalt Market")
    common.add_column_argument(parser)
    common.add_stack_arguments(parser)


def run(args: argparse.Namespace) -> None:
    named = [Path(path).resolve() for path in (args.recording, args.answers, args.prompts, args.tickets) if path]
    if len(set(named)) < len(named):
        raise BadInput(
            "One file is named twice. The recording, the answers, the prompts and the tickets each need their own."
        )
    if args.sealed and args.business:
        raise BadInput("--sealed names Cobalt Market's tickets, so it does not go with --business.")
    business, llm = common.business_of(args), BatchRecorder(args.recording, args.model)
    tickets = load_tickets(args.tickets, common.columns_of(args), args.customer) if args.tickets else business.tickets()
    tickets += load_scenarios(sealed=True) if args.sealed else []
    stack, world = common.stack_with(llm, args, business), common.world_of(args, business)
    if args.answers:
        read_answers(llm, args.answers)
    modes = args.mode or (CASCADES if args.business else MODES)
    rehearse(stack, llm, modes, tickets, [] if args.no_drafts else tickets, world)
    report_missing(llm, args.prompts)


def rehearse(
    stack: SupportStack,
    llm: BatchRecorder,
    modes: Sequence[str],
    tickets: Sequence[Ticket],
    to_draft: Sequence[Ticket],
    world: Ledger | None = None,
) -> None:
    """Do all that the recording is for, so that `llm` notes what it lacks."""
    misses = llm.misses
    if "hybrid" in modes:
        WhatIf(stack.agent("hybrid"), tickets, world)  # calibrates, and asks all that any threshold could lead to
    if "llm" in modes:
        evaluate(stack.agent("llm"), tickets, world, progress="Mode llm")
    # A reply to a decision that is still missing would be paid for and never used.
    decided = CASCADES if llm.misses == misses else ["models"]
    for mode in [mode for mode in modes if mode in decided and to_draft]:
        evaluate(stack.agent(mode, llm_writes=True), to_draft, world, progress=f"Replies in mode {mode}")
    if "tools" in modes:
        evaluate(stack.agent("tools"), tickets, world, progress="Mode tools")


def read_answers(llm: BatchRecorder, path: str) -> None:
    added, failures = llm.read_answers(path)
    say(f"Read {added} answers into {llm.path}.")
    for cause, count in failures.most_common(5):
        warn(f"{count} prompts got no answer: {cause}")


def report_missing(llm: BatchRecorder, path: str | None) -> None:
    if path:
        llm.write_prompts(path)  # also if there are none, so that an earlier round's are not sent again
    if not llm.missing:
        say(f"No prompt is missing. Replay with --llm recorded:{llm.path}")
    elif path:
        say(f"Wrote {len(llm.missing)} prompts to {path}. Have them answered, then run this again with --answers FILE.")
    else:
        say(f"{len(llm.missing)} prompts are missing. Write them out with --prompts FILE.")
