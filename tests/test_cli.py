import csv
import json
from pathlib import Path

import pytest
from conftest import DATA

from support_kit import Thresholds, World
from support_kit.agent.outcome import ROW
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


def test_demo_shows_two_modes_and_labels_the_replay(cli):
    result = cli("demo", "--ticket", "T-001", "--mode", "models", "--mode", "llm")
    assert "Action: refund_issued" in result.out and "Mode llm" in result.out and "replay of" in result.err


def test_demo_keeps_text_as_text_in_the_terminal_and_the_page(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    out = cli("demo", "--message", "\x1b[2J<script>x</script> where is 7731", "--customer", "C-1002", "--view").out
    page = Path(out.split("The trace is in ")[1].strip()).read_text(encoding="utf-8")
    assert "\x1b" not in out and "&lt;script&gt;" in page and "<script" not in page and "http" not in page


@pytest.mark.parametrize("name", ["clean", "excel_semicolons", "helpdesk_html", "tracker_repeated_headers"])
def test_run_gives_every_export_the_result_of_the_clean_one(cli, name):
    rows = objects(cli("run", EXPORTS / f"{name}.csv", *HARBOR, "--json"))
    assert [(row["action"], row["refunded"], row["language"]) for row in rows] == [
        ("refund_issued", "49.00", "en"),
        ("order_status", "0.00", "de"),
        ("subscription_cancelled", "0.00", "en"),
    ]
    assert tuple(rows[0]) == ROW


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
    assert [row["action"] for row in objects(cli("run", EXPORTS / name, *HARBOR, "--json"))] == ACTIONS[name]


def test_a_yes_to_staff_is_no_yes_to_the_agent(cli, tmp_path):
    rows = objects(cli("run", EXPORTS / "one_row_per_comment.csv", *HARBOR, "--json", "--db", tmp_path / "s.db"))
    assert len(rows) == 2 and rows[0]["action"] == "ask_confirmation"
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


def test_a_finished_file_run_again_pays_nothing(cli, tmp_path):
    command = ["run", EXPORTS / "clean.csv", *HARBOR, "--db", tmp_path / "s.db", "--json"]
    first, second = (objects(cli(*command))[0] for _ in range(2))
    assert (first["refunded"], second["refunded"], second["flags"]) == ("49.00", "0.00", ["already_handled"])


def test_a_bad_row_stops_the_run_before_anything_is_written(cli, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"customer_id": "C-1002", "message": "7730 charged twice"}\n{"message": \n')
    error = cli("run", tmp_path / "t.jsonl", "--db", tmp_path / "s.db", "--out", tmp_path / "o.csv", code=2).err
    assert "t.jsonl" in error and "row 2" in error and [path.name for path in tmp_path.iterdir()] == ["t.jsonl"]


def test_a_misspelt_question_in_a_thresholds_file_is_not_passed_over(cli, tmp_path):
    Thresholds().set("Intent", "model", 0.9).save(tmp_path / "t.json")
    assert "no question 'Intent'" in cli("demo", "--thresholds", tmp_path / "t.json", code=2).err


def test_calibrate_saves_thresholds_that_run_obeys(cli, tmp_path):
    (tmp_path / "few.csv").write_text("text,intent\nwhere is my parcel,Order Status\n")
    assert "59 such answers are needed" in cli("calibrate", tmp_path / "few.csv", "--out", tmp_path / "t.json").out
    assert Thresholds.load(tmp_path / "t.json").table == {"intent": {"model": None}}
    cli("run", EXPORTS / "clean.csv", *HARBOR, "--thresholds", tmp_path / "t.json", "--out", tmp_path / "o.csv")
    rows = csv.DictReader((tmp_path / "o.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["action"] for row in rows] == ["escalate_triage"] * 3


def test_calibrate_says_what_its_guarantee_covers(cli):
    out = cli("calibrate").out
    assert "missed yeses" in out and "not real traffic" in out


def test_bench_support_compares_the_modes_with_a_baseline(cli):
    rows = {row["mode"]: row for row in objects(cli("bench", "support", "--price", "2", "--json"))}
    assert list(rows) == ["models", "hybrid", "llm", "hybrid, LLM trusted anyway", "always escalate"]
    assert rows["models"]["llm_calls"] == 0 and rows["models"]["right"] > rows["always escalate"]["right_interval"][1]
    assert rows["llm"]["cost_per_1000"] == pytest.approx(rows["llm"]["llm_tokens"] / 224 * 2 / 1000)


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
        (["demo", "--plugin", "nowhere.py"], "no such plugin"),
        (["run", "nowhere.csv"], "nowhere.csv"),
        (["run", EXPORTS / "no_message_column.csv"], "Requester email"),
        (["run", EXPORTS / "clean.csv", "--out", EXPORTS / "clean.csv"], "would replace"),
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
