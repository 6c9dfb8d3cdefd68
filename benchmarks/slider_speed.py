"""The threshold lab's figures, in Python and in processor time: python benchmarks/slider_speed.py [SIZE...]

With no size, it uses the development tickets.
"""

import random
import sys
import time
from collections.abc import Callable
from statistics import median, quantiles
from typing import Any

from support_kit import SupportStack, World, load_scenarios
from support_kit.agent.backlog import rehearse
from support_kit.cli.bench import many_tickets
from support_kit.widgets import ThresholdLab


def timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def moves(lab: ThresholdLab) -> dict[str, list[float]]:
    """Every slider is taken from the menu in turn. None is put back, so the moves meet ever new combinations."""
    dice = random.Random(0)
    times: dict[str, list[float]] = {"step of a drag": [], "jump": [], "taking another slider": []}
    for slot in [None, *(slot for _, slot in lab.more.options[1:])]:
        if slot:
            times["taking another slider"].append(timed(setattr, lab.more, "value", slot)[0])
        slider = lab.sliders[slot[:2]] if slot else lab.sliders["intent", "model"]
        slider.value = 0
        times["step of a drag"] += [timed(setattr, slider, "value", step / 100)[0] for step in range(1, 102)]
        times["jump"] += [timed(setattr, slider, "value", round(dice.random(), 2))[0] for _ in range(10)]
    return times


def main() -> None:
    stack = SupportStack()
    agent = stack.agent()
    for tickets in [many_tickets(int(size)) for size in sys.argv[1:]] or [load_scenarios()]:
        stack.encoder.encode.cache_clear()
        plain = timed(list, rehearse(agent, tickets, World(), fresh=True))[0]
        stack.encoder.encode.cache_clear()
        ready, lab = timed(ThresholdLab, agent, tickets)
        print(f"{len(tickets)} tickets: ready in {ready:.1f} s, {ready / plain:.2f} times a plain run of {plain:.1f} s")
        for name, times in moves(lab).items():
            figures = (
                1000 * each for each in (median(times), quantiles(times, n=20, method="inclusive")[-1], max(times))
            )
            print("  {}: median {:.0f} ms, p95 {:.0f} ms, worst {:.0f} ms".format(name, *figures), flush=True)


if __name__ == "__main__":
    main()
