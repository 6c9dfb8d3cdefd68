"""`support-kit doctor`: what works on this machine, and how to fix what does not."""

import platform
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, SupportStack, World, load_scenarios
from support_kit.base import cache_folder
from support_kit.cli.options import Encoder, Text, flag, keep_apart
from support_kit.evaluate import score_ticket
from support_kit.models.encoder import load_encoder
from support_kit.terminal import say


def doctor(
    *,
    encoder: Encoder = None,
    copy_encoder: Annotated[Text, flag("DIR", "copy the encoder here, for a room with no network")] = None,
) -> int:
    """Check this installation."""
    checks: dict[str, Callable[[], str]] = {
        "Python": lambda: f"{platform.python_version()}, SQLite {sqlite3.sqlite_version}",
        "notebooks": lambda: ", ".join(f"{name} {version(name)}" for name in ("jupyterlab", "ipywidgets", "ipykernel")),
        "cache": _cache,
        "encoder": lambda: _encoder(encoder, copy_encoder),
        "agent": lambda: _agent(encoder),
    }
    problems = 0
    for name, check in checks.items():
        try:
            say(f"ok       {name}: {check()}")
        except (BadInput, OSError, PackageNotFoundError) as error:
            problems += 1
            say(f"PROBLEM  {name}: {error}")
    return 1 if problems else 0


def _cache() -> str:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError as error:
        raise BadInput(f"cannot write to {cache_folder()} ({error.strerror}). Set SUPPORT_KIT_CACHE.") from None
    return str(cache_folder())


def _encoder(folder: Text, copy_to: Text) -> str:
    encoder = load_encoder(folder)
    if encoder is None:
        return "none, as you asked"
    if copy_to:
        keep_apart([Path(copy_to, file.name) for file in encoder.files], encoder.files)
        Path(copy_to).mkdir(parents=True, exist_ok=True)
        for file in encoder.files:
            shutil.copyfile(file, Path(copy_to, file.name))
    return f"{encoder.files[1].parent}" + (f", copied to {copy_to}" if copy_to else "")


def _agent(folder: str | None) -> str:
    ticket, stack = load_scenarios()[0], SupportStack(encoder=folder)
    scored = score_ticket(stack.agent(), ticket, World())
    if not scored.right:
        raise BadInput(f"{ticket.id} ended in {scored.outcome.action}. Has the package been edited? Try `git status`.")
    return f"{ticket.id} ends in {scored.outcome.action}" + ("" if stack.encoder else ", with n-grams alone")
