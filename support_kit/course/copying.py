"""Copying the course to a folder of the learner's own."""

import os
import re
from pathlib import Path

from support_kit.base import COURSE
from support_kit.files.storage import write_file, writing

PAGES = ("notebooks/[0-9]*.ipynb", "exercises/*.ipynb", "exercises/solutions/*.ipynb", "docs/*", "notebooks/pictures/*")
_LINK = re.compile(r'(?:\]\(|src=\\?")([\w./-]+)')


def copy_course(target: Path) -> int:
    """Copy the files that `target` lacks, and say how many. A file that is there may be someone's work, so it stays."""
    missing = [name for name in course_files() if not os.path.lexists(target / name)]
    for name in missing:
        with writing(target / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(target / name, _source(name).read_bytes())
    return len(missing)


def course_files() -> list[Path]:
    """The pages, and every file of the kit that a link leads to from them."""
    names = [path.relative_to(COURSE) for pattern in PAGES for path in sorted(COURSE.glob(pattern)) if path.is_file()]
    for name in names:  # which grows on the way
        if name.suffix in (".ipynb", ".md"):
            for link in _LINK.findall(_source(name).read_text(encoding="utf-8")):
                linked = Path(os.path.normpath(name.parent / link))
                # A copy of `__init__.py` could be imported in the kit's place.
                if linked not in names and _source(linked).is_file() and linked.name != "__init__.py":
                    names.append(linked)
    return [name for name in names if not name.is_absolute() and ".." not in name.parts]


def _source(name: Path) -> Path:
    """In a wheel the course lies inside the package, and not beside it."""
    return (Path(__file__).parents[2] if name.parts[:1] == ("support_kit",) else COURSE) / name
