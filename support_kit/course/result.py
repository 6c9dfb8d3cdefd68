"""What a check tells the learner, as plain text and as HTML."""

from dataclasses import dataclass, field
from typing import Literal

from support_kit.base import Displayed

Status = Literal["passed", "failed", "not attempted", "agrees", "improves", "differs"]

_LOOKS = {"passed": ("✓", "rule"), "failed": ("✗", "bad"), "not attempted": ("–", "plain")}
_LOOKS |= {"agrees": ("✓", "rule"), "improves": ("↑", "rule"), "differs": ("≠", "llm")}


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    name: str
    status: Status
    summary: str
    details: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        lines = [f"  {label}: {value}" for label, value in self.details.items()]
        return "\n".join([f"{self.name}: {self.status}. {self.summary}", *lines])

    @property
    def look(self) -> tuple[str, str]:
        """The status's sign and colour."""
        return _LOOKS[self.status]
