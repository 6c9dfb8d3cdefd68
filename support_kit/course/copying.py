"""Copying the course to a folder of the learner's own."""

from pathlib import Path

from support_kit.base import COURSE, BadInput
from support_kit.files.storage import replacing

FOLDERS = ("notebooks", "exercises", "docs")
LEFT_OUT = (".", "__", "my_")  # the lessons save a learner's own work under names that start with my_


def copy_course(target: Path) -> int:
    """Copy the files that `target` lacks, and say how many. A file that is there may be someone's work, so it stays."""
    copied = 0
    for source in (path for folder in FOLDERS for path in sorted((COURSE / folder).rglob("*")) if path.is_file()):
        relative = source.relative_to(COURSE)
        if not (target / relative).exists() and not any(part.startswith(LEFT_OUT) for part in relative.parts):
            try:
                (target / relative).parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise BadInput(f"{target}: cannot hold the course ({error.strerror}).") from None
            with replacing(target / relative) as draft:
                draft.write_bytes(source.read_bytes())
            copied += 1
    return copied
