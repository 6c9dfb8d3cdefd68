"""From a labelled file to an agent: how long it takes with an empty cache, and how right the agent is.

    python benchmarks/new_business.py TRAIN.csv TEST.csv [ROWS]

With ROWS, only the first intents are used, up to about that many training rows, and only their test rows.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

import pandas as pd

from support_kit import load_labelled

train, test = (pd.DataFrame(load_labelled(path))[["text", "intent"]] for path in sys.argv[1:3])
if sys.argv[3:]:
    sizes = Counter(train.intent)
    kept = [
        name for name, before in zip(sizes, accumulate([0, *sizes.values()]), strict=False) if before < int(sys.argv[3])
    ]
    train, test = train[train.intent.isin(kept)], test[test.intent.isin(kept)]

with tempfile.TemporaryDirectory() as folder:

    def kit(*words):
        began, env = time.perf_counter(), {**os.environ, "SUPPORT_KIT_CACHE": str(Path(folder, "cache"))}
        command = [sys.executable, "-m", "support_kit", *words]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)
        return time.perf_counter() - began, [json.loads(line) for line in done.stdout.splitlines() if "--json" in words]

    train.to_csv(Path(folder, "train.csv"), index=False)
    test.to_csv(Path(folder, "test.csv"), index=False)
    new, _ = kit("new", "mine", "--from", "train.csv")
    run, outcomes = kit("run", "test.csv", "--business", "mine", "--customer", "anyone", "--json")
    got = pd.DataFrame(outcomes, index=test.index)
    routed = got.action == "escalate_" + got.intent.fillna("")
    print(f"{len(train)} rows of {train.intent.nunique()} intents, and {len(test)} tickets")
    print(f"new {new:.1f} s, first run {run:.1f} s")
    print(f"agent: {(got.intent == test.intent).mean():.2%} of intents right")
    print(f"sent to their intent's queue: {routed.mean():.1%}")
    print(f"of those, right: {(got.queue == test.intent)[routed].mean():.1%}")
    print("the rest:", got.action[~routed].value_counts().to_dict(), flush=True)
    _, [bare] = kit("bench", "intents", "--train", "mine/training.csv", "--test", "test.csv", "--json")
    print(f"bench intents, on the same training rows: {bare['accuracy']:.2%}")
