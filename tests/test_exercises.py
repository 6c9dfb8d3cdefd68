import doctest
import json
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from itertools import count, product

import mistakes
import numpy as np
import other_answers
import pytest
from solutions import NOTEBOOK_OF, RELEASED, SOLUTIONS, cells, namespace, source_of
from wrong_answers import WRONG

from support_kit import BadInput
from support_kit.course import check, generate
from support_kit.course.answers import same
from support_kit.course.catalogue import NOTEBOOKS, exercises_of
from support_kit.course.generate import EXERCISES

SMALL = [name for name in NOTEBOOK_OF if name != "priced_agent"]


@pytest.mark.parametrize("name", NOTEBOOK_OF)
def test_a_stub_is_not_attempted(name):
    assert check(name, namespace(NOTEBOOK_OF[name], EXERCISES)[name]).status == "not attempted"


@pytest.mark.parametrize("name", SMALL)
def test_the_solution_and_another_right_answer_pass(name):
    for function in (namespace(NOTEBOOK_OF[name])[name], getattr(other_answers, name)):
        result = check(name, function)
        assert result.status == "passed", result


@pytest.mark.parametrize("name", SMALL)
def test_plausible_mistakes_fail_and_are_named(name):
    assert len(WRONG[name]) >= 2
    for old, new, advice in WRONG[name]:
        names = namespace(NOTEBOOK_OF[name])
        assert old in source_of(name)
        exec(source_of(name).replace(old, new), names)
        result = check(name, names[name])
        assert result.status == "failed", (old, new)
        assert advice in result.details["Likely mistake"], (old, new, result)


@pytest.mark.parametrize("name", ["tidy_label", "leaks", "labelling_batch"])
def test_the_released_checks_of_lesson_11_still_tell_right_from_wrong(name):
    names = namespace("11_your_own_store", RELEASED)
    assert [check(name, right).status for right in (names[name], getattr(other_answers, name))] == ["passed"] * 2
    [source] = [cell for cell in cells(RELEASED, "11_your_own_store") if cell.startswith(f"def {name}(")]
    for old, new, advice in WRONG[name]:
        exec(source.replace(old, new), names)
        assert advice in check(name, names[name]).details["Likely mistake"]


def test_the_released_warm_up_of_lesson_7_is_still_marked():
    released = ["fullest_reply", "unbacked_durations", "mend_reply"]
    assert [exercise.name for exercise in exercises_of("07_grounded_replies", released)] == released
    assert check("fullest_reply", other_answers.fullest_reply).status == "passed"
    assert check("fullest_reply", lambda templates, facts: templates[0]).status == "failed"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_each_exercise_has_a_true_example_hints_and_a_check(notebook):
    prose, code = "\n".join(cells(EXERCISES, notebook, "markdown")), cells(EXERCISES, notebook)
    names = [exercise.name for exercise in exercises_of(notebook)]
    assert [cell for cell in code if cell.startswith("check(")] == [f'check("{name}", {name})' for name in names]
    assert [("<details>" in section) for section in prose.split("\n## ")[1:]] == [True] * 3
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", prose, re.DOTALL))
    assert all(f"{name}(" in examples for name in names if name in SMALL)
    test = doctest.DocTestParser().get_doctest(examples, namespace(notebook), notebook, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_a_solution_stores_only_passes(notebook):
    """nbval compares a run with the stored outputs, so it would be content with a stored failure."""
    stored = json.loads((SOLUTIONS / f"{notebook}.ipynb").read_bytes())["cells"]
    said = [cell["outputs"][0]["data"]["text/plain"][0] for cell in stored if cell["source"][0].startswith("check(")]
    assert [": passed." in words for words in said] == [True] * 3


def test_the_known_mistakes_are_up_to_date():
    assert mistakes.MISTAKES.read_text(encoding="utf-8") == mistakes.as_text(), "Run: python tests/mistakes.py"


@pytest.mark.parametrize("name", SMALL)
def test_an_answer_that_matches_no_mistake_is_not_diagnosed(name):
    """Each of these is right on every call but one, where it says or raises something that no known mistake does."""
    right, seen = namespace(NOTEBOOK_OF[name])[name], []
    check(name, lambda *arguments: seen.append(1) or right(*arguments))
    for odd_call, odd in product(range(len(seen)), (lambda: "teapot", lambda: [].teapot)):
        calls = count()
        result = check(name, lambda *a, at=odd_call, odd=odd, calls=calls: odd() if next(calls) == at else right(*a))
        assert result.status == "failed" and "Likely mistake" not in result.details, result


def test_a_mistake_is_known_in_other_code_and_a_missing_return_only_when_it_is_one():
    upside_down = check("break_even", lambda handoff, wrong: np.float64(handoff / wrong) if wrong > handoff else 0.0)
    assert "1 - accuracy" in upside_down.details["Likely mistake"]
    assert "`return`" in check("break_even", lambda handoff, wrong: None).details["Likely mistake"]
    once = check("break_even", lambda handoff, wrong: 1 - handoff / wrong if wrong > handoff else None)
    assert "Likely mistake" not in once.details and "below 0" in once.details["This case tests"]
    assert check("break_even", lambda handoff, wrong: 10**400).status == "failed"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_nbgrader_finds_an_answer_and_a_point_for_each_exercise(notebook):
    for folder in (EXERCISES, SOLUTIONS):
        found = json.loads((folder / f"{notebook}.ipynb").read_bytes())["cells"]
        roles = [cell["metadata"]["nbgrader"] for cell in found if "nbgrader" in cell["metadata"]]
        names = [exercise.name for exercise in exercises_of(notebook)]
        assert [role["grade_id"] for role in roles if role["solution"]] == names
        assert {role["grade_id"]: role["points"] for role in roles if role["grade"]} == {f"check_{n}": 1 for n in names}


def test_under_nbgrader_only_a_pass_does_not_raise(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert check("break_even", other_answers.break_even).status == "passed"
    for function in (max, namespace(NOTEBOOK_OF["break_even"], EXERCISES)["break_even"]):
        with pytest.raises(AssertionError, match="break_even"):
            check("break_even", function)


def test_a_failure_shows_the_input_both_answers_and_the_mistake():
    result = check("break_even", lambda handoff, wrong: handoff / wrong)
    assert list(result.details.values())[:3] == ["break_even(1, 4)", "0.25", "0.75"]
    assert all(value in repr(result) for value in result.details.values())


def test_an_answer_is_shown_as_text_and_cut_short():
    html = check("tidy_label", lambda label, known: "<img src=x>" * 9999)._repr_html_()
    assert "<img" not in html and "&lt;img" in html and len(html) < 9999


@pytest.mark.parametrize("error", [ZeroDivisionError("oh"), SystemExit("oh"), RecursionError("oh")])
def test_a_crash_is_reported(error):
    def crashing(*arguments):
        raise error

    assert check("returns", crashing).details["Your answer"] == f"raised {type(error).__name__}: oh"


def test_a_half_written_answer_counts_as_an_attempt():
    def half(handoff, wrong):
        if wrong <= handoff:
            raise NotImplementedError
        return 1 - handoff / wrong

    assert check("break_even", half).status == "failed"


def test_changing_the_arguments_spoils_no_later_case():
    def destructive(rows, threshold):
        answer = other_answers.coverage_and_accuracy(rows, threshold)
        rows.clear()
        return answer

    assert [check("coverage_and_accuracy", destructive).status for _ in range(2)] == ["passed"] * 2


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (0, None),
        (False, None),
        (False, 0),
        (1, True),
        (0.5, Decimal("0.5")),
        (float("nan"), 0.0),
        ("5", 5),
        ([1], [1, 2]),
        ("ab", ["a", "b"]),
        ({"a": 1, "b": 2}, {"a": 1}),
        (np.array([1, 1]), 1),
    ],
)
def test_near_misses_are_not_the_same(answer, expected):
    assert not same(answer, expected)


def test_a_misused_check_says_how_to_call_it():
    with pytest.raises(BadInput, match="no exercise called 'retruns'"):
        check("retruns", len)
    with pytest.raises(BadInput, match="no brackets"):
        check("returns", [1, 2])


def test_the_lab_command_does_not_wait_for_pandas():
    code = "import sys, support_kit.cli.lab; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_exercises_match_their_solutions():
    assert not list(generate.drifted()), "Run: python -m support_kit.course.generate"
    for folder in (EXERCISES, SOLUTIONS):
        assert sorted(path.stem for path in folder.glob("*.ipynb")) == list(NOTEBOOKS)


def test_drift_is_found_and_mended(tmp_path):
    (tmp_path / "solutions").mkdir()
    solution = shutil.copy(SOLUTIONS / "02_rules.ipynb", tmp_path / "solutions" / "02_rules.ipynb")
    assert [generate.main([str(tmp_path), *flags]) for flags in (["--check"], [], ["--check"])] == [1, 0, 0]
    solution.write_bytes(solution.read_bytes().replace(b"seven digits", "sieben Züge".encode()))
    assert [generate.main([str(tmp_path), *flags]) for flags in (["--check"], ["--check"], [])] == [1, 1, 0]
    written = (tmp_path / "02_rules.ipynb").read_text(encoding="utf-8")
    assert "Züge" in written and "SOLUTION" not in written and "(../notebooks/02_rules.ipynb)" in written
    assert not any(cell.get("outputs") for cell in json.loads(written)["cells"])


def test_a_solution_becomes_a_stub_of_its_size():
    source = "def f():\n    ### BEGIN SOLUTION\n    a = 1\n\n    # why\n    return a\n    ### END SOLUTION\nf"
    assert generate.stubbed(source, "") == "def f():\n    # Your code: about 2 lines.\n    raise NotImplementedError\nf"


@pytest.mark.parametrize("markers", [["BEGIN"], ["END"], ["BEGIN", "BEGIN", "END"], ["begin", "end"]])
def test_unpaired_markers_are_refused(markers):
    with pytest.raises(BadInput, match="cell 2"):
        generate.stubbed("".join(f"### {marker} SOLUTION\nsecret\n" for marker in markers), "cell 2")
