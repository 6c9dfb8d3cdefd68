"""`check`, which the exercise notebooks call."""

import os

from support_kit.base import BadInput
from support_kit.course.catalogue import find
from support_kit.course.exercise import Function
from support_kit.course.result import Result


def check(name: str, function: Function) -> Result:
    """Try your function on cases that the notebook does not show. Leave the call last in its cell to see the result."""
    exercise = find(name)
    if not callable(function):
        raise BadInput(f'Give check the function itself, with no brackets after it: check("{name}", {name}).')
    result = exercise.mark(function)
    if result.status != "passed" and os.environ.get("NBGRADER_EXECUTION"):
        raise AssertionError(result)  # nbgrader gives full marks to any cell that does not raise
    return result
