"""What a check tells the learner, as plain text and as HTML."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["passed", "failed", "not attempted", "agrees", "improves", "differs"]

_LOOKS = {"passed": ("✓", "rule"), "failed": ("✗", "bad"), "not attempted": ("–", "plain")}
_LOOKS |= {"agrees": ("✓", "rule"), "improves": ("↑", "rule"), "differs": ("≠", "llm")}


@dataclass(frozen=True, repr=False)
class Result:
    name: str
    status: Status
    summary: str
    details: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        lines = [f"  {label}: {value}" for label, value in self.details.items()]
        return "\n".join([f"{self.name}: {self.status}. {self.summary}", *lines])

    def _repr_html_(self) -> str:
        from support_kit.widgets.markup import card, chip, table, text

        sign, colour = _LOOKS[self.status]
        kept_spaces = '<span style="white-space:pre-wrap">{}</span>'
        rows = [(f"<b>{text(label)}</b>", kept_spaces.format(text(value))) for label, value in self.details.items()]
        heading = f"<p>{chip(f'{sign} {self.status}', colour)} <b>{text(self.name)}</b>: {text(self.summary)}</p>"
        return card(heading, table(rows) if rows else "")


def not_attempted(name: str) -> Result:
    return Result(name, "not attempted", "Replace `raise NotImplementedError` with your code, and run both cells.")
