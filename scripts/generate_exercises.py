"""Write each exercise from its solution, replacing any work in it. With --check, only say which are out of date."""

import argparse
import re
import sys
from pathlib import Path

import nbformat

EXERCISES = Path(__file__).resolve().parent.parent / "exercises"
SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.MULTILINE | re.DOTALL)
MARKER = re.compile(r"#+ *(BEGIN|END) SOLUTION", re.IGNORECASE)


def stubbed(source: str, where: str) -> str:
    """The size hint is counted from the solution, so it cannot go stale."""

    def stub(match: re.Match[str]) -> str:
        if MARKER.search(match[2]):
            return match[0]
        lines = sum(bool(line.strip()) and not line.strip().startswith("#") for line in match[2].splitlines())
        size = "1 line" if lines == 1 else f"about {lines} lines"
        return f"{match[1]}# Your code: {size}.\n{match[1]}raise NotImplementedError"

    stripped = SOLUTION.sub(stub, source)
    if MARKER.search(stripped):
        sys.exit(f"{where}: each `### BEGIN SOLUTION` needs one `### END SOLUTION`, each on a line of its own.")
    return stripped


def nbgrader_role(source: str) -> dict[str, object] | None:
    """An answer is a cell to fill in, and its check is a locked cell that is worth one point."""
    role = {"schema_version": 3, "grade": False, "locked": False, "solution": False, "task": False}
    if MARKER.search(source) and (name := re.match(r"def (\w+)", source)):
        return role | {"grade_id": name[1], "solution": True}
    if name := re.match(r'check\("(\w+)"', source):
        return role | {"grade_id": f"check_{name[1]}", "grade": True, "locked": True, "points": 1}
    return None


def both_notebooks(solution: Path) -> dict[Path, str]:
    """The solution with nbgrader's metadata, and the exercise that is made from it."""
    notebook = nbformat.read(solution, 4)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code" and (role := nbgrader_role(cell.source)):
            cell.metadata["nbgrader"] = role
    solved = nbformat.writes(notebook) + "\n"
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "code":
            cell.update(source=stubbed(cell.source, f"{solution}, cell {number}"), outputs=[], execution_count=None)
        else:
            cell.source = cell.source.replace("](../../", "](../")  # the exercise lies one folder higher
    return {solution: solved, solution.parent.parent / solution.name: nbformat.writes(notebook) + "\n"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=EXERCISES, help="holds solutions/")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a notebook is out of date")
    arguments = parser.parse_args()
    solutions = sorted((arguments.folder / "solutions").glob("*.ipynb"))
    if not solutions:
        sys.exit(f"{arguments.folder / 'solutions'}: holds no notebooks.")
    wanted = {path: text.encode() for solution in solutions for path, text in both_notebooks(solution).items()}
    stale = [path for path in wanted if not path.exists() or path.read_bytes() != wanted[path]]
    for path in stale:
        if not arguments.check:
            path.write_bytes(wanted[path])
        print(f"{path.relative_to(arguments.folder).as_posix()}: {'out of date' if arguments.check else 'written'}")
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
