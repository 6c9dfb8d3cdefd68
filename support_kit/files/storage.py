"""Reading text, JSON and the kit's versioned files, and writing a file whole or not at all."""

import json
import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from typing_extensions import TypeIs

from support_kit.base import BadInput, log, naming

PathLike = str | os.PathLike[str]
M = TypeVar("M", bound=BaseModel)

MAX_FILE_BYTES = 200_000_000  # for the kit's own files, such as traces. A file of tickets has a lower limit.
MAX_BRACKETS = 3_000_000  # three bytes of JSON can become an object of 64

# Given every encoding it knows, chardet takes some plain ASCII for HZ or EBCDIC, and a short German text for HP Roman.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WINDOWS = tuple(f"cp{page}" for page in (*range(1250, 1258), 850, 874, 932, 949, 950))
_ENCODINGS = (*_UNICODE, *_WINDOWS, "iso8859-1", "mac-roman", "gb18030")


def is_path(source: object) -> TypeIs[PathLike]:
    return isinstance(source, str | os.PathLike)


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    raise BadInput(f"{path}: larger than the limit of {limit // 1_000_000} MB. Split the file.")


def decode(data: bytes, where: object) -> str:
    import chardet

    # It is given the whole file, because the only accent may be in the last row.
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, prefer_superset=True, compat_names=False
    )
    try:
        text = data.decode(encoding := found["encoding"] or "none")
    except (UnicodeDecodeError, LookupError):
        raise BadInput(f"{where}: not text, or its text is damaged. Save it as UTF-8 with a BOM.") from None
    if encoding not in _UNICODE and not data.isascii():
        log.warning("%s: read as %s, which is a guess. If its text looks wrong, save it as UTF-8.", where, encoding)
    return text.lstrip("\ufeff")


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path), path)


def parse_json(text: str, where: PathLike) -> Any:
    if text.count("{") + text.count("[") > MAX_BRACKETS:
        raise BadInput(f"{where}: more JSON than the limit of {MAX_BRACKETS:,} opening brackets. Split the file.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{where}: not valid JSON ({error}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left alone, the last of two values would silently win."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f"the key {key[:40]!r} appears twice in one object")
        found[key] = value
    return found


def json_lines(text: str, where: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines text, each with its line number."""
    for number, line in enumerate(text.split("\n"), start=1):  # splitlines() would also split inside a message
        if line.strip():
            value = parse_json(line.lstrip("\ufeff"), f"{where}, row {number}")
            if not isinstance(value, dict):
                raise BadInput(f"{where}, row {number}: expected a JSON object in curly brackets.")
            yield number, value


def load(model: type[M], path: PathLike, needs: Collection[str] = ("format",)) -> M:
    """A versioned JSON file. The default of the model's field `format` is the newest version that can be read.

    `needs` are the keys that tell this kind of file from the kit's others.
    """
    return parse(model, parse_json(read_text(path), path), path, needs)


def parse(model: type[M], document: object, where: PathLike, needs: Collection[str] = ("format",)) -> M:
    """The same for JSON that has been read already, such as one line of a file."""
    kind = model.model_config.get("title") or model.__name__.lower()
    if not isinstance(document, dict):
        raise BadInput(f"{where}: a {kind} file is one JSON object, in curly brackets.")
    for key in needs:
        if key not in document:
            raise BadInput(f'{where}: not a {kind} file (it has no "{key}").')
    check_format(document.get("format", 1), kind, model.model_fields["format"].default, where)
    with naming(where):
        return model.model_validate(document, context={"where": where})


def check_format(stated: object, kind: str, newest: int, where: PathLike) -> None:
    """Refuse, by name, a file that a later version of the kit wrote."""
    version = str(stated).strip().removesuffix(".0")[:20]
    if not version.isdecimal() or int(version) < 1:
        raise BadInput(f'{where}: not a {kind} file. Its "format" must be a version number, such as {newest}.')
    if int(version) > newest:
        raise BadInput(f"{where}: {kind} format {version} is newer than this support-kit reads. Update support-kit.")


def write_file(path: PathLike, content: str | bytes) -> None:
    """The file is replaced whole or not at all, and only its owner can read it."""
    with draft_of(path) as draft:
        with draft.open("wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        with writing(path, " Is it open elsewhere?"):
            draft.replace(Path(path).resolve())


@contextmanager
def draft_of(path: PathLike) -> Iterator[Path]:
    """An empty file beside `path`, which is gone afterwards."""
    with writing(path):
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise OSError(0, "it is not a regular file")
        draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
        try:
            draft.touch(0o600)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike, hint: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot be written ({error.strerror}).{hint}") from None
