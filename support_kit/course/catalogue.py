"""Which exercises each notebook holds. A notebook's checks are loaded when they are first needed."""

from collections.abc import Collection, Sequence
from importlib import import_module
from itertools import chain

from support_kit.base import BadInput
from support_kit.course.exercise import Checked

CAPSTONE = "14_capstone"

NOTEBOOKS = {
    "01_the_store_and_its_tools": "store",
    "02_rules": "rules",
    "03_a_small_model": "small_model",
    "04_the_cascade": "cascade",
    "05_calibration": "calibration",
    "06_acting_safely": "safety",
    "07_grounded_replies": "replies",
    "08_the_llm": "llm",
    "09_the_simulator": "simulator",
    "10_learning_from_reward": "reward",
    "11_your_own_store": "library",
    "12_conversations": "conversations",
    "13_the_tool_calling_agent": "tool_loop",
    CAPSTONE: "capstone",
}
# The checks of release 0.1.0, where they or the notebook's name differ. Learners still hold copies of those notebooks.
RELEASED = {"07_grounded_replies": "templates", "11_your_own_store": "own_store", "12_capstone": "released_capstone"}


def exercises_of(notebook: str, defined: Collection[str] = ()) -> Sequence[Checked]:
    """Today's exercises, or the released ones if more of their names are among those that a hand-in has `defined`."""
    return max(_editions(notebook), key=lambda edition: sum(exercise.name in defined for exercise in edition))


def _editions(notebook: str) -> list[Sequence[Checked]]:
    modules = [table[notebook] for table in (NOTEBOOKS, RELEASED) if notebook in table]
    return [import_module(f"support_kit.course.checks.{module}").EXERCISES for module in modules]


def find(name: str) -> Checked:
    for notebook in NOTEBOOKS | RELEASED:
        for exercise in chain(*_editions(notebook)):
            if exercise.name == name:
                return exercise
    raise BadInput(f"There is no exercise called {name!r}. Give the name of the function in the stub, in quotes.")
