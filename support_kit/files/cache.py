"""A cache of NumPy arrays, for things that are slow to compute and safe to lose. Only its owner can read it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support_kit.base import SCENARIOS, BadInput, cache_folder, log
from support_kit.files.storage import write_file

Arrays = dict[str, NDArray[Any]]

SHIPPED = SCENARIOS / "trained"  # what the bundled data gives, under the same names; see benchmarks/pretrain.py


def digest(*parts: str | bytes) -> str:
    sha = hashlib.sha256()
    for part in parts:
        sha.update((part if isinstance(part, bytes) else part.encode(errors="replace")) + b"\0")
    return sha.hexdigest()[:24]


def cached(name: str, build: Callable[[], Arrays]) -> Arrays:
    """Load the arrays stored under `name`, or build them. Of many processes, one builds and the others wait."""
    path = cache_folder() / f"{name}.npz"
    if arrays := load(SHIPPED / path.name) or load(path):
        return arrays
    from filelock import FileLock

    with ExitStack() as locks:
        with suppress(OSError):  # a folder that takes no lock takes no file either, which is reported below
            locks.enter_context(FileLock(path.with_suffix(".lock")))  # it makes the folder
        if not (arrays := load(path)):
            arrays = build()
            np.savez_compressed(data := BytesIO(), allow_pickle=False, **arrays)
            try:
                write_file(path, data.getvalue())
            except BadInput as error:
                log.warning("Cannot use the cache. %s Set SUPPORT_KIT_CACHE to a writable folder.", error)
    return arrays


def remembered(name: str, build: Callable[[], Sequence[Any]]) -> list[Any]:
    """The same, for a list that JSON can hold."""
    stored = cached(name, lambda: {"json": np.frombuffer(json.dumps(build()).encode(), dtype=np.uint8)})
    return list(json.loads(stored["json"].tobytes()))


def load(path: Path) -> Arrays:
    """Nothing, if the file is missing or damaged. Reading every array makes zip verify its checksums."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return dict(stored)
    except OSError:
        return {}
    except (ValueError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile, zlib.error):
        log.warning("%s is damaged, so it is not used.", path)
        return {}
