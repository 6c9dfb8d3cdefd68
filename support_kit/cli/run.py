"""`support-kit run`: a file of tickets. Nobody in it has seen our offers, so nothing is ever written for them."""

from collections import Counter
from contextlib import ExitStack
from json import dumps
from typing import Annotated

from support_kit import BadInput, Outcome
from support_kit.agent.backlog import propose, rehearse
from support_kit.cli.options import AgentOptions, Columns, Customer, Json, Text, flag, keep_apart
from support_kit.evaluate.mistakes import tally
from support_kit.files.output import writing_rows
from support_kit.progress import progress
from support_kit.terminal import one_line, say, warn


def run(
    file: Annotated[str, flag(None, "CSV, TSV, xlsx, JSON, JSON Lines, .eml, a folder of .eml, or an mbox")],
    /,
    *,
    db: Annotated[Text, flag("FILE", "keep the hand-offs in this SQLite file, and make each write a proposal")] = None,
    fresh: Annotated[bool, flag(None, "rehearse each ticket on the records as they were at the start")] = False,
    out: Annotated[Text, flag("FILE", "write the outcomes to a .csv, .tsv, .xlsx, .json or .jsonl file")] = None,
    customer: Customer = None,
    column: Columns = (),
    json: Json = False,
    options: AgentOptions = AgentOptions(),
) -> None:
    """Rehearse a file of tickets. With --db, propose its writes to a person."""
    keep_apart([db, out, options.record], [file, *options.inputs])
    if len(options.modes) > 1:
        raise BadInput("run uses one agent. Give one --mode.")
    scratch = options.records(options.world, db, read_only=True)
    tickets = options.tickets(file, column, customer, scratch)  # a bad file is named before any training
    keeps = db and not fresh
    actions, errors = Counter[str](), []
    with options.open_stack(options.modes) as stack, ExitStack() as output:
        write = output.enter_context(writing_rows(out)) if out else None
        agent = options.agent(stack, options.modes[0])
        if keeps:  # the database is made last, so that bad input leaves none behind
            outcomes = propose(agent, tickets, options.records(options.world, db))
        else:
            outcomes = rehearse(agent, tickets, scratch, fresh)
        for outcome in progress(outcomes, "Handling tickets", len(tickets)):
            actions[outcome.action] += 1
            errors += [[outcome.error]] if outcome.error else []
            if write:
                write(outcome.row() | {"refunded": outcome.refunded})  # a number, where the format has numbers
            if json or not write:
                say(dumps(outcome.row()) if json else _line(outcome))
    warn(f"{len(tickets)} tickets: {', '.join(f'{count} {action}' for action, count in actions.most_common())}")
    for line in tally(errors):
        warn(line)
    if keeps:
        business = f" --business {options.folder}" if options.folder else ""
        warn(f"No write was made. Proposals and hand-offs wait for a person: support-kit queue --db {db}{business}")
    else:
        warn("This was a rehearsal: nothing was paid, changed or kept. With --db alone, writes become proposals.")


def _line(outcome: Outcome) -> str:
    intent = f"{outcome.intent} {outcome.confidence:.2f}" if outcome.intent and outcome.confidence is not None else "-"
    start = f"{one_line(outcome.ticket_id):<8} {intent:<28} {outcome.action:<23} {outcome.refunded:>7}"
    return f"{start}  {one_line(outcome.reply)}"
