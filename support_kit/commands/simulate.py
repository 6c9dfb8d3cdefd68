"""`support-kit simulate`: run an agent through the simulator."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from support_kit.base import BadInput
from support_kit.simulator import TASKS, Episode, evaluate, load_task, make_agent, summary, transcript
from support_kit.terminal import say

MAX_SEEDS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", default="all", help="all (the default), easy, medium, hard or a task file")
    parser.add_argument("--agent", default="rule", help="rule (the default), random, cobalt or an LLM spec")
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="play seeds 0 to N-1; default: 1")
    parser.add_argument("--transcript", action="store_true", help="show every conversation")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of tables")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.seeds <= MAX_SEEDS:
        raise BadInput(f"--seeds takes a number from 1 to {MAX_SEEDS:,}, not {args.seeds}.")
    tasks = [load_task(name) for name in (TASKS if args.task == "all" else [args.task])]
    agent = make_agent(args.agent)
    played = [evaluate(agent, [task], range(args.seeds)) for task in tasks]
    if args.json:
        say(json.dumps({"agent": args.agent, "tasks": [_report(episodes, args.transcript) for episodes in played]}))
        return
    for task, episodes in zip(tasks, played, strict=True):
        say(f"{task.name}: {task.title}")
        for episode in episodes if args.transcript else ():
            say(f"\nSeed {episode.seed}\n{transcript(episode)}")
        say(f"\n{_stages(episodes).to_string(index=False)}")
        if failed := _failures(episodes):
            say(f"Failed by: {_counted(failed)}")
        say()
    figures = summary(episode for episodes in played for episode in episodes).reset_index()
    formats: Any = {"success_rate": "{:.0%}".format, "mean_reward": "{:.2f}".format, "mean_steps": "{:.1f}".format}
    say(figures.to_string(index=False, formatters=formats))


def _report(episodes: Sequence[Episode], with_transcripts: bool) -> dict[str, Any]:
    [figures] = summary(episodes).reset_index().to_dict("records")
    report = {str(name): value for name, value in figures.items()} | {"fail_reasons": _failures(episodes)}
    if with_transcripts:
        report["transcripts"] = [episode.model_dump(mode="json") for episode in episodes]
    return report


def _stages(episodes: Sequence[Episode]) -> pd.DataFrame:
    steps = [step for episode in episodes for step in episode.steps]
    rows = []
    for stage in dict.fromkeys(step.stage for step in steps):
        here = [step for step in steps if step.stage == stage]
        mean = sum(step.reward for step in here) / len(here)
        penalties = _counted(Counter(name for step in here for name in step.penalties))
        rows.append((stage, len(here), sum(step.correct for step in here), f"{mean:.2f}", penalties or "none"))
    return pd.DataFrame(rows, columns=["stage", "replies", "correct", "mean_reward", "penalties"])


def _failures(episodes: Sequence[Episode]) -> Counter[str]:
    return Counter(reason for episode in episodes for reason in episode.fail_reasons)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())
