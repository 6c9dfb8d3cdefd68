"""A ticket, and what a labelled one is expected to lead to."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from support_kit.base import Displayed, Frozen, naming
from support_kit.files.values import Amount, Id, Label, to_id

MAX_MESSAGE_CHARACTERS = 32_000  # about 5,000 words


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
