"""Grading one handed-in notebook. Whatever goes wrong in it becomes its marks."""

import json
import math
import os
import time
from collections.abc import Mapping
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import v4

from support_kit.base import BadInput
from support_kit.course.checking import exercises_of
from support_kit.course.hand_ins import HandIn, code_cells
from support_kit.files.storage import parse_json, read_text, write_file

# The course's modules are imported afresh, so nothing that the notebook did to them reaches the cases.
MARKING = """\
import sys
for name in [name for name in sys.modules if name.startswith("support_kit.course")]:
    del sys.modules[name]
__import__("importlib").import_module("support_kit.course.grading").write_marks({notebook!a}, globals(), {path!a})"""


class Mark(NamedTuple):
    exercise: str
    status: str  # as in a check's result, or "error" when the notebook could not be marked
    detail: str


class Silent(NotebookClient):
    def output(self, *message: Any) -> None:
        """No output is kept, so a loop that prints cannot fill the memory."""


def grade(hand_in: HandIn, seconds: float) -> list[Mark]:
    try:
        with TemporaryDirectory(prefix="support-kit-", ignore_cleanup_errors=True) as scratch:
            file = Path(scratch, "marks.json")
            marking = MARKING.format(notebook=hand_in.notebook, path=str(file))
            *errors, stopped = _run([*code_cells(hand_in.path), marking], scratch, seconds)
            if stopped:
                raise BadInput(f"the checks were stopped by {stopped}")
            marks = [Mark(*row) for row in parse_json(read_text(file), file.name)]
    except (BadInput, CellTimeoutError, DeadKernelError) as error:
        why = {CellTimeoutError: f"not finished after {seconds:g} seconds", DeadKernelError: "the kernel died"}
        return [Mark(each.name, "error", why.get(type(error), str(error))) for each in exercises_of(hand_in.notebook)]
    crashes = "".join(f" | Code cell {number} raised {name}." for number, name in enumerate(errors, start=1) if name)
    return [mark._replace(detail=mark.detail + crashes) if mark.status == "failed" else mark for mark in marks]


def _run(sources: list[str], folder: str, seconds: float) -> list[str]:
    """Run cells in a new kernel, against one deadline. For each, the name of the error that it raised, or ""."""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source) for source in sources])  # type: ignore[no-untyped-call]
    errors = [""] * len(sources)

    def note(cell: object, cell_index: int, execute_reply: Mapping[str, Any]) -> None:
        errors[cell_index] = execute_reply["content"]["ename"]

    # With no folders to search, the only kernel to be found is this Python's own.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = Silent(notebook, manager, allow_errors=True, on_cell_error=note, shutdown_kernel="immediate")
    client.log.disabled = True  # a time-out goes in the marks
    environment = {**os.environ, "IPYTHONDIR": str(Path(folder, ".ipython"))}  # none of your history or start-up files
    with client.setup_kernel(cleanup_kc=True, cwd=folder, env=environment, stdout=DEVNULL, stderr=DEVNULL):
        deadline = time.monotonic() + seconds
        client.timeout_func = lambda cell: max(math.ceil(deadline - time.monotonic()), 1)
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
    return errors


def write_marks(notebook: str, defined: Mapping[str, object], path: str) -> None:
    """This runs in the learner's kernel, after their last cell."""
    marks = []
    for exercise in exercises_of(notebook):
        if callable(function := defined.get(exercise.name)):
            result = exercise.mark(function)
            remarks = " | ".join([result.summary, *(f"{label}: {value}" for label, value in result.details.items())])
            marks.append(Mark(exercise.name, result.status, "" if result.status == "not attempted" else remarks))
        else:
            marks.append(Mark(exercise.name, "failed", f"The notebook defines no function called {exercise.name}."))
    write_file(path, json.dumps(marks))
