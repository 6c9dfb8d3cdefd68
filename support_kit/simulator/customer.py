"""The simulated customer: says lines from the task, gives facts away when asked, and calms down or does not."""

from collections.abc import Sequence

import numpy as np

from support_kit.simulator.models import Stage
from support_kit.simulator.tasks import FACTS, OBJECTIONS, Task, cases, slots


class Customer:
    def __init__(self, task: Task, chance: np.random.Generator) -> None:
        self.task, self._chance = task, chance
        options = cases(task.orders)
        self._facts = options[chance.integers(len(options))]
        self.id = self._facts["customer_id"]
        self.owed = self._facts.get("amount", "")
        self.angry = task.temper == "furious"
        self.known = dict.fromkeys(FACTS, "")
        self.told: list[str] = []  # everything that the agent has been told, by the customer or by the records
        self.records = ""
        self.message = self._tell(task.opening)

    @property
    def mood(self) -> str:
        return "angry" if self.angry else "calm"

    def hear(self, stage: Stage, correct: bool, ignored: bool, heard: Sequence[str] = ()) -> None:
        """Answer what the grader `heard` in a reply. Anger lasts until a correct reply acknowledges it."""
        task, asked = self.task, "collect_info" in heard and stage in ("empathy", "collect_info")
        self.angry = self.angry and ignored if correct else task.temper != "patient"
        objections = [lines for offence, lines in (OBJECTIONS | task.objections).items() if offence in heard]
        if objections:
            answers = objections[:1]
        elif asked:
            answers = [task.after["collect_info"]]
        elif not correct:
            answers = [] if self.angry else [task.puzzled]
        elif stage == "collect_info" and self.known["order_id"]:
            answers = [("Yes, that is the one. What do your records show?",)]
        else:
            answers = [task.after[stage]]
        if correct and stage == "investigate":
            self.records = self._tell([task.findings])
        if self.angry and not objections:
            answers.append(task.angry)
        self.message = " ".join(map(self._tell, answers))

    def _tell(self, lines: Sequence[str]) -> str:
        line = lines[int(self._chance.integers(len(lines)))]
        self.known.update({name: self._facts[name] for name in slots([line])})
        self.told.append(line.format_map(self._facts))
        return self.told[-1]
