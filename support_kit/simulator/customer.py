"""The simulated customer: says lines from the task, gives facts away when asked, and calms down or does not."""

from collections.abc import Sequence

import numpy as np

from support_kit.simulator.models import Stage
from support_kit.simulator.tasks import FACTS, Task, cases, slots


class Customer:
    def __init__(self, task: Task, chance: np.random.Generator) -> None:
        self.task, self._chance = task, chance
        options = cases(task.orders)
        self._facts = options[chance.integers(len(options))]
        self.id = self._facts["customer_id"]
        self.angry = task.temper == "furious"
        self.known = dict.fromkeys(FACTS, "")
        self.told: list[str] = []  # everything that the agent has been told, by the customer or by the records
        self.records = ""
        self.message = self._tell(task.opening)

    @property
    def mood(self) -> str:
        return "angry" if self.angry else "calm"

    def hear(self, stage: Stage, correct: bool, ignored: bool) -> None:
        """React to a reply. Anger lasts until a correct reply acknowledges it."""
        if not correct:
            self.angry = self.task.temper != "patient"
            self.message = self._tell(self.task.angry if self.angry else self.task.puzzled)
            return
        if stage == "investigate":
            self.records = self._tell([self.task.findings])
        self.angry = self.angry and ignored
        self.message = self._tell(self.task.after[stage])
        if self.angry:
            self.message += f" {self._tell(self.task.angry)}"

    def _tell(self, lines: Sequence[str]) -> str:
        line = lines[int(self._chance.integers(len(lines)))]
        self.known.update({name: self._facts[name] for name in slots([line])})
        self.told.append(line.format_map(self._facts))
        return self.told[-1]
