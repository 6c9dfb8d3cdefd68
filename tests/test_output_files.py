import csv
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from support_kit.base import BadInput
from support_kit.files.label_file import LabelFile
from support_kit.files.output import writing_rows
from support_kit.text.ticket_files import load_labelled, load_tickets

SUFFIXES = [".jsonl", ".json", ".csv", ".tsv", ".xlsx"]
FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1+1"]


def save(path, rows):
    with writing_rows(path) as write:
        for row in rows:
            write(row)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_reads_back(tmp_path, suffix):
    messages = ['Grüße, "Jo";\n\tzwei', "=1+1", "- one", "#N/A"]
    path = save(tmp_path / f"out{suffix}", [{"customer": "007", "message": m, "tags": ["a", "b"]} for m in messages])
    assert [(t.customer_id, t.message, t.tags) for t in load_tickets(path)] == [
        ("007", m, ("a", "b")) for m in messages
    ]


@pytest.mark.parametrize("count", [0, 2])
def test_json_is_one_list(tmp_path, count):
    path = save(tmp_path / "out.json", [{"refunded": Decimal("49.00"), "flags": ()}] * count)
    assert json.loads(path.read_bytes()) == [{"refunded": "49.00", "flags": []}] * count


def test_csv_text_is_never_a_formula(tmp_path):
    path = save(tmp_path / "out.csv", [{"=name": text, "number": -1, "flags": ["=a", "b"]} for text in FORMULAS])
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "number", "flags"], *([f"'{t}", "-1", "'=a, b"] for t in FORMULAS)]


def test_xlsx_text_is_text(tmp_path):
    path = save(tmp_path / "out.xlsx", [{"reply": text} for text in [*FORMULAS, "a\0\x1b\ud83d"]])
    cells = load_workbook(path).active["A"][1:]
    assert [cell.value for cell in cells] == [*FORMULAS, "a\ufffd\ufffd\ufffd"]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_bytes(b"old")
    with pytest.raises(BrokenPipeError), writing_rows(path) as write:
        write({"reply": "half an emoji: \ud83d"})
        raise BrokenPipeError
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("name", "cause"), [("out.pdf", "which format"), ("absent/out.csv", "cannot be written")])
def test_a_bad_path_is_refused_on_entry(tmp_path, name, cause):
    with pytest.raises(BadInput, match=cause), writing_rows(tmp_path / name):
        pytest.fail("the work began")


def test_nothing_is_silently_left_out(tmp_path):
    with pytest.raises(BadInput, match="does not fit"):
        save(tmp_path / "out.xlsx", [{"a": "x" * 40_000}])
    path = save(tmp_path / "out.xlsx", [{"a": Decimal("49.50")}, {"b": 2}])
    assert [[cell or None for cell in row] for row in load_workbook(path).active.values] == [
        ["a", "b"],
        [49.5, None],
        [None, 2],
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_the_owner_can_read_what_is_written(tmp_path, suffix):
    (path := tmp_path / f"out{suffix}").touch(0o644)
    assert save(path, [{"message": "Hi"}]).stat().st_mode & 0o777 == 0o600


def label(path, who):
    labels = LabelFile(path, ["intent"])
    for number in range(10):
        labels.add(f"{who} {number}", "intent", "other")


def test_labellers_in_several_processes_keep_all_labels(tmp_path):
    with ProcessPoolExecutor(3) as pool:
        list(pool.map(label, [tmp_path / "labels.jsonl"] * 3, "abc"))
    assert len({row["text"] for row in load_labelled(tmp_path / "labels.jsonl")}) == 30


def test_undo_takes_back_only_ones_own_label(tmp_path):
    one, other = (LabelFile(tmp_path / "labels.jsonl", ["intent"]) for _ in range(2))
    one.add("a", "intent", "x")
    one.add("b", "intent", "x")
    other.add("b", "intent", "y")
    for text in "ab":
        one.take_back(text, "intent", "x")
    with pytest.raises(BadInput, match="no text"):
        one.add(" ", "intent", "x")
    assert load_labelled(one.path) == [{"text": "b", "intent": "y"}]
