"""The kit's own records for a business: hand-offs, open offers and the writes made. Tools get it as `world`."""

import copy
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self, TypeVar
from uuid import uuid4

from pydantic import BaseModel

from support_kit.agent.tools import MEASURING, ON_WRITE, Refused, setting
from support_kit.base import BadInput, Displayed, cache_folder
from support_kit.decide import Question
from support_kit.files.articles import Article
from support_kit.files.cache import digest
from support_kit.files.database import Database
from support_kit.files.storage import PathLike
from support_kit.records import Handoff, Write, rank

M = TypeVar("M", bound=BaseModel)
Fill = Callable[[Database], dict[str, Any]]  # puts a business's own tables in a new database, and gives its settings

OFFER_LASTS = timedelta(hours=24)


class Ledger(Displayed):
    articles: Sequence[Article] = ()  # those that are kept with the records, and not with the business

    def __init__(
        self, db: PathLike | None = None, business: str | None = None, currency: str = "USD", fill: Fill | None = None
    ) -> None:
        """In memory, unless `db` names a file. A file belongs to the business that first used it."""

        def set_up(new: Database) -> None:
            new.query("INSERT INTO settings VALUES (?)", json.dumps(fill(new) if fill else {"business": business}))

        self.db = Database(db, set_up)
        self.stored_settings = stored = json.loads(self.db.query("SELECT record FROM settings")[0][0])
        if stored.get("business") != business:
            owner = stored.get("business") or stored["store"]
            raise BadInput(f"{db}: holds the records of {owner}. Name that business too, or another file.")
        self.settings: Any = SimpleNamespace(business=business, currency=currency, today=date.today())
        self.handed_off = 0  # counts repeats too, which open no new ticket

    def pattern_of(self, question: Question) -> str:
        """What the candidates of an extract question look like in these records."""
        return question.pattern

    # Hand-offs

    def open_ticket(self, handoff: Handoff, about: str | None = None, once: str | None = None) -> Handoff:
        """The same message, or another `about` the same thing, joins an open ticket.

        A ticket that was opened `once` under that name is never opened again, whatever became of it.
        """
        words = " ".join((about or handoff.message).lower().split())
        complaint = digest(handoff.customer_id, handoff.queue, words)
        with self.transaction():
            if earlier := self.find(Handoff, "handoffs JOIN proposals USING (number) WHERE name = ?", once):
                return earlier[0]
            if earlier := self.find(Handoff, "handoffs WHERE complaint = ?", complaint):
                handoff = self._joined(earlier[0], handoff)
            else:
                [(number,)] = self.db.query("SELECT coalesce(max(number), 1000) + 1 FROM handoffs")
                handoff = handoff.replacing(id=f"HO-{number}")
                self.db.query("INSERT INTO handoffs VALUES (?, ?, ?)", number, complaint, handoff.model_dump_json())
            if once:
                self.db.query("INSERT INTO proposals VALUES (?, ?)", once, _number(handoff.id))
            return handoff

    def _joined(self, old: Handoff, new: Handoff) -> Handoff:
        message = old.message if new.message in old.message else f"{old.message}\n\n{new.message}"
        priority = max(old.priority, new.priority, key=rank)
        return self.amend(old.id, message=message, priority=priority, proposal=new.proposal, write=new.write)

    def handoff(self, handoff_id: str) -> Handoff:
        if not (found := self.find(Handoff, "handoffs WHERE number = ?", _number(handoff_id))):
            raise BadInput(f"There is no hand-off {handoff_id}.")
        return found[0]

    def amend(self, handoff_id: str, **changes: Any) -> Handoff:
        """Change a hand-off; None leaves a field as it is. One that is not open no longer takes in repeats."""
        with self.transaction():
            changes = {name: value for name, value in changes.items() if value is not None}
            new = Handoff.model_validate({**dict(self.handoff(handoff_id)), **changes})
            self.db.query("UPDATE handoffs SET record = ? WHERE number = ?", new.model_dump_json(), _number(new.id))
            if new.status != "open":
                self.db.query("UPDATE handoffs SET complaint = number WHERE number = ?", _number(new.id))
            return new

    @property
    def handoffs(self) -> list[Handoff]:
        return self.find(Handoff, "handoffs")

    # What the gate keeps

    def open_offer(self, customer_id: str) -> str:
        offer_id, ends = uuid4().hex, datetime.now(UTC) + OFFER_LASTS
        self.db.query("INSERT INTO offers VALUES (?, ?, ?)", offer_id, customer_id, ends.isoformat())
        return offer_id

    def use_offer(self, offer_id: str, customer_id: str) -> bool:
        """Did the offer still stand? It does so for one caller only, whatever the customer has answered."""
        with self.transaction():
            rows = self.db.query("SELECT ends FROM offers WHERE id = ? AND customer_id = ?", offer_id, customer_id)
            self.db.query("DELETE FROM offers WHERE id = ?", offer_id)
        return bool(rows) and datetime.now(UTC) < datetime.fromisoformat(rows[0][0])

    def noted(self, key: str) -> Write | None:
        return next(iter(self.find(Write, "writes WHERE key = ?", key)), None)

    def note(self, key: str, write: Write | None, alarm: str | None = None) -> None:
        """What has become of a write: None if it was refused. The hand-off `alarm`, made at its start, goes away."""
        with self.transaction():
            self.db.query("DELETE FROM writes WHERE key = ?", key)
            self.db.query("DELETE FROM handoffs WHERE number = ?", alarm and _number(alarm))
            if write:
                self.db.query("INSERT INTO writes VALUES (?, ?)", key, write.model_dump_json(exclude_defaults=True))

    # Transactions

    def transaction(self) -> AbstractContextManager[None]:
        return self.db.transaction()

    def changing(self) -> AbstractContextManager[None]:
        """A transaction for a method that changes the business's own records. A route gets one only by the gate."""
        if ON_WRITE.get():
            raise Refused("a route changes the records only through a tool that is marked with @writes")
        return self.transaction()

    def one_at_a_time(self, name: str) -> AbstractContextManager[object]:
        """A lock on one message or one hand-off. It leaves the database free, and ends if its process is killed."""
        from filelock import FileLock

        records = str(Path(self.db.path).resolve() if self.db.path else id(self.db))
        return FileLock(cache_folder() / "locks" / digest(records, name)[:4])  # a short name, so that they stay few

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """In this block write tools are rehearsed, and whatever happens to these records is undone at its end."""
        with self.db.undone(), setting(MEASURING, True):
            yield

    def copy(self) -> Self:
        """The records as they are now, in memory."""
        return copy.deepcopy(self)

    def find(self, model: type[M], source: str, *values: object) -> list[M]:
        """The records in a table. `source` is SQL, so whatever a customer wrote goes in `values`."""
        return [model.model_validate_json(row) for (row,) in self.db.query(f"SELECT record FROM {source}", *values)]


def _number(handoff_id: str) -> str:
    return handoff_id.strip().upper().removeprefix("HO-")
