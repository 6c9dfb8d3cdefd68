"""Handling a file of tickets against one store, so that a run can be killed at any moment and started again."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from support_kit.agent.agent import SupportAgent
from support_kit.agent.conversation import Conversation, NotYours
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.ahead import read_ahead
from support_kit.files.cache import digest
from support_kit.records.facts import ZERO
from support_kit.records.tickets import Ticket
from support_kit.text.messages import own_words


@contextmanager
def handling(
    agent: SupportAgent, tickets: Sequence[Ticket], world: Ledger, fresh: bool = False
) -> Iterator[Iterator[Outcome]]:
    """Yield the tickets' outcomes, in order. Deliver them inside the block: its end marks them as reported.

    In a database file, a ticket's writes and its record commit together, and a recorded ticket is never worked again.
    Each payout is thus reported by exactly one run that finished.
    """
    coming = read_ahead(tickets, lambda ticket: [each.prepare(own_words(ticket)) for each in agent.engine.providers])
    if fresh or not world.db.path:
        yield _rehearsed(agent, tickets, coming, world) if fresh else (_handle(agent, each, world) for each in coming)
        return
    database = Path(world.db.path).resolve()
    with FileLock(database.with_name(database.name + ".lock")):  # runs take turns, or two could report one payout
        keys = list(_keys(tickets, world))
        yield (_handle_once(agent, ticket, key, world) for ticket, key in zip(coming, keys, strict=True))
        with world.transaction():
            for key in keys:
                world.db.query("UPDATE handled SET reported = 1 WHERE ticket = ?", key)


def _keys(tickets: Sequence[Ticket], world: Ledger) -> Iterator[str]:
    """Two files may both have a ticket 1, and one file may hold a row twice, so the id alone will not do."""
    seen: Counter[str] = Counter()
    for ticket in tickets:
        key = digest(json.dumps([ticket.id, ticket.customer_id, ticket.text]))
        seen[key] += 1
        key = f"{key}-{seen[key]}"
        # A "yes" in another thread is another ticket, unless it was handled when threads were not yet read.
        as_before = not ticket.thread or world.db.query("SELECT 1 FROM handled WHERE ticket = ?", key)
        yield key if as_before else f"{key}-{ticket.thread}"


def _handle(agent: SupportAgent, ticket: Ticket, world: Ledger) -> Outcome:
    if not ticket.thread:
        return agent.handle(ticket, world)[0]
    try:
        talk = Conversation(agent, world, ticket.customer_id, ticket.thread)
    except NotYours:  # someone else who writes in the thread has a conversation of their own
        talk = Conversation(agent, world, ticket.customer_id, f"{ticket.thread} ({ticket.customer_id})")
    return talk.take(ticket)[0]


def _rehearsed(
    agent: SupportAgent, tickets: Sequence[Ticket], coming: Iterable[Ticket], world: Ledger
) -> Iterator[Outcome]:
    """Each lone ticket, and each whole thread, meets the records as they were at the start."""
    threads: defaultdict[object, list[int]] = defaultdict(list)
    for row, ticket in enumerate(tickets):
        threads[ticket.thread or row].append(row)
    ready: dict[int, Outcome] = {}
    for row, ticket in enumerate(coming):
        if row not in ready:
            with world.rehearsal():
                ready |= {each: _handle(agent, tickets[each], world) for each in threads[ticket.thread or row]}
        yield ready.pop(row)


def _handle_once(agent: SupportAgent, ticket: Ticket, key: str, world: Ledger) -> Outcome:
    with world.transaction():
        if not (rows := world.db.query("SELECT reported, record FROM handled WHERE ticket = ?", key)):
            outcome = _handle(agent, ticket, world)
            record = outcome.model_dump_json(exclude={"decisions", "said", "text", "whole"}, exclude_defaults=True)
            world.db.query("INSERT INTO handled (ticket, record) VALUES (?, ?)", key, record)
            return outcome
    reported, outcome = rows[0][0], Outcome.model_validate_json(rows[0][1])
    if not reported:
        return outcome
    again: dict[str, object] = {"flags": (*outcome.flags, "already_handled")}
    if repeat := agent.business.repeats.get(outcome.action):
        facts = outcome.facts.model_copy(update={"action": repeat})
        again |= {"action": repeat, "refunded": ZERO, "facts": facts, "reply": agent.template(facts)}
    return outcome.model_copy(update=again)
