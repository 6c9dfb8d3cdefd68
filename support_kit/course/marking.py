"""The part of grading that runs inside the learner's kernel, after their last cell."""

import json
import sys

from support_kit.course.catalogue import exercises_of
from support_kit.files.storage import write_text


def write_marks(notebook: str, path: str) -> None:
    defined = vars(sys.modules["__main__"])
    marks = {}
    for exercise in exercises_of(notebook, defined):
        if callable(function := defined.get(exercise.name)):
            result = exercise.mark(function)
            remarks = [result.summary, *(f"{label}: {value}" for label, value in result.details.items())]
            marks[exercise.name] = (result.status, "" if result.status == "not attempted" else " | ".join(remarks))
        else:
            marks[exercise.name] = ("failed", f"The notebook defines no function called {exercise.name}.")
    write_text(path, json.dumps(marks))
