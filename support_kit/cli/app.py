"""The commands, and how each ends: with one message and an exit code, whatever went wrong."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from cyclopts import App, CycloptsError, Parameter

from support_kit.base import BadInput
from support_kit.cli import bench, calibrate, demo, doctor, grade, intents, lab, new, play, queue, record, run, simulate
from support_kit.cli.speed import speed
from support_kit.terminal import warn

app = App(
    name="support-kit",
    help="Learn how a trustworthy support agent is made.",
    default_parameter=Parameter(negative=(), show_default=False),
    help_format="plaintext",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(App(name="bench", help="Measure the agent: support, intents or speed."))
for measure in (bench.support, intents.intents, speed):
    app["bench"].command(measure)
for command in (lab.lab, new.new, demo.demo, run.run, queue.queue, calibrate.calibrate, record.record):
    app.command(command)
for other in (simulate.simulate, play.play, grade.grade, doctor.doctor):
    app.command(other)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter is no reason to stop
    logging.basicConfig(format="%(message)s")
    restore = ExitStack()
    if threading.current_thread() is threading.main_thread():  # SIGTERM then removes temporary files, as Ctrl-C does
        restore.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(143)))
    try:
        if sys.stdout is None:  # Python would drop what is printed
            raise BadInput("standard output is closed, so nothing was done.")
        return int(app(sys.argv[1:] if argv is None else argv, exit_on_error=False, print_error=False) or 0)
    except (BadInput, CycloptsError) as error:
        warn(f"support-kit: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _stopped(error)
    finally:
        restore.close()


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
