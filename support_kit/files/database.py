"""The SQLite database under a ledger: its common tables and its transactions."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, check_format

FORMAT = 3
APPLICATION_ID = 0x534B4954  # "SKIT": tells our databases from anyone else's
WAIT_SECONDS = 600  # for another process's write

# Each row keeps its record as JSON, beside the columns that it is looked up by.
SCHEMA = """
CREATE TABLE settings (record TEXT NOT NULL);
CREATE TABLE handoffs (number INTEGER PRIMARY KEY, complaint TEXT UNIQUE NOT NULL, record TEXT NOT NULL);
CREATE TABLE handled (ticket TEXT PRIMARY KEY, reported INTEGER NOT NULL DEFAULT 0, record TEXT NOT NULL)
"""
# What takes a database from each format to the next. A new one starts as format 1, so it takes the same steps.
MIGRATIONS = {
    1: """
CREATE TABLE turns (
    number INTEGER PRIMARY KEY, thread TEXT NOT NULL, owner TEXT NOT NULL, at TEXT NOT NULL, record TEXT NOT NULL
);
CREATE INDEX turns_by_thread ON turns (thread)""",
    2: """
ALTER TABLE turns ADD COLUMN message_id TEXT;
CREATE INDEX turns_by_message ON turns (thread, message_id);
CREATE TABLE offers (id TEXT PRIMARY KEY, customer_id TEXT NOT NULL, ends TEXT NOT NULL);
CREATE TABLE writes (key TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE proposals (name TEXT PRIMARY KEY, number INTEGER NOT NULL)""",
}


# Faults of the disk, as opposed to mistakes in the SQL.
_DISK = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_CORRUPT", "SQLITE_BUSY")


class ReadOnly(str):
    """The path of a database file that must stay as it is. It is opened as a copy in memory."""


class Database:
    _depth = 0  # of open transactions
    _fault = ""

    def __init__(self, path: PathLike | None, fill: Callable[["Database"], None]) -> None:
        """Open the database at `path`, or one in memory. Only a new one is given to `fill`."""
        self.path = None if isinstance(path, ReadOnly) else path
        self._lock = threading.RLock()
        try:
            if self.path and not Path(self.path).exists():
                Path(self.path).touch(mode=0o600)  # it will hold customers' words
            self._db = sqlite3.connect(
                self.path or ":memory:", timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            if isinstance(path, ReadOnly):
                # Not "ro": SQLite must be free to roll back what a killed process left half written.
                address = f"{Path(path).resolve().as_uri()}?mode=rw"
                with closing(sqlite3.connect(address, WAIT_SECONDS, uri=True)) as file:
                    file.backup(self._db)
            with self.transaction():
                self._bring_up_to_date(path, fill)
        except (sqlite3.Error, OSError) as error:
            raise BadInput(f"{path}: cannot be used as a database ({error}).") from None

    def _bring_up_to_date(self, path: PathLike | None, fill: Callable[["Database"], None]) -> None:
        if not self.query("SELECT 1 FROM sqlite_master"):
            self.create(f"{SCHEMA}; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1")
            fill(self)
        elif self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise BadInput(f"{path}: this database was not made by support-kit. Name a new file.")
        [(found,)] = self.query("PRAGMA user_version")
        check_format(found, "database", FORMAT, str(path))
        for old in range(found, FORMAT):
            self.create(f"{MIGRATIONS[old]}; PRAGMA user_version = {old + 1}")

    def query(self, sql: str, *values: object) -> list[Any]:
        """After a fault of the disk nothing more is done in that transaction, as SQLite may have ended it."""
        with self._lock:
            if not (self._fault and self._depth):
                try:
                    self._fault = ""
                    return self._db.execute(sql, values).fetchall()
                except sqlite3.DatabaseError as error:
                    if not getattr(error, "sqlite_errorname", "").startswith(_DISK):
                        raise
                    self._fault = f"{self.path}: the database cannot be used ({error}). What was saved before is kept."
            raise BadInput(self._fault)

    def create(self, schema: str) -> None:
        for statement in schema.split(";"):  # one by one, because executescript would end the open transaction
            self.query(statement)

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """All of the block's writes happen, or none. Other threads and processes wait their turn. Blocks may nest."""
        with self._lock:
            nested = self._db.in_transaction
            self.query("SAVEPOINT block" if nested else "BEGIN IMMEDIATE")
            self._depth += 1
            kept = False
            try:
                yield
                if keep:
                    self.query("RELEASE block" if nested else "COMMIT")
                    kept = True
            finally:
                self._depth -= 1
                if not kept and self._db.in_transaction:
                    for statement in ("ROLLBACK TO block", "RELEASE block") if nested else ("ROLLBACK",):
                        self._db.execute(statement)

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Take back all that happens in the block, whichever thread does it. So it is for a copy in memory alone."""
        if self.path:
            raise BadInput(f"{self.path}: others may be writing to this file. Rehearse on world.copy().")
        with self.transaction(keep=False):
            self._lock.release()  # a route may wait for a thread of its own that calls a tool
            try:
                yield
            finally:
                self._lock.acquire()

    def close(self) -> None:
        self._db.close()

    def __getstate__(self) -> bytes:
        """A copy, in this process or another, gets an in-memory database of its own."""
        with self._lock:
            return self._db.serialize()

    def __setstate__(self, contents: bytes) -> None:
        self.path, self._lock = None, threading.RLock()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._db.deserialize(contents)

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self.close()
