"""A task is a file of things that a customer says. The facts that fill them in come from the store."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from support_kit.base import SCENARIOS, BadInput, Frozen
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.world import World
from support_kit.files.storage import PathLike, load
from support_kit.simulator.models import STAGES, Offence, Remedy, Stage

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
    objections: dict[Offence, Lines] = Field(default_factory=dict)  # in place of the usual `OBJECTIONS`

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
        if kind == (twice if owed == order.total else None if owed else order.status):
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
