"""Playing episodes, and summing them up."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from support_kit.files.storage import PathLike
from support_kit.simulator.environment import SupportEnv
from support_kit.simulator.models import Agent, Episode, Grader
from support_kit.simulator.tasks import TASKS, Task


def play(env: SupportEnv, agent: Agent, seed: int = 0) -> Episode:
    observation, _ = env.reset(seed=seed)
    while not env.episode.over:
        observation, *_ = env.step(agent(observation))
    return env.episode


def evaluate(
    agent: Agent,
    tasks: Iterable[Task | PathLike] = TASKS,
    seeds: Sequence[int] = range(20),
    grader: Grader | None = None,
) -> list[Episode]:
    envs = [SupportEnv(task, grader) for task in tasks]
    return [play(env, agent, seed) for env in envs for seed in seeds]


def summary(episodes: Iterable[Episode]) -> pd.DataFrame:
    """One row for each task."""
    rows = pd.DataFrame(
        [(e.task, e.success, e.total, len(e.steps)) for e in episodes], columns=["task", "ok", "total", "steps"]
    )
    by_task = rows.groupby("task", sort=False)
    return by_task.agg(
        episodes=("ok", "size"),
        success_rate=("ok", "mean"),
        mean_reward=("total", "mean"),
        mean_steps=("steps", "mean"),
    ).round(4)


def scoreboard(
    agents: Mapping[str, Agent], seeds: Sequence[int] = range(20), grader: Grader | None = None
) -> pd.DataFrame:
    """One row for each agent: its mean reward on each task, and its share of successes over all three."""
    rows = {}
    for name, agent in agents.items():
        tasks = summary(evaluate(agent, TASKS, seeds, grader))
        rows[name] = {**tasks["mean_reward"].to_dict(), "success_rate": tasks["success_rate"].mean()}
    return pd.DataFrame.from_dict(rows, orient="index").round(2)


def transcript(episode: Episode) -> str:
    lines = [f"Customer: {episode.opening}"]
    for step in episode.steps:
        reply = step.reply.replace("\n", "\n       ")  # so that no reply can pass for a line of the transcript
        explanation = step.explanation.replace("\n", "\n  ")
        lines += [f"Agent: {reply}", f"  [{step.stage}: {step.reward:+.2f}] {explanation}"]
        if step.records:
            lines.append(f"Records: {step.records}")
        lines.append(f"Customer: {step.answer}")
    ending = "Success" if episode.success else "Failure" if episode.over else "Not finished"
    return "\n".join([*lines, f"{ending}, with a total of {episode.total:.2f}."])
