"""Copying the course to a folder of the learner's own."""

import os
from pathlib import Path

from support_kit.base import COURSE
from support_kit.files.storage import write_file, writing

NOTEBOOKS = ("notebooks/[0-9]*.ipynb", "notebooks/pictures/*", "exercises/*.ipynb", "exercises/solutions/*.ipynb")
LINKED = ("docs/*.*", "scenarios/*.md", "scenarios/*.toml", "scenarios/store.json", "scenarios/simulator/README.md")


def copy_course(target: Path) -> int:
    """Copy the files that `target` lacks, and say how many. A file that is there may be someone's work, so it stays."""
    names = [path.relative_to(COURSE) for pattern in NOTEBOOKS + LINKED for path in COURSE.glob(pattern)]
    missing = [name for name in names if (COURSE / name).is_file() and not os.path.lexists(target / name)]
    for name in missing:
        with writing(target / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(target / name, (COURSE / name).read_bytes())
    return len(missing)
