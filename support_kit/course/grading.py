"""Grading a folder of handed-in notebooks. Whatever goes wrong in one becomes its marks."""

import json
import math
import os
import re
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
from support_kit.course.checking import NOTEBOOKS, exercises_of
from support_kit.files.storage import parse_json, read_text, write_file

NAMED = re.compile(f"(.*?)({'|'.join(NOTEBOOKS)})(.*)", re.IGNORECASE)  # the learner's name is before or after

# The course's modules are imported afresh, so nothing that the notebook did to them reaches the cases.
MARKING = """\
import sys
for name in [name for name in sys.modules if name.startswith("support_kit.course")]:
    del sys.modules[name]
__import__("importlib").import_module("support_kit.course.grading").write_marks({notebook!a}, globals(), {path!a})"""


class HandIn(NamedTuple):
    learner: str
    notebook: str
    path: Path


class Mark(NamedTuple):
    exercise: str
    status: str  # as in a check's result, or "error" when the notebook could not be marked
    detail: str


class Silent(NotebookClient):
    def output(self, *message: Any) -> None:
        """No output is kept, so a loop that prints cannot fill the memory."""


def find_hand_ins(folder: Path) -> tuple[list[HandIn], list[Path]]:
    """The hand-ins by learner and notebook, and the notebooks whose names do not say what or whose they are."""
    if not folder.is_dir():
        raise BadInput(f"{folder}: no such folder.")
    found, strays = [], []
    for path in sorted(folder.rglob("*.ipynb")):
        *above, name = path.relative_to(folder).parts
        # A learner may hand in their whole copy of the course, whose lessons and solutions have the same names.
        if any(part.startswith(".") for part in (*above, name)) or {"solutions", "notebooks"} & set(above[1:]):
            continue
        match = NAMED.fullmatch(path.stem)
        learner = match and (above[0] if above else match[1].strip(" _-.") or match[3].strip(" _-."))
        if match and learner:
            found.append(HandIn(learner, match[2].lower(), path))
        else:
            strays.append(path)
    if not found:
        raise BadInput(f"{folder}: holds no hand-ins. Name them like ada/04_the_cascade.ipynb.")
    return sorted(found), strays


def _code_cells(path: Path) -> list[str]:
    """Only the code is read. Outputs, tags and the name of the kernel are the learner's to forge."""
    notebook = parse_json(read_text(path), path.name)
    try:
        return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    except (KeyError, TypeError):
        raise BadInput(f"{path.name}: not a Jupyter notebook.") from None


def grade(hand_in: HandIn, seconds: float) -> list[Mark]:
    try:
        with TemporaryDirectory(prefix="support-kit-", ignore_cleanup_errors=True) as scratch:
            file = Path(scratch, "marks.json")
            marking = MARKING.format(notebook=hand_in.notebook, path=str(file))
            *errors, stopped = _run([*_code_cells(hand_in.path), marking], scratch, seconds)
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
    deadline = time.monotonic() + seconds
    client.timeout_func = lambda cell: max(math.ceil(deadline - time.monotonic()), 1)
    client.execute(cleanup_kc=True, cwd=folder, env=environment, stdout=DEVNULL, stderr=DEVNULL)
    return errors


def write_marks(notebook: str, defined: Mapping[str, object], path: str) -> None:
    """This runs in the learner's kernel, after their last cell."""
    marks = []
    for exercise in exercises_of(notebook):
        if callable(function := defined.get(exercise.name)):
            result = exercise.mark(function)
            detail = "" if result.status == "not attempted" else " | ".join(result.remarks())
            marks.append(Mark(exercise.name, result.status, detail))
        else:
            marks.append(Mark(exercise.name, "failed", f"The notebook defines no function called {exercise.name}."))
    write_file(path, json.dumps(marks))
