"""The `support-kit` command, and how it ends: with one message and an exit code, whatever went wrong."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from cyclopts import App, CycloptsError, Parameter

from support_kit.base import BadInput
from support_kit.cli.backlog import queue, run
from support_kit.cli.bench import bench
from support_kit.cli.course import doctor, grade, lab
from support_kit.cli.demo import demo
from support_kit.cli.new import new
from support_kit.cli.prepare import calibrate, record
from support_kit.cli.simulator import play, simulate
from support_kit.cli.terminal import warn

app = App(
    name="support-kit",
    help="Learn how a trustworthy support agent is made.",
    default_parameter=Parameter(negative=(), show_default=False),
    help_format="plaintext",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for command in (lab, new, demo, run, queue, calibrate, record, bench, simulate, play, grade, doctor):
    app.command(command)


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    if argv is None:  # the process is ours, and not a notebook's
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so it removes temporary files, as Ctrl-C does
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter is no reason to stop
    try:
        if sys.stdout is None:  # Python would drop what is printed
            raise BadInput("standard output is closed, so nothing was done.")
        return app(sys.argv[1:] if argv is None else argv, exit_on_error=False, print_error=False) or 0
    except (BadInput, CycloptsError) as error:
        warn(f"support-kit: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _stopped(error)


def _stopped(error: OSError) -> int:
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
    try:
        sys.stdout.flush()
    except OSError:
        cause = f"standard output cannot be written ({cause})"
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain again as it exits
    with suppress(OSError):
        warn(f"support-kit: stopped early: {cause}.")
    return 141 if isinstance(error, BrokenPipeError) else 2
