"""A write, an offer of one, and a ticket for the person who may approve one."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from support_kit.base import Frozen
from support_kit.records.facts import Facts

PRIORITIES = ("low", "normal", "high", "urgent")


def rank(priority: str) -> int:
    return PRIORITIES.index(priority if priority in PRIORITIES else "normal")


class Write(Frozen):
    """One call of a write tool. One that `failed` may still have taken effect. Only old records hold the last two."""

    tool: str
    arguments: dict[str, Any] = {}
    result: Any = None  # as JSON holds it; until the write is made, the rehearsal's
    facts: Facts = Field(Facts(action="write_done"), repr=False)  # what the customer is told of it
    status: Literal["proposed", "done", "rehearsed", "refused", "failed", "skipped", "undone"] = "proposed"
    authority: str = ""
    undoable: bool = False

    @property
    def counts(self) -> bool:
        return self.status in ("done", "rehearsed", "failed")


class Offer(Frozen):
    """What the customer is asked to say yes to. One that `case.confirm` worded names no write."""

    id: str = ""
    facts: Facts
    write: Write | None = None

    def covers(self, write: Write) -> bool:
        """A yes is to that tool, with those arguments and that result."""
        shown = self.write
        return bool(
            shown and (shown.tool, shown.arguments, shown.result) == (write.tool, write.arguments, write.result)
        )


class Handoff(Frozen):
    """A ticket for a person, with all they need to carry on."""

    id: str = ""
    customer_id: str
    queue: str
    priority: str = "normal"
    message: str
    reason: str
    order_id: str | None = None
    evidence: tuple[str, ...] = ()
    text: str = ""  # the customer's own words, as the models read them
    context: str = ""  # what others wrote in the thread
    language: str = "en"
    thread: str | None = None
    proposal: Facts | None = None  # what an approval would do
    write: Write | None = None  # the call that does it, if the gate made the proposal
    status: Literal["open", "approved", "rejected", "closed"] = "open"
    by: str | None = None
    at: datetime | None = None
    reply: str = ""  # what the customer is told when a person has decided
