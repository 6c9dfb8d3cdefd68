"""Pay for an LLM's answers once, then replay them for free."""

import gzip
import json
import time
import zlib
from datetime import date
from pathlib import Path
from typing import Self

from support_kit.base import BadInput, Frozen, naming
from support_kit.files.cache import digest
from support_kit.files.storage import MAX_FILE_BYTES, PathLike, json_lines, parse, read_bytes, write_file
from support_kit.llm.base import LLM, Completion, CutOff, LLMError, NotRecorded, Request

SAVE_EVERY = 20  # seconds; a killed run loses no more than this


class Header(Frozen, title="recording"):
    format: int = 1
    model: str
    chat: bool = True
    structured: bool = False
    caveat: str = ""  # shown wherever the recording is named
    recorded: str = ""


class Entry(Completion):
    """An answer, or the way the model failed."""

    text: str = ""
    error: str = ""
    cut_off: bool = False

    @classmethod
    def of(cls, error: LLMError) -> Self:
        return cls(error=str(error) or "failed", cut_off=isinstance(error, CutOff))

    @property
    def final(self) -> bool:
        """A time-out may go better next time. An answer that was cut off would be cut off again."""
        return self.cut_off or not self.error


def key_of(request: Request) -> str:
    """Prompts are stored as hashes."""
    conversation = [json.dumps(part, sort_keys=True) for part in (*request.messages, *request.tools)]
    return digest(request.prompt, str(request.max_tokens), *request.choices, *conversation)


class Replay:
    """A file of answers, by prompt. It notes each prompt that is still to be answered."""

    def __init__(self, path: PathLike, of: Header | None = None) -> None:
        """To add to a recording, or to start one, say which model it is `of`."""
        self.path, self.missing, self.entries = Path(path), dict[str, Request](), dict[str, Entry]()
        rows = json_lines(of.model_dump_json() if of and not self.path.exists() else _unpacked(path), path)
        self.header = header = parse(Header, next(rows, (0, {}))[1], path)
        if of and of.model.removeprefix("openai:") != header.model.removeprefix("openai:"):
            raise BadInput(f"{path}: holds a recording of {header.model}, not {of.model}. Name a new file.")
        for number, row in rows:
            row.setdefault("cut_off", str(row.get("error")).startswith("cut off"))  # the format does not require it
            with naming(f"{path}, row {number}"):
                self.entries[str(row.get("key"))] = Entry.model_validate(row)
        caveat = f" ({header.caveat})" if header.caveat else ""
        self.name = self.identity = f"replay of {header.model}, recorded {header.recorded}{caveat}"
        self.chat, self.structured = header.chat, header.structured

    def complete(self, request: Request) -> Completion:
        entry = self.entries.get(key := key_of(request))
        if not (entry and entry.final):
            self.missing[key] = request
        if not entry:
            raise NotRecorded("this prompt is not in the recording (replay)")
        if entry.error:
            raise (CutOff if entry.cut_off else LLMError)(f"{entry.error} (replay)")
        return entry.replacing(replayed=True)

    def save(self) -> None:
        header = self.header.model_dump() | {"recorded": str(date.today())}
        rows = [{"key": key, **entry.model_dump(exclude_defaults=True)} for key, entry in list(self.entries.items())]
        data = "".join(json.dumps(row) + "\n" for row in [header, *rows]).encode()
        write_file(self.path, gzip.compress(data, mtime=0) if self.path.suffix == ".gz" else data)


class Recorder:
    """Wraps a back end and keeps its answers in a file. What the file already holds is not asked again."""

    def __init__(self, llm: LLM, path: PathLike) -> None:
        self.name = self.identity = llm.name
        self.llm, self.path, self.chat, self.structured = llm, Path(path), llm.chat, llm.structured
        self.table = Replay(path, of=Header(model=llm.name, chat=llm.chat, structured=llm.structured))
        self.save()  # a path that cannot be written should fail before any money is spent

    def complete(self, request: Request) -> Completion:
        key = key_of(request)
        if key in self.table.entries and self.table.entries[key].final:
            return self.table.complete(request)
        try:
            completion = self.llm.complete(request.replacing(patient=True))
        except LLMError as error:
            self.table.entries[key] = Entry.of(error)
            raise
        self.table.entries[key] = Entry(**dict(completion) | {"replayed": False})
        if time.monotonic() > self._saved_at + SAVE_EVERY:
            self.save()
        return completion

    def save(self) -> None:
        self._saved_at = time.monotonic()
        self.table.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failed: object = None, *_: object) -> None:
        self.save()
        if failed and not self.table.entries:
            self.path.unlink()  # a run that never began leaves no empty recording


def _unpacked(path: PathLike) -> str:
    data = read_bytes(path)
    try:
        if data.startswith(b"\x1f\x8b"):
            unpacker = zlib.decompressobj(wbits=31)
            data = unpacker.decompress(data, MAX_FILE_BYTES)
            if not unpacker.eof:
                raise BadInput(f"{path}: the recording is cut short, or unpacks to more than the size limit.")
        return data.decode("utf-8-sig")
    except (zlib.error, UnicodeDecodeError):
        raise BadInput(f"{path}: not a recording, or a damaged one.") from None
