"""Saving the lab's thresholds, with the command that runs them, if there is one."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from support_kit.base import SCENARIOS, BadInput, default
from support_kit.decide import Thresholds
from support_kit.evaluate import WhatIf
from support_kit.evaluate.batch import handling
from support_kit.evaluate.mistakes import misspelt
from support_kit.files.cache import digest
from support_kit.files.storage import write_text
from support_kit.llm import from_spec
from support_kit.records.tickets import Ticket
from support_kit.stack import CASCADES, SupportStack
from support_kit.text.ticket_files import load_tickets
from support_kit.widgets.markup import text


def checked(name: str) -> Path:
    if Path(name).name != name or not name.endswith(".json"):
        raise BadInput("Give a file name that ends in .json, with no folder.")
    if Path(name).exists():
        Thresholds.load(name)  # only a thresholds file may be replaced
    return Path(name).resolve()


def how_to_use(file: Path, lab: WhatIf) -> str:
    """The command's own agent is run on the saved file, so a command is shown only if it gives the lab's outcomes."""
    if why_not := _why_not(file, lab):
        python = _code(f"agent.with_thresholds(Thresholds.load({str(file)!r}))")
        return f"<p>Saved. This agent is not the command line's: {text(why_not)}. In Python, use</p>{python}"
    mode = ["--mode", lab.agent.engine.mode] if lab.agent.engine.mode in CASCADES else []
    run = ["run", str(_tickets_file(file, lab.tickets)), "--fresh", "--thresholds", str(file), *mode]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = _code(join([sys.executable, "-m", "support_kit", *run]))
    return f"<p>Saved. This command gives the same outcomes, from any folder:</p>{command}"


def _why_not(file: Path, lab: WhatIf) -> str:
    if lab.agent.business is not default("COBALT"):
        return f"it serves {lab.agent.business.name}, which the command knows only from a folder named with --business"
    if lab.conversations:
        return "the lab's customers answer its questions, and those in a file of tickets do not"
    mode = lab.agent.engine.mode if lab.agent.engine.mode in CASCADES else "models"
    theirs = SupportStack(from_spec("recorded")).agent(mode, Thresholds.load(file))
    if misspelt(theirs, []):
        return "it has thresholds for questions or providers that the command's agent lacks"
    with handling(theirs, lab.tickets, theirs.business.world(), fresh=True) as outcomes:
        differ = sum(outcome.action != mine.action for outcome, mine in zip(outcomes, lab.results, strict=True))
    return f"with the same thresholds, {differ} of these tickets end differently there" if differ else ""


def _tickets_file(beside: Path, tickets: list[Ticket]) -> Path:
    for bundled in (SCENARIOS / "rough_inbox.jsonl", SCENARIOS / "tickets.jsonl"):
        if load_tickets(bundled) == tickets:
            return bundled
    lines = "".join(json.dumps(ticket.model_dump(mode="json", exclude_defaults=True)) + "\n" for ticket in tickets)
    file = beside.with_name(f"tickets-{digest(lines)[:8]}.jsonl")  # named by its contents, so it replaces no other
    write_text(file, lines)
    return file


def _code(line: str) -> str:
    return f'<blockquote class="sk-command" style="font-family:monospace;user-select:all">{text(line)}</blockquote>'
