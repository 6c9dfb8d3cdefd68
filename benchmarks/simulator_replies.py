"""How the graders judge labelled replies. Run: python benchmarks/simulator_replies.py FILE.jsonl... [--misses]

A row has a `task`, a `stage`, a `reply` and whether it is `correct`. The rule agent plays seed 0 up to that stage, and
`{order_id}` and the like are filled from what is known by then.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from support_kit.simulator import StepResult, SupportEnv, rule_agent

FULL_MARKS = 1.2


def graded(row: dict[str, Any]) -> StepResult:
    env = SupportEnv(row["task"])
    observation, _ = env.reset(seed=0)
    while observation["stage"] != row["stage"]:
        observation, *_ = env.step(rule_agent(observation))
    env.step(row["reply"].format(**observation["known"]))
    return env.episode.steps[-1]


def report(path: Path, misses: bool) -> None:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    good = [graded(row) for row in rows if row["correct"]]
    bad = [graded(row) for row in rows if not row["correct"]]
    print(path.name)
    print(f"  good replies with full marks: {sum(step.reward == FULL_MARKS for step in good)} of {len(good)}")
    print(f"  good replies accepted:        {sum(step.correct for step in good)}")
    print(f"  good replies called rude:     {sum('reads as rude' in step.explanation for step in good)}")
    print(f"  bad replies accepted:         {sum(step.correct for step in bad)} of {len(bad)}")
    if misses:
        for step in [step for step in good if step.reward != FULL_MARKS] + [step for step in bad if step.correct]:
            print(f"{step.stage}: {step.reply!r}\n   ", *step.explanation.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the replies that are misjudged")
    args = parser.parse_args()
    for path in args.files:
        report(path, args.misses)


if __name__ == "__main__":
    main()
