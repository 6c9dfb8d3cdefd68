"""What a reply may say, what it does say, and a ticket's line in a table of results."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from support_kit.base import Frozen

ZERO = Decimal("0.00")
FROM_A_RECORD = {"status", "total", "carrier", "tracking", "eta", "delivered_at"}  # facts that a look-up may supply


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
