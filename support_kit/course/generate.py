"""Making the exercise notebooks from their solutions: `python -m support_kit.course.generate`."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support_kit.base import COURSE, BadInput
from support_kit.files.storage import parse_json, read_text, write_text
from support_kit.terminal import say, warn

EXERCISES = COURSE / "exercises"

_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.MULTILINE | re.DOTALL)
_MARKER = re.compile(r"#+ *(BEGIN|END) SOLUTION", re.IGNORECASE)


def stubbed(source: str, where: str) -> str:
    """The size hint is counted from the solution, so it cannot go stale."""

    def stub(match: re.Match[str]) -> str:
        if _MARKER.search(match[2]):
            return match[0]
        lines = sum(bool(line.strip()) and not line.strip().startswith("#") for line in match[2].splitlines())
        return f"{match[1]}# Your code: about {lines} line{'s' * (lines != 1)}.\n{match[1]}raise NotImplementedError"

    if _MARKER.search(stripped := _SOLUTION.sub(stub, source)):
        raise BadInput(f"{where}: each `### BEGIN SOLUTION` needs one `### END SOLUTION`, each on a line of its own.")
    return stripped


def for_nbgrader(cell: dict[str, Any]) -> dict[str, Any]:
    """An answer is a cell to fill in, and its check is a locked cell that is worth one point."""
    source = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
    role: dict[str, object] = {"schema_version": 3, "grade": False, "locked": False, "solution": False, "task": False}
    if _MARKER.search(source):
        name = re.search(r"^(?:def|class) (\w+)", source, re.MULTILINE)
        return {"nbgrader": role | {"grade_id": name[1] if name else cell["id"], "solution": True}}
    if name := re.match(r'check\("(\w+)"', source):
        return {"nbgrader": role | {"grade_id": f"check_{name[1]}", "grade": True, "locked": True, "points": 1}}
    return {}


def both_editions(solution: Path) -> dict[Path, str]:
    """The solution with nbgrader's metadata, and the exercise that is made from it."""
    notebook: dict[str, Any] = parse_json(read_text(solution), str(solution))
    for cell in notebook["cells"]:
        cell["metadata"] = {key: kept for key, kept in cell["metadata"].items() if key != "nbgrader"}
        cell["metadata"] |= for_nbgrader(cell)
    solved = _as_text(notebook)
    for number, cell in enumerate(notebook["cells"], start=1):
        source, metadata = "".join(cell["source"]), for_nbgrader(cell)
        if cell["cell_type"] == "code":
            source = stubbed(source, f"{solution}, cell {number}")
            cell.update(outputs=[], execution_count=None)
        else:
            source = source.replace("](../../", "](../")  # the exercise lies one folder higher
        cell.update(source=source.splitlines(keepends=True), metadata=metadata)
    return {solution: solved, solution.parent.parent / solution.name: _as_text(notebook)}


def _as_text(notebook: dict[str, Any]) -> str:
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def drifted(folder: Path = EXERCISES) -> dict[Path, str]:
    """The notebooks that are missing or out of date, each with what it should hold."""
    if not (solutions := sorted((folder / "solutions").glob("*.ipynb"))):
        raise BadInput(f"{folder / 'solutions'}: holds no notebooks.")
    wanted = {path: text for solution in solutions for path, text in both_editions(solution).items()}
    return {path: text for path, text in wanted.items() if not path.exists() or path.read_bytes() != text.encode()}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Write each exercise from its solution, replacing any work in it.")
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, default=EXERCISES, help="holds solutions/")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if an exercise is out of date")
    args = parser.parse_args(argv)
    try:
        stale = drifted(args.folder)
        for path, text in stale.items():
            if not args.check:
                write_text(path, text)
            say(f"{path.relative_to(args.folder).as_posix()}: {'out of date' if args.check else 'written'}")
    except BadInput as error:
        warn(error)
        return 2
    return int(args.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
