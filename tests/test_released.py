"""What a release stored opens whole.

Each folder in `released/` holds one file of each stored format as that release wrote it, and what those files hold.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support_kit import SupportStack, Thresholds, World, load_labelled
from support_kit.cli import main
from support_kit.decide import load_traces
from support_kit.llm import Request, from_spec
from support_kit.simulator import SupportEnv

pytestmark = pytest.mark.parametrize(
    "release", sorted((Path(__file__).parent / "released").iterdir()), ids=lambda folder: folder.name
)


def read(path):
    return json.loads(path.read_bytes())


def test_its_database_opens_whole_and_a_rerun_changes_nothing(release, tmp_path):
    expected, db = read(release / "expected.json"), tmp_path / "store.db"
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((release / "store.sql").read_text(encoding="utf-8"))
    refunds, cancellations, handoffs = before = World(db=db).changes()
    assert [[r.order_id, str(r.amount)] for r in refunds] == expected["refunds"]
    assert [c.customer_id for c in cancellations] == expected["cancellations"]
    held = [[h.id, h.queue, h.priority, h.message, list(h.evidence)] for h in handoffs]
    assert held == [row[:5] for row in expected["handoffs"]]
    thresholds = str(release / "thresholds.json")
    assert main(["run", str(release / "tickets.jsonl"), "--db", str(db), "--thresholds", thresholds]) == 0
    assert World(db=db).changes() == before


def test_its_other_files_open_whole(release, tmp_path):
    expected = read(release / "expected.json")
    assert [order.id for order in World.from_file(release / "store.json").orders] == expected["store"]
    assert Thresholds.load(release / "thresholds.json").table == expected["thresholds"]
    SupportStack.load(release / "stack.json").save(tmp_path / "stack.json")
    own = read(tmp_path / "stack.json")
    assert [own["intents"], own["training"], own["calibration"]] == expected["stack"]
    assert [row["intent"] for row in load_labelled(release / "labels.jsonl")] == expected["labels"]
    traces = load_traces(release / "traces.jsonl")
    assert [[t.ticket_id, t.action, t.reply, len(t.events)] for t in traces] == expected["traces"]
    replay = from_spec(f"recorded:{release / 'recording.jsonl'}")
    assert replay.complete(Request(prompt="Hello", max_tokens=9)).text == expected["recording"]
    assert SupportEnv(str(release / "task.json")).reset(seed=0)[0]["stage"] == expected["task"]
