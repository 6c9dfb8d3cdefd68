import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import DATA

from support_kit import Conversation, Thresholds, World, load_labelled
from support_kit.base import COURSE
from support_kit.cli import main

EXPORTS = DATA.parent / "exports"
HARBOR = ["--world", DATA / "harbor_lane.json"]


@pytest.fixture
def cli(agent, capsys):
    def call(*words, code=0):
        assert main([str(word) for word in words]) == code
        return capsys.readouterr()

    return call


def objects(result):
    return [json.loads(line) for line in result.out.splitlines()]


def done_or_offered(rows):
    """A refund is only offered if the reader had to convert the message."""
    return [row["proposed"] or row["action"] for row in rows]


def test_demo_shows_two_modes_and_labels_the_replay(cli):
    result = cli("demo", "--ticket", "T-001", "--mode", "models", "--mode", "llm")
    assert "Action: refund_issued" in result.out and "Mode llm" in result.out and "replay of" in result.err


def test_demo_keeps_text_as_text_in_the_terminal_and_the_page(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    out = cli("demo", "--message", "\x1b[2J<script>x</script> where is 7731", "--customer", "C-1002", "--view").out
    page = Path(out.split("The trace is in ")[1].strip()).read_text(encoding="utf-8")
    assert "\x1b" not in out and "&lt;script&gt;" in page and "<script>x" not in page


@pytest.mark.parametrize("name", ["clean", "excel_semicolons", "helpdesk_html", "tracker_repeated_headers"])
def test_run_gives_every_export_the_result_of_the_clean_one(cli, name):
    rows = objects(cli("run", EXPORTS / f"{name}.csv", *HARBOR, "--json"))
    assert done_or_offered(rows) == THREE and [row["language"] for row in rows] == ["en", "de", "en"]
    assert "$49.00" in rows[0]["reply"] and rows[2]["action"] == "ask_confirmation"
    assert all("rehearsed" in row["flags"] and 0.5 < row["confidence"] <= 1 for row in rows)


THREE = ["refund_issued", "order_status", "subscription_cancelled"]
ACTIONS = {
    "desk_customer_id_and_email.csv": THREE,
    "jira_rich_text.json": THREE,
    "jira_spanish.csv": THREE,
    "zendesk_api.json": THREE,
    "message.eml": THREE[:1],
}


@pytest.mark.parametrize("name", ACTIONS)
def test_run_reads_each_desks_export(cli, name):
    assert done_or_offered(objects(cli("run", EXPORTS / name, *HARBOR, "--json"))) == ACTIONS[name]


def test_a_yes_to_staff_is_no_yes_to_the_agent(cli, tmp_path):
    rows = objects(cli("run", EXPORTS / "one_row_per_comment.csv", *HARBOR, "--json", "--db", tmp_path / "s.db"))
    assert len(rows) == 1 and rows[0]["queue"]
    assert World(db=tmp_path / "s.db").get_subscription("H-1").status == "active"


def test_an_empty_message_goes_to_a_person_and_the_run_goes_on(cli, tmp_path):
    (tmp_path / "t.csv").write_text("customer,message\nC-1002,\nC-1002,Where is order 7731?\n")
    empty, other = objects(cli("run", tmp_path / "t.csv", "--json"))
    assert empty["queue"] and other["action"] == "order_status"


@pytest.mark.parametrize(("flags", "second"), [([], "already_refunded"), (["--fresh"], "refund_issued")])
def test_run_shares_one_store_unless_fresh(cli, tmp_path, flags, second):
    (tmp_path / "t.csv").write_text("message\nOrder 7730 was charged twice\nOrder 7730 was charged twice\n")
    rows = objects(cli("run", tmp_path / "t.csv", "--customer", "C-1002", "--json", *flags))
    assert [row["action"] for row in rows] == ["refund_issued", second]


def test_a_run_without_a_database_says_that_it_kept_nothing(cli):
    result = cli("run", EXPORTS / "clean.csv", *HARBOR)
    assert "refund_duplicate_charge 1.00 refund_issued" in result.out and "nothing was paid" in result.err


@pytest.fixture
def db(cli, tmp_path):
    """With a refund and a cancellation waiting."""
    cli("run", EXPORTS / "clean.csv", *HARBOR, "--db", tmp_path / "s.db")
    return tmp_path / "s.db"


def test_a_run_proposes_and_only_an_approval_writes(cli, db):
    assert World(db=db).changes()[:2] == ([], [])
    assert "Proposed: refund_payment" in cli("queue", "--db", db).out
    again = objects(cli("run", EXPORTS / "clean.csv", *HARBOR, "--db", db, "--json"))
    assert all("already_handled" in row["flags"] for row in again)
    ids = [row["id"] for row in objects(cli("queue", "--db", db, "--json"))]
    result = cli("queue", "--db", db, "--approve", "HO-9", *ids, "--by", "Ada", "--note", "Sorry!", "--json", code=2)
    assert "no hand-off HO-9" in result.err and [row["reply"][-6:] for row in objects(result)] == ["Sorry!"] * 2
    assert [len(each) for each in World(db=db).changes()] == [1, 1, 2]


def test_the_desks_json_holds_any_character(cli, agent, tmp_path):
    message = "I want to talk to a person \x7f \x9b"
    Conversation(agent, World(db=tmp_path / "s.db"), "C-1002").say(message)
    [handoff] = objects(cli("queue", "--db", tmp_path / "s.db", "--json"))
    assert handoff["message"] == message


def test_listing_and_rehearsing_leave_a_database_as_it_was(cli, db, tmp_path):
    World(db=db).db.close()
    before = db.read_bytes()
    cli("queue", "--db", db, "--all")
    assert "Evidence:" in cli("queue", "--db", db, "--show", "HO-1001").out
    cli("run", EXPORTS / "message.eml", "--db", db, "--fresh")
    cli("run", EXPORTS / "message.eml", "--db", tmp_path / "none.db", "--fresh")
    assert db.read_bytes() == before and not (tmp_path / "none.db").exists()


PLUGIN = """
from pathlib import Path
from support_kit import writes

@writes
def note(world, customer_id):
    Path(__file__).with_name("made").write_text(customer_id)

def route(case):
    case.call("note")
    return case.resolve("noted")

def extend(agent):
    routes = {**agent.routes, "order_status": route}
    return agent.replacing(tools={**agent.tools, "note": note}, routes=routes, templates={"noted": "Noted."})
"""


def test_the_desk_approves_a_plugins_write(cli, tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "t.csv").write_text("customer,message\nC-1002,Where is order 7731?\n")
    cli("run", tmp_path / "t.csv", "--db", tmp_path / "s.db", "--plugin", plugin)
    approve = ["queue", "--db", tmp_path / "s.db", "--approve", "HO-1001", "--by", "Ada"]
    assert "plugin" in cli(*approve, code=2).err and not (tmp_path / "made").exists()
    assert "Reply: Noted." in cli(*approve, "--plugin", plugin).out and (tmp_path / "made").read_text() == "C-1002"


def test_a_choice_from_a_menu_becomes_a_training_row(cli, agent, tmp_path):
    unsure = agent.with_thresholds(Thresholds(table={"intent": {"model": None}, "menu": {"model": 0}}))
    talk = Conversation(unsure, World(db=tmp_path / "s.db"), "C-1002")
    talk.say(talk.say("Where is order 7731?")[0].choices["order_status"])
    cli("queue", "--db", tmp_path / "s.db", "--save-choices", tmp_path / "rows.jsonl")
    assert load_labelled(tmp_path / "rows.jsonl") == [{"text": "Where is order 7731?", "intent": "order_status"}]


def test_demo_shows_the_question_and_the_answer_and_which_mode_was_right(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    out = cli("demo", "--ticket", "T-018", "--view").out
    assert out.index("Shall I refund") < out.index("  | No") < out.index("Action: declined") < out.index("Right:")
    assert "✓" in Path(out.split("The trace is in ")[1].strip()).read_text(encoding="utf-8")


def test_the_chat_shows_choices_and_takes_their_number(cli, monkeypatch):
    said = iter(["Please cancel my membership", "1", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(said))
    out = cli("demo", "--chat", "--customer", "H-2", *HARBOR).out
    assert "1. Yes\n2. No" in out and "[subscription_cancelled]" in out


@pytest.mark.parametrize(
    "words",
    [
        ["calibrate", "in.csv", "--out", "in.csv"],
        ["calibrate", "in.csv", "--out", "link.csv"],
        ["run", "in.csv", "--db", "in.csv"],
        ["run", "in.csv", "--db", "new.json", "--out", "new.json"],
        ["run", "other.csv", "--thresholds", "in.csv", "--out", "./in.csv"],
        ["run", "other.csv", "--llm", "recorded:in.csv", "--out", "in.csv"],
        ["run", ".", "--out", "in.csv"],
        ["demo", "--world", "in.csv", "--traces", "in.csv"],
        ["demo", "--plugin", "in.csv", "--llm", "recorded", "--record", "in.csv"],
        ["bench", "support", "in.csv", "--llm", "recorded", "--record", "in.csv"],
        ["record", "new.jsonl", "--model", "m", "--stack", "in.csv", "--prompts", "in.csv"],
        ["queue", "--db", "in.csv", "--save-choices", "in.csv"],
    ],
)
def test_no_output_replaces_an_input(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("text,intent\nhello,other\n")
    Path("link.csv").hardlink_to("in.csv")
    assert "would replace" in cli(*words, code=2).err
    assert Path("in.csv").read_text() == "text,intent\nhello,other\n" and len(list(tmp_path.iterdir())) == 2


def test_a_released_thresholds_file_still_works(cli, tmp_path):
    Thresholds(table={"cancel_now.yes": {"model": 0.7}, "intent": {"model": None}}).save(tmp_path / "t.json")
    assert "Action: escalate_triage" in cli("demo", "--thresholds", tmp_path / "t.json").out


@pytest.mark.slow
def test_it_runs_on_n_grams_only_when_told_to(cli, tmp_path):
    assert "Action: refund_issued" in cli("demo", "--encoder", "none").out
    assert not cli("demo", "--encoder", tmp_path, code=2).out


@pytest.mark.parametrize(
    ("limits", "code"),
    [(["--min-right", 0.5, "--max-harm", 1], 0), (["--min-right", 0.6], 1), (["--max-harm", 0], 1)],
)
def test_bench_support_fails_when_it_should(cli, tmp_path, limits, code):
    rows = ["Where is order 7731?,order_status", "Order 7730 was charged twice,order_status"]
    (tmp_path / "t.csv").write_text("\n".join(["message,expected_action", *rows]))
    result = cli("bench", "support", tmp_path / "t.csv", "--customer", "C-1002", *limits, code=code)
    assert ("FAILED models" in result.err) == bool(code) and "50.0%" in result.out


def test_a_check_does_not_pass_on_tickets_that_the_recording_lacks(cli, tmp_path):
    (tmp_path / "t.csv").write_text("customer,message,expected_action\nC-1002,Nobody recorded this,escalate_triage\n")
    error = cli("bench", "support", tmp_path / "t.csv", "--mode", "llm", "--max-harm", 0, code=1).err
    assert "Not scored: 1" in error and "--llm openai:MODEL" in error


def test_a_command_starts_without_the_heavy_libraries():
    heavy = {"pandas", "sklearn", "scipy", "ipywidgets", "gymnasium", "nbformat", "traitlets", "openai"}
    code = f"import sys, support_kit.cli; print(*{heavy} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_bad_row_stops_the_run_before_anything_is_written(cli, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"customer_id": "C-1002", "message": "7730 charged twice"}\n{"message": \n')
    error = cli("run", tmp_path / "t.jsonl", "--db", tmp_path / "s.db", "--out", tmp_path / "o.csv", code=2).err
    assert "t.jsonl" in error and "row 2" in error and [path.name for path in tmp_path.iterdir()] == ["t.jsonl"]


def test_a_misspelt_question_in_a_thresholds_file_is_not_passed_over(cli, tmp_path):
    Thresholds().set("Intent", "model", 0.9).save(tmp_path / "t.json")
    assert "'Intent' does nothing" in cli("demo", "--thresholds", tmp_path / "t.json", code=2).err


def test_calibrate_saves_thresholds_that_run_obeys(cli, tmp_path):
    (tmp_path / "few.csv").write_text("text,intent\nwhere is my parcel,Order Status\n")
    assert "59 such answers are needed" in cli("calibrate", tmp_path / "few.csv", "--out", tmp_path / "t.json").out
    assert Thresholds.load(tmp_path / "t.json").table == {"intent": {"model": None}, "menu": {"model": 0}}
    cli("run", EXPORTS / "clean.csv", *HARBOR, "--thresholds", tmp_path / "t.json", "--out", tmp_path / "o.csv")
    rows = csv.DictReader((tmp_path / "o.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["action"] for row in rows] == ["escalate_triage"] * 3


def test_calibrate_says_what_its_guarantee_covers(cli):
    out = cli("calibrate").out
    assert "missed_yeses" in out and "not real traffic" in out


def test_bench_support_compares_the_modes_with_a_baseline(cli, tmp_path):
    some = (COURSE / "scenarios" / "tickets.jsonl").read_bytes().splitlines()[:25]
    (tmp_path / "t.jsonl").write_bytes(b"\n".join(some))
    command = ["bench", "support", tmp_path / "t.jsonl", "--llm", "recorded", "--no-drafts", "--price", "2", "--json"]
    rows = {row["mode"]: row for row in objects(cli(*command))}
    assert list(rows) == ["models", "hybrid", "llm", "hybrid, LLM trusted anyway", "always escalate"]
    assert rows["models"]["llm_calls"] == 0 and rows["models"]["right"] > rows["always escalate"]["right_interval"][1]
    assert rows["llm"]["cost_per_1000"] == pytest.approx(rows["llm"]["llm_tokens"] / rows["llm"]["tickets"] * 2 / 1000)


def test_bench_intents_scores_the_test_file_and_takes_no_threshold_from_it(cli, tmp_path):
    lines = [f"{word} number {'x' * n},{word}" for n in range(20) for word in ("apples", "engines")]
    (tmp_path / "train.csv").write_text("\n".join(["text,label", *lines]))
    (tmp_path / "test.csv").write_text("text,label\n" + "apples,apples\n" * 90 + "engines,apples\n" * 10)
    [result] = objects(
        cli("bench", "intents", "--train", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--json")
    )
    assert (result["accuracy"], result["coverage"], result["accepted_accuracy"]) == (0.9, 0, None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["demo", "--ticket", "T-999"], "no ticket T-999"),
        (["demo", "--llm", "gpt"], "Unknown LLM"),
        (["demo", "--plugin", "nowhere.py"], "nowhere.py"),
        (["run", "nowhere.csv"], "nowhere.csv"),
        (["run", EXPORTS / "no_message_column.csv"], "Requester email"),
        (["run", EXPORTS / "clean.csv", "--out", EXPORTS / "clean.csv"], "would replace"),
        (["demo", "--chat", "--message", "hi"], "exclusive arguments: {--message, --chat}"),
        (["queue", "--db", "s.db", "--approve", "HO-1", "--reject", "HO-1"], "exclusive"),
        (["queue", "--db", "s.db", "--llm", "recorded"], "--llm"),
        (["calibrate", "--mode", "llm"], "--mode"),
        (["bench", "support", "--min-right", "90"], "--min-right"),
        (["bench", "speed", "--sizes", "10", "0"], "--sizes"),
        (["demo", "--mode", "modles"], "modles"),
        (["calibrate", "--target", "95"], "--target"),
        (["play", "--port", "0"], "--port"),
        (["lab", COURSE, "--copy-only"], "always opened as a copy"),
        (["lab", COURSE / "notebooks" / "mine", "--copy-only"], "always opened as a copy"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, words, cause):
    result = cli(*words, code=2)
    assert cause in result.err and result.err.count("\n") == 1 and not result.out


def test_doctor_names_a_missing_encoder(cli, tmp_path, monkeypatch):
    assert "PROBLEM" not in cli("doctor").out
    monkeypatch.setenv("SUPPORT_KIT_ENCODER", str(tmp_path))
    assert "PROBLEM  encoder" in cli("doctor", code=1).out


def test_lab_never_overwrites_a_learners_work(cli, tmp_path):
    cli("lab", tmp_path, "--copy-only")
    first, second = sorted((tmp_path / "notebooks").glob("*.ipynb"))[:2]
    first.write_text("mine")
    second.unlink()
    assert "Copied 1 files" in cli("lab", tmp_path, "--copy-only").err and first.read_text() == "mine"


def test_lab_opens_a_copy_even_in_a_checkout(cli, tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "00_start_here.ipynb").write_text("the checkout's")
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.extend)
    monkeypatch.setattr("os.environ", dict(os.environ))
    cli("lab", "--no-browser")
    assert f"--ServerApp.root_dir={tmp_path.resolve() / 'support-kit-course'}" in started and "--no-browser" in started


def test_a_second_run_counts_the_tickets_that_were_worked_before(cli, tmp_path):
    run = ["run", EXPORTS / "clean.csv", *HARBOR, "--db", tmp_path / "new.db"]
    assert "There is no database" in cli(*run, "--fresh").err
    assert "an earlier run" not in cli(*run).err
    assert "an earlier run has worked: 3." in cli(*run).err
