"""Time to read a message and a thread, at one size and at ten times that size: python benchmarks/reading.py"""

import json
import logging
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from support_kit import Ticket, load_tickets
from support_kit.records import MAX_MESSAGE_CHARACTERS
from support_kit.text.messages import read_mail
from support_kit.text.signatures import unsigned

PIECES = [
    "Where is order 7730? ", "Thanks\nJo Doe\n", "> a\n", "On 1 a:\n", "From: a\n", "From: a ", "\n", "-", " ", "a",
    "=C3", "<a ", "<!--", "<div>", "<p>a</p>", "<s>a", "<br>", "<style>", "&#", "(a@", "~~a", "☐ a ", "[ ]", "a\u0336",
    "Agent: a\nJo: b\n", "Name: a\n", "1", 'Liked "', "confidential virus sender. ",
]  # fmt: skip
FOLDER = Path(tempfile.mkdtemp())


def message(piece: str, size: int, run: int) -> Callable[[], object]:
    ticket = Ticket(message=f"<p>Hi {run}</p>" * piece.startswith("<") + f"{run}\n{piece * (size // len(piece))}.")
    return lambda: unsigned(*read_mail(ticket))


def thread(suffix: str, size: int, run: int) -> Callable[[], object]:
    turns = [{"role": ("customer", "agent")[number % 2], "body": f"Well {run} {number}?"} for number in range(size)]
    rows = "".join(f"7,C-1002,{turn['role']},{turn['body']}\n" for turn in turns)
    document = json.dumps({"id": 7, "customer": "C-1002", "comments": turns})
    (path := FOLDER / f"thread{suffix}").write_text(document if suffix == ".json" else f"id,customer,role,body\n{rows}")
    return lambda: read_mail(load_tickets(path)[0])


def seconds(make: Callable[[int, int], Callable[[], object]], size: int) -> float:
    """The best of three runs. Each has its own text, so that nothing is remembered."""
    times = []
    for run in range(3):
        work, began = make(size, size + run), time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


logging.disable(logging.WARNING)
cases = [(f"message of {piece!r}", partial(message, piece), MAX_MESSAGE_CHARACTERS // 10 - 10) for piece in PIECES]
cases += [(f"thread in {suffix}", partial(thread, suffix), 300) for suffix in (".csv", ".json")]
for name, make, size in cases:
    small, large = seconds(make, size), seconds(make, 10 * size)
    print(f"{name:45} {1000 * small:7.1f} ms {1000 * large:7.1f} ms {large / small:5.1f} times", flush=True)
