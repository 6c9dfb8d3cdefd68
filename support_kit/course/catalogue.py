"""Which exercises each notebook holds. A notebook's checks are loaded when they are first needed."""

from collections.abc import Sequence
from importlib import import_module

from support_kit.base import BadInput
from support_kit.course.exercise import Checked

CAPSTONE = "12_capstone"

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
    "11_your_own_store": "own_store",
    CAPSTONE: "capstone",
}


def exercises_of(notebook: str) -> Sequence[Checked]:
    exercises: Sequence[Checked] = import_module(f"support_kit.course.checks.{NOTEBOOKS[notebook]}").EXERCISES
    return exercises


def find(name: str) -> Checked:
    for notebook in NOTEBOOKS:
        for exercise in exercises_of(notebook):
            if exercise.name == name:
                return exercise
    raise BadInput(f"There is no exercise called {name!r}. Give the name of the function in the stub, in quotes.")
