"""How the graders judge labelled replies. Run: python benchmarks/simulator_replies.py FILE.jsonl [--misses]

A row has a `task`, a `stage`, a `reply` and whether it is `correct`. The rule agent plays seed 0 up to that stage, and
`{order_id}` and the like are filled from what is known by then.
"""

import json
import sys
from pathlib import Path
from typing import Any

from support_kit.simulator import StepResult, SupportEnv, rule_agent


def graded(row: dict[str, Any]) -> StepResult:
    env = SupportEnv(row["task"])
    observation, _ = env.reset(seed=0)
    while observation["stage"] != row["stage"]:
        observation, *_ = env.step(rule_agent(observation))
    env.step(row["reply"].format(**observation["known"]))
    return env.episode.steps[-1]


def main() -> None:
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    results = [(row, graded(row)) for row in rows]
    for name, label in (("good", True), ("bad", False)):
        accepted = [step.correct for row, step in results if row["correct"] == label]
        print(f"{name} replies accepted: {sum(accepted)} of {len(accepted)}")
    for row, step in results if "--misses" in sys.argv else ():
        if step.correct != row["correct"]:
            print(f"{row['task']}, {row['stage']}: {step.reply!r}\n   ", *step.explanation.splitlines()[1:3])


if __name__ == "__main__":
    main()
