import csv
import json
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from support_kit.base import BadInput
from support_kit.files.output import writing_rows
from support_kit.text.ticket_files import load_tickets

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


@pytest.mark.parametrize(("row", "cause"), [({"a": "x" * 40_000}, "does not fit"), ({"b": 1}, "not in the first row")])
def test_nothing_is_silently_left_out(tmp_path, row, cause):
    with pytest.raises(BadInput, match=cause):
        save(tmp_path / "out.xlsx", [{"a": 1}, row])
