"""The way of a ticket through the agent, as a picture with a lesson's stages marked."""

from base64 import b64encode
from dataclasses import dataclass

from support_kit.base import BadInput
from support_kit.display import draw

STAGES = ("ticket", "sign in", "triage", "rules", "model", "llm", "guards", "route", "gate", "tools", "person", "reply")
IN_WORDS = "ticket → sign in → triage (rules → model → llm) → guards → route ⇄ gate and tools → reply, or a person"


@dataclass(repr=False)
class Diagram:
    marked: tuple[str, ...]

    def __repr__(self) -> str:
        return f"{IN_WORDS}\nThis lesson: {', '.join(self.marked)}" if self.marked else IN_WORDS

    def _repr_html_(self) -> str:
        # An image on its own white ground needs no style sheet, so it outlasts a dark theme and an untrusted notebook.
        return f'<img alt="{self}" src="data:image/svg+xml;base64,{b64encode(draw(self).encode()).decode()}">'


def flow(*marked: str) -> Diagram:
    if unknown := [stage for stage in marked if stage not in STAGES]:
        raise BadInput(f"The flow has no stage called {unknown[0]!r}. It has: {', '.join(STAGES)}.")
    return Diagram(marked)
