"""Small line charts as SVG. A plotting library takes longer to redraw than a slider takes to move."""

from collections.abc import Sequence
from typing import Self

from support_kit.base import Displayed

Point = tuple[float, float]
MODEL, INK, SOFT = "var(--sk-model)", "var(--sk-ink)", "var(--sk-soft)"  # the stylesheet's; any CSS colour will do
LEFT, RIGHT, TOP, BOTTOM = 44, 16, 24, 34


class Chart(Displayed):
    def __init__(
        self,
        x_label: str,
        y_label: str,
        x: Point = (0, 1),
        y: Point = (0, 1),
        formats: tuple[str, str] = ("{:.0%}", "{:.0%}"),
        size: tuple[int, int] = (440, 250),
    ) -> None:
        self.x_label, self.y_label, self.x, self.y, self.size = x_label, y_label, x, y, size
        self.lines: list[tuple[str, str, bool, int]] = []
        self.bands: list[tuple[str, str]] = []
        self.dots: list[tuple[Point, str, bool]] = []
        marks = [(x[0] + (x[1] - x[0]) * step / 5, y[0] + (y[1] - y[0]) * step / 5) for step in range(6)]
        self.ticks = [(self._place(mark), formats[0].format(mark[0]), formats[1].format(mark[1])) for mark in marks]

    def line(self, points: Sequence[Point], colour: str = MODEL, dashed: bool = False, width: int = 2) -> Self:
        self.lines.append((self._path(points), colour, dashed, width))
        return self

    def band(self, low: Sequence[Point], high: Sequence[Point], colour: str = MODEL) -> Self:
        self.bands.append((self._path([*low, *high[::-1]]), colour))
        return self

    def dot(self, point: Point, colour: str = MODEL, hollow: bool = False) -> Self:
        """A hollow dot is larger, so both kinds can mark one place."""
        self.dots.append((self._place(point), colour, hollow))
        return self

    def _place(self, point: Point) -> Point:
        across, up = _share(point[0], *self.x), _share(point[1], *self.y)
        width, height = self.size
        return round(LEFT + across * (width - LEFT - RIGHT)), round(height - BOTTOM - up * (height - TOP - BOTTOM))

    def _path(self, points: Sequence[Point]) -> str:
        return " ".join("{},{}".format(*self._place(point)) for point in points)

    def __repr__(self) -> str:
        return f"<Chart: {self.y_label}, against {self.x_label}>"


def _share(value: float, low: float, high: float) -> float:
    return min(1, max(0, (value - low) / (high - low)))


def round_range(low: float, high: float) -> Point:
    """Five round steps that hold both."""
    steps = (digit * 10.0**power for power in range(12) for digit in (1, 2, 3, 5))
    step = next(step for step in steps if low // step * step + 5 * step >= high)
    return low // step * step, low // step * step + 5 * step
