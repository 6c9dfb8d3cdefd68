"""The exercises' cases and hints. `pytest exercises/solutions` runs the solutions, with their goals."""

import doctest
import json
import re
import runpy
import shutil
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
from solutions import EXERCISES, SOLUTIONS, cells, namespace
from wrong_answers import WRONG

from support_kit import BadInput
from support_kit.course import check
from support_kit.course.checking import NOTEBOOKS, exercises_of, same
from support_kit.course.copying import copy_course
from support_kit.course.goals import cheaper, compare
from support_kit.course.lessons import agent_after, course_tickets

GENERATE = runpy.run_path(str(EXERCISES.parent / "scripts" / "generate_exercises.py"))
WITH_CASES = [(notebook, each) for notebook in NOTEBOOKS for each in exercises_of(notebook) if each.trials]
each_exercise = pytest.mark.parametrize(("notebook", "exercise"), WITH_CASES, ids=[e.name for _, e in WITH_CASES])


def hint_for(notebook, exercise, *mistakes):
    edits = [(exercise.name, old, new) for old, new, _ in mistakes]
    failure = exercise.try_cases(namespace(notebook, edits=edits)[exercise.name])
    return failure.details.get("Hint", "") if failure else None


@each_exercise
def test_the_solution_is_right_and_the_stub_is_not_attempted(notebook, exercise):
    assert exercise.try_cases(namespace(notebook)[exercise.name]) is None
    assert exercise.mark(namespace(notebook, EXERCISES)[exercise.name]).status == "not attempted"


@each_exercise
def test_a_hint_points_only_at_a_mistake_that_was_made(notebook, exercise):
    hints = {mistake: hint_for(notebook, exercise, mistake) for mistake in WRONG[exercise.name]}
    for (_, new, words), hint in hints.items():
        assert hint is not None, f"{new!r} passes"
        assert words in hint if words else not hint, new
    for one, other in combinations(hints, 2):
        assert hint_for(notebook, exercise, one, other) in (hints[one], hints[other], "", None), (one, other)


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_a_notebook_has_true_examples_folded_hints_a_goal_and_stored_passes(notebook):
    prose, names = "\n".join(cells(EXERCISES, notebook, "markdown")), [each.name for each in exercises_of(notebook)]
    assert exercises_of(notebook)[1].goal and prose.count("<details>") >= len(names)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", prose, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, namespace(notebook), notebook, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0 and examples

    stored = json.loads((SOLUTIONS / f"{notebook}.ipynb").read_bytes())["cells"]
    assert next(cell for cell in stored if cell["cell_type"] == "code")["metadata"]["tags"] == ["install"]
    # nbval compares a run with the stored outputs, so it would be content with a stored failure.
    said = [cell["outputs"][0]["data"]["text/plain"][0] for cell in stored if cell["source"][0].startswith("check(")]
    assert [words.partition(".")[0] for words in said] == [f"{name}: passed" for name in names]
    roles = [cell["metadata"]["nbgrader"] for cell in stored if "nbgrader" in cell["metadata"]]
    assert [role["grade_id"] for role in roles] == [each for name in names for each in (name, f"check_{name}")]


def test_a_failure_shows_the_input_both_answers_and_a_hint():
    result = check("money_held", lambda payments: 35.0)
    assert list(result.details) == ["Input", "Your answer", "Expected", "Hint"]
    assert all(value in repr(result) for value in result.details.values())
    assert "`return`" in check("money_held", lambda payments: None).details["Hint"]


def test_an_answer_is_shown_as_text_and_cut_short():
    html = check("money_held", lambda payments: "<img src=x>" * 9999)._repr_html_()
    assert "<img" not in html and "&lt;img" in html and len(html) < 9999


@pytest.mark.parametrize("error", [ZeroDivisionError("oh"), SystemExit("oh"), RecursionError("oh")])
def test_a_crash_is_reported(error):
    def crashing(*arguments):
        raise error

    assert check("returns", crashing).details["Your answer"] == f"raised {type(error).__name__}: oh"


@pytest.mark.parametrize("odd", [10**400, Decimal("sNaN"), np.zeros((2, 2)), iter([])])
def test_an_odd_answer_fails_and_does_not_raise(odd):
    assert check("likeness", lambda *arguments: odd).status == "failed"


def test_changing_the_arguments_spoils_no_later_case():
    right = namespace(NOTEBOOKS[0])["money_held"]

    def destructive(payments):
        return (right(payments), payments.clear())[0]

    assert [check("money_held", destructive).status for _ in range(2)] == ["passed"] * 2


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(0, None), (False, 0), (1, True), (0.5, Decimal("0.5")), ("5", 5), ([1], [1, 2]), ({"a": 1, "b": 2}, {"a": 1})],
)
def test_near_misses_are_not_the_same(answer, expected):
    assert not same(answer, expected)


def test_right_cases_are_not_enough_where_the_agent_is_scored():
    exercise, right = exercises_of(NOTEBOOKS[0])[1], namespace(NOTEBOOKS[0])["where_is_it"]
    assert exercise.mark(right).status == "passed"

    def recites(case):
        known = case.message in [trial.arguments[0] for trial in exercise.trials]
        return right(case) if known else case.resolve("ask_order_id")

    assert "misses its goal" in exercise.mark(recites).summary
    assert replace(exercise, goal=None).mark(recites).status == "passed"


def test_harm_or_a_fault_misses_any_goal():
    agent, tickets = agent_after(2), [each for each in course_tickets() if each.expected.intent == "order_status"]
    for route in (agent.routes["cancel_subscription"], lambda case: case.oder_id):
        yours = agent.replacing(routes={**agent.routes, "order_status": route})
        assert not compare(agent, yours, tickets, "anything", lambda old, new: True)[0]
    assert not compare(agent, agent, tickets, "a lower cost", cheaper)[0]


def test_under_nbgrader_only_a_pass_does_not_raise(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert check("money_held", namespace(NOTEBOOKS[0])["money_held"]).status == "passed"
    with pytest.raises(AssertionError, match="money_held"):
        check("money_held", len)


def test_a_misused_check_says_how_to_call_it():
    with pytest.raises(BadInput, match="no exercise called 'retruns'"):
        check("retruns", len)
    with pytest.raises(BadInput, match="no brackets"):
        check("returns", [1, 2])


def test_the_exercises_match_their_solutions():
    assert [path.stem for path in sorted(SOLUTIONS.glob("*.ipynb"))] == NOTEBOOKS
    for notebook in NOTEBOOKS:
        for path, text in GENERATE["both_notebooks"](SOLUTIONS / f"{notebook}.ipynb").items():
            assert path.read_text(encoding="utf-8") == text, "Run: python scripts/generate_exercises.py"
        assert "SOLUTION" not in "".join(cells(EXERCISES, notebook))


def test_drift_is_found_and_fixed(tmp_path, monkeypatch):
    (tmp_path / "solutions").mkdir()
    shutil.copy(SOLUTIONS / f"{NOTEBOOKS[0]}.ipynb", tmp_path / "solutions")
    for flags, code in (["--check"], 1), (["--check"], 1), ([], 0), (["--check"], 0):
        monkeypatch.setattr("sys.argv", ["generate", str(tmp_path), *flags])
        assert GENERATE["main"]() == code


@pytest.mark.parametrize("markers", [["BEGIN"], ["BEGIN", "BEGIN", "END"], ["begin", "end"]])
def test_unpaired_markers_are_refused(markers):
    with pytest.raises(SystemExit, match="cell 2"):
        GENERATE["stubbed"]("".join(f"### {marker} SOLUTION\nsecret\n" for marker in markers), "cell 2")


def test_the_copy_holds_whatever_a_page_links_to_and_no_cases_or_sealed_tickets(tmp_path):
    copy_course(tmp_path)
    pages = {path: "\n".join(cells(path.parent, path.stem, "markdown")) for path in tmp_path.rglob("*.ipynb")}
    pages |= {path: path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.md")}
    links = {path.parent / link for path in pages for link in re.findall(r'(?:\]\(|src=")([\w./-]+)', pages[path])}
    files = {link.resolve().relative_to(tmp_path.resolve()) for link in links}
    files = {name for name in files if (EXERCISES.parent / name).is_file()}
    assert len(files) > 20 and [name for name in files if not (tmp_path / name).is_file()] == []
    assert not [*tmp_path.rglob("cases"), *tmp_path.rglob("*.jsonl")]
