"""The agent's flow as a picture, with a lesson's stages marked."""

from base64 import b64encode
from dataclasses import dataclass

from support_kit.base import BadInput

# The stylesheet's colours, which an image cannot read, each with a text colour that shows on it.
PALETTE = {
    "rule": ("#009E73", "#000"),
    "model": ("#0072B2", "#fff"),
    "llm": ("#E69F00", "#000"),
    "tool": ("#CC79A7", "#000"),
    "plain": ("#DDDDDD", "#000"),
}

# Each stage's words, colour, left edge, top edge and width. Triage is a frame around its three deciders.
BOXES = {
    "triage": ("triage", "plain", 175, 10, 240),
    "ticket": ("ticket", "plain", 10, 36, 64),
    "sign in": ("sign in", "rule", 92, 36, 66),
    "rules": ("rules", "rule", 185, 36, 60),
    "model": ("model", "model", 263, 36, 64),
    "llm": ("LLM", "llm", 345, 36, 60),
    "guards": ("guards", "rule", 433, 36, 70),
    "route": ("route", "rule", 521, 36, 64),
    "reply": ("reply", "plain", 603, 36, 64),
    "person": ("a person", "plain", 423, 92, 84),
    "tools": ("tools", "tool", 521, 92, 64),
}
FORWARD = [f"M{x} 51h15" for x in (74, 245, 327, 415, 503, 585)] + ["M158 51h14", "M547 66v23", "M559 92v-23"]
TO_A_PERSON = ["M295 76v31h125", "M465 66v23", "M526 66l-26 23"]
IN_WORDS = "ticket → sign in → triage (rules → model → llm) → guards → route ⇄ tools → reply, or a person"


@dataclass(frozen=True, repr=False)
class Picture:
    marked: tuple[str, ...]

    def __repr__(self) -> str:
        return IN_WORDS + f"\nThis lesson: {', '.join(self.marked)}" * bool(self.marked)

    def _repr_html_(self) -> str:
        # An image on its own white ground needs no style sheet, so it outlasts a dark theme and an untrusted notebook.
        return f'<img alt="{self}" src="data:image/svg+xml;base64,{b64encode(self.svg().encode()).decode()}">'

    def svg(self) -> str:
        arrow = '<path d="{}" fill="none" stroke="#444" stroke-dasharray="{}" marker-end="url(#tip)"/>'
        arrows = [arrow.format(path, "none") for path in FORWARD] + [arrow.format(path, 3) for path in TO_A_PERSON]
        key = '<text x="10" y="112" font-weight="bold">Thick border: this lesson</text>' * bool(self.marked)
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" width="677" height="132" viewBox="0 0 677 132" font-size="14" '
            'font-family="sans-serif"><marker id="tip" markerWidth="7" markerHeight="8" refX="5" refY="4" '
            'orient="auto"><path d="M0 0l7 4l-7 4z" fill="#444"/></marker>'
            f'<rect width="677" height="132" rx="6" fill="#fff"/>{"".join([*map(self._box, BOXES), *arrows])}{key}'
            '<text x="355" y="101" font-size="12" text-anchor="middle">when unsure</text></svg>'
        )

    def _box(self, stage: str) -> str:
        words, colour, x, y, width = BOXES[stage]
        fill, ink = PALETTE[colour] if stage in self.marked or not self.marked else ("#fff", "#333")
        edge, thickness, weight = ("#000", 3, "bold") if stage in self.marked else ("#888", 1, "normal")
        return (
            f'<rect x="{x}" y="{y}" width="{width}" height="{66 if stage == "triage" else 30}" rx="6" fill="{fill}" '
            f'stroke="{edge}" stroke-width="{thickness}"/><text x="{x + width / 2}" y="{y + 20}" fill="{ink}" '
            f'font-weight="{weight}" text-anchor="middle">{words}</text>'
        )


def flow(*stages: str) -> Picture:
    """The way of a ticket through the agent, with these stages marked."""
    if unknown := [stage for stage in stages if stage not in BOXES]:
        raise BadInput(f"The flow has no stage called {unknown[0]!r}. It has: {', '.join(BOXES)}.")
    return Picture(stages)
