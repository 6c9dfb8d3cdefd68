"""The kit's own records for a business: tickets for people, and which tickets were handled. Tools get it as `world`."""

import copy
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date, datetime
from types import SimpleNamespace
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel

from support_kit.agent.tools import MEASURING, setting
from support_kit.base import BadInput, Displayed, Frozen
from support_kit.files.cache import digest
from support_kit.files.database import Database
from support_kit.files.storage import PathLike
from support_kit.records.facts import Facts

M = TypeVar("M", bound=BaseModel)

PRIORITIES = ("low", "normal", "high", "urgent")


def rank(priority: str) -> int:
    return PRIORITIES.index(priority if priority in PRIORITIES else "normal")


class Handoff(Frozen):
    """A ticket for a person, with all they need to carry on."""

    id: str
    customer_id: str
    queue: str
    priority: str
    message: str
    reason: str
    order_id: str | None = None
    evidence: tuple[str, ...] = ()
    text: str = ""  # the customer's own words, as the models read them
    language: str = "en"
    thread: str | None = None
    proposal: Facts | None = None
    status: Literal["open", "approved", "rejected", "closed"] = "open"
    by: str | None = None
    at: datetime | None = None
    reply: str = ""  # what the customer is told when a person has decided


class Ledger(Displayed):
    def __init__(self, db: PathLike | None = None, business: str | None = None, currency: str = "USD") -> None:
        """In memory, unless `db` names a file. A file belongs to the business that first used it."""
        self.db = Database(db, lambda new: self._fill(new, business))
        owner = json.loads(self.db.query("SELECT record FROM settings")[0][0])
        if owner.get("business") != business:
            raise BadInput(f"{db}: holds the records of {owner.get('business') or owner['store']}. Name another file.")
        own = {"business": business, "currency": currency}
        self.settings: Any = SimpleNamespace(**own, today=date.today(), order_id_pattern=r"\d{4,6}")
        self.handed_off = 0  # counts repeats too, which open no new ticket

    def _fill(self, db: Database, business: str | None) -> None:
        db.query("INSERT INTO settings VALUES (?)", json.dumps({"business": business}))

    def create_ticket(
        self,
        customer_id: str,
        queue: str,
        message: str,
        reason: str,
        priority: str = "normal",
        order_id: str | None = None,
        evidence: tuple[str, ...] = (),
        about: str | None = None,
    ) -> Handoff:
        """Hand the message to a person. The same message, or another `about` the same thing, joins an open ticket."""
        complaint = digest(customer_id.lower(), queue, order_id or "", " ".join((about or message).lower().split()))
        with self.transaction():
            self.handed_off += 1
            if earlier := self._find(Handoff, "handoffs WHERE complaint = ?", complaint):
                [old] = earlier
                words = f"{old.message}\n\n{message}" if about and message not in old.message else old.message
                self.amend(old.id, message=words, priority=max(old.priority, priority, key=rank))
                return self._find(Handoff, "handoffs WHERE complaint = ?", complaint)[0]
            [(number,)] = self.db.query("SELECT coalesce(max(number), 1000) + 1 FROM handoffs")
            handoff = Handoff(
                id=f"HO-{number}",
                customer_id=customer_id,
                queue=queue,
                priority=priority,
                message=message,
                reason=reason,
                order_id=order_id,
                evidence=evidence,
            )
            self.db.query("INSERT INTO handoffs VALUES (?, ?, ?)", number, complaint, handoff.model_dump_json())
            return handoff

    def amend(self, handoff_id: object, **changes: Any) -> None:
        """Change a hand-off; None leaves a field as it is. One that is not open no longer takes in repeats."""
        number = str(handoff_id).upper().removeprefix("HO-")
        with self.transaction():
            for old in self._find(Handoff, "handoffs WHERE number = ?", number):
                new = old.model_copy(update={name: value for name, value in changes.items() if value is not None})
                self.db.query("UPDATE handoffs SET record = ? WHERE number = ?", new.model_dump_json(), number)
                if new.status != "open":
                    self.db.query("UPDATE handoffs SET complaint = number WHERE number = ?", number)

    @property
    def handoffs(self) -> list[Handoff]:
        return self._find(Handoff, "handoffs")

    def transaction(self) -> AbstractContextManager[None]:
        return self.db.transaction()

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """In this block write tools are rehearsed, and whatever happens to these records is undone at its end."""
        with self.db.transaction(keep=False), setting(MEASURING, True):
            yield

    def copy(self) -> Self:
        """The records as they are now, in memory."""
        return copy.deepcopy(self)

    def _find(self, model: type[M], source: str, *values: object) -> list[M]:
        return [model.model_validate_json(row) for (row,) in self.db.query(f"SELECT record FROM {source}", *values)]
