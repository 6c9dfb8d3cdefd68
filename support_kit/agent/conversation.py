"""A customer's turns with the agent. They are kept in the database, so any process can carry on."""

from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from support_kit.agent.agent import Agent
from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.base import BadInput, Displayed
from support_kit.decide import Engine, Trace
from support_kit.records.facts import Facts

MAX_TURNS = 20  # a chat that has gone on for so long is going nowhere


def turns_of(world: Ledger, thread: str | None) -> list[Outcome]:
    """Nothing is `said` in a turn of the desk's."""
    rows = world.db.query("SELECT record FROM turns WHERE thread = ? ORDER BY number", thread)
    return [Outcome.model_validate_json(record) for (record,) in rows]


def add_turn(world: Ledger, thread: str, owner: str, outcome: Outcome, message_id: str | None = None) -> None:
    row = (thread, owner, datetime.now(UTC).isoformat(), outcome.model_dump_json(exclude_defaults=True), message_id)
    world.db.query("INSERT INTO turns (thread, owner, at, record, message_id) VALUES (?, ?, ?, ?, ?)", *row)


class Conversation(Displayed):
    def __init__(self, agent: Agent, world: Ledger, customer_id: str | None, thread: str | None = None) -> None:
        """A `thread` that the database holds is resumed, and any other name starts one."""
        self.agent, self.world, self.customer_id = agent, world, customer_id
        self.thread = thread or f"talk-{uuid4().hex}"
        self.owner = agent.customer_of(world, customer_id) or f"unknown sender {customer_id or ''}"
        self._check_owner()

    @property
    def outcomes(self) -> list[Outcome]:
        self._check_owner()
        return turns_of(self.world, self.thread)

    def say(self, message: str, subject: str = "", message_id: str | int | None = None) -> tuple[Outcome, Summary]:
        """One turn. A `message_id` that was seen before gives its first outcome again, and does nothing."""
        name = None if message_id is None else str(message_id)
        with self.world.one_at_a_time(f"{self.thread}/{name}") if name else nullcontext():
            self._check_owner()
            if seen := self._latest("message_id = ?", name):
                story = Trace(ticket_id=seen.ticket_id, message=seen.said, action=seen.action, reply=seen.reply)
                return seen, Summary.of(story, {}, 0.0)
            outcome, summary = self._handle(message, subject, name)
            with self.world.transaction():
                self._check_owner()
                add_turn(self.world, self.thread, self.owner, outcome, name)
                for facts in outcome.parts:
                    if facts.handoff_id:
                        self.world.amend(facts.handoff_id, thread=self.thread)
        return outcome, summary

    def _handle(self, message: str, subject: str, message_id: str | None) -> tuple[Outcome, Summary]:
        few = "SELECT 1 FROM turns WHERE thread = ? LIMIT ?"
        turns = len(self.world.db.query(few, self.thread, MAX_TURNS))
        ticket = {"id": f"{self.thread}/{message_id or turns + 1}", "customer_id": self.customer_id}
        ticket |= {"subject": subject, "message": message}
        if turns < MAX_TURNS:
            return self.agent.handle(ticket, self.world, self._latest("? IS NULL", None), chat=True)
        reason = f"the conversation has gone past {MAX_TURNS} turns"
        hand_over = partial(_hand_over, reason=reason, thread=self.thread)
        return Agent(Engine([]), self.agent.business, flow=hand_over).handle(ticket, self.world)

    def _latest(self, condition: str, value: str | None) -> Outcome | None:
        query = f"SELECT record FROM turns WHERE thread = ? AND {condition} ORDER BY number DESC LIMIT 1"
        rows = self.world.db.query(query, self.thread, value)
        return Outcome.model_validate_json(rows[0][0]) if rows else None

    def _check_owner(self) -> None:
        owners = self.world.db.query("SELECT owner FROM turns WHERE thread = ? ORDER BY number LIMIT 1", self.thread)
        if owners and owners[0][0] != self.owner:
            raise BadInput(f"The conversation {self.thread} is another customer's.")

    def __repr__(self) -> str:
        return f"<Conversation with {self.customer_id}: {len(self.outcomes)} turns>"


def _hand_over(case: Case, reason: str, thread: str) -> Facts:
    case.request.message = "See the conversation."  # the desk shows all of it, so the hand-off need not grow
    return case.hand_off("escalate_support", "support", reason, about=thread)
