"""An exercise is a function's name, and the examples on which that function is tried."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from support_kit.course.answers import same, shortened, shown
from support_kit.course.result import Result, not_attempted

Function = Callable[..., Any]


class Checked(Protocol):
    @property
    def name(self) -> str: ...

    def mark(self, function: Function) -> Result: ...


class Trial(NamedTuple):
    arguments: tuple[Any, ...]
    expected: object
    mistake: str  # what someone who got the earlier trials right, and this one wrong, has probably overlooked


@dataclass(frozen=True)
class Exercise:
    name: str
    trials: Sequence[Trial]  # plainest first, since only the first failure is shown
    # For a function that is judged by what it does: `stage(function, *arguments)` plays a scene and reports on it,
    # and `scene` is a format string that tells the arguments in words.
    stage: Function | None = None
    scene: str = ""

    def mark(self, function: Function) -> Result:
        failures = []
        for trial in self.trials:
            try:
                arguments = deepcopy(trial.arguments)
                answer = self.stage(function, *arguments) if self.stage else function(*arguments)
                if not same(answer, trial.expected):
                    failures.append(self._failure(trial, shown(answer), _mistake(trial, answer)))
            except NotImplementedError:
                if trial is self.trials[0]:
                    return not_attempted(self.name)
                failures.append(self._failure(trial, "raised NotImplementedError", trial.mistake))
            except (Exception, SystemExit) as error:
                crash = shortened(f"raised {type(error).__name__}: {error}")
                unmet = "Your code stopped before it could answer. Call it with this input to see the line."
                failures.append(self._failure(trial, crash, unmet if trial is self.trials[0] else trial.mistake))
        score = f"{len(self.trials) - len(failures)} of {len(self.trials)} cases are right."
        if failures:
            return Result(self.name, "failed", f"{score} Here is the first that is not.", failures[0])
        return Result(self.name, "passed", score)

    def _failure(self, trial: Trial, answer: str, mistake: str) -> dict[str, str]:
        arguments = [shown(argument) for argument in trial.arguments]
        return {
            "Input": self.scene.format(*arguments) or f"{self.name}({', '.join(arguments)})",
            "Your answer": answer,
            "Expected": shown(trial.expected),
            "Likely mistake": mistake,
        }


def _mistake(trial: Trial, answer: object) -> str:
    if answer is None:
        return f"{trial.mistake} (A function that ends without `return` also gives None.)"
    return trial.mistake
