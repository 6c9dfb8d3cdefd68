"""The nouns that every layer shares: a ticket, the facts of a reply, a write and a hand-off."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from support_kit.base import Displayed, Frozen, naming
from support_kit.files.values import Amount, Id, Label, to_id

MAX_MESSAGE_CHARACTERS = 32_000  # about 5,000 words
ZERO = Decimal("0.00")
FROM_A_RECORD = {"status", "total", "carrier", "tracking", "eta", "delivered_at"}  # facts that a look-up may supply
PRIORITIES = ("low", "normal", "high", "urgent")


def _readable(text: object) -> object:
    if not isinstance(text, str):
        return "" if text is None else text
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise ValueError(f"{len(text):,} characters is over the limit of {MAX_MESSAGE_CHARACTERS:,}")
    return text.encode(errors="replace").decode()  # half an emoji, as exports leave them, cannot be stored


Text = Annotated[str, BeforeValidator(_readable)]


class Expected(Frozen):
    action: Label | tuple[Label, ...] | None = None  # one action, or several acceptable ones
    intent: Label | None = None
    order_id: Id | None = None
    refunded: Amount | None = None
    article: Id | None = None
    # A conversation is labelled by how the store should stand at its end: these two, and `refunded`.
    cancelled: bool | None = None
    person: bool | None = None
    told: tuple[tuple[str, ...], ...] = ()  # from each group, one string must be in the replies
    told_in: tuple[int, ...] = ()  # in which turns, from 0; in any, if none is named

    @property
    def actions(self) -> tuple[str, ...]:
        return (self.action,) if isinstance(self.action, str) else self.action or ()

    @property
    def is_a_state(self) -> bool:
        """Does the label say how the store should stand at the end, and name no action?"""
        return self.cancelled is not None and not self.action

    @property
    def wishes(self) -> list[str]:
        """The intents that the label names, or that its state implies."""
        wishes = [self.intent] if self.intent else []
        if self.is_a_state and self.refunded:
            wishes.append("refund_duplicate_charge")
        if self.is_a_state and self.cancelled:
            wishes.append("cancel_subscription")
        return wishes

    def allows_order(self, order_id: str | None) -> bool:
        return not self.order_id or self.order_id.lower() == (order_id or "").lower()


class Ticket(Frozen, Displayed):
    id: Annotated[str, BeforeValidator(to_id)] = ""
    customer_id: Annotated[str | None, BeforeValidator(to_id)] = None
    subject: Text = ""
    message: Text
    language: Label | None = None  # a label for reports; the agent works the language out itself
    expected: Expected | None = None
    tags: tuple[str, ...] = ()
    thread: Annotated[str | None, BeforeValidator(to_id)] = None  # its name, if the ticket is a thread
    context: str = ""  # the rest of the thread: a person sees it, and the agent does not read it
    parts: tuple[Text, ...] = ()  # in a thread, the requester's separate messages; `message` is all of them
    plain: bool = True  # False if reading dropped or converted anything: markup, attachments, other authors
    own_id: bool = True  # False if `id` was made up from the ticket's place in its file

    @property
    def text(self) -> str:
        return f"{self.subject}\n{self.message}".strip()

    def __repr__(self) -> str:
        return f"<Ticket {self.id!r} from {self.customer_id}: {self.text!r}>"


def as_ticket(ticket: Ticket | Mapping[str, Any], where: str = "The ticket") -> Ticket:
    with naming(where):
        return Ticket.model_validate(ticket)


class Facts(Frozen):
    """What was done and what is known. A reply may say this, and nothing more."""

    action: str
    form: str = ""  # which wording of the action's template fits, where it has several
    language: str = "en"
    currency: str = "USD"
    today: date | None = None
    order_id: str | None = None
    amount: Decimal | None = None  # refunded, or waiting for approval
    total: Decimal | None = None  # what the order cost
    card: str | None = None
    status: str | None = None
    carrier: str | None = None
    tracking: str | None = None
    eta: date | None = None
    delivered_at: date | None = None
    plan: str | None = None
    ends_at: date | None = None
    article_id: str | None = None
    article: str | None = None
    queue: str | None = None
    handoff_id: str | None = None
    extra: dict[str, str] = {}  # for routes of your own
    wording: str = ""  # the template's reply, for a writer to reword
    unfinished: bool = False  # the ticket goes to triage, but not untouched
    proposed: str | None = None  # the action that waits for the customer's yes, or for a person's
    does: str | None = None  # a write and its arguments in words, for when it has no template
    asked: str | None = None  # what the reply asks for: "confirmation", "intent" or a detail
    pattern: str | None = None  # what that detail looks like, as a regular expression
    choices: dict[str, str] = {}  # for a closed question, {value: words to show}


@dataclass(frozen=True)
class Claim:
    """Something that a reply states, and whether the facts back it."""

    kind: str
    text: str
    backed: bool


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
