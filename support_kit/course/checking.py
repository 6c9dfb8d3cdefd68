"""`check`, which the exercise notebooks call. The cases come from the kit, and never from a learner's copy."""

import math
import os
import runpy
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np

from support_kit.base import COURSE, BadInput, Displayed

CASES = COURSE / "exercises" / "cases"
NOTEBOOKS = sorted(path.stem for path in CASES.glob("*.py"))
MAX_SHOWN = 600  # characters

Function = Callable[..., Any]
Measured = tuple[bool, dict[str, str]]  # whether a goal is met, and the figures that show it


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    name: str
    status: str  # "passed", "failed" or "not attempted"
    summary: str
    details: dict[str, str] = field(default_factory=dict)

    def remarks(self) -> list[str]:
        return [self.summary, *(f"{label}: {value}" for label, value in self.details.items())]

    def __repr__(self) -> str:
        return f"{self.name}: {self.status}. " + "\n  ".join(self.remarks())


class Trial:
    """One case. A slip is a wrong answer with its hint, which only someone who gives that very answer sees."""

    def __init__(self, arguments: tuple[Any, ...], expected: object, *slips: tuple[object, str]) -> None:
        self.arguments, self.expected, self.slips = arguments, expected, slips


@dataclass(frozen=True)
class Exercise:
    name: str
    trials: Sequence[Trial]  # the plainest first. Each adds one rule, and only the first failure is shown.
    stage: Function | None = None  # `stage(function, *arguments)` tries a function that is judged by what it does
    scene: str = ""  # a format string that tells a stage's arguments in words
    goal: Callable[[Function], Measured] | None = None  # plugs the function in, and scores the agent

    def mark(self, function: Function) -> Result:
        try:
            if failure := self.try_cases(function):
                return failure
            if not self.goal:
                return Result(self.name, "passed", f"All {len(self.trials)} cases are right.")
            met, figures = self.goal(function)
        except NotImplementedError:
            advice = "Replace `raise NotImplementedError` with your code, and run both cells."
            return Result(self.name, "not attempted", advice)
        except (Exception, SystemExit) as error:
            return Result(self.name, "failed", f"The agent could not be scored. Your code {shown(error)}")
        cases = f"All {len(self.trials)} cases are right. " if self.trials else ""
        summary = f"{cases}The agent {'meets' if met else 'misses'} its goal."
        return Result(self.name, "passed" if met else "failed", summary, figures)

    def try_cases(self, function: Function) -> Result | None:
        """The first case that the function gets wrong, if there is one."""
        tried = partial(self.stage, function) if self.stage else function
        answers = [answer_of(tried, deepcopy(trial.arguments)) for trial in self.trials]
        if answers and isinstance(answers[0], NotImplementedError):
            raise answers[0]
        wrong = [pair for pair in zip(self.trials, answers, strict=True) if not same(pair[1], pair[0].expected)]
        if not wrong:
            return None
        trial, answer = wrong[0]
        arguments = [shown(argument) for argument in trial.arguments]
        details = {
            "Input": self.scene.format(*arguments) or f"{self.name}({', '.join(arguments)})",
            "Your answer": shown(answer),
            "Expected": shown(trial.expected),
        }
        if all(each is None for each in answers):
            details["Hint"] = "Your function gives None every time. Does it reach a `return` with your answer?"
        elif hints := [hint for slip, hint in trial.slips if same(answer, slip)]:
            details["Hint"] = hints[0]
        score = f"{len(self.trials) - len(wrong)} of {len(self.trials)} cases are right."
        return Result(self.name, "failed", f"{score} Here is one that is not.", details)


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


def answer_of(function: Function, arguments: tuple[Any, ...]) -> object:
    """What a learner's function returns, or else what it raises."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        return error


def same(answer: object, expected: object) -> bool:
    """Lenient about rounding and the kind of container. Strict about None, True and False, and exact money."""
    answer, expected = (x.tolist() if isinstance(x, np.ndarray | np.generic) else x for x in (answer, expected))
    if isinstance(expected, type):  # a kind of error
        return isinstance(answer, expected)
    if expected is None or isinstance(expected, bool) or isinstance(answer, bool):
        return answer is expected
    if isinstance(expected, Decimal):
        return isinstance(answer, Decimal | int) and answer == expected
    if isinstance(expected, int | float):
        return isinstance(answer, Real | Decimal) and math.isclose(answer, expected, rel_tol=0, abs_tol=1e-6)
    if isinstance(expected, Mapping):
        return (
            isinstance(answer, Mapping)
            and set(answer) == set(expected)
            and all(same(answer[key], value) for key, value in expected.items())
        )
    if isinstance(expected, list | tuple):
        return isinstance(answer, list | tuple) and len(answer) == len(expected) and all(map(same, answer, expected))
    return isinstance(answer, type(expected)) and answer == expected


def shown(value: object) -> str:
    words = getattr(value, "__name__", None) or repr(value)
    if isinstance(value, BaseException):
        words = f"raised {type(value).__name__}: {value}"
    return words if len(words) <= MAX_SHOWN else words[:MAX_SHOWN] + " ..."
