"""`run` works a file of tickets, and only ever proposes a write. `queue` is the desk where a person decides."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from json import dumps
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, Desk, Outcome
from support_kit.agent.backlog import propose, rehearse
from support_kit.cli.options import ONE_OF, File, Json, Options, Text, flag, keep_apart, only
from support_kit.cli.terminal import counted, one_line, quoted, say, warn
from support_kit.evaluate.mistakes import tally
from support_kit.files.database import ReadOnly
from support_kit.files.output import writing_rows
from support_kit.files.storage import is_path
from support_kit.progress import progress
from support_kit.records import Handoff

Ids = Annotated[Sequence[str], flag("", metavar="ID...", consume_multiple=1), ONE_OF]
Correction = Annotated[tuple[str, str, Path] | None, flag("", metavar="ID INTENT FILE"), ONE_OF]


def run(
    file: Annotated[Path, flag("CSV, TSV, xlsx, JSON, JSON Lines, .eml, a folder of .eml, or an mbox")],
    /,
    *,
    db: Annotated[File, flag("keep the hand-offs in this SQLite file, and make each write a proposal")] = None,
    fresh: Annotated[bool, flag("rehearse each ticket on the records as they were at the start")] = False,
    out: Annotated[File, flag("write the outcomes to a .csv, .tsv, .xlsx, .json or .jsonl file")] = None,
    json: Json = False,
    options: Options = Options(),
) -> None:
    """Rehearse a file of tickets. With --db, propose its writes to a person."""
    options.keep_apart([db, out], file)
    if len(options.modes) > 1:
        raise BadInput("run uses one agent. Give one --mode.")
    scratch = options.records(ReadOnly(db) if db and db.is_file() else None)
    tickets = options.tickets(file, options.customer, scratch)  # a bad file is named before any training
    keeps = db and not fresh
    if db and fresh and not db.is_file():
        warn(f"There is no database {db}, so this rehearses on the records that a new one would start with.")
    actions, errors, earlier = Counter[str](), [], 0
    with options.open_stack(options.modes) as stack, writing_rows(out) if out else nullcontext() as write:
        agent = options.agent(stack, options.modes[0])
        # The database is made last, so that bad input leaves none behind.
        outcomes = propose(agent, tickets, options.records(db)) if keeps else rehearse(agent, tickets, scratch, fresh)
        for outcome in progress(outcomes, "Handling tickets", len(tickets)):
            actions[outcome.action] += 1
            if "already_handled" in outcome.flags:
                earlier += 1
            errors += [[outcome.error]] if outcome.error else []
            if write:
                write(outcome.row() | {"refunded": outcome.refunded})  # a number, where the format has numbers
            if json or not write:
                say(dumps(outcome.row()) if json else _outcome_line(outcome))
    warn(f"{len(tickets)} tickets: {counted(actions)}", *tally(errors))
    if earlier:
        warn(f"Tickets that an earlier run has worked: {earlier}. They are shown as they ended then.")
    if keeps:
        warn("The kit sends nothing. The replies, and any questions to customers, are in this run's output alone.")
        business = f" --business {options.folder}" if options.folder else ""
        warn(f"No write was made. Proposals and hand-offs wait for a person: support-kit queue --db {db}{business}")
    else:
        warn("This was a rehearsal: nothing was paid, changed or kept. With --db alone, writes become proposals.")


def _outcome_line(outcome: Outcome) -> str:
    intent = f"{outcome.intent} {outcome.confidence:.2f}" if outcome.intent and outcome.confidence is not None else "-"
    start = f"{one_line(outcome.ticket_id):<8} {intent:<28} {outcome.action:<23} {outcome.refunded:>7}"
    return f"{start}  {one_line(outcome.reply)}"


def queue(
    *,
    db: Annotated[Path, flag("the database that `run --db` keeps")],
    all: Annotated[bool, flag("list the decided hand-offs too"), ONE_OF] = False,
    show: Annotated[Text, flag("the id of one hand-off, to see its conversation and evidence"), ONE_OF] = None,
    approve: Annotated[Ids, flag("carry out what they propose, as the records now stand")] = (),
    reject: Annotated[Ids, flag("turn the requests down")] = (),
    close: Annotated[Ids, flag("they were dealt with in another way")] = (),
    correct: Annotated[Correction, flag("add the message to a .jsonl file of training rows")] = None,
    save_choices: Annotated[File, flag("add the intents picked from menus to such a file"), ONE_OF] = None,
    by: Annotated[str, flag("the name of who decides")] = "",
    note: Annotated[str, flag("added to the customer's reply", allow_leading_hyphen=True)] = "",
    json: Json = False,
    options: Annotated[Options, only("folder", "stack", "plugin", "encoder")] = Options(),
) -> int:
    """List the hand-offs in a database, and approve, reject or close them."""
    if not (db.is_file() and db.stat().st_size):
        raise BadInput(f"{db}: there is no such database. `support-kit run FILE --db {db}` makes one.")
    ids = approve or reject or close
    if ids and not by.strip():
        raise BadInput("Say who decides, with --by NAME.")
    rows, test = correct[2] if correct else save_choices, options.business.test
    keep_apart([rows], [db, options.stack, options.plugin, test if is_path(test) else None])  # training files may grow
    stack = options.stack_with()
    business = options.agent(stack, "models").business if options.plugin else stack.business
    desk, code = Desk(business.world(db if ids else ReadOnly(db)), business), 0

    def tell(handoff: Handoff) -> None:
        say(dumps(handoff.model_dump(mode="json")) if json else _told(desk, handoff, in_full=bool(ids or show)))

    if ids:
        decide = desk.approve if approve else desk.reject if reject else desk.close
        for handoff_id in ids:
            try:
                tell(decide(handoff_id, by, note))
            except BadInput as error:  # it does not hold up the others
                warn(f"support-kit: {error}")
                code = 2
    elif correct:
        desk.correct(*correct)
        say(f"Saved as a training row in {rows}.")
    elif save_choices:
        say(f"Choices saved as training rows in {rows}: {desk.save_choices(save_choices)}.")
    elif show:
        tell(desk[show])
    else:
        listed = desk.queue() + [each for each in desk.world.handoffs if all and each.status != "open"]
        for handoff in listed:
            tell(handoff)
        if not (listed or json):
            say("Nobody is waiting.")
    return code


def _told(desk: Desk, handoff: Handoff, in_full: bool) -> str:
    proposal = desk.proposed(handoff)
    why = one_line(f"{handoff.customer_id}: {handoff.reason}" + (f". Proposed: {proposal}" if proposal else ""))
    lines = [f"{handoff.id}  {handoff.status:<8} {handoff.priority:<6} {handoff.queue:<9} {why}"]
    if in_full:
        lines += [f"{who.capitalize()}:\n{quoted(words)}" for who, words in desk.conversation(handoff.id)]
        lines += ["Evidence:", *(f"  {one_line(each)}" for each in handoff.evidence)]
    if in_full and handoff.at:
        lines.append(f"{handoff.status.capitalize()} by {handoff.by} at {handoff.at:%Y-%m-%d %H:%M} UTC.")
        lines.append(f"Reply: {handoff.reply}")
    return "\n".join(lines)
