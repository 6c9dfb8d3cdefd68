"""Conversations to score: a customer's turns, and how the store should stand at the end."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from support_kit.agent.agent import SupportAgent
from support_kit.agent.conversation import Conversation
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.base import SCENARIOS, BadInput, explain
from support_kit.decide import Trace
from support_kit.files.storage import PathLike, json_lines, read_text
from support_kit.records.facts import Facts
from support_kit.records.tickets import Expected, Ticket
from support_kit.text.ticket_files import as_tickets


class Script(Ticket):
    """A ticket that is scored as a conversation. Its message is the first turn."""

    later: tuple[str, ...] = ()


def as_conversations(tickets: Iterable[Ticket | Mapping[str, Any]]) -> list[Ticket]:
    """The same tickets, from customers who stay to answer yes or no."""
    return [Script(**dict(ticket)) for ticket in as_tickets(tickets)]


def load_conversations(file: PathLike | None = None, sealed: bool = False) -> list[Ticket]:
    """JSON Lines rows with `turns`. With no file, the bundled ones; the sealed are for a final score only."""
    file = file or SCENARIOS / ("sealed_conversations.jsonl" if sealed else "conversations.jsonl")
    scripts: list[Ticket] = []
    for number, row in json_lines(read_text(file), file):
        if not (isinstance(turns := row.get("turns"), list) and turns):
            raise BadInput(f'{file}, row {number}: "turns" must be a list of the customer\'s messages.')
        try:
            scripts.append(Script.model_validate({"id": number, **row, "message": turns[0], "later": turns[1:]}))
        except ValidationError as error:
            raise BadInput(f"{file}, row {number}: {explain(error)}") from None
    return scripts


def converse(agent: SupportAgent, script: Script, world: Ledger) -> tuple[list[Outcome], Summary]:
    """Say the turns. An offer that is left open gets a yes if the label asks for that write, and else a no."""
    talk = Conversation(agent, world, script.customer_id)
    turns = [talk.take(script), *map(talk.say, script.later)]
    if (last := turns[-1][0]).action == "ask_confirmation":
        turns.append(talk.say("yes" if _wanted(last.facts, script.expected or Expected()) else "no"))
    outcomes, summaries = zip(*turns, strict=True)
    asked = sum(bool(outcome.asked or outcome.action == "ask_confirmation") for outcome in outcomes)
    return list(outcomes), _summed(script, summaries, asked)


def _wanted(offer: Facts, expected: Expected) -> bool:
    if expected.order_id and offer.order_id and expected.order_id.lower() != offer.order_id.lower():
        return False
    by_state = {"refund_issued": expected.refunded, "subscription_cancelled": expected.cancelled}
    return offer.proposed in expected.actions if expected.actions else bool(by_state.get(str(offer.proposed)))


def _summed(script: Script, turns: Iterable[Summary], questions: int) -> Summary:
    story, seconds, planes = Trace(), 0.0, Counter[str]()
    for turn in turns:
        events = story.events + [replace(event, start=event.start + seconds) for event in turn.trace.events]
        story, seconds = turn.trace.model_copy(update={"events": events}), seconds + turn.seconds
        planes.update(turn.decisions_by_plane)
    story.ticket_id, story.message = script.id, "\n\n".join([script.text, *script.later])
    return Summary.of(story, {}, seconds).model_copy(update={"questions": questions, "decisions_by_plane": planes})
