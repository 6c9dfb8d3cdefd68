"""What handling a ticket leaves behind."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import Field

from support_kit.base import Displayed, Frozen
from support_kit.decide import Decision, Trace
from support_kit.records.facts import ZERO, Facts

ROW = ("ticket_id", "action", "intent", "order_id", "queue", "priority", "refunded", "flags", "language", "reply")


class Write(Frozen):
    """One call of a write tool. A `skipped` one had no rehearsal. One that `failed` may still have taken effect."""

    tool: str
    arguments: dict[str, str] = {}
    status: Literal["done", "rehearsed", "skipped", "refused", "failed", "undone"]
    undoable: bool = False

    @property
    def counts(self) -> bool:
        return self.status not in ("refused", "undone")

    def taken_back(self) -> Self:
        return self.model_copy(update={"status": "undone"}) if self.undoable and self.counts else self


class Outcome(Frozen, Displayed):
    ticket_id: str
    action: str
    intent: str | None = None  # the best guess, even when unsure
    order_id: str | None = None
    queue: str | None = None
    priority: str = "normal"
    refunded: Decimal = ZERO
    flags: tuple[str, ...] = ()
    language: str = "en"
    reply: str
    message: str = ""
    facts: Facts
    decisions: dict[str, Decision] = {}
    writes: tuple[Write, ...] = ()
    error: str = ""  # why a route failed
    customer_id: str | None = None  # None in an outcome that an earlier release stored
    # For taking the request up again. `message` holds all its turns, and `said` this one.
    said: str = ""
    text: str = ""
    whole: str = ""
    details: dict[str, str] = {}

    @property
    def asked(self) -> str | None:
        """The detail that the reply asks for."""
        return "order" if self.action in ("ask_order_id", "order_not_found") else self.facts.asked

    def row(self) -> dict[str, Any]:
        """The outcome as `support-kit run --json` prints it."""
        return self.model_dump(mode="json", include=set(ROW))

    def __repr__(self) -> str:
        return f"<Outcome of {self.ticket_id!r}: {self.action}>"


class Summary(Frozen, Displayed):
    """What the ticket cost. The time of a replayed LLM call is the time that was recorded."""

    seconds: float = Field(repr=False)
    llm_calls: int
    llm_tokens: int
    decisions_by_plane: dict[str, int]  # accepted decisions
    trace: Trace = Field(repr=False)
    questions: int = Field(0, repr=False)  # put to the customer, where this sums up a whole conversation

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
