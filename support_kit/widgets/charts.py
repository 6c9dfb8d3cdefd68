"""Small line charts as SVG. A plotting library takes longer to redraw than a slider takes to move."""

import base64
import html
from collections.abc import Sequence

import numpy as np

from support_kit.decide.calibration import interval
from support_kit.widgets.markup import PALETTE

Point = tuple[float, float]
BLUE = PALETTE["model"][0]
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
        self._shapes = [f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>']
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
        width, height = self.size
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
            f'font-size="12">{"".join(self._shapes)}</svg>'
        )
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        return f'<img src="{source}" width="{width}" height="{height}" alt="{html.escape(self.alt)}">'

    def __repr__(self) -> str:
        return f"<Chart: {self.alt}>"

    def _place(self, point: Point) -> Point:
        across, up = (min(1, max(0, (v - lo) / (hi - lo))) for v, (lo, hi) in zip(point, (self.x, self.y), strict=True))
        width, height = self.size
        return LEFT + across * (width - LEFT - RIGHT), height - BOTTOM - up * (height - TOP - BOTTOM)

    def _path(self, points: Sequence[Point]) -> str:
        return " ".join("{:.0f},{:.0f}".format(*self._place(point)) for point in points)

    def _text(self, x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> None:
        self._shapes.append(
            f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="#222" {extra}>{html.escape(words)}</text>'
        )


class Coverage:
    """Accuracy against coverage: what is given up, and what is gained, as a threshold rises."""

    def __init__(self, confidence: Sequence[float], correct: Sequence[bool], colour: str = BLUE) -> None:
        order = np.argsort(-np.array(confidence, dtype=float), kind="stable")
        self._confidence = np.array(confidence, dtype=float)[order]
        self._right = np.cumsum(np.array(correct, dtype=bool)[order])
        self._colour = colour
        rows = len(order)
        counts = sorted({self._accepted(c) for c in self._confidence[rows // 20 :: max(1, rows // 60)]} | {rows})
        self._curve = [(n / rows, self._right[n - 1] / n) for n in counts]
        bounds = [interval(int(self._right[n - 1]), n) for n in counts]
        self._low, self._high = ([(n / rows, b[end]) for n, b in zip(counts, bounds, strict=True)] for end in (0, 1))

    def _accepted(self, threshold: float | None) -> int:
        return 0 if threshold is None else int((self._confidence >= threshold).sum())

    def chart(self, now: float | None, start: float | None, start_name: str = "calibrated") -> Chart:
        floor = 0.75 if min(accuracy for _, accuracy in self._curve) > 0.8 else 0.0
        chart = Chart("Coverage: share of answers accepted", "Accuracy of those accepted", y=(floor, 1))
        chart.band(self._low, self._high, self._colour).line(self._curve, self._colour)
        for label, threshold, hollow in ((start_name, start, True), ("slider", now, False)):
            chart.dot((0.7, floor + (1 - floor) * (0.2 if hollow else 0.09)), label, "#222", hollow)  # the key
            if count := self._accepted(threshold):
                chart.dot((count / len(self._right), self._right[count - 1] / count), "", "#222", hollow)
        return chart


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
