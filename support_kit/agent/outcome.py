"""What a turn leaves behind: its outcome, the state that the next turn starts from, and its cost."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import BaseModel, Field

from support_kit.base import Displayed, Frozen
from support_kit.decide import Decision, Trace
from support_kit.records import ZERO, Facts, Offer, Write


class Request(BaseModel):
    """One thing that the customer wants. It may take several turns to serve."""

    id: str
    turn: int = 1  # in which it was made
    message: str  # as it came in, all its turns together
    text: str  # the customer's own words in that
    said: str = ""  # those of their words that the route has yet to see
    decisions: dict[str, Decision] = {}
    details: dict[str, str] = {}  # their answers to `case.ask`
    questions: list[Facts] = []  # what those answered
    confirmed: list[Facts] = []  # the offers of `case.confirm` that they have said yes to
    implied: bool = False  # its intent is an earlier request's, so any write is offered first
    wrote: bool = False
    goes_on: bool = False  # in mode `tools`, the LLM has more to do after the write that is offered

    @property
    def intent(self) -> Decision:
        return self.decisions.get("intent") or Decision(question="intent", status="abstained")

    def keep_suspicion_of(self, other: "Request") -> None:
        """One suspect message is enough: no other washes it clean."""
        injection = other.decisions.get("injection")
        if injection and (injection.leans_yes or injection.value is None):
            self.decisions["injection"] = injection


class State(BaseModel):
    """All that the agent remembers of a conversation."""

    turn: int = 0
    subject: str = ""
    language: str = ""
    topic: dict[str, str] = {}  # what is being talked about, such as {"booking": "B-17"}
    request: Request | None = None  # the open one, or else the last
    question: Facts | None = None  # what that request waits for
    offer: Offer | None = None
    repeats: int = 0  # how often the question has had an answer that did not fit
    waiting: list[Request] = []  # further requests, each with a question of its own
    done: str = ""  # what the customer was told of the last write

    def __str__(self) -> str:
        topic = [f"talking about {name} {value}" for name, value in self.topic.items()]
        question = [f"waiting for the {self.question.asked}"] if self.question else []
        waiting = [f"{len(self.waiting)} more to serve"] if self.waiting else []
        return "; ".join([*topic, *question, *waiting]) or "nothing is open"


class Result(Frozen):
    """The columns that `support-kit run` gives for each ticket."""

    ticket_id: str
    action: str
    intent: str | None = None  # the best guess, even when unsure
    confidence: float | None = None  # of that guess
    order_id: str | None = None
    queue: str | None = None
    priority: str = "normal"
    refunded: Decimal = ZERO
    proposed: str | None = None  # the action that waits for the customer's yes, or for a person's
    flags: tuple[str, ...] = ()
    language: str = "en"
    reply: str

    def row(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Result.model_fields))


class Outcome(Result, Displayed):
    facts: Facts
    parts: tuple[Facts, ...] = ()  # of all that the reply says; `facts` is the last
    message: str = ""  # the request as it came in, all its turns together
    said: str = ""  # this turn of it
    decisions: dict[str, Decision] = {}
    writes: tuple[Write, ...] = ()
    error: str = ""  # why a route failed
    customer_id: str | None = None  # None in an outcome that the first release stored
    state: State = Field(default_factory=State)

    @property
    def asked(self) -> str | None:
        """What the reply asks for: "confirmation", "intent" or the name of a detail."""
        return self.facts.asked

    @property
    def choices(self) -> dict[str, str]:
        """For a closed question, {value: words to show}. Those words, or a choice's number, answer it."""
        return self.facts.choices

    @property
    def offer(self) -> Offer | None:
        return self.state.offer

    def __repr__(self) -> str:
        return f"<Outcome of {self.ticket_id!r}: {self.action}>"


class Summary(Frozen, Displayed):
    """What the ticket cost. The time of a replayed LLM call is the time that was recorded."""

    seconds: float = Field(repr=False)
    llm_calls: int
    llm_tokens: int
    decisions_by_plane: dict[str, int]  # accepted decisions
    trace: Trace = Field(repr=False)

    @classmethod
    def of(cls, trace: Trace, decisions: Mapping[str, Decision], seconds: float) -> Self:
        calls = trace.of_kind("llm")
        return cls(
            seconds=seconds,
            llm_calls=len(calls),
            llm_tokens=sum(call.data.get("tokens", 0) for call in calls),
            decisions_by_plane=Counter(str(d.plane) for d in decisions.values() if d.accepted),
            trace=trace,
        )
