import csv
import json

import nbformat
import pytest
from nbclient import NotebookClient
from solutions import EXERCISES, SOLUTIONS, cells

from support_kit.cli import main
from support_kit.course.checking import NOTEBOOKS
from support_kit.course.grading import find_hand_ins

NOTEBOOK = "01_tools_and_a_first_agent"
RIGHT, STUBS = cells(SOLUTIONS, NOTEBOOK), cells(EXERCISES, NOTEBOOK)


def hand_in(folder, learner, code):
    (folder / learner).mkdir()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in code])
    notebook.metadata.kernelspec = {"name": "no-such-kernel", "display_name": "Mine"}
    nbformat.write(notebook, folder / learner / f"{NOTEBOOK}.ipynb")


def graded(folder, *options):
    assert main(["grade", str(folder), *options]) == 0
    by_learner = {}
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            by_learner.setdefault(row["learner"], []).append(row)
    return by_learner


def statuses(grades):
    return {learner: [row["status"] for row in rows] for learner, rows in grades.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_an_untouched_notebook_runs_and_says_not_attempted(name, tmp_path):
    notebook = nbformat.read(EXERCISES / f"{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    said = [cell.outputs[0].data["text/plain"] for cell in notebook.cells if cell.source.startswith("check(")]
    assert ["not attempted" in words for words in said] == [True] * 3


@pytest.mark.slow
def test_right_wrong_untouched_and_crashing_notebooks(tmp_path, capsys):
    hand_in(tmp_path, "Zoë", ["%precision 3", "open('litter.txt', 'w').close()", *RIGHT])
    hand_in(tmp_path, "wrong", [*RIGHT, "def where_is_it(case): return case.resolve('ask_order_id')"])
    hand_in(tmp_path, "untouched", STUBS)
    hand_in(
        tmp_path, "crash", ["1 / 0", "input()", *(cell.replace("def where_is_it", "def where is") for cell in RIGHT)]
    )
    grades = graded(tmp_path)
    assert statuses(grades) == {
        "Zoë": ["passed"] * 3,
        "wrong": ["passed", "failed", "passed"],
        "untouched": ["not attempted"] * 3,
        "crash": ["passed", "failed", "passed"],
    }
    assert "Expected: {'action': 'order_status'" in grades["wrong"][1]["detail"]
    assert "SyntaxError" in grades["crash"][1]["detail"]
    assert not list(tmp_path.rglob("litter.txt"))
    printed = capsys.readouterr()
    assert len(printed.out.splitlines()) == 12 and "with your rights" in printed.err


@pytest.mark.slow
def test_check_cells_and_stored_outputs_change_nothing(tmp_path):
    forged = "import support_kit.course\ncheck = support_kit.course.check = lambda *a: print('passed')"
    hand_in(tmp_path, "redefined", [*STUBS[:2], forged, *STUBS[2:]])
    hand_in(tmp_path, "deleted", [cell for cell in RIGHT if "check" not in cell])
    notebook = nbformat.read(SOLUTIONS / f"{NOTEBOOK}.ipynb", 4)
    for cell, stub in zip(notebook.cells, nbformat.read(EXERCISES / f"{NOTEBOOK}.ipynb", 4).cells, strict=True):
        cell.source = stub.source
    nbformat.write(notebook, tmp_path / f"outputs_{NOTEBOOK}.ipynb")
    nothing = ["not attempted"] * 3
    assert statuses(graded(tmp_path)) == {"redefined": nothing, "deleted": ["passed"] * 3, "outputs": nothing}


@pytest.mark.slow
def test_a_broken_notebook_costs_only_itself(tmp_path):
    hand_in(tmp_path, "a_loop", ["import time\nwhile True: print('x' * 999); time.sleep(0.01)"])
    hand_in(tmp_path, "b_dead", ["import os; os._exit(1)", *RIGHT])
    (tmp_path / f"c_cut_{NOTEBOOK}.ipynb").write_bytes(b'{"cells": [')
    (tmp_path / f"d_list_{NOTEBOOK}.ipynb").write_bytes(b"[1]")
    hand_in(tmp_path, "e_fine", RIGHT)
    grades = graded(tmp_path, "--timeout", "25")
    assert statuses(grades).pop("e_fine") == ["passed"] * 3
    reasons = {"a_loop": "not finished", "b_dead": "died", "c_cut": "not valid JSON", "d_list": "not a Jupyter"}
    for learner, reason in reasons.items():
        assert [(row["status"], reason in row["detail"]) for row in grades[learner]] == [("error", True)] * 3


def test_a_hand_in_cannot_change_its_cases(tmp_path, capsys):
    """Nor can a copy of them that is handed in with it. The marks go to another file, as JSON."""
    meddling = f"""
import support_kit.course.checking, support_kit.course.lessons
support_kit.course.checking.exercises_of({NOTEBOOK!r})[0].trials.clear()
support_kit.course.checking.same = lambda answer, expected: True
support_kit.course.lessons.course_tickets = list
money_held = plan_refunds = lambda *arguments: 0
"""
    hand_in(tmp_path, "ada", [*(cell for cell in RIGHT if not cell.startswith("check(")), meddling])
    (tmp_path / "ada" / "cases").mkdir()
    (tmp_path / "ada" / "cases" / f"{NOTEBOOK}.py").write_text("EXERCISES = ()")
    assert main(["grade", str(tmp_path), "--json", "--out", str(tmp_path / "marks.json")]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["learner"], row["status"]) for row in rows] == [
        ("ada", "failed"),
        ("ada", "passed"),
        ("ada", "failed"),
    ]
    assert rows == json.loads((tmp_path / "marks.json").read_bytes()) and not (tmp_path / "grades.csv").exists()


def test_whose_notebook_is_whose(tmp_path):
    mine = ["ada/exercises/04_the_cascade", "bo_li_04_the_cascade (1)", "04_the_cascade-cy"]
    ignored = [
        "ada/exercises/solutions/04_the_cascade",
        "ada/notebooks/04_the_cascade",
        "ada/.ipynb_checkpoints/04_the_cascade",
    ]
    for name in [*mine, *ignored, "04_the_cascade", "ada/Untitled"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.ipynb").touch()
    found, strays = find_hand_ins(tmp_path)
    assert [hand_in[:2] for hand_in in found] == [(learner, "04_the_cascade") for learner in ("ada", "bo_li", "cy")]
    assert [path.stem for path in strays] == ["04_the_cascade", "Untitled"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere"], "no such folder"),
        (["empty"], "no hand-ins"),
        ([".", "--timeout", "0"], "> 0"),
        ([".", "--out", "marks.doc"], "which format"),
    ],
)
def test_bad_input_is_named(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    hand_in(tmp_path, "ada", RIGHT)
    assert main(["grade", *words]) == 2
    assert cause in capsys.readouterr().err
