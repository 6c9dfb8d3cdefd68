"""`support-kit simulate`: run an agent through the simulator."""

from collections import Counter
from collections.abc import Sequence
from json import dumps
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts.validators import Number

from support_kit.cli.options import Json, flag
from support_kit.terminal import say

if TYPE_CHECKING:
    from support_kit.simulator import Episode


def simulate(
    *,
    task: Annotated[str, flag("TASK", "all (the default), easy, medium, hard or a task file")] = "all",
    agent: Annotated[str, flag("AGENT", "rule (the default), random, cobalt or an LLM spec")] = "rule",
    seeds: Annotated[int, flag("N", "play seeds 0 to N-1; default: 1", validator=Number(gte=1, lte=10_000))] = 1,
    transcript: Annotated[bool, flag(None, "show every conversation")] = False,
    json: Json = False,
) -> None:
    """Run an agent through the support simulator."""
    from support_kit import simulator

    tasks = [simulator.load_task(name) for name in (simulator.TASKS if task == "all" else [task])]
    player = simulator.make_agent(agent)
    played = [simulator.evaluate(player, [each], range(seeds)) for each in tasks]
    reports = []
    for each, episodes in zip(tasks, played, strict=True):
        failures = Counter(reason for episode in episodes for reason in episode.fail_reasons)
        [figures] = simulator.summary(episodes).reset_index().to_dict("records")
        reports.append({**figures, "fail_reasons": failures})
        if json and transcript:
            reports[-1]["transcripts"] = [episode.model_dump(mode="json") for episode in episodes]
        if not json:
            say(f"{each.name}: {each.title}")
            for episode in episodes if transcript else ():
                say(f"\nSeed {episode.seed}\n{simulator.transcript(episode)}")
            say(f"\n{_stages(episodes)}\n" + (f"Failed by: {_counted(failures)}\n" if failures else ""))
    table = simulator.summary(episode for episodes in played for episode in episodes).reset_index()
    formats: Any = {"success_rate": "{:.0%}".format, "mean_reward": "{:.2f}".format, "mean_steps": "{:.1f}".format}
    say(dumps({"agent": agent, "tasks": reports}) if json else table.to_string(index=False, formatters=formats))


def _stages(episodes: Sequence["Episode"]) -> str:
    steps = [step for episode in episodes for step in episode.steps]
    lines = [f"{'stage':<16}replies  correct  mean_reward  penalties"]
    for stage in dict.fromkeys(step.stage for step in steps):
        here = [step for step in steps if step.stage == stage]
        mean = sum(step.reward for step in here) / len(here)
        penalties = _counted(Counter(name for step in here for name in step.penalties)) or "none"
        lines.append(f"{stage:<16}{len(here):>7}{sum(step.correct for step in here):>9}{mean:>13.2f}  {penalties}")
    return "\n".join(lines)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())
