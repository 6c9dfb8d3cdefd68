"""An exercise is a function's name, and the examples on which that function is tried."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from support_kit.course.answers import plainly, same, shown
from support_kit.course.result import Result, not_attempted
from support_kit.files.storage import parse_json, read_text

Function = Callable[..., Any]

MISTAKES = Path(__file__).parent / "checks" / "mistakes.json"  # written by tests/mistakes.py


class Checked(Protocol):
    @property
    def name(self) -> str: ...

    def mark(self, function: Function) -> Result: ...


class Trial(NamedTuple):
    arguments: tuple[Any, ...]
    expected: object
    mistake: str  # the rule that this trial adds to the earlier ones, worded as advice


@dataclass(frozen=True)
class Exercise:
    name: str
    trials: Sequence[Trial]  # plainest first, since only one failure is shown
    # For a function that is judged by what it does: `stage(function, *arguments)` plays a scene and reports on it,
    # and `scene` is a format string that tells the arguments in words.
    stage: Function | None = None
    scene: str = ""

    def mark(self, function: Function) -> Result:
        wrong = self.wrong_answers(function)
        if isinstance(wrong.get(0), NotImplementedError):
            return not_attempted(self.name)
        score = f"{len(self.trials) - len(wrong)} of {len(self.trials)} cases are right."
        if not wrong:
            return Result(self.name, "passed", score)
        number, label, advice = self._advice(wrong)
        arguments = [shown(argument) for argument in self.trials[number].arguments]
        details = {
            "Input": self.scene.format(*arguments) or f"{self.name}({', '.join(arguments)})",
            "Your answer": shown(wrong[number]),
            "Expected": shown(self.trials[number].expected),
            label: advice,
        }
        return Result(self.name, "failed", f"{score} Here is one that is not.", details)

    def wrong_answers(self, function: Function) -> dict[int, object]:
        """What the function returned or raised, by the number of each trial that it fails."""
        wrong: dict[int, object] = {}
        for number, trial in enumerate(self.trials):
            try:
                arguments = deepcopy(trial.arguments)
                answer = self.stage(function, *arguments) if self.stage else function(*arguments)
                if not same(answer, trial.expected):
                    wrong[number] = answer
            except (Exception, SystemExit) as error:
                wrong[number] = error
        return wrong

    def _advice(self, wrong: dict[int, object]) -> tuple[int, str, str]:
        """The trial to show, and what to say of it. A mistake is named only if all its wrong answers are given."""
        first, given = min(wrong), {}
        with suppress(OverflowError, RecursionError):  # a vast number, or a list that holds itself, matches nothing
            given = fingerprint(wrong)
        known = parse_json(read_text(MISTAKES), MISTAKES.name).get(self.name, [])
        for number, answers in sorted(known, key=lambda mistake: -len(mistake[1])):
            if str(first) in answers and answers.items() <= given.items():
                return number, "Likely mistake", self.trials[number].mistake
        if isinstance(wrong[first], BaseException):
            return first, "What to do", "Your code stopped before it could answer. Call it with this input to see why."
        if all(wrong.get(number, "right") is None for number, trial in enumerate(self.trials) if trial.expected):
            return first, "Likely mistake", "It answers None throughout, like a function that ends without `return`."
        return first, "This case tests", self.trials[first].mistake


def fingerprint(wrong: dict[int, object]) -> dict[str, str]:
    return {str(number): plainly(answer) for number, answer in wrong.items()}
