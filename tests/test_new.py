"""`support-kit new`, the business that it writes, and the guide to both."""

import csv
import json
import os
import re
import shlex
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from scripted import turns

from support_kit import Business, SupportStack
from support_kit.base import COURSE, SCENARIOS
from support_kit.cli import main
from support_kit.evaluate import evaluate, load_conversations

LIBRARY = SCENARIOS / "library" / "training.csv"


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    return str(path)


def some(**sizes):
    return [row for name, size in sizes.items() for row in [r for r in read(LIBRARY) if r["intent"] == name][:size]]


def blocks(markdown):
    return re.findall(r"^```(\w+)\n(.*?)^```", markdown, re.DOTALL | re.MULTILINE)


def edit(path, old, new):
    code = Path(path).read_text(encoding="utf-8")
    assert old in code
    Path(path).write_text(code.replace(old, new), encoding="utf-8")


@pytest.fixture
def llm_server(monkeypatch):
    """On loopback. It stands in for a model: it calls the business's one tool with the number in the message."""
    pytest.importorskip("openai", reason='needs pip install ".[openai]"')

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            tool, said = request["tools"][0]["function"]["name"], request["messages"][1]["content"]
            calls = {tool: {"days": int(re.search(r"\d+", said)[0])}, "finish": {"intent": "", "action": "done"}}
            made = [
                {"id": n, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
                for n, a in calls.items()
            ]
            choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": made}}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        yield
        server.shutdown()


def test_the_guide_word_for_word_from_a_csv_to_confirmed_writes(tmp_path, monkeypatch, capsys, llm_server):
    monkeypatch.chdir(tmp_path)
    guide = (COURSE / "docs" / "your-own-store.md").read_text(encoding="utf-8").partition("## With no labels")[0]
    names, printed = {}, ""
    for kind, text in blocks(guide):
        if kind == "csv":
            Path("labelled.csv").write_text(text, encoding="utf-8")
        elif kind == "sh":
            assert {main(shlex.split(line)[1:]) for line in text.splitlines()} == {0}
        elif kind == "text":
            assert printed == text
        elif text.startswith("EXTEND_INTENT"):
            edit("mine/business.py", "EXTEND_INTENT = None\n", text)
        else:
            exec(text, names)
        printed = capsys.readouterr().out
    with closing(sqlite3.connect("mine/records.db")) as db:
        assert db.execute("SELECT * FROM extensions").fetchall() == [("M-1", 7), ("M-1", 10), ("M-2", 5)]
    assert names["world"].handoff("HO-1001").reply == "Your due date is extended by 10 days. Enjoy the books."
    assert Business.load("mine").training[-1]["text"] == "I need more time again"


@pytest.fixture
def library(tmp_path, monkeypatch, capsys):
    folder = tmp_path / 'Zoë\'s "library"'
    assert main(["new", str(folder), "--from", str(LIBRARY)]) == 0
    monkeypatch.chdir(folder)
    capsys.readouterr()


def follow_readme(monkeypatch):
    (_, commands), (_, code) = blocks(Path("README.md").read_text(encoding="utf-8"))
    said = iter(["I lost my card", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(said))
    assert {main(shlex.split(command)[1:]) for command in commands.splitlines()} == {0}
    shown = []
    exec(code, {"display": shown.append})
    assert [type(each).__name__ for each in shown] == ["ThresholdLab", "Playground"]
    assert len([line for line in code.splitlines() if line]) == 5


def test_its_readme_works_as_written(library, monkeypatch, capsys):
    splits = [[row["text"] for row in read(f"{name}.csv")] for name in ("training", "calibration", "test")]
    assert sorted(text for split in splits for text in split) == sorted(row["text"] for row in read(LIBRARY))
    assert os.name == "nt" or Path("training.csv").stat().st_mode & 0o777 == 0o600
    follow_readme(monkeypatch)
    printed = capsys.readouterr().out
    assert "[escalate_lost_card]" in printed and "hardship.yes" in printed and "refund" not in printed
    assert "right intents" in printed and "precision / recall, waive_fee" in printed
    pairs = zip(read("results.csv"), read("test.csv"), strict=True)
    right = [row["queue"] == label["intent"] for row, label in pairs]
    assert sum(right) >= 0.8 * len(right)


def test_five_messages_an_intent_give_a_menu_and_no_promise(tmp_path, monkeypatch, capsys):
    rows = write(tmp_path / "rows.csv", some(waive_fee=5, lost_card=5, renew_loan=5))
    assert main(["new", str(tmp_path / "b"), "--from", rows]) == 0
    assert "too few to earn a threshold" in capsys.readouterr().err
    monkeypatch.chdir(tmp_path / "b")
    follow_readme(monkeypatch)
    assert re.search(r"\[ask_intent\].*\n1. Lost card", capsys.readouterr().out)
    business = Business.load(".")
    outcome, _ = (
        SupportStack(business=business)
        .agent()
        .handle({"customer_id": "a", "message": "I lost my card"}, business.world())
    )
    assert (outcome.action, outcome.intent) == ("escalate_triage", "lost_card")


def test_with_fewer_it_says_how_many_more(tmp_path, capsys):
    rows = some(waive_fee=40, lost_card=3)
    rows.append({**rows[-1], "text": rows[-1]["text"].upper()})
    assert main(["new", str(tmp_path / "b"), "--from", write(tmp_path / "rows.csv", rows)]) == 2
    assert "so lost_card needs 2 more." in capsys.readouterr().err and not (tmp_path / "b").exists()


def test_bench_refuses_a_set_of_strangers_and_takes_a_customer(library, capsys):
    edit("business.py", "    return sender\n", '    return sender if sender == "M-1" else None\n')
    bench = ["bench", "support", "--business", ".", "--json"]
    assert main(bench) == 2 and "Nobody is signed in" in capsys.readouterr().err
    for file in ([], ["test.csv"], ["calibration.csv"]):
        assert main([*bench, *file, "--customer", "M-1", "--min-right", "0.7"]) == 0
        assert json.loads(capsys.readouterr().out.splitlines()[0])["handled"] == 0


def test_measuring_the_write_changes_nothing(library, capsys):
    edit("business.py", "EXTEND_INTENT = None", 'EXTEND_INTENT = "renew_loan"')
    script = {"customer_id": "a", "turns": ["Please renew my books", "7"], "expected": {"action": "extended"}}
    Path("chat.jsonl").write_text(json.dumps(script))

    [scored] = evaluate(SupportStack(business=Business.load(".")).agent(), load_conversations("chat.jsonl")).scored
    assert scored.right and scored.dialogue.endswith("ask_confirmation → Yes → extended")
    assert not Path("records.db").exists()


def test_the_example_write_takes_days_and_no_other_unit(library):
    edit("business.py", "EXTEND_INTENT = None", 'EXTEND_INTENT = "renew_loan"')
    business = Business.load(".")
    agent = SupportStack(business=business).agent()
    answers = {"2 weeks": None, "until 12 January": None, "5 more days, if I may": "5", "7, please": "7"}
    for answer, days in answers.items():
        _, outcome = turns(agent, business.world(), "Please renew my books", answer)
        assert outcome.state.request.details.get("days") == days


def test_trained_rows_and_a_failing_route_are_named(library, capsys, caplog):
    assert main(["calibrate", str(LIBRARY), "--business", "."]) == 0
    assert f"{len(read('training.csv'))} of 270" in capsys.readouterr().err + caplog.text
    edit("business.py", "TOOLS = {}", 'TOOLS = {}\nROUTES["lost_card"] = lambda case: case.call("get_balance")')
    assert main(["run", "test.csv", "--business", "."]) == 0
    assert re.search(r"On \d+ tickets: KeyError: 'get_balance'", capsys.readouterr().err)


@pytest.mark.parametrize("file", ["training.csv", "calibration.csv", "test.csv", "business.py"])
def test_no_output_replaces_a_file_of_the_business(library, capsys, file):
    before = Path(file).read_bytes()
    for command in (["calibrate", "--out"], ["run", str(LIBRARY), "--customer", "a", "--out"], ["demo", "--traces"]):
        assert main([*command, file, "--business", "."]) == 2
        assert "would replace" in capsys.readouterr().err and Path(file).read_bytes() == before


def test_it_never_overwrites(tmp_path, capsys):
    (tmp_path / "business.py").write_text("mine")
    assert main(["new", str(tmp_path), "--from", str(LIBRARY)]) == 2
    assert "nothing is overwritten" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("business.py", "mine")]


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
