"""Conversations to score: a customer's turns, and how the store should stand at the end."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from support_kit.base import SCENARIOS, BadInput, explain
from support_kit.files.storage import PathLike, json_lines, read_text
from support_kit.records.tickets import Ticket
from support_kit.text.ticket_files import as_tickets


class Script(Ticket):
    """A ticket that is played as a chat. Its message is the first turn."""

    later: tuple[str, ...] = ()


def as_conversations(tickets: Iterable[Ticket | Mapping[str, Any]]) -> list[Ticket]:
    """The same tickets as chats, in which the agent may show a menu."""
    return [Script(**dict(ticket)) for ticket in as_tickets(tickets)]


def load_conversations(file: PathLike | None = None, sealed: bool = False) -> list[Ticket]:
    """JSON Lines rows with `turns`. With no file, the bundled ones; the sealed are for a final score only."""
    file = file or SCENARIOS / ("sealed_conversations.jsonl" if sealed else "conversations.jsonl")
    scripts: list[Ticket] = []
    for number, row in json_lines(read_text(file), file):
        turns = row.get("turns")
        if not (isinstance(turns, list) and turns):
            raise BadInput(f'{file}, row {number}: "turns" must be a list of the customer\'s messages.')
        try:
            scripts.append(Script.model_validate({"id": number, **row, "message": turns[0], "later": turns[1:]}))
        except ValidationError as error:
            raise BadInput(f"{file}, row {number}: {explain(error)}") from None
    return scripts
