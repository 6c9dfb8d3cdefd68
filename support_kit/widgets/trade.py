"""What one threshold trades, with the others held still: its answers as dots, its cost, and accuracy for coverage."""

import math
from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from support_kit.decide import Answer, Thresholds
from support_kit.decide.calibration import interval
from support_kit.evaluate.report import Prices, what_is_scored
from support_kit.evaluate.what_if import STOPS, Result, Slot, WhatIf
from support_kit.files.rows import key_of
from support_kit.records.tickets import Ticket
from support_kit.widgets.charts import BLUE, RED, Chart, picture, svg, words
from support_kit.widgets.markup import said, text

NEVER = 1.01  # a slider's last stop
DRAWN = 400  # dots at most
SIZE = (288, 172)  # two fit side by side on a projector, and one on a phone
HEIGHT = 160  # of the dots
LANES = {True: ("● right", 24, 46), False: ("✕ wrong", 76, 26), None: ("○ no label", 24, 46)}  # name, top, height


class Dot(NamedTuple):
    answer: Answer
    right: bool | None
    ticket: Ticket


class Trade:
    def __init__(self, lab: WhatIf, slot: Slot, thresholds: Thresholds) -> None:
        self.slot, self.counts = slot, lab.along(slot, thresholds)
        lab.at(thresholds.set(slot.question, slot.provider, 0))
        dots = []
        for row in lab.accepted(slot):
            # Of a conversation's several answers, the least sure is the first to be turned down.
            answer = min((answer for each, answer in lab.heard(row) if each == slot), key=lambda a: a.confidence)
            dots.append(Dot(answer, _right(slot, answer, lab.tickets[row], lab.results[row]), lab.tickets[row]))
        self.dots = sorted(dots, key=lambda dot: dot.answer.confidence)
        self._marked = [dot for dot in self.dots if dot.right is not None]
        self._wrong_below = [0, *accumulate(not dot.right for dot in self._marked)]
        self._drawn = self.dots[:: math.ceil(len(self.dots) / DRAWN) or 1]
        self._shapes = [_shape(place, dot) for place, dot in enumerate(self._drawn)]
        self._tips = "".join(map(_with_tip, self._shapes, self._drawn))
        accepted = {self._accepted(stop) for stop in STOPS}
        self._curve = [(n, right, *interval(right, n)) for n, right in sorted(accepted) if n]

    def cheapest(self, prices: Prices) -> tuple[float | None, float]:
        """The threshold and its cost. Of several that tie, the middle one is the furthest from a surprise."""
        costs = [prices.of(counts) for counts in self.counts]
        least = min(costs)
        ties = [stop for stop, cost in zip(STOPS, costs, strict=True) if math.isclose(cost, least)]
        return ties[len(ties) // 2], least

    def dots_html(self, now: float | None, live: bool) -> str:
        """Each answer by its confidence. The line stands under the slider's handle."""
        at, below = _across(position(now)), _below(self.dots, now)
        shapes = f'<rect width="{at}" y="20" height="86" fill="#eee"/>'
        shapes += f'<line x1="{at}" x2="{at}" y1="18" y2="106" stroke="#222" stroke-width="2"/>'
        shapes += words(4, 14, f"← unsure: {below:,}") + words(
            "99%", 14, f"accepted: {len(self.dots) - below:,} →", "end"
        )
        for name, top, _ in (LANES[True], LANES[False]) if self._marked else (LANES[None],):
            shapes += words(4, top + 10, name, extra='opacity=".75"')
        shapes += "".join(words(_across(x / 5), 119, f"{x / 5:g}", "middle" if x else "start") for x in range(6))
        some = f"One ticket in {len(self.dots) // len(self._drawn)}" if self._drawn != self.dots else "Each ticket"
        shapes += words("50%", 136, f"{some}, by the {self.slot.provider}'s confidence", "middle")
        if not live:
            return picture(shapes + "".join(self._shapes), (600, 144), "Each ticket as a dot, by confidence")
        hint = words("50%", 152, "Point at a dot to read its message.", "middle", 'opacity=".75"')
        return svg(shapes + hint + self._tips, "100%", HEIGHT)

    def cost_html(self, now: float | None, cost: float, prices: Prices) -> str:
        costs = [prices.of(counts) for counts in self.counts]
        best, least = self.cheapest(prices)
        chart = Chart(
            "Threshold", "Cost per 1,000", y=_round_range(least, max(costs)), formats=("{:.1f}", "{:,.0f}"), size=SIZE
        )
        chart.line([(position(stop), cost) for stop, cost in zip(STOPS, costs, strict=True)])
        title = "The cost is the same everywhere"
        if not math.isclose(least, max(costs)):
            title = f"○ Cheapest: <b>{least:,.0f}</b> at <b>{in_figures(best)}</b>"
            chart.dot((position(best), least), "", "#222", hollow=True)
        return _titled(title, chart.dot((position(now), cost), "", "#222"))

    def coverage_html(self, now: float | None) -> str:
        if not self._curve:
            return ""
        rows, (count, right) = len(self._marked), self._accepted(now)
        worst = min(right / n for n, right, _, _ in self._curve)
        floor = 0.75 if worst > 0.8 else 0.5 if worst > 0.55 else 0.0
        chart = Chart("Coverage: share accepted", "Accuracy", y=(floor, 1), size=SIZE)
        low, high = ([(point[0] / rows, point[end]) for point in self._curve] for end in (2, 3))
        chart.band(low, high)
        chart.line([(n / rows, right / n) for n, right, _, _ in self._curve])
        if not count:
            return _titled("Nothing is accepted", chart)
        title = f"● Accepts <b>{count / rows:.0%}</b>, of which <b>{right / count:.0%}</b> are right"
        return _titled(title, chart.dot((count / rows, right / count), "", "#222"))

    def _accepted(self, threshold: float | None) -> tuple[int, int]:
        """How many of the labelled answers are accepted, and how many of those are right."""
        below = _below(self._marked, threshold)
        count = len(self._marked) - below
        return count, count - (self._wrong_below[-1] - self._wrong_below[below])


def position(threshold: float | None) -> float:
    return NEVER if threshold is None else threshold


def in_figures(threshold: float | None) -> str:
    return "never" if threshold is None else f"{threshold:.2f}"


def _right(slot: Slot, answer: Answer, ticket: Ticket, if_accepted: Result) -> bool | None:
    """An intent has a label of its own. Any other answer is judged by how its ticket ends when it is accepted."""
    if slot.question == "intent" and ticket.expected and ticket.expected.intent:
        return key_of(str(answer.value)) == key_of(ticket.expected.intent)
    return if_accepted.right if what_is_scored([ticket]) == "action" else None


def _below(dots: list[Dot], threshold: float | None) -> int:
    return bisect_left(dots, position(threshold), key=lambda dot: dot.answer.confidence)


def _across(confidence: float) -> str:
    return f"{confidence / NEVER:.2%}"


def _shape(place: int, dot: Dot) -> str:
    _, top, height = LANES[dot.right]
    x, y = _across(dot.answer.confidence), top + height * (place * 0.618 % 1)  # neighbours land far apart
    if dot.right is False:
        return f'<text x="{x}" y="{y + 5:.0f}" text-anchor="middle" fill="{RED}" font-weight="bold">✕</text>'
    paint = f'fill="{BLUE}" opacity=".7"' if dot.right else 'fill="#fff" stroke="#555"'
    return f'<circle cx="{x}" cy="{y:.0f}" r="3.5" {paint}/>'


def _with_tip(shape: str, dot: Dot) -> str:
    heading = f"{text(dot.ticket.id)}: {said(dot.answer.value)}, {dot.answer.confidence:.2f}"
    tip = f"<div><b>{heading}</b> {text(' '.join(dot.ticket.text[:300].split()))}</div>"
    tip = f'<foreignObject y="108" width="100%" height="52">{tip}</foreignObject>'
    return f'<g class="sk-dot" tabindex="-1">{shape}{tip}</g>'


def _round_range(low: float, high: float) -> tuple[float, float]:
    """Five round steps that hold both."""
    steps = (digit * 10.0**power for power in range(12) for digit in (1, 2, 3, 5))
    step = next(step for step in steps if low // step * step + 5 * step >= high)
    return low // step * step, low // step * step + 5 * step


def _titled(title: str, chart: Chart) -> str:
    return f'<div style="flex:1 1 250px"><p>{title}</p>{chart._repr_html_()}</div>'
