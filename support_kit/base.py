"""What every part of the kit shares: its error, its frozen model, and where its files are."""

import logging
import os
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, ValidationError

from support_kit.display import card, draw

log = logging.getLogger("support_kit")

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course inside the package; in a checkout it lies beside it.
COURSE = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
SCENARIOS = COURSE / "scenarios"


class BadInput(ValueError):
    """Something the user can put right. The message names the cause."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    def replacing(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Displayed:
    """Lets an object draw itself in a notebook, from the template that is named after its class."""

    def _repr_html_(self) -> str:
        return card(draw(self))


def cache_folder() -> Path:
    return Path(os.environ.get("SUPPORT_KIT_CACHE") or user_cache_path("support-kit", appauthor=False))


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def blame(error: Exception, stage: str) -> str:
    """What was raised, and where: the stage, and the last line on the way that is the user's own."""
    not_theirs = (str(_PACKAGE) + os.sep, "<frozen", *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
    codes = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [f", in {code.co_name}, line {line}" for code, line in codes if not code.co_filename.startswith(not_theirs)]
    return f"{describe(error)} ({stage}{''.join(own[-1:])})"


def explain(error: ValidationError) -> str:
    """Pydantic's first complaint as one line: where it is, and what is wrong."""
    first = error.errors()[0]
    where = ", ".join(f"row {part + 1}" if isinstance(part, int) else part for part in first["loc"])
    cause = first["msg"].removeprefix("Value error, ")
    if first["type"] != "value_error" and isinstance(first["input"], str | int | float):
        cause += f" (found {str(first['input'])[:60]!r})"
    return f"{where}: {cause}" if where else cause


@contextmanager
def naming(where: object) -> Iterator[None]:
    """A value that is refused in this block becomes one error, which begins with where it was."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{where}: {explain(error) if isinstance(error, ValidationError) else error}") from None


def suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, sorted(known), 1))
