"""`check`, which the exercise notebooks call. The cases come from the kit, and never from a learner's copy."""

import os
import runpy
from collections.abc import Sequence
from functools import cache

from support_kit.base import COURSE, BadInput
from support_kit.course.exercise import Exercise, Function
from support_kit.course.result import Result

CASES = COURSE / "exercises" / "cases"
NOTEBOOKS = sorted(path.stem for path in CASES.glob("*.py"))


@cache
def exercises_of(notebook: str) -> Sequence[Exercise]:
    return tuple(runpy.run_path(str(CASES / f"{notebook}.py"))["EXERCISES"])


def check(name: str, function: Function) -> Result:
    """Try your function on cases that the notebook does not show. Leave the call last in its cell to see the result."""
    exercise = next((each for notebook in NOTEBOOKS for each in exercises_of(notebook) if each.name == name), None)
    if exercise is None:
        raise BadInput(f"There is no exercise called {name!r}. Give the name of the function in the stub, in quotes.")
    if not callable(function):
        raise BadInput(f'Give check the function itself, with no brackets after it: check("{name}", {name}).')
    result = exercise.mark(function)
    if result.status != "passed" and os.environ.get("NBGRADER_EXECUTION"):
        raise AssertionError(result)  # nbgrader gives full marks to any cell that does not raise
    return result
