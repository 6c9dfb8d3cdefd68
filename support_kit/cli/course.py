"""The commands of a class: `doctor` checks a machine, `lab` opens the course, and `grade` marks the exercises."""

import os
import platform
import shutil
import sqlite3
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from json import dumps
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, SupportStack, World, load_scenarios
from support_kit.base import COURSE, cache_folder
from support_kit.cli.options import Encoder, File, Json, NoBrowser, Text, flag, keep_apart, number
from support_kit.cli.terminal import counted, say, warn
from support_kit.evaluate import score_ticket
from support_kit.files.output import writing_rows
from support_kit.files.storage import writing
from support_kit.models.encoder import load_encoder

# Long lines of code wrap, so that a projector shows all of them. No question about news covers the page.
LAB_SETTINGS = Path(__file__).with_name("jupyter")


def doctor(
    *,
    encoder: Encoder = None,
    copy_encoder: Annotated[File, flag("copy the encoder to this folder, for a room with no network")] = None,
) -> int:
    """Check this installation."""
    checks: dict[str, Callable[[], str]] = {
        "Python": lambda: f"{platform.python_version()}, SQLite {sqlite3.sqlite_version}",
        "notebooks": lambda: ", ".join(f"{name} {version(name)}" for name in ("jupyterlab", "ipywidgets", "ipykernel")),
        "cache": _check_cache,
        "encoder": lambda: _check_encoder(encoder, copy_encoder),
        "agent": lambda: _check_agent(encoder),
    }
    code = 0
    for name, check in checks.items():
        try:
            say(f"ok       {name}: {check()}")
        except (BadInput, OSError, PackageNotFoundError) as error:
            say(f"PROBLEM  {name}: {error}")
            code = 1
    return code


def _check_cache() -> str:
    with writing(folder := cache_folder(), " Set SUPPORT_KIT_CACHE."):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return str(folder)


def _check_encoder(folder: Text, copy_to: File) -> str:
    encoder = load_encoder(folder)
    if encoder is None:
        return "none, as you asked"
    if copy_to:
        copy_to.mkdir(parents=True, exist_ok=True)
        for file in encoder.files:
            shutil.copyfile(file, copy_to / file.name)  # which refuses to copy a file onto itself
    return f"{encoder.files[1].parent}" + (f", copied to {copy_to}" if copy_to else "")


def _check_agent(encoder: Text) -> str:
    ticket, stack = load_scenarios()[0], SupportStack(encoder=encoder)
    scored = score_ticket(stack.agent(), ticket, World())
    if not scored.right:
        raise BadInput(f"{ticket.id} ended in {scored.outcome.action}. Has the package been edited? Try `git status`.")
    return f"{ticket.id} ends in {scored.outcome.action}" + ("" if stack.encoder else ", with n-grams alone")


def lab(
    folder: Annotated[Path, flag("the copy's folder; default: support-kit-course")] = Path("support-kit-course"),
    /,
    *,
    no_browser: NoBrowser = False,
    port: Annotated[int, flag("default: the first free one from 8888")] = 0,
    copy_only: Annotated[bool, flag("copy the course and stop")] = False,
) -> None:
    """Open your own copy of the course in JupyterLab. Files that are already in it are kept."""
    from support_kit.course.copying import copy_course

    copy = folder.expanduser().resolve()
    inside = any(copy.is_relative_to(COURSE / name) for name in ("notebooks", "exercises", "docs", "support_kit"))
    if inside or copy == COURSE or (copy / "support_kit" / "__init__.py").exists():
        raise BadInput(f"{copy} is in the kit itself, and the course is always opened as a copy. Name another folder.")
    if copied := copy_course(copy):
        warn(f"Copied {copied} files to {copy}.")
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    _trust_untouched_lessons(copy)
    SupportStack().agent()  # download and train here, where the progress shows, and not in the first cell
    # Kernels and `!support-kit` must find this environment, even though it was never activated.
    search_first("PATH", Path(sys.executable).parent)
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    search_first("JUPYTER_CONFIG_PATH", LAB_SETTINGS)
    options = [f"--ServerApp.root_dir={copy}", "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--allow-root"]
    options += ["--no-browser"] if no_browser else []
    options += [f"--port={port}"] if port else []
    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]


def search_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _trust_untouched_lessons(copy: Path) -> None:
    """Jupyter strips the styles and charts from saved outputs that it does not trust. These are the kit's own."""
    from nbformat import read, sign

    notary = sign.NotebookNotary()  # type: ignore[no-untyped-call]
    for lesson in COURSE.glob("notebooks/[0-9]*.ipynb"):
        copied = copy / lesson.relative_to(COURSE)
        if copied.is_file() and copied.read_bytes() == lesson.read_bytes():
            notary.sign(read(lesson, 4))  # type: ignore[no-untyped-call]


def grade(
    folder: Annotated[Path, flag("holds ada/04_the_cascade.ipynb or ada_04_the_cascade.ipynb")],
    /,
    *,
    timeout: Annotated[float, flag("seconds for a notebook; default: 300"), number(gt=0, lte=86_400)] = 300,
    out: Annotated[File, flag(".csv, .tsv, .xlsx, .json or .jsonl; default: FOLDER/grades.csv")] = None,
    json: Json = False,
) -> None:
    """Run and mark a folder of handed-in exercise notebooks.

    This runs the learners' code with your rights. Use a spare account or a container for work that you do not trust.
    """
    from support_kit.course import grading

    hand_ins, strays = grading.find_hand_ins(folder)
    for path in strays:
        warn(f"Skipped {path}: its name must hold a learner and an exercise, like ada_04_the_cascade.ipynb.")
    for (learner, notebook), copies in Counter(hand_in[:2] for hand_in in hand_ins).items():
        if copies > 1:
            warn(f"{learner} handed in {notebook} {copies} times. Each is marked; the file column tells them apart.")
    out, statuses = out or folder / "grades.csv", Counter[str]()
    keep_apart([out], [hand_in.path for hand_in in hand_ins])
    with writing_rows(out) as write:
        warn("This runs the learners' code with your rights: it can read, change and send whatever you can.")
        if any(hand_in.notebook >= "03" for hand_in in hand_ins):  # from lesson 3 on, the agent has a model
            SupportStack().agent()  # its download must not come out of one learner's time
        for hand_in in hand_ins:
            file = hand_in.path.relative_to(folder).as_posix()
            for mark in grading.grade(hand_in, timeout):
                statuses[mark.status] += 1
                row = {"learner": hand_in.learner, "notebook": hand_in.notebook, **mark._asdict(), "file": file}
                write(row)
                line = f"{hand_in.learner:<16}  {hand_in.notebook:<27}  {mark.exercise:<21}  {mark.status}"
                say(dumps(row) if json else f"{line}: {mark.detail}" if mark.status == "error" else line)
    warn(f"Wrote {out}: {counted(statuses)}.")
