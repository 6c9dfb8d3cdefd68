"""A cache of NumPy arrays, for things that are slow to compute and safe to lose.

What the bundled data gives comes with the kit, under the same names, and is unpacked instead of computed.
"""

import hashlib
import json
import lzma
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support_kit.base import SCENARIOS, BadInput, cache_folder, log
from support_kit.files.packed import unpack
from support_kit.files.storage import replacing

Arrays = dict[str, NDArray[Any]]

SHIPPED = SCENARIOS / "trained"  # written by benchmarks/pretrain.py


def digest(*parts: str | bytes) -> str:
    sha = hashlib.sha256()
    for part in parts:
        sha.update((part if isinstance(part, bytes) else part.encode(errors="replace")) + b"\0")
    return sha.hexdigest()[:24]


def cached(name: str, build: Callable[[], Arrays]) -> Arrays:
    """Load the arrays stored under `name`, or build them. Of many processes, one builds and the others wait."""
    path = cache_folder() / f"{name}.npz"
    if (arrays := _load(path)) is not None:
        return arrays
    from filelock import FileLock

    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        log.warning("Cannot use the cache %s (%s). Set SUPPORT_KIT_CACHE to a writable folder.", path.parent, error)
        return _shipped(name) or build()
    try:
        if (arrays := _load(path)) is None:
            if path.exists():
                log.warning("The cached file %s is damaged. Building it again.", path.name)
            arrays = _shipped(name) or build()
            _save(path, arrays)
        return arrays
    finally:
        lock.release()


def remembered(name: str, build: Callable[[], Sequence[Any]]) -> list[Any]:
    """The same, for a list that JSON can hold."""
    stored = cached(name, lambda: {"json": np.frombuffer(json.dumps(build()).encode(), dtype=np.uint8)})
    return list(json.loads(stored["json"].tobytes()))


def _shipped(name: str) -> Arrays | None:
    path = SHIPPED / f"{name}.npz.xz"
    try:
        return unpack(path.read_bytes()) if path.exists() else None
    except (OSError, ValueError, lzma.LZMAError) as error:
        log.warning("Cannot use %s (%s). Computing it instead.", path, error)
        return None


def _load(path: Path) -> Arrays | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return dict(stored) or None  # reading every array makes zip verify its checksums
    except (OSError, ValueError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile):
        return None


def _save(path: Path, arrays: Arrays) -> None:
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    except (BadInput, OSError) as error:
        log.warning("The cache was not saved: %s", error)
