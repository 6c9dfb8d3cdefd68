"""Finding the notebooks in a folder of handed-in work, and whose each one is."""

import re
from pathlib import Path
from typing import NamedTuple

from support_kit.base import BadInput
from support_kit.course.checking import NOTEBOOKS
from support_kit.files.storage import parse_json, read_text

_NAMED = re.compile(f"(.*?)({'|'.join(NOTEBOOKS)})(.*)", re.IGNORECASE)
_SEPARATORS = " _-."


class HandIn(NamedTuple):
    learner: str
    notebook: str
    path: Path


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
        match = _NAMED.fullmatch(path.stem)
        learner = match and (above[0] if above else match[1].strip(_SEPARATORS) or match[3].strip(_SEPARATORS))
        if match and learner:
            found.append(HandIn(learner, match[2].lower(), path))
        else:
            strays.append(path)
    if not found:
        raise BadInput(f"{folder}: holds no hand-ins. Name them like ada/04_the_cascade.ipynb.")
    return sorted(found), strays


def code_cells(path: Path) -> list[str]:
    """Only the code is read. Outputs, tags and the name of the kernel are the learner's to forge."""
    notebook = parse_json(read_text(path), path.name)
    try:
        return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    except (KeyError, TypeError):
        raise BadInput(f"{path.name}: not a Jupyter notebook.") from None
