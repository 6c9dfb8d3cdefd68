"""Writing down the answers that each mistake in wrong_answers.py gives, so that `check` can recognise it."""

import json

from solutions import NOTEBOOK_OF, RELEASED, SOLUTIONS, cells, namespace
from wrong_answers import WRONG

from support_kit.course.catalogue import find
from support_kit.course.exercise import MISTAKES, fingerprint


def mistaken(name, old, new):
    notebook, folder = (NOTEBOOK_OF[name], SOLUTIONS) if name in NOTEBOOK_OF else ("11_your_own_store", RELEASED)
    [source] = [cell for cell in cells(folder, notebook) if cell.startswith(f"def {name}(")]
    names = namespace(notebook, folder)
    exec(source.replace(old, new), names)
    return names[name]


def recognised(name, old, new, advice):
    """The case whose advice fits the mistake, and all the wrong answers that the mistake gives."""
    exercise = find(name)
    wrong = exercise.wrong_answers(mistaken(name, old, new))
    fitting = [number for number in wrong if advice in exercise.trials[number].mistake]
    assert fitting, f"{name}: with {new!r} for {old!r}, it fails no case whose advice says {advice!r}"
    return fitting[0], fingerprint(wrong)


def as_text():
    """One line for each exercise."""
    lines = []
    for name, edits in sorted(WRONG.items()):
        known = [recognised(name, *edit) for edit in edits]
        lines.append(f'"{name}": {json.dumps(known)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    MISTAKES.write_bytes(as_text().encode())
