"""`support-kit queue`: the desk, in a terminal."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, Desk
from support_kit.cli.options import BusinessOptions, Json, Plugin, Text, at_most_one, extended, flag, keep_apart
from support_kit.files.storage import is_path
from support_kit.records.writes import Handoff
from support_kit.terminal import one_line, quoted, say, warn

Ids = Annotated[Sequence[str], flag("ID...", "", consume_multiple=1)]
Correction = tuple[str, str, str] | None


def queue(
    *,
    db: Annotated[str, flag("FILE", "the database that `run --db` keeps")],
    all: Annotated[bool, flag(None, "list the decided hand-offs too")] = False,
    show: Annotated[Text, flag("ID", "one hand-off, with its conversation and evidence")] = None,
    approve: Annotated[Ids, flag("ID...", "carry out what they propose, as the records now stand")] = (),
    reject: Annotated[Ids, flag("ID...", "turn the requests down")] = (),
    close: Annotated[Ids, flag("ID...", "they were dealt with in another way")] = (),
    by: Annotated[str, flag("NAME", "who decides")] = "",
    note: Annotated[str, flag("TEXT", "added to the customer's reply", allow_leading_hyphen=True)] = "",
    correct: Annotated[Correction, flag("ID INTENT FILE", "add the message to a .jsonl file of training rows")] = None,
    save_choices: Annotated[Text, flag("FILE", "add the intents picked from menus to such a file")] = None,
    plugin: Plugin = None,
    json: Json = False,
    options: BusinessOptions = BusinessOptions(),
) -> int:
    """List the hand-offs in a database, and approve, reject or close them."""
    at_most_one(
        all=all, show=show, approve=approve, reject=reject, close=close, correct=correct, save_choices=save_choices
    )
    if not (Path(db).is_file() and Path(db).stat().st_size):
        raise BadInput(f"{db}: there is no such database. `support-kit run FILE --db {db}` makes one.")
    ids = approve or reject or close
    if ids and not by.strip():
        raise BadInput("Say who decides, with --by NAME.")
    rows = correct[2] if correct else save_choices
    keep_apart([rows], [db, options.stack, plugin, test if is_path(test := options.business.test) else None])
    stack = options.stack_with()
    business = extended(stack.agent(), plugin).business if plugin else stack.business
    desk = Desk(business.world(db, read_only=not ids), business)

    def tell(handoff: Handoff) -> None:
        say(handoff.model_dump_json() if json else _in_full(desk, handoff) if ids or show else _line(desk, handoff))

    if ids:
        return _decide(desk.approve if approve else desk.reject if reject else desk.close, ids, by, note, tell)
    if correct:
        desk.correct(*correct)
        say(f"Saved as a training row in {rows}.")
    elif save_choices:
        say(f"Choices saved as training rows in {rows}: {desk.save_choices(save_choices)}.")
    else:
        decided = [each for each in desk.world.handoffs if each.status != "open"] if all else []
        listed = [desk[show]] if show else desk.queue() + decided
        for handoff in listed:
            tell(handoff)
        if not (listed or json):
            say("Nobody is waiting.")
    return 0


def _decide(
    decide: Callable[[str, str, str], Handoff], ids: Sequence[str], by: str, note: str, tell: Callable[[Handoff], None]
) -> int:
    """One that cannot be decided does not hold up the others."""
    code = 0
    for handoff_id in ids:
        try:
            tell(decide(handoff_id, by, note))
        except BadInput as error:
            warn(f"support-kit: {error}")
            code = 2
    return code


def _line(desk: Desk, handoff: Handoff) -> str:
    line = f"{handoff.id}  {handoff.status:<8} {handoff.priority:<6} {handoff.queue:<9} "
    proposal = desk.proposed(handoff)
    return line + one_line(f"{handoff.customer_id}: {handoff.reason}" + (f". Proposed: {proposal}" if proposal else ""))


def _in_full(desk: Desk, handoff: Handoff) -> str:
    lines = [_line(desk, handoff)]
    for who, words in desk.conversation(handoff.id):
        lines += [f"{who.capitalize()}:", quoted(words)]
    lines += ["Evidence:", *(f"  {one_line(each)}" for each in handoff.evidence)]
    if handoff.at:
        lines.append(f"{handoff.status.capitalize()} by {handoff.by} at {handoff.at:%Y-%m-%d %H:%M} UTC.")
        lines.append(f"Reply: {handoff.reply}")
    return "\n".join(lines)
