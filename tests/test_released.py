"""A program written against a release keeps working, and what it stored opens whole.

Each folder in `released/` holds a release's names and flags (`api.json`), one file of each stored format as that
release wrote it, and what those files hold (`expected.json`).
"""

import inspect
import json
import re
import sqlite3
from contextlib import closing
from importlib import import_module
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


def assert_takes(function, released, name):
    """It accepts the released arguments: all by position, all by name, and the required ones alone."""
    if not released:
        return
    signature = inspect.signature(function)
    named = [(argument, kind, required) for argument, kind, required in released if not kind.startswith("VAR")]
    in_order = [argument for argument, kind, _ in named if kind.startswith("POSITIONAL")]
    assert list(signature.parameters)[: len(in_order)] == in_order, name
    only_in_order = [argument for argument, kind, _ in named if kind == "POSITIONAL_ONLY"]
    by_name = [(argument, required) for argument, kind, required in named if kind != "POSITIONAL_ONLY"]
    signature.bind(*only_in_order, **dict(by_name))
    signature.bind(*only_in_order, **{argument: 0 for argument, required in by_name if required})


def test_every_module_name_and_argument_is_still_there(release):
    for path, offered in read(release / "api.json")["modules"].items():
        module = import_module(path)
        for name, was in offered.items():
            thing = getattr(module, name)
            assert_takes(thing, was["parameters"], f"{path}.{name}")
            for member, arguments in was.get("members", {}).items():
                fields = {*getattr(thing, "model_fields", ()), *getattr(thing, "__dataclass_fields__", ())}
                if member not in fields:
                    assert_takes(getattr(thing, member), arguments, f"{path}.{name}.{member}")


def test_every_flag_is_still_there(release, capsys):
    for command, flags in read(release / "api.json")["flags"].items():
        with pytest.raises(SystemExit):
            main([*command.split(), "--help"])
        assert set(flags) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out)), command


def test_its_database_opens_whole_and_a_rerun_pays_nothing(release, tmp_path, capsys):
    expected, db = read(release / "expected.json"), tmp_path / "store.db"
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((release / "store.sql").read_text(encoding="utf-8"))
    refunds, cancellations, handoffs = World(db=db).changes()
    assert [[r.order_id, str(r.amount)] for r in refunds] == expected["refunds"]
    assert [c.customer_id for c in cancellations] == expected["cancellations"]
    assert [[h.id, h.queue, h.priority, h.message, list(h.evidence)] for h in handoffs] == expected["handoffs"]

    main(["run", str(release / "tickets.jsonl"), "--db", str(db), "--plugin", str(release / "plugin.py"), "--json"])
    rerun = map(json.loads, capsys.readouterr().out.splitlines())
    assert [[o["action"], o["refunded"], "already_handled" in o["flags"]] for o in rerun] == expected["rerun"]


def test_its_other_files_open_whole(release):
    expected = read(release / "expected.json")
    assert [order.id for order in World.from_file(release / "store.json").orders] == expected["store"]
    assert Thresholds.load(release / "thresholds.json").table == expected["thresholds"]
    own = SupportStack.load(release / "stack.json").additions
    assert [own.intents, own.training, own.calibration] == expected["stack"]
    assert [row["intent"] for row in load_labelled(release / "labels.jsonl")] == expected["labels"]
    traces = load_traces(release / "traces.jsonl")
    assert [[t.ticket_id, t.action, t.reply, len(t.events)] for t in traces] == expected["traces"]
    replay = from_spec(f"recorded:{release / 'recording.jsonl'}")
    assert replay.complete(Request(prompt="Hello", max_tokens=9)).text == expected["recording"]
    assert SupportEnv(str(release / "task.json")).reset(seed=0)[0]["stage"] == expected["task"]
