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
from support_kit.llm.base import LLM, Completion, CutOff, LLMError, NotRecorded, Request, patiently

FORMAT = 1
SAVE_EVERY = 20  # seconds; a killed run loses no more than this

Entry = Completion | str  # an answer, or the way the model failed


class CutOffEntry(str):
    """A failure that is raised again as `CutOff`."""


def key_of(request: Request) -> str:
    """Prompts are stored as hashes, so a recording holds no customer's message."""
    conversation = [json.dumps(part, sort_keys=True) for part in (*request.messages, *request.tools)]
    return digest(request.prompt, str(request.max_tokens), *request.choices, *conversation)


class Replay:
    def __init__(self, path: PathLike) -> None:
        header, self.entries = read_recording(path)
        self.model = str(header.get("model"))
        self.name = f"replay of {self.model}, recorded {header.get('recorded')}"
        self.name += f" ({header['caveat']})" if header.get("caveat") else ""
        self.identity = f"recorded:{digest(read_bytes(path))}"
        self.chat, self.structured = bool(header.get("chat", True)), bool(header.get("structured"))

    def complete(self, request: Request) -> Completion:
        if (entry := self.entries.get(key_of(request))) is None:
            raise NotRecorded("this prompt is not in the recording (replay)")
        return replayed(entry, " (replay)")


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
            header, entries = read_recording(path)
            if llm.name not in (header["model"], f"openai:{header['model']}"):
                raise BadInput(f"{path}: holds a recording of {header.get('model')}, not {llm.name}. Name a new file.")
            # A time-out may go better next time. An answer that was cut off would be cut off again.
            self.entries = {k: e for k, e in entries.items() if isinstance(e, Completion | CutOffEntry)}
        else:
            self.save()  # a path that cannot be written should fail before any money is spent

    def complete(self, request: Request) -> Completion:
        known = self.entries.get(key := key_of(request))
        self._used.add(key)
        if isinstance(known, Completion | CutOffEntry):
            return replayed(known)
        try:
            self.entries[key] = completion = patiently(self.llm, request)
        except LLMError as error:
            self.entries[key] = CutOffEntry(error) if isinstance(error, CutOff) else str(error)
            raise
        if time.monotonic() > self._saved_at + SAVE_EVERY:
            self.save()
        return completion

    def forget_unused(self) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if key in self._used}

    def save(self) -> None:
        self._saved_at = time.monotonic()
        header = {"model": self.name, "chat": self.chat, "structured": self.structured}
        with self._lock:
            write_recording(self.path, header, self.entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object = None, *_: object) -> None:
        if failure and self._new and not self.entries:
            self.path.unlink(missing_ok=True)  # a run that never began leaves no empty recording
        else:
            self.save()


def replayed(entry: Entry, remark: str = "") -> Completion:
    if isinstance(entry, str):
        raise (CutOff if isinstance(entry, CutOffEntry) else LLMError)(entry + remark)
    return entry.model_copy(update={"replayed": True})


def write_recording(path: Path, header: dict[str, Any], entries: dict[str, Entry]) -> None:
    header = {"format": FORMAT, **header, "recorded": str(date.today())}
    rows = [header, *({"key": key, **_as_row(entry)} for key, entry in list(entries.items()))]
    data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    with replacing(path) as draft:
        draft.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def _as_row(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, str):
        return {"error": entry, "cut_off": isinstance(entry, CutOffEntry)}
    return entry.model_dump(exclude_defaults=True, exclude={"replayed"})


def _as_entry(row: dict[str, Any]) -> Entry:
    if "error" not in row:
        return Completion.model_validate(row)
    failure = str(row["error"])
    # Format 1 does not require "cut_off". A row without it marks a cut-off by its first words.
    return CutOffEntry(failure) if row.get("cut_off", failure.startswith("cut off")) else failure


def read_recording(path: PathLike) -> tuple[dict[str, Any], dict[str, Entry]]:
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
