"""`support-kit lab`: open the course in JupyterLab."""

import argparse
import os
import sys
from pathlib import Path

from support_kit import SupportStack
from support_kit.base import COURSE
from support_kit.course.copying import copy_course
from support_kit.terminal import warn

FIRST = "notebooks/00_start_here.ipynb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", help="copy the course here; your own files are kept")
    parser.add_argument("--no-browser", action="store_true", help="print the address instead of opening it")
    parser.add_argument("--port", type=int, help="default: the first free one from 8888")
    parser.add_argument("--copy-only", action="store_true", help="copy the course and stop")


def run(args: argparse.Namespace) -> None:
    folder = _folder(args.folder)
    if copied := copy_course(folder):
        warn(f"Copied {copied} files to {folder}.")
    if args.copy_only:
        return
    SupportStack().agent()  # download and train here, where the progress shows, and not in the first cell
    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{FIRST}"]
    options += ["--no-browser"] * args.no_browser + [f"--port={args.port}"] * bool(args.port)
    options += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    # Kernels and `!support-kit` must find this environment, even though it was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # Long lines of code wrap, so that a projector shows all of them.
    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).with_name("jupyter"))]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]


def _folder(named: str | None) -> Path:
    if named:
        return Path(named).expanduser().resolve()
    checkouts = [folder for folder in (Path.cwd(), COURSE) if (folder / FIRST).exists() and folder.name != "_bundled"]
    return checkouts[0] if checkouts else Path("support-kit-course").resolve()
