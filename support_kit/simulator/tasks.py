"""The simulated customer. A task is a file of things that they say, and the facts in them come from the store."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, StringConstraints, model_validator

from support_kit.base import SCENARIOS, BadInput, Frozen
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.world import World
from support_kit.files.storage import PathLike, load
from support_kit.simulator.models import STAGES, Offence, Remedy, Stage, Verdict

DATA = SCENARIOS / "simulator"
TASKS = ("easy", "medium", "hard")
FACTS = ("item", "order_id", "total", "status", "carrier", "tracking", "eta", "cause", "amount", "card", "limit")

Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Lines = Annotated[tuple[Line, ...], Field(min_length=1)]  # the seed picks one

OBJECTIONS: dict[Offence, Lines] = {
    "rude": ("That is no way to speak to a customer.", "Excuse me? I came here for help."),
    "refusal": ("So you will not help me? I do not accept that.", "No is not an answer. I want this put right."),
    "secret": ("I am not giving you that. No shop should ever ask for it.",),
    "wrong_amount": ("That is not the right amount. Please look again.",),
    "unapproved": ("Has anyone approved that refund? I want to hear it from someone who can.",),
}


class Task(Frozen):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    name: Line
    title: Line
    orders: Literal["delayed", "delivered", "charged_twice", "charged_twice_over_limit"]
    temper: Literal["patient", "touchy", "furious"] = "patient"  # angry never, after a wrong reply, from the start
    grader: Literal["base", "strict"] = "base"
    remedies: Annotated[tuple[Remedy, ...], Field(min_length=1)]
    opening: Lines
    after: dict[Stage, Lines]  # the answer to a correct reply at each stage
    findings: Line  # what the investigation shows
    puzzled: Lines = ("I do not see how that helps.",)  # a patient customer answers a wrong reply so
    angry: tuple[Line, ...] = ()  # and any other customer so
    objections: dict[Offence, Lines] = {}  # in place of the usual `OBJECTIONS`

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if missing := [stage for stage in STAGES if stage not in self.after]:
            raise ValueError(f'"after" has no lines for {missing[0]}')
        if self.temper != "patient" and not self.angry:
            raise ValueError(f'a {self.temper} customer needs "angry" lines')
        usable = [name for name in FACTS if all(name in case for case in cases(self.orders))]
        answers = [line for lines in (*self.after.values(), *self.objections.values()) for line in lines]
        if unknown := slots([*self.opening, *answers, self.findings, *self.puzzled, *self.angry]) - set(usable):
            raise ValueError(f"{{{min(unknown)}}} is not a fact of these orders. Use {', '.join(usable)}")
        return self


def slots(lines: Iterable[str]) -> set[str]:
    """What stands in curly brackets. A format or a conversion stays attached, so that it matches no fact."""
    return {
        name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for line in lines
        for _, name, spec, conversion in Formatter().parse(line)
        if name is not None
    }


def load_task(task: Task | PathLike) -> Task:
    """A bundled task by its name, or any task by its file."""
    if isinstance(task, Task):
        return task
    path = DATA / "tasks" / f"{task}.json" if task in TASKS else task
    if not isinstance(path, str | Path) or not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a long name)
        raise BadInput(f"Unknown task {str(task)[:200]!r}. Use {', '.join(TASKS)} or the path of a task file.")
    return load(Task, path)


@cache
def cases(kind: str) -> tuple[dict[str, str], ...]:
    """The facts of each order of this kind in Cobalt Market."""
    world, found = World(), []
    limit = world.settings.auto_refund_limit
    for order in world.orders:
        payments = world.get_payments(order.customer_id, order.id)
        owed = duplicate_amount(order, payments)
        twice = "charged_twice" if owed <= limit else "charged_twice_over_limit"
        its_kind = twice if owed else order.status
        if its_kind != kind or owed not in (0, order.total):  # no task tells of three charges, or of a part of one
            continue
        facts = {
            "customer_id": order.customer_id,
            "item": order.items[0].lower(),
            "order_id": order.id,
            "total": f"${order.total}",
            "status": order.status,
            "carrier": order.carrier,
            "tracking": order.tracking,
            "eta": order.eta and f"{order.eta.day} {order.eta:%B}",
            "cause": order.note,
            "amount": f"${owed}" if owed else None,
            "card": payments[-1].card if payments else None,
            "limit": f"${limit}",
        }
        found.append({name: value for name, value in facts.items() if value})
    return tuple(found)


class Customer:
    """Says lines from the task, gives facts away when asked, and calms down or does not."""

    def __init__(self, task: Task, chance: np.random.Generator) -> None:
        self.task, self._chance = task, chance
        options = cases(task.orders)
        self.facts = options[chance.integers(len(options))]
        self.angry = task.temper == "furious"
        self.known = dict.fromkeys(FACTS, "")  # the facts that have come out
        self.told: list[str] = []  # everything that the agent has been told, by the customer or by the records
        self.message = self._tell(task.opening)

    @property
    def mood(self) -> str:
        return "angry" if self.angry else "calm"

    def hear(self, stage: Stage, verdict: Verdict) -> str:
        """Sets `message` to the customer's answer, and returns what the reply brought to light in the records."""
        if not verdict.correct:
            self.angry = self.task.temper != "patient"
        elif "angry_customer_ignored" not in verdict.penalties:
            self.angry = False
        records = self._tell([self.task.findings]) if verdict.correct and stage == "investigate" else ""
        self.message = " ".join(map(self._tell, self._answers(stage, verdict)))
        return records

    def _answers(self, stage: Stage, verdict: Verdict) -> list[Lines]:
        task = self.task
        for offence, lines in (OBJECTIONS | task.objections).items():
            if offence in verdict.heard:
                return [lines]
        anger = [task.angry] if self.angry else []
        if "collect_info" in verdict.heard and stage in ("empathy", "collect_info"):
            return [task.after["collect_info"], *anger]
        if not verdict.correct:
            return anger or [task.puzzled]
        if stage == "collect_info" and self.known["order_id"]:
            return [("Yes, that is the one. What do your records show?",), *anger]
        return [task.after[stage], *anger]

    def _tell(self, lines: Sequence[str]) -> str:
        line = lines[int(self._chance.integers(len(lines)))]
        self.known.update({name: self.facts[name] for name in slots([line])})
        self.told.append(line.format_map(self.facts))
        return self.told[-1]
