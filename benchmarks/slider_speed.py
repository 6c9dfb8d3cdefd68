"""How long the threshold lab takes to answer a slider, in Python: python benchmarks/slider_speed.py"""

import random
import time
from statistics import median, quantiles

from support_kit import SupportStack, load_scenarios
from support_kit.evaluate.speed import many_tickets, timed
from support_kit.widgets import ThresholdLab


def main() -> None:
    agent, dice = SupportStack().agent(), random.Random(0)
    for tickets in (load_scenarios(), many_tickets(10_000)):
        began = time.perf_counter()
        lab = ThresholdLab(agent, tickets)
        print(f"{len(tickets)} tickets: ready in {time.perf_counter() - began:.1f} s")
        sliders = list(lab.sliders.values())
        one = []
        for slider in sliders:  # each from end to end, and to random places between
            one += [timed(setattr, slider, "value", to) for to in (0, slider.max, *(dice.random() for _ in range(10)))]
            lab.reset()
        mixed = [timed(setattr, dice.choice(sliders), "value", round(dice.random(), 2)) for _ in range(200)]
        for name, times in (("one slider at a time", one), ("200 random moves of any slider", mixed)):
            p95 = quantiles(times, n=20)[-1]
            print(
                f"  {name}: median {1000 * median(times):.0f} ms, p95 {1000 * p95:.0f} ms, worst "
                f"{1000 * max(times):.0f} ms"
            )


if __name__ == "__main__":
    main()
