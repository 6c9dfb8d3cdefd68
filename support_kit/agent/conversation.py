"""A customer's turns with the agent. They are kept in the database, so any process can carry on."""

from contextlib import nullcontext
from datetime import UTC, datetime
from uuid import uuid4

from support_kit.agent.agent import Agent
from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.base import BadInput, Displayed
from support_kit.decide import Engine, Trace
from support_kit.records import Facts

MAX_TURNS = 20  # a chat that has gone on for so long is going nowhere


def turns_of(world: Ledger, thread: str | None, which: str = "ORDER BY number", *values: object) -> list[Outcome]:
    """Nothing is `said` in a turn of the desk's."""
    return world.find(Outcome, f"turns WHERE thread = ? {which}", thread, *values)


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
            for seen in turns_of(self.world, self.thread, "AND message_id = ?", name):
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
        turns = turns_of(self.world, self.thread, "ORDER BY number LIMIT ?", MAX_TURNS)
        name = f"{self.thread}/{message_id or len(turns) + 1}"
        ticket = {"id": name, "customer_id": self.customer_id, "subject": subject, "message": message}
        if len(turns) == MAX_TURNS:
            return Agent(Engine([]), self.agent.business, flow=self._hand_over).handle(ticket, self.world)
        return self.agent.handle(ticket, self.world, turns[-1] if turns else None, chat=True)

    def _hand_over(self, case: Case) -> Facts:
        case.request.message = "See the conversation."  # the desk shows all of it, so the hand-off need not grow
        reason = f"the conversation has gone past {MAX_TURNS} turns"
        return case.hand_off("escalate_support", "support", reason, about=self.thread)

    def _check_owner(self) -> None:
        owners = self.world.db.query("SELECT owner FROM turns WHERE thread = ? ORDER BY number LIMIT 1", self.thread)
        if owners and owners[0][0] != self.owner:
            raise BadInput(f"The conversation {self.thread} is another customer's.")

    def __repr__(self) -> str:
        return f"<Conversation with {self.customer_id}: {len(self.outcomes)} turns>"
