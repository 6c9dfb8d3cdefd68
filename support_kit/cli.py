"""The `support-kit` command."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

from support_kit.base import BadInput
from support_kit.terminal import warn

COMMANDS = {
    "lab": "open the course in JupyterLab",
    "new": "make an agent for your own business from labelled messages",
    "demo": "handle one ticket and show who decided what",
    "run": "handle a file of tickets",
    "queue": "list the hand-offs in a database, and approve, reject or close one",
    "calibrate": "choose thresholds from labelled messages",
    "record": "fill an LLM recording through files of prompts and answers",
    "bench": "measure the agent: support, intents or speed",
    "simulate": "run an agent through the support simulator",
    "play": "serve the simulator, the chat and the lab as a web page",
    "grade": "run and mark a folder of handed-in exercise notebooks",
    "doctor": "check this installation",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="support-kit", description="Learn how a trustworthy support agent is made.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")
        if words[:1] == [name]:  # only the command that was asked for is loaded
            module = import_module(f"support_kit.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter is no reason to stop
    logging.basicConfig(format="%(message)s")
    try:
        if sys.stdout is None:  # Python would drop what is printed, and a payout would count as reported
            raise BadInput("standard output is closed, so nothing was done.")
        with _tidy_when_terminated():
            return int(args.run(args) or 0)
    except BadInput as error:
        warn(f"support-kit: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        try:
            sys.stdout.flush()
        except OSError:
            cause = f"standard output cannot be written ({cause})"
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain again as it exits
        with suppress(OSError):
            warn(f"support-kit: stopped early: {cause}.")
        return 141 if isinstance(error, BrokenPipeError) else 2


@contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """SIGTERM ends the command as Ctrl-C does: transactions are undone, and temporary files removed."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            restore.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(143)))
        yield
