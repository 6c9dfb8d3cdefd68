"""How confident each provider must be, question by question, before its answer is accepted."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field

from support_kit.base import Displayed, Frozen, naming
from support_kit.decide.questions import Question, Value
from support_kit.files.storage import PathLike, load, write_file

Threshold = Annotated[float, Field(ge=0, le=1)] | None  # None: never accepted


def side(question: Question, value: Value) -> str:
    """Yes and no have thresholds of their own, such as `injection.yes`. So do "this one" and "none of them"."""
    if question.kind in ("yes_no", "extract"):
        return f"{question.name}.{'yes' if value else 'no'}"
    return question.name


def sides(question: Question) -> list[str]:
    return list(dict.fromkeys([side(question, True), side(question, False)]))


class Thresholds(Frozen, Displayed):
    """`table[question][provider]`. A provider with no entry under its name uses its plane's, then `defaults`."""

    format: int = 1
    table: dict[str, dict[str, Threshold]] = {}
    defaults: dict[str, Threshold] = {"rule": 1.0, "model": 0.5, "llm": None}

    def get(self, question: str, provider: str, plane: str | None = None) -> float | None:
        for name in (provider, plane or provider):
            for key in (question, question.partition(".")[0]):
                if name in (row := self.table.get(key, {})):
                    return row[name]
        return self.defaults.get(plane or provider)

    def set(self, question: str, provider: str, threshold: float | None) -> Self:
        """A copy with one threshold changed. Setting `injection` sets its yes and its no."""
        return self.merged({question: {provider: threshold}})

    def merged(self, changes: Mapping[str, Mapping[str, float | None]]) -> Self:
        table = {question: dict(row) for question, row in self.table.items()}
        for question, row in changes.items():
            for key in [key for key in table if key.startswith(question + ".")] or [question]:
                table.setdefault(key, {}).update(row)
        with naming("A threshold is a number from 0 to 1, or None"):
            return type(self)(table=table, defaults=self.defaults)

    def updated(self, other: "Thresholds") -> Self:
        """A copy with every threshold that `other` states. Defaults that it does not state stay as they are."""
        defaults = self.defaults | (other.defaults if other.defaults != Thresholds().defaults else {})
        return self.merged(other.table).replacing(defaults=defaults)

    def __repr__(self) -> str:
        return f"<Thresholds for {', '.join(self.table) or 'no question'}>"

    def save(self, path: PathLike) -> None:
        write_file(path, self.model_dump_json(indent=1) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return load(cls, path, needs=("format", "table"))
