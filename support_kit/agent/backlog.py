"""Tickets from a file. Nobody in an export has seen our offers, so nothing here ever writes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import MEASURING, setting
from support_kit.files.cache import digest
from support_kit.records import ZERO, Ticket


def rehearse(agent: Agent, tickets: Iterable[Ticket], world: Ledger, fresh: bool = False) -> Iterator[Outcome]:
    """What the agent would do, on a copy of the records. With `fresh`, each ticket meets them as they were at first."""
    scratch = world.copy()
    for ticket in tickets:
        with scratch.rehearsal() if fresh else nullcontext(), setting(MEASURING, True):
            outcome, _ = agent.handle(ticket, scratch)
        yield _flagged(outcome, "rehearsed")


def propose(agent: Agent, tickets: Iterable[Ticket], world: Ledger) -> Iterator[Outcome]:
    """Keep the hand-offs, and make each write a proposal at the desk. A ticket is worked only once."""
    earlier = _EarlierReleases(world)
    for ticket in tickets:
        own_id = ticket.id if ticket.own_id else ""
        key = digest(json.dumps([own_id, ticket.customer_id, ticket.text]))
        rows = world.db.query("SELECT record FROM handled WHERE ticket = ?", key)
        if record := rows[0][0] if rows else earlier.record_of(ticket):
            outcome = Outcome.model_validate_json(record).replacing(ticket_id=ticket.id, refunded=ZERO)
            yield _flagged(outcome, "already_handled")
            continue
        # A thread that has grown is a new ticket, but still the same thread.
        thread = json.dumps([ticket.customer_id, ticket.thread or own_id or (ticket.parts or [ticket.text])[0]])
        outcome, _ = agent.handle(ticket, world, proposing=thread)
        if outcome.customer_id:  # a stranger may be a customer by the next run
            record = outcome.model_dump_json(exclude={"decisions", "state", "parts", "said"}, exclude_defaults=True)
            world.db.query("INSERT OR IGNORE INTO handled (ticket, record) VALUES (?, ?)", key, record)
        yield outcome


def _flagged(outcome: Outcome, flag: str) -> Outcome:
    return outcome.replacing(flags=(*outcome.flags, flag))


class _EarlierReleases:
    """They knew a message by an id that may have been its row's number. So it is looked up by its words."""

    def __init__(self, world: Ledger) -> None:
        self.by_words: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for key, record in world.db.query("SELECT ticket, record FROM handled WHERE ticket LIKE '%-%'"):
            stored = json.loads(record)
            paragraphs = stored.get("message", "").split("\n\n")  # a follow-up was stored below its request
            starts = range(len(paragraphs)) if "follow_up" in stored.get("flags", ()) else [0]
            for start in starts:
                self.by_words["\n\n".join(paragraphs[start:])].append((key, stored["ticket_id"], record))

    def record_of(self, ticket: Ticket) -> str | None:
        """A thread was handled if each of its messages was."""
        if len(ticket.parts) < 2:
            return self._find(ticket, ticket.text, ticket.id if ticket.own_id else None)
        with_subject = [f"{ticket.subject}\n{part}".strip() for part in ticket.parts]
        records = [
            self._find(ticket, a) or self._find(ticket, b) for a, b in zip(ticket.parts, with_subject, strict=True)
        ]
        return records[-1] if all(records) else None

    def _find(self, ticket: Ticket, text: str, own_id: str | None = None) -> str | None:
        for key, old_id, record in self.by_words.get(text, ()):
            if own_id in (None, old_id) and key.startswith(digest(json.dumps([old_id, ticket.customer_id, text]))):
                return str(record)
        return None
