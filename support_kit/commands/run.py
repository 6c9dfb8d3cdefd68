"""`support-kit run`: a file of tickets, in order, against one store."""

import argparse
import copy
import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from support_kit import BadInput
from support_kit.commands import common
from support_kit.evaluate.batch import handling
from support_kit.files.output import writing_rows
from support_kit.progress import progress
from support_kit.terminal import say, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, xlsx, JSON, JSON Lines, .eml, a folder of .eml, or an mbox"
    )
    parser.add_argument("--db", metavar="FILE", help="keep the store in this SQLite file; a rerun carries on")
    parser.add_argument("--fresh", action="store_true", help="change nothing: writes are undone or rehearsed")
    parser.add_argument("--customer", metavar="ID", help="who is signed in, for a file with no customer column")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each ticket")
    parser.add_argument("--out", metavar="FILE", help="write the outcomes to a .csv, .tsv, .xlsx, .json or .jsonl file")
    common.add_column_argument(parser)
    common.add_agent_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.out and Path(args.out).resolve() in [Path(f).resolve() for f in (args.file, args.world, args.db) if f]:
        raise BadInput(f"{args.out}: --out would replace a file that this run reads. Name another.")
    [mode] = common.modes_of(args)
    business = common.business_of(args)
    tickets = common.tickets_of(args, business)  # a bad file is named before any training
    actions: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    not_made = 0
    with common.stack_of(args, business, needs_llm=mode != "models") as stack, ExitStack() as output:
        write = output.enter_context(writing_rows(args.out)) if args.out else None
        agent = common.agent_of(args, stack, mode)
        # The database comes last, so that bad input leaves none behind. Nor does --fresh make one.
        world = common.world_of(args, business, None if args.fresh and not Path(args.db or "").is_file() else args.db)
        if args.fresh:
            world.db = copy.deepcopy(world.db)  # in memory, so the file may be read-only
        with handling(agent, tickets, world, args.fresh) as outcomes:
            for outcome in progress(outcomes, "Handling tickets", len(tickets)):
                actions[outcome.action] += 1
                errors[outcome.error] += 1
                not_made += sum(write.status in ("rehearsed", "skipped") for write in outcome.writes)
                if write:
                    write(outcome.row() | {"refunded": outcome.refunded})  # a number, where the format has numbers
                if args.json:
                    say(json.dumps(outcome.row()))
                elif not write:
                    reply = " ".join(outcome.reply.split())
                    say(f"{' '.join(outcome.ticket_id.split()):<8} {outcome.action:<23} {outcome.refunded:>7}  {reply}")
            output.close()  # the file is in place before its tickets count as reported
    warn(f"{len(tickets)} tickets: {', '.join(f'{count} {action}' for action, count in actions.most_common())}")
    common.warn_of_failures(errors)
    if not_made:
        warn(f"With --fresh, writes are rehearsed and not made: {not_made} in this run.")
