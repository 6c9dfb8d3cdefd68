"""An exercise is a function's name, the cases on which it is tried, and maybe a goal for the agent that uses it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from support_kit.course.answers import same, shown
from support_kit.course.result import Result

Function = Callable[..., Any]
Measured = tuple[bool, dict[str, str]]  # whether a goal is met, and the figures that show it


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
        answers = [self._answer(function, trial) for trial in self.trials]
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

    def _answer(self, function: Function, trial: Trial) -> object:
        arguments = deepcopy(trial.arguments)
        try:
            return self.stage(function, *arguments) if self.stage else function(*arguments)
        except (Exception, SystemExit) as error:
            return error
