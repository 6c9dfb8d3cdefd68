"""`support-kit grade`: run a folder of handed-in notebooks, and mark them with the kit's own checks."""

import argparse
import json
import math
from collections import Counter
from pathlib import Path

from support_kit import BadInput, SupportStack
from support_kit.course.grading import grade
from support_kit.course.hand_ins import find_hand_ins
from support_kit.files.output import writing_rows
from support_kit.terminal import say, warn

WARNING = "This runs the learners' code with your rights: it can read, change and send whatever you can."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"{WARNING} Use a spare account or a container for work that you do not trust."
    parser.add_argument("folder", metavar="DIR", type=Path, help="holds ada/02_rules.ipynb or ada_02_rules.ipynb")
    parser.add_argument("--timeout", metavar="S", type=float, default=300, help="seconds for a notebook; default: 300")
    parser.add_argument("--out", metavar="FILE", help=".csv, .tsv, .xlsx, .json or .jsonl; default: DIR/grades.csv")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each learner and exercise")


def run(args: argparse.Namespace) -> None:
    if not 0 < args.timeout < math.inf:
        raise BadInput(f"--timeout takes a number of seconds above 0, not {args.timeout:g}.")
    hand_ins, strays = find_hand_ins(args.folder)
    for path in strays:
        warn(f"Skipped {path}: its name must hold a learner and an exercise notebook, like ada_02_rules.ipynb.")
    for (learner, notebook), copies in Counter(hand_in[:2] for hand_in in hand_ins).items():
        if copies > 1:
            warn(f"{learner} handed in {notebook} {copies} times. Each is marked; the file column tells them apart.")
    out = args.out or args.folder / "grades.csv"
    width = max(len(hand_in.learner) for hand_in in hand_ins)
    statuses: Counter[str] = Counter()
    with writing_rows(out) as write:
        warn(WARNING)
        if any(hand_in.notebook.endswith("_capstone") for hand_in in hand_ins):
            SupportStack().agent()  # a first training must not come out of one learner's time
        for hand_in in hand_ins:
            file = hand_in.path.relative_to(args.folder).as_posix()
            for mark in grade(hand_in, args.timeout):
                statuses[mark.status] += 1
                row = {"learner": hand_in.learner, "notebook": hand_in.notebook, **mark._asdict(), "file": file}
                write(row)
                line = f"{hand_in.learner:<{width}}  {hand_in.notebook:<26}  {mark.exercise:<21}  {mark.status}"
                say(json.dumps(row) if args.json else line + f": {mark.detail}" * (mark.status == "error"))
    warn(f"Wrote {out}: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}.")
