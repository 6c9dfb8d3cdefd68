"""What a reply may say, and what it does say."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from support_kit.base import Frozen

ZERO = Decimal("0.00")


class Facts(Frozen):
    """What was done and what is known. A reply may say this, and nothing more."""

    action: str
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
    asked: str | None = None  # the detail that the route waits for
    pattern: str | None = None  # what that detail looks like, as a regular expression


@dataclass(frozen=True)
class Claim:
    """Something that a reply states, and whether the facts back it."""

    kind: str
    text: str
    backed: bool
