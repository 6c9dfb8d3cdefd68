"""The exercises' code, read from the notebooks without starting a kernel."""

import json
import re
from functools import cache
from pathlib import Path

EXERCISES = Path(__file__).parent.parent / "exercises"
SOLUTIONS = EXERCISES / "solutions"


@cache
def cells(folder, notebook, kind="code"):
    found = json.loads((folder / f"{notebook}.ipynb").read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in found if cell["cell_type"] == kind]


def namespace(notebook, folder=SOLUTIONS, edits=()):
    """Run the cells that import or define something. Each edit is (the function's name, this, becomes this)."""
    names = {}
    for source in cells(folder, notebook):
        if re.match(r"(from|import|def) ", source) and "%pip" not in source:
            for name, old, new in edits:
                source = source.replace(old, new) if source.startswith(f"def {name}(") else source
            exec(source, names)
    return names
