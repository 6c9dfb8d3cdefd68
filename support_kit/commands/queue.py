"""`support-kit queue`: the desk, in a terminal."""

import argparse
import textwrap
from pathlib import Path

from support_kit import BadInput, Desk
from support_kit.agent.ledger import Handoff
from support_kit.commands.common import business_of
from support_kit.terminal import say
from support_kit.text.replies import proposal_in_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--db", metavar="FILE", required=True, help="the database that `run --db` keeps")
    parser.add_argument("--business", metavar="DIR", help="a folder made by `new`; default: Cobalt Market")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--all", action="store_true", help="list the decided hand-offs too")
    what.add_argument("--show", metavar="ID", help="one hand-off, with its conversation and evidence")
    what.add_argument("--approve", metavar="ID", help="carry out what it proposes, as the records now stand")
    what.add_argument("--reject", metavar="ID", help="turn the request down")
    what.add_argument("--close", metavar="ID", help="it was dealt with in another way")
    what.add_argument("--correct", nargs=3, metavar=("ID", "INTENT", "FILE"), help="add a training row to a .jsonl")
    parser.add_argument("--by", metavar="NAME", default="", help="who decides")
    parser.add_argument("--note", metavar="TEXT", default="", help="added to the reply of --reject or --close")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each hand-off")


def run(args: argparse.Namespace) -> None:
    if not (Path(args.db).is_file() and Path(args.db).stat().st_size):
        raise BadInput(f"{args.db}: there is no such database. `support-kit run FILE --db {args.db}` makes one.")
    business = business_of(args)
    desk = Desk(business.world(args.db), business)
    if args.correct:
        desk.correct(*args.correct)
        say(f"Saved as a training row in {args.correct[2]}.")
    elif one := _chosen(desk, args):
        say(one.model_dump_json() if args.json else _in_full(desk, one))
    else:
        listed = desk.queue() + [each for each in desk.world.handoffs if args.all and each.status != "open"]
        for handoff in listed:
            say(handoff.model_dump_json() if args.json else _line(handoff))
        if not (listed or args.json):
            say("Nobody is waiting.")


def _chosen(desk: Desk, args: argparse.Namespace) -> Handoff | None:
    if (args.approve or args.reject or args.close) and not args.by.strip():
        raise BadInput("Say who decides, with --by NAME.")
    if args.approve:
        return desk.approve(args.approve, args.by)
    if args.reject or args.close:
        return (desk.reject if args.reject else desk.close)(args.reject or args.close, args.by, args.note)
    return desk[args.show] if args.show else None


def _line(handoff: Handoff) -> str:
    customer, reason = (" ".join(words.split()) for words in (handoff.customer_id, handoff.reason))
    return f"{handoff.id}  {handoff.status:<8} {handoff.priority:<6} {handoff.queue:<9} {customer}: {reason}"


def _in_full(desk: Desk, handoff: Handoff) -> str:
    lines = [_line(handoff)]
    for who, words in desk.conversation(handoff.id):
        lines += [f"{who.capitalize()}:", textwrap.indent(words, "  | ", lambda _: True)]
    lines += ["Evidence:", *(f"  {each}" for each in handoff.evidence)]
    if handoff.at:
        lines += [f"{handoff.status.capitalize()} by {handoff.by} at {handoff.at:%Y-%m-%d %H:%M} UTC."]
        lines += [f"Reply: {handoff.reply}"]
    else:
        lines += [f"Proposed: {proposal_in_words(desk, handoff)}"]
    return "\n".join(lines)
