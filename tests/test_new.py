"""`support-kit new`, and the business that it writes."""

import csv
import json
import re
import shlex

import pytest

from support_kit.base import SCENARIOS
from support_kit.cli import main

LIBRARY = SCENARIOS / "library" / "training.csv"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    return str(path)


def test_the_three_commands_of_its_readme_work_as_written(tmp_path, monkeypatch, capsys):
    folder = tmp_path / 'Zoë\'s "library"'
    assert main(["new", str(folder), "--from", str(LIBRARY)]) == 0
    splits = [[row["text"] for row in read(folder / f"{name}.csv")] for name in ("training", "calibration", "test")]
    assert sorted(text for split in splits for text in split) == sorted(row["text"] for row in read(LIBRARY))

    monkeypatch.chdir(folder)
    commands = re.findall(r"^support-kit (.*)", (folder / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert [main(shlex.split(command)) for command in commands] == [0, 0, 0]
    printed = capsys.readouterr().out
    assert "hardship.yes" in printed and "right intents" in printed and "refund" not in printed
    results = read(folder / "results.csv")
    right = [row["queue"] == label["intent"] for row, label in zip(results, read(folder / "test.csv"), strict=True)]
    assert sum(right) >= 0.8 * len(right)
    assert main(["demo", "--business", ".", "--message", "I lost my card", "--customer", "anyone"]) == 0
    assert "Action: escalate_lost_card" in capsys.readouterr().out

    assert main(["calibrate", str(LIBRARY), "--business", "."]) == 0
    assert f"trained on them: {len(splits[0])} of 270 rows" in capsys.readouterr().err
    code = (folder / "business.py").read_text(encoding="utf-8")
    broken = code.replace('# ROUTES["some_intent"]', 'ROUTES["lost_card"]')
    (folder / "business.py").write_text(broken, encoding="utf-8")
    assert main(["run", "test.csv", "--business", "."]) == 0
    assert re.search("A route failed on .* KeyError: 'get_balance'", capsys.readouterr().err)


def test_it_never_overwrites(tmp_path, capsys):
    (tmp_path / "business.py").write_text("mine")
    assert main(["new", str(tmp_path), "--from", str(LIBRARY)]) == 2
    assert "nothing is overwritten" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("business.py", "mine")]


@pytest.mark.parametrize("sizes", [{"waive_fee": 40, "other": 40, "lost_card": 3}, {"waive_fee": 12, "other": 20}])
def test_with_too_few_rows_it_says_how_many_more_and_that_many_are_enough(tmp_path, capsys, sizes):
    def attempt(sizes):
        rows = [row for name, size in sizes.items() for row in [r for r in read(LIBRARY) if r["intent"] == name][:size]]
        return main(["new", str(tmp_path / "b"), "--from", write(tmp_path / "rows.csv", rows)])

    assert attempt(sizes) == 2 and not (tmp_path / "b").exists()
    more = {name: int(count) for name, count in re.findall(r"(\w+) needs (\d+) more", capsys.readouterr().err)}
    assert more and attempt({name: size + more.get(name, 1) - 1 for name, size in sizes.items()}) == 2
    assert attempt({name: size + more.get(name, 0) for name, size in sizes.items()}) == 0


def test_repeats_stay_in_one_split_and_what_is_left_out_is_named(tmp_path, capsys):
    rows = [{**row, "agent": "ada", "Is Urgent?": row["hardship"]} for row in read(LIBRARY)]
    rows += [{**row, "text": row["text"].upper() + "!"} for row in rows] + [{**rows[0], "intent": ""}]
    assert main(["new", str(tmp_path / "b"), "--from", write(tmp_path / "rows.csv", rows)]) == 0
    assert re.search("no intent: 1 of 541 rows.*'agent' is left out", capsys.readouterr().err, re.DOTALL)
    assert 'Question(name="is_urgent"' in (tmp_path / "b" / "business.py").read_text(encoding="utf-8")
    files = (read(tmp_path / "b" / name) for name in ("training.csv", "test.csv"))
    training, test = ({row["text"].upper().rstrip("!") for row in file} for file in files)
    assert training and test and not training & test


@pytest.mark.parametrize(
    ("code", "cause"),
    [(None, "no business.py"), ("x = 1", "must set `business`"), ("\n1 / 0", "line 2: ZeroDivisionError")],
)
def test_a_bad_business_is_named(tmp_path, capsys, code, cause):
    if code:
        (tmp_path / "business.py").write_text(code)
    assert main(["demo", "--business", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--plugin", "--thresholds", "--stack", "--business", "--world"])
def test_bad_input_leaves_no_file_behind(tmp_path, monkeypatch, flag):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.jsonl").write_text(json.dumps({"customer_id": "C-1002", "message": "Hello"}))
    files = ["--db", "new.db", "--out", "out.csv", "--llm", "recorded", "--record", "new.jsonl"]
    assert main(["run", "t.jsonl", *files, flag, "missing"]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["t.jsonl"]
