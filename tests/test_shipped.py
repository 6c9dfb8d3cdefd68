"""The trained models that come with the kit, in scenarios/trained."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support_kit.files import cache

ROOT = Path(__file__).parent.parent

# Prints every decision. With "retrain", it does not see the shipped files.
DECIDE = """
import json, sys
from pathlib import Path
from support_kit import SupportStack, load_scenarios
from support_kit.course.lessons import rough_inbox
from support_kit.evaluate import evaluate
from support_kit.files import cache
from support_kit.simulator.reading import stages_of

if "retrain" in sys.argv:
    cache.SHIPPED = Path("nowhere")
outcomes = [each.outcome for each in evaluate(SupportStack().agent(), load_scenarios() + rough_inbox()).scored]
replies = [json.loads(line)["reply"] for line in Path("tests/data/stage_replies.jsonl").read_bytes().splitlines()]
print(json.dumps([[each.action, each.intent] for each in outcomes] + [sorted(stages_of(each)) for each in replies]))
"""


def test_a_damaged_shipped_file_is_named_and_computed_instead(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SUPPORT_KIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "SHIPPED", tmp_path)
    np.savez_compressed(tmp_path / "whole.npz", a=np.array([1.0]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "whole.npz").read_bytes()[:-20])
    assert [cache.cached(name, lambda: {"a": np.array([2.0])})["a"][0] for name in ("whole", "cut")] == [1, 2]
    assert "cut.npz" in caplog.text


def test_the_shipped_files_are_small_and_up_to_date(stack):
    assert sum(path.stat().st_size for path in cache.SHIPPED.iterdir()) <= 13_000_000
    done = subprocess.run([sys.executable, ROOT / "benchmarks/pretrain.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_retraining_gives_the_same_decisions(stack, tmp_path):
    def decisions(how):
        settings = os.environ | {"SUPPORT_KIT_CACHE": str(tmp_path / how)}
        done = subprocess.run([sys.executable, "-c", DECIDE, how], cwd=ROOT, env=settings, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    shipped, retrained = decisions("shipped"), decisions("retrain")
    assert list((tmp_path / "retrain").glob("embeddings-*")) and not list((tmp_path / "shipped").glob("embeddings-*"))
    # Another processor rounds differently, which can move a ticket that lies on a threshold.
    assert len(shipped) > 600 and sum(a != b for a, b in zip(shipped, retrained, strict=True)) <= 0.005 * len(shipped)
