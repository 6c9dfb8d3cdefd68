"""A customer's turns with the agent. They are kept in the database, so any process can carry on."""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from support_kit.agent.agent import SupportAgent
from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.base import BadInput, Displayed
from support_kit.decide import Engine
from support_kit.records.tickets import Ticket, as_ticket

MAX_TURNS = 12
OFFER_LASTS = timedelta(hours=24)


class Turn(NamedTuple):
    owner: str
    at: datetime
    outcome: Outcome  # nothing is `said` in a turn of the desk's


def turns_of(world: Ledger, thread: str | None) -> list[Turn]:
    rows = world.db.query("SELECT owner, at, record FROM turns WHERE thread = ? ORDER BY number", thread)
    return [Turn(owner, datetime.fromisoformat(at), Outcome.model_validate_json(record)) for owner, at, record in rows]


def add_turn(world: Ledger, thread: str, owner: str, outcome: Outcome) -> None:
    row = (thread, owner, datetime.now(UTC).isoformat(), outcome.model_dump_json(exclude_defaults=True))
    world.db.query("INSERT INTO turns (thread, owner, at, record) VALUES (?, ?, ?, ?)", *row)


class NotYours(BadInput):
    """The thread is another customer's."""


class Conversation(Displayed):
    def __init__(self, agent: SupportAgent, world: Ledger, customer_id: str | None, thread: str | None = None) -> None:
        """A `thread` that the database holds is resumed, and any other name starts one."""
        self.agent, self.world, self.customer_id = agent, world, customer_id
        self.thread = thread or f"talk-{uuid4().hex}"
        self.owner = agent.customer_of(world, customer_id) or f"unknown sender {customer_id or ''}"
        self._turns()

    @property
    def outcomes(self) -> list[Outcome]:
        return [turn.outcome for turn in self._turns()]

    def say(self, message: str, subject: str = "") -> tuple[Outcome, Summary]:
        return self.take(as_ticket({"message": message, "subject": subject}, "The message"))

    def take(self, ticket: Ticket) -> tuple[Outcome, Summary]:
        """One turn. What it writes and the record of it commit together, so an offer can be taken up only once."""
        with self.world.transaction():
            turns = self._turns()
            history = [turn.outcome for turn in turns]
            repeated = any(each.said.startswith(f"{ticket.subject}\n") for each in history)  # it asks for nothing new
            own = {"customer_id": self.customer_id, "subject": "" if repeated else ticket.subject}
            too_long = sum(bool(each.said) for each in history) >= MAX_TURNS
            agent, earlier = (self._person(), None) if too_long else (self.agent, history)
            previous = earlier[-1] if earlier else None
            if previous and previous.action == "ask_confirmation":
                if ticket.after_staff:  # a yes would be to whatever they asked
                    previous = previous.model_copy(update={"action": "escalate_support"})
                elif datetime.now(UTC) - turns[-1].at > OFFER_LASTS:
                    previous = previous.model_copy(update={"flags": (*previous.flags, "expired")})
            outcome, summary = agent.handle(ticket.model_copy(update=own), self.world, previous, history=earlier)
            outcome = outcome.model_copy(update={"said": ticket.text})
            add_turn(self.world, self.thread, self.owner, outcome)
            self.world.amend(outcome.facts.handoff_id, thread=self.thread)
        return outcome, summary

    def _turns(self) -> list[Turn]:
        turns = turns_of(self.world, self.thread)
        if turns and turns[0].owner != self.owner:
            raise NotYours(f"The conversation {self.thread} is another customer's.")
        return turns

    def _person(self) -> SupportAgent:
        reason = f"the conversation has gone past {MAX_TURNS} turns"
        hand_over = partial(Case.hand_off, action="escalate_support", queue="support", reason=reason, about=self.thread)
        return SupportAgent(Engine([]), guards=[hand_over], template=self.agent.template, business=self.agent.business)

    def __repr__(self) -> str:
        return f"<Conversation with {self.customer_id}: {len(self.outcomes)} turns>"
