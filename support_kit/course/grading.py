"""Grading one handed-in notebook. Whatever goes wrong in it becomes its marks."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support_kit.base import BadInput
from support_kit.course.catalogue import exercises_of
from support_kit.course.hand_ins import HandIn, code_cells
from support_kit.course.kernel import Stopped, kernel_in
from support_kit.files.storage import parse_json, read_text


class Mark(NamedTuple):
    exercise: str
    status: str  # as in a check's result, or "error" when the notebook could not be marked
    detail: str


def grade(hand_in: HandIn, seconds: float) -> list[Mark]:
    try:
        marks, crashes = _run(hand_in, seconds)
    except (BadInput, Stopped) as error:
        return [Mark(exercise.name, "error", str(error)) for exercise in exercises_of(hand_in.notebook)]
    graded = []
    for name, (status, detail) in marks.items():
        graded.append(Mark(name, status, " | ".join([detail, *crashes]) if status == "failed" else detail))
    return graded


def _run(hand_in: HandIn, seconds: float) -> tuple[dict[str, list[str]], list[str]]:
    cells = code_cells(hand_in.path)
    with TemporaryDirectory(prefix="support-kit-", ignore_cleanup_errors=True) as scratch:
        marks = Path(scratch) / "marks.json"
        with kernel_in(Path(scratch), seconds) as run:
            errors = [run(cell) for cell in cells]
            marking = f"write_marks({hand_in.notebook!a}, {str(marks)!a})"
            if error := run(f"from support_kit.course.marking import write_marks\n{marking}"):
                raise Stopped(f"the checks were stopped by {error}")
        crashes = [f"Code cell {number} raised {error}." for number, error in enumerate(errors, start=1) if error]
        return parse_json(read_text(marks), marks.name), crashes
