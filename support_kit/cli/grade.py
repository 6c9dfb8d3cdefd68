"""`support-kit grade`: run a folder of handed-in notebooks, and mark them with the kit's own checks."""

from collections import Counter
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import validators

from support_kit import SupportStack
from support_kit.cli.options import Json, Text, flag, keep_apart
from support_kit.files.output import writing_rows
from support_kit.terminal import say, warn

WARNING = "This runs the learners' code with your rights: it can read, change and send whatever you can."
UP_TO_A_DAY = validators.Number(gt=0, lte=86_400)


def grade(
    folder: Annotated[Path, flag(None, "holds ada/04_the_cascade.ipynb or ada_04_the_cascade.ipynb")],
    /,
    *,
    timeout: Annotated[float, flag("S", "seconds for a notebook; default: 300", validator=UP_TO_A_DAY)] = 300,
    out: Annotated[Text, flag("FILE", ".csv, .tsv, .xlsx, .json or .jsonl; default: FOLDER/grades.csv")] = None,
    json: Json = False,
) -> None:
    """Run and mark a folder of handed-in exercise notebooks.

    This runs the learners' code with your rights. Use a spare account or a container for work that you do not trust.
    """
    from support_kit.course import grading
    from support_kit.course.hand_ins import find_hand_ins

    hand_ins, strays = find_hand_ins(folder)
    for path in strays:
        warn(f"Skipped {path}: its name must hold a learner and an exercise, like ada_04_the_cascade.ipynb.")
    for (learner, notebook), copies in Counter(hand_in[:2] for hand_in in hand_ins).items():
        if copies > 1:
            warn(f"{learner} handed in {notebook} {copies} times. Each is marked; the file column tells them apart.")
    out = out or str(folder / "grades.csv")
    keep_apart([out], [hand_in.path for hand_in in hand_ins])
    width = max(len(hand_in.learner) for hand_in in hand_ins)
    statuses: Counter[str] = Counter()
    with writing_rows(out) as write:
        warn(WARNING)
        if any(hand_in.notebook >= "03" for hand_in in hand_ins):  # from lesson 3 on, the agent has a model
            SupportStack().agent()  # its download must not come out of one learner's time
        for hand_in in hand_ins:
            file = hand_in.path.relative_to(folder).as_posix()
            for mark in grading.grade(hand_in, timeout):
                statuses[mark.status] += 1
                row = {"learner": hand_in.learner, "notebook": hand_in.notebook, **mark._asdict(), "file": file}
                write(row)
                line = f"{hand_in.learner:<{width}}  {hand_in.notebook:<27}  {mark.exercise:<21}  {mark.status}"
                say(dumps(row) if json else f"{line}: {mark.detail}" if mark.status == "error" else line)
    warn(f"Wrote {out}: {', '.join(f'{count} {status}' for status, count in statuses.most_common())}.")
