"""What one threshold trades, with the others held still: its answers as dots, its cost, and accuracy for coverage."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from support_kit.decide import Answer, Thresholds
from support_kit.decide.calibration import interval
from support_kit.evaluate.report import Prices
from support_kit.evaluate.scoring import Scored, what_is_scored
from support_kit.evaluate.what_if import STOPS, Slot, WhatIf
from support_kit.widgets.charts import INK, Chart, round_range

NEVER = 1.01  # a slider's last stop
DRAWN = 400  # dots at most
SIZE = (284, 150)  # two charts fit side by side on a projector, and one on a phone


def position(threshold: float | None) -> float:
    return NEVER if threshold is None else threshold


class Dot(NamedTuple):
    scored: Scored
    answer: Answer
    right: bool | None


class Trade:
    def __init__(self, lab: WhatIf, slot: Slot, thresholds: Thresholds) -> None:
        self.slot, self.counts = slot, lab.along(slot, thresholds)
        # Only an intent has a label. Any other answer is judged by how its ticket ends once it is accepted.
        self.by_intent = slot.question == "intent" and any(scored.expected_intent for scored in lab.results)
        lab.at(thresholds.set(slot.question, slot.provider, 0))
        self.dots = sorted(self._dots(lab), key=lambda dot: dot.answer.confidence)
        lab.at(thresholds)
        self.drawn = self.dots[:: math.ceil(len(self.dots) / DRAWN) or 1]
        self.labelled = sum(dot.right is not None for dot in self.dots)
        scores = sorted({self.score(stop) for stop in STOPS})
        self._curve = [
            (count / self.labelled, right / count, *interval(right, count)) for count, right in scores if count
        ]

    def _dots(self, lab: WhatIf) -> Iterator[Dot]:
        for scored, heard, _ in lab.runs:
            answers = [answer for slot, answer in heard if slot == self.slot]
            if answers and self.by_intent:
                label = scored.expected_intent
                yield Dot(scored, answers[0], answers[0].value == label if label else None)
            elif answers:
                least_sure = min(answers, key=lambda answer: answer.confidence)  # the first to be turned down
                yield Dot(scored, least_sure, scored.right if what_is_scored([scored.ticket]) == "action" else None)

    def accepted(self, threshold: float | None) -> list[Dot]:
        return [dot for dot in self.dots if dot.answer.confidence >= position(threshold)]

    def score(self, threshold: float | None) -> tuple[int, int]:
        """How many of the labelled answers are accepted, and how many of those are right."""
        marks = [dot.right for dot in self.accepted(threshold) if dot.right is not None]
        return len(marks), sum(marks)

    def costs(self, prices: Prices) -> dict[float | None, float]:
        """At each stop where any ticket can be scored."""
        return {stop: prices.of(counts) for stop, counts in zip(STOPS, self.counts, strict=True) if counts["tickets"]}

    def cheapest(self, prices: Prices) -> tuple[float | None, float]:
        """The threshold and its cost. Of several that tie, the middle one is the furthest from a surprise."""
        costs = self.costs(prices)
        least = min(costs.values(), default=0)
        ties = [stop for stop, cost in costs.items() if math.isclose(cost, least)] or [None]
        return ties[len(ties) // 2], least

    def cost_chart(self, now: float | None, cost: float, prices: Prices) -> Chart:
        costs, (best, least) = self.costs(prices), self.cheapest(prices)
        heights = round_range(least, max(costs.values(), default=0))
        chart = Chart("Threshold", "Cost per 1,000 tickets", y=heights, formats=("{:.1f}", "{:,.0f}"), size=SIZE)
        chart.line([(position(stop), each) for stop, each in costs.items()])
        return chart.dot((position(best), least), colour=INK, hollow=True).dot((position(now), cost), colour=INK)

    def coverage_chart(self, now: float | None) -> Chart:
        worst = min((accuracy for _, accuracy, _, _ in self._curve), default=0)
        floor = max(bottom for bottom in (0, 0.5, 0.75) if bottom <= worst)
        chart = Chart("Coverage: the share accepted", "Accuracy of those accepted", y=(floor, 1), size=SIZE)
        chart.band([(x, low) for x, _, low, _ in self._curve], [(x, high) for x, _, _, high in self._curve])
        chart.line([(x, accuracy) for x, accuracy, _, _ in self._curve])
        count, right = self.score(now)
        return chart.dot((count / self.labelled, right / count), colour=INK) if count else chart
