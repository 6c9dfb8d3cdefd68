"""`support-kit lab`: open the course in JupyterLab."""

import os
import sys
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, SupportStack
from support_kit.base import COURSE
from support_kit.cli.options import NoBrowser, flag
from support_kit.terminal import warn

FIRST = "notebooks/00_start_here.ipynb"


def lab(
    folder: Annotated[str, flag(None, "the copy's folder; default: support-kit-course")] = "support-kit-course",
    /,
    *,
    no_browser: NoBrowser = False,
    port: Annotated[int | None, flag("N", "default: the first free one from 8888")] = None,
    copy_only: Annotated[bool, flag(None, "copy the course and stop")] = False,
) -> None:
    """Open your own copy of the course in JupyterLab. Files that are already in it are kept."""
    from support_kit.course.copying import copy_course

    copy = Path(folder).expanduser().resolve()
    inside = any(copy.is_relative_to(COURSE / name) for name in ("notebooks", "exercises", "docs", "support_kit"))
    if inside or copy == COURSE or (copy / "support_kit" / "__init__.py").exists():
        raise BadInput(f"{copy} is in the kit itself, and the course is always opened as a copy. Name another folder.")
    if copied := copy_course(copy):
        warn(f"Copied {copied} files to {copy}.")
    if copy_only:
        return
    _trust_untouched_lessons(copy)
    SupportStack().agent()  # download and train here, where the progress shows, and not in the first cell
    options = [f"--ServerApp.root_dir={copy}", f"--LabApp.default_url=/lab/tree/{FIRST}"]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    wanted = {"--no-browser": no_browser, f"--port={port}": port, "--allow-root": is_root}
    options += [option for option, is_wanted in wanted.items() if is_wanted]
    # Kernels and `!support-kit` must find this environment, even though it was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # Long lines of code wrap, so that a projector shows all of them. No question about news covers the page.
    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).with_name("jupyter"))]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]


def _trust_untouched_lessons(copy: Path) -> None:
    """Jupyter strips the styles and charts from saved outputs that it does not trust. These are the kit's own."""
    from nbformat import read, sign

    notary = sign.NotebookNotary()  # type: ignore[no-untyped-call]
    for lesson in COURSE.glob("notebooks/[0-9]*.ipynb"):
        copied = copy / lesson.relative_to(COURSE)
        if copied.is_file() and copied.read_bytes() == lesson.read_bytes():
            notary.sign(read(lesson, 4))  # type: ignore[no-untyped-call]
