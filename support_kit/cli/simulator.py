"""`simulate` runs an agent through the simulator. `play` serves it to people, with the chat and the lab beside it."""

import os
import socket
from collections import Counter
from collections.abc import Sequence
from json import dumps
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Annotated

from support_kit import BadInput, SupportStack
from support_kit.cli.course import search_first
from support_kit.cli.options import Json, NoBrowser, flag, number
from support_kit.cli.terminal import say, table, warn

if TYPE_CHECKING:
    from support_kit.simulator import Episode

# The page's notebook, its template, and a kernel that runs this Python. One called python3 may belong to any other.
PAGE = Path(__file__).parents[1] / "widgets" / "play"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def simulate(
    *,
    task: Annotated[str, flag("all (the default), easy, medium, hard or a task file")] = "all",
    agent: Annotated[str, flag("rule (the default), random, cobalt or an LLM spec")] = "rule",
    seeds: Annotated[int, flag("how many to play, from seed 0; default: 1"), number(gte=1, lte=10_000)] = 1,
    transcript: Annotated[bool, flag("show every conversation")] = False,
    json: Json = False,
) -> None:
    """Run an agent through the support simulator."""
    from support_kit import simulator

    tasks = [simulator.load_task(name) for name in (simulator.TASKS if task == "all" else [task])]
    player, reports = simulator.make_agent(agent), []
    for each in tasks:
        episodes = simulator.evaluate(player, [each], range(seeds))
        [figures] = simulator.summary(episodes).reset_index().to_dict("records")
        figures["fail_reasons"] = Counter(reason for episode in episodes for reason in episode.fail_reasons)
        reports.append(figures)
        if not json:
            told = [f"Seed {episode.seed}\n{simulator.transcript(episode)}\n" for episode in episodes if transcript]
            say(f"{each.name}: {each.title}\n", *told, f"{_stages(episodes)}\n")
        elif transcript:
            figures["transcripts"] = [episode.model_dump(mode="json") for episode in episodes]
    say(dumps({"agent": agent, "tasks": reports}) if json else table(reports))


def _stages(episodes: Sequence["Episode"]) -> str:
    steps, rows = [step for episode in episodes for step in episode.steps], []
    for stage in dict.fromkeys(step.stage for step in steps):
        here = [step for step in steps if step.stage == stage]
        row = {"stage": stage, "replies": len(here), "correct": sum(step.correct for step in here)}
        penalties = Counter(name for step in here for name in step.penalties)
        rows.append({**row, "mean_reward": mean(step.reward for step in here), "penalties": penalties})
    return table(rows)


def play(
    *,
    port: Annotated[int, flag("default: 8866"), number(gte=1, lte=65535)] = 8866,
    host: Annotated[str, flag("default: 127.0.0.1, which only this machine can reach")] = "127.0.0.1",
    max_visitors: Annotated[int, flag("at one time; default: 12"), number(gt=0)] = 12,
    idle_minutes: Annotated[float, flag("end an idle visit; default: 30"), number(gte=0.1, lte=1e4)] = 30,
    no_browser: NoBrowser = False,
) -> None:
    """Serve the simulator, the chat and the lab as a web page."""
    from traitlets.config import Config
    from voila.app import Voila  # type: ignore[import-untyped, unused-ignore]

    from support_kit.cli.visits import Visits, set_xsrf_cookie
    from support_kit.simulator import stages_of

    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        raise BadInput(f"Cannot serve on {host}, port {port}: {error}. Try another --port or --host.") from None
    # Training happens here, where its progress shows, and not behind a blank page.
    stages_of("Could you give me the order number?")
    SupportStack().agent()

    shared, config = host not in LOOPBACK, Config()
    config.Voila.update(ip=host, port=port, port_retries=0, open_browser=not no_browser)
    # On loopback there is no token, so a site that points its own name at this machine must be turned away.
    config.Voila.update(auto_token=shared, tornado_settings={"allow_remote_access": shared})
    config.VoilaConfiguration.update(template="support-kit", allow_template_override="NO")
    config.VoilaConfiguration.update(multi_kernel_manager_class=Visits, prelaunch_hook=set_xsrf_cookie)
    config.Visits.update(most=max_visitors, cull_idle_timeout=round(60 * idle_minutes))
    config.Visits.update(cull_connected=True, cull_interval=5)
    if shared:
        warn(f"Other machines can reach {host}, so the address has a token. Share it with care.")
    search_first("JUPYTER_PATH", PAGE)
    os.environ["SUPPORT_KIT_PLAY_FOLDER"] = str(Path.cwd())  # where the lab's Save button should write
    Voila.launch_instance([str(PAGE / "play.ipynb")], config=config)
