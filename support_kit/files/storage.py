"""Reading text and JSON within stated limits, and writing files all at once or not at all."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from typing_extensions import TypeIs

from support_kit.base import BadInput
from support_kit.files.encodings import decode

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 200_000_000
MAX_NESTING = 50
MAX_BRACKETS = 3_000_000
MAX_COMMAS = 15_000_000


def is_path(source: object) -> TypeIs[PathLike]:
    return isinstance(source, str | os.PathLike)


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            too_big = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            data = b"" if too_big else file.read(MAX_FILE_BYTES + 1)  # a pipe does not know its size
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    if too_big or len(data) > MAX_FILE_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB. Split the file.")
    return data


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path), path)


def check_size(text: str, where: str) -> None:
    """Three bytes of JSON can become an object of 64, so the objects are counted before any is made."""
    if text.count("{") + text.count("[") > MAX_BRACKETS or text.count(",") > MAX_COMMAS:
        limits = f"{MAX_BRACKETS:,} opening brackets or {MAX_COMMAS:,} commas"
        raise BadInput(f"{where}: more JSON than the limit of {limits}. Split the file.")


def parse_json(text: str, where: str) -> Any:
    check_size(text, where)
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise BadInput(f"{where}: nested more than {MAX_NESTING} levels deep.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text else f"column {error.colno}"
        near = text[max(error.pos - 15, 0) : error.pos + 15]
        raise BadInput(f"{where}: not valid JSON ({error.msg}: {place}, near {near!r}).") from None
    except ValueError as error:
        raise BadInput(f"{where}: not valid JSON ({error}).") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        parents = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not parents:
            return value
        level = [child for parent in parents for child in parent]
    raise BadInput(f"{where}: nested more than {MAX_NESTING} levels deep.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left alone, the last of two values would silently win."""
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if value is not found[key] and value != found[key]:
            raise ValueError(f"the key {key[:40]!r} appears twice in one object")
    return found


def json_lines(text: str, where: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines text, each with its line number."""
    for number, line in enumerate(text.split("\n"), start=1):  # splitlines() would also split inside a message
        if line.strip():
            value = parse_json(line, f"{where}, row {number}")
            if not isinstance(value, dict):
                raise BadInput(f"{where}, row {number}: expected a JSON object in curly brackets.")
            yield number, value


def check_format(document: object, kind: str, newest: int, where: PathLike) -> None:
    """Refuse, by name, a file that a later version of the kit wrote."""
    if not isinstance(document, Mapping) or "format" not in document:
        raise BadInput(f'{where}: not a {kind} file (it has no "format" version).')
    version = str(document["format"]).strip().removesuffix(".0")
    if not version.isdecimal() or len(version) > 9 or int(version) < 1:
        raise BadInput(f'{where}: "format" must be a version number such as {newest}, not {version[:20]!r}.')
    if int(version) > newest:
        raise BadInput(
            f"{where}: {kind} format {version} is newer than this support-kit reads (format {newest}). "
            "Update support-kit."
        )


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, and move it over `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    if target.exists() and not target.is_file():
        raise BadInput(f"{path}: cannot be written (it is not a regular file).")
    try:
        with writing(path):
            draft.touch()
        yield draft
        with writing(path):
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
        with writing(path, " Is it open elsewhere?"):
            draft.replace(target)
    finally:
        with suppress(OSError):  # it was moved, or could not be made
            draft.unlink()


@contextmanager
def writing(path: PathLike, hint: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot be written ({error.strerror}).{hint}") from None


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft, writing(path):
        draft.write_text(text, encoding="utf-8", newline="\n")
