"""Pay for an LLM's answers once, then replay them for free."""

import gzip
import json
import threading
import time
import zlib
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from support_kit.base import BadInput, explain
from support_kit.files.cache import digest
from support_kit.files.storage import MAX_FILE_BYTES, PathLike, check_format, json_lines, read_bytes, replacing
from support_kit.llm.base import LLM, Completion, CutOff, LLMError, Request

FORMAT = 1
SAVE_EVERY = 20  # seconds; a killed run loses no more than this

Entry = Completion | str  # an answer, or the way the model failed


class _CutOffEntry(str):
    """A failure that is raised again as `CutOff`."""


def key_of(request: Request) -> str:
    """Prompts are stored as hashes, so a recording holds no customer's message."""
    return digest(request.prompt, str(request.max_tokens), *request.choices)


class Replay:
    def __init__(self, path: PathLike) -> None:
        header, self.entries = _read(path)
        self.model = str(header.get("model"))
        self.name = f"replay of {self.model}, recorded {header.get('recorded')}"
        self.identity = f"recorded:{digest(read_bytes(path))}"
        self.chat, self.structured = bool(header.get("chat", True)), bool(header.get("structured"))

    def complete(self, request: Request) -> Completion:
        entry = self.entries.get(key_of(request), "this prompt is not in the recording")
        if isinstance(entry, str):
            raise _kind_of(entry)(f"{entry} (replay)")
        return entry.model_copy(update={"replayed": True})


class Recorder:
    """Wraps a back end and keeps its answers in a file. What the file already holds is not asked again."""

    def __init__(self, llm: LLM, path: PathLike) -> None:
        self.llm, self.path = llm, Path(path)
        self.name, self.chat, self.structured = llm.name, llm.chat, llm.structured
        self.identity = ""  # nothing measured through a recorder is cached, or the recording would lack it
        self.entries: dict[str, Entry] = {}
        self._used: set[str] = set()
        self._lock, self._saved_at = threading.Lock(), time.monotonic()
        self._new = not self.path.exists()
        if not self._new:
            header, entries = _read(path)
            if header.get("model") != llm.name:
                raise BadInput(f"{path}: holds a recording of {header.get('model')}, not {llm.name}. Name a new file.")
            # A time-out may go better next time. An answer that was cut off would be cut off again.
            self.entries = {k: e for k, e in entries.items() if isinstance(e, Completion | _CutOffEntry)}
        else:
            self.save()  # a path that cannot be written should fail before any money is spent

    def complete(self, request: Request) -> Completion:
        known = self.entries.get(key := key_of(request))
        self._used.add(key)
        if isinstance(known, str):
            raise _kind_of(known)(known)
        if isinstance(known, Completion):
            return known.model_copy(update={"replayed": True})
        try:
            self.entries[key] = completion = self.llm.complete(request)
        except LLMError as error:
            self.entries[key] = _CutOffEntry(error) if isinstance(error, CutOff) else str(error)
            raise
        if time.monotonic() > self._saved_at + SAVE_EVERY:
            self.save()
        return completion

    def forget_unused(self) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if key in self._used}

    def save(self) -> None:
        self._saved_at = time.monotonic()
        header = {"format": FORMAT, "model": self.name, "recorded": str(date.today())}
        header |= {"chat": self.chat, "structured": self.structured}
        with self._lock, replacing(self.path) as draft:
            rows = [header, *({"key": key, **_as_row(entry)} for key, entry in list(self.entries.items()))]
            data = "".join(json.dumps(row) + "\n" for row in rows).encode()
            draft.write_bytes(gzip.compress(data, mtime=0) if self.path.suffix == ".gz" else data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object = None, *_: object) -> None:
        if failure and self._new and not self.entries:
            self.path.unlink(missing_ok=True)  # a run that never began leaves no empty recording
        else:
            self.save()


def _kind_of(failure: str) -> type[LLMError]:
    return CutOff if isinstance(failure, _CutOffEntry) else LLMError


def _as_row(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, str):
        return {"error": entry, "cut_off": isinstance(entry, _CutOffEntry)}
    return entry.model_dump(exclude_defaults=True, exclude={"replayed"})


def _as_entry(row: dict[str, Any]) -> Entry:
    if "error" not in row:
        return Completion.model_validate(row)
    failure = str(row["error"])
    # Format 1 does not require "cut_off". A row without it marks a cut-off by its first words.
    return _CutOffEntry(failure) if row.get("cut_off", failure.startswith("cut off")) else failure


def _read(path: PathLike) -> tuple[dict[str, Any], dict[str, Entry]]:
    data = read_bytes(path)
    try:
        if data.startswith(b"\x1f\x8b"):
            unpacker = zlib.decompressobj(wbits=31)
            data = unpacker.decompress(data, MAX_FILE_BYTES)
            if not unpacker.eof:
                raise BadInput(f"{path}: the recording is cut short, or unpacks to more than the size limit.")
        rows = json_lines(data.decode("utf-8-sig"), path)
    except (zlib.error, UnicodeDecodeError):
        raise BadInput(f"{path}: not a recording, or a damaged one.") from None
    _, header = next(rows, (0, {}))
    check_format(header, "recording", FORMAT, path)
    if "model" not in header:
        raise BadInput(f"{path}: not a recording (its first line names no model).")
    entries: dict[str, Entry] = {}
    for number, row in rows:
        try:
            entries[str(row.get("key"))] = _as_entry(row)
        except ValidationError as error:
            raise BadInput(f"{path}, row {number}: {explain(error)}") from None
    return header, entries
