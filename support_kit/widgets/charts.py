"""Small line charts as SVG. A plotting library takes longer to redraw than a slider takes to move."""

import base64
import html
from collections.abc import Mapping, Sequence

import numpy as np

from support_kit.decide.calibration import interval
from support_kit.evaluate.report import Prices
from support_kit.widgets.markup import PALETTE

Point = tuple[float, float]
BLUE, RED = PALETTE["model"][0], PALETTE["bad"][0]
LEFT, RIGHT, TOP, BOTTOM = 56, 18, 14, 42


class Chart:
    """It paints its own background, so it reads in any theme and as an image on a web page."""

    def __init__(
        self,
        x_label: str,
        y_label: str,
        x: Point = (0, 1),
        y: Point = (0, 1),
        formats: tuple[str, str] = ("{:.0%}", "{:.0%}"),
        size: tuple[int, int] = (440, 250),
    ) -> None:
        self.x, self.y, self.size = x, y, size
        self.alt = f"{y_label}, against {x_label}"
        width, height = size
        self._shapes: list[str] = []
        for at in np.linspace(*y, 6):
            self.line([(x[0], at), (x[1], at)], "#e4e4e4", width=1)
            self._text(LEFT - 6, self._place((x[0], at))[1] + 4, formats[1].format(at), "end")
        for at in np.linspace(*x, 6):
            self._text(self._place((at, y[0]))[0], height - BOTTOM + 15, formats[0].format(at))
        self._text((LEFT + width - RIGHT) / 2, height - 8, x_label)
        self._text(-(TOP + height - BOTTOM) / 2, 14, y_label, extra='transform="rotate(-90)"')

    def line(self, points: Sequence[Point], colour: str = BLUE, dashed: bool = False, width: int = 2) -> "Chart":
        dash = ' stroke-dasharray="5 4"' if dashed else ""
        self._shapes.append(
            f'<polyline points="{self._path(points)}" fill="none" stroke="{colour}" stroke-width="{width}"{dash}/>'
        )
        return self

    def band(self, low: Sequence[Point], high: Sequence[Point], colour: str = BLUE) -> "Chart":
        self._shapes.append(f'<polygon points="{self._path([*low, *high[::-1]])}" fill="{colour}" opacity=".18"/>')
        return self

    def dot(self, point: Point, label: str = "", colour: str = BLUE, hollow: bool = False) -> "Chart":
        """A hollow dot is larger, so both kinds can mark one place."""
        x, y = self._place(point)
        paint = f'r="8" fill="none" stroke="{colour}" stroke-width="2"' if hollow else f'r="4.5" fill="{colour}"'
        self._shapes.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" {paint}/>')
        if label:
            self._text(x + 13, y + 4, label, "start")
        return self

    def _repr_html_(self) -> str:
        return picture("".join(self._shapes), self.size, self.alt)

    def __repr__(self) -> str:
        return f"<Chart: {self.alt}>"

    def _place(self, point: Point) -> Point:
        across, up = (min(1, max(0, (v - lo) / (hi - lo))) for v, (lo, hi) in zip(point, (self.x, self.y), strict=True))
        width, height = self.size
        return LEFT + across * (width - LEFT - RIGHT), height - BOTTOM - up * (height - TOP - BOTTOM)

    def _path(self, points: Sequence[Point]) -> str:
        return " ".join("{:.0f},{:.0f}".format(*self._place(point)) for point in points)

    def _text(self, x: float, y: float, label: str, anchor: str = "middle", extra: str = "") -> None:
        self._shapes.append(words(f"{x:.0f}", y, label, anchor, extra))


def words(x: object, y: float, label: str, anchor: str = "start", extra: str = "") -> str:
    return f'<text x="{x}" y="{y:.0f}" text-anchor="{anchor}" fill="#222" {extra}>{html.escape(label)}</text>'


def svg(shapes: str, width: object, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        f'font-size="12"><rect width="100%" height="100%" rx="6" fill="#fff"/>{shapes}</svg>'
    )


def picture(shapes: str, size: tuple[int, int], alt: str) -> str:
    """An image survives where a saved notebook's own SVG and styles are stripped."""
    source = "data:image/svg+xml;base64," + base64.b64encode(svg(shapes, *size).encode()).decode()
    return f'<img src="{source}" width="{size[0]}" style="max-width:100%" alt="{html.escape(alt)}">'


def cost_bars(rows: Mapping[str, Mapping[str, int]]) -> str:
    """What each row of counts costs at the usual prices, and what the money goes on."""
    prices = Prices()
    parts = {
        "escalated": ("hand-offs", prices.handoff, "#999"),
        "wrong": ("wrong actions", prices.wrong_action, RED),
        "questions": ("questions", prices.question, BLUE),
        "llm_calls": ("LLM calls", prices.llm_call, PALETTE["llm"][0]),
    }
    parts = {key: part for key, part in parts.items() if any(counts.get(key) for counts in rows.values())}
    left, scale = 190, 340 / (max(map(prices.of, rows.values())) or 1)
    shapes = words(8, 16, "Cost per 1,000 tickets, from", extra='font-weight="bold"')
    box = '<rect x="{:.0f}" y="{}" width="{:.0f}" height="12" fill="{}" stroke="#fff"/>'.format
    for place, (label, price, colour) in enumerate(parts.values()):
        x, y = 230 + 170 * (place % 2), 6 + 16 * (place // 2)
        shapes += box(x, y, 12, colour) + words(x + 16, y + 10, f"{label}, {price:g} each")
    top = 12 + 16 * max(1, (len(parts) + 1) // 2)
    for place, (name, counts) in enumerate(rows.items()):
        x, y = left, top + 17 * place
        shapes += words(left - 6, y + 10, name if len(name) < 30 else name[:28] + "…", "end")
        for key, (_, _, colour) in parts.items():
            width = round(scale * prices.of({"tickets": counts["tickets"], key: counts.get(key, 0)}))
            shapes += box(x, y, width, colour)
            x += width
        shapes += words(x + 5, y + 10, f"{prices.of(counts):,.0f}")
    return picture(shapes, (590, top + 17 * len(rows) + 4), "Each agent's cost per 1,000 tickets, as a bar")


def reliability(confidence: Sequence[float], correct: Sequence[bool], size: tuple[int, int] = (440, 250)) -> Chart:
    """How often answers of each confidence were right, with an interval for each bin."""
    chart = Chart("Confidence", "Share of answers that were right", formats=("{:.1f}", "{:.0%}"), size=size)
    scores, right = np.array(confidence, dtype=float), np.array(correct, dtype=bool)
    bins = np.minimum((scores * 10).astype(int), 9)
    points = []
    for inside in (bins == b for b in np.unique(bins)):
        x = float(scores[inside].mean())
        low, high = interval(int(right[inside].sum()), int(inside.sum()))
        points.append((x, float(right[inside].mean())))
        chart.line([(x, low), (x, high)], width=1).dot(points[-1])
    return chart.line([(0, 0), (1, 1)], "#777", dashed=True, width=1).line(points)
