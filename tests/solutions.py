"""The exercises' code, read from the notebooks without starting a kernel."""

import ast
import json
from functools import cache
from pathlib import Path

from support_kit.course.catalogue import NOTEBOOKS, exercises_of
from support_kit.course.generate import EXERCISES

SOLUTIONS = EXERCISES / "solutions"
RELEASED = Path(__file__).parent / "released" / "0.1.0"
NOTEBOOK_OF = {exercise.name: notebook for notebook in NOTEBOOKS for exercise in exercises_of(notebook)}


def cells(folder, notebook, kind="code"):
    found = json.loads((folder / f"{notebook}.ipynb").read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in found if cell["cell_type"] == kind]


@cache
def _definitions(folder, notebook):
    tree = ast.parse("\n".join(cells(folder, notebook)))
    kinds = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    return compile(ast.Module([node for node in tree.body if isinstance(node, kinds)], []), notebook, "exec")


def namespace(notebook, folder=SOLUTIONS):
    names = {}
    exec(_definitions(folder, notebook), names)
    return names


def source_of(name):
    [source] = [cell for cell in cells(SOLUTIONS, NOTEBOOK_OF[name]) if cell.startswith(f"def {name}(")]
    return source
