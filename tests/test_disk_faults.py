"""A full disk, a read-only database, a closed output and SIGTERM: one message, and the next run carries on."""

import csv
import json
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import load_workbook

from support_kit import BadInput, World
from support_kit.cli import main
from support_kit.files import storage

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full, resource limits and signals")

ROWS = 'id,customer,message\n\x1b[2J1,C-1002,"Order 7730 was charged twice"\n'


@pytest.fixture
def run(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(ROWS + "".join(f"{n},C-1002,I want to talk to a person. Try {n}.\n" for n in range(2, 60)))
    World(db="s.db").db.close()
    return ["run", "t.csv", "--db", "s.db"]


def ends_well(run, capsys, error, cause):
    assert error.count("\n") == 1 and cause in error and not list(Path().glob(".*.tmp"))
    assert main([*run, "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    changes = World(db="s.db").changes()
    assert rows[0]["proposed"] == "refund_issued" and not changes.refunds and len(changes.handoffs) == len(rows)
    assert {row["action"] for row in rows[1:]} == {"escalate_human"} and all("HO-" in r["reply"] for r in rows[1:])


@pytest.mark.parametrize(("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "readonly")])
def test_a_database_that_cannot_be_written(run, capsys, monkeypatch, pragma, cause):
    def connect(*arguments, connect=sqlite3.connect, **options):
        (db := connect(*arguments, **options)).execute(f"PRAGMA {pragma}")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect)
        assert main(run) == 2
    ends_well(run, capsys, capsys.readouterr().err, cause)


@pytest.mark.parametrize("out", ["o.csv", "o.json", "o.xlsx"])
def test_an_output_file_that_cannot_grow(run, capsys, out):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        code = main([*run[:2], "--out", out])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 2 and not Path(out).exists()
    ends_well(run, capsys, capsys.readouterr().err, f"{out}: cannot be written")


@pytest.mark.slow
@pytest.mark.parametrize(("to", "cause"), [(">&-", "is closed"), (">/dev/full", "No space"), ("| true", "Broken pipe")])
def test_standard_output_that_takes_nothing(run, capsys, to, cause):
    command = ["sh", "-c", f'"$@" {to}', "sh", sys.executable, "-m", "support_kit", *run]
    error = subprocess.run(command, capture_output=True, text=True, timeout=300).stderr
    ends_well(run, capsys, error[error.index("support-kit:") :], cause)


def test_sigterm_leaves_no_temporary_file(run, capsys, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="143"):
        patch.setattr("support_kit.cli.backlog.say", lambda _: os.kill(os.getpid(), signal.SIGTERM))
        patch.setattr("sys.argv", ["support-kit", *run, "--json", "--out", "o.csv"])
        main()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    assert not Path("o.csv").exists()
    ends_well(run, capsys, "\n", "")


def test_amounts_are_numbers_and_no_escape_byte_is_written(run):
    assert [main([*run[:2], "--out", out]) for out in ("o.xlsx", "o.csv")] == [0, 0]
    header, first, *_ = load_workbook("o.xlsx").active.values
    assert first[header.index("refunded")] == 49
    first, *_ = csv.DictReader(Path("o.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first["ticket_id"], first["refunded"]) == ("\ufffd[2J1", "49.00")


@pytest.mark.parametrize("item", ["{}", "[]"])
def test_json_of_too_many_values_is_refused_unread(monkeypatch, item):
    monkeypatch.setattr(storage, "json", None)
    with pytest.raises(BadInput, match="more JSON than the limit"):
        storage.parse_json("[" + f"{item}," * 3_000_000, "a.json")
