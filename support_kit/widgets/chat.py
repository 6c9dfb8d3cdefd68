"""The chat: be the support agent in the simulator."""

import ipywidgets as ui

from support_kit.base import BadInput
from support_kit.display import macros
from support_kit.files.storage import PathLike
from support_kit.simulator import STAGES, TASKS, SupportEnv, Task, load_task, rewards
from support_kit.simulator.models import Grader
from support_kit.widgets.panel import Panel, button, column, composer, on_change, pane, row


class Chat(Panel):
    def __init__(self, task: Task | PathLike = "easy", seed: int = 0, grader: Grader | None = None) -> None:
        first = load_task(task)
        self._tasks = {each.name: each for each in (*map(load_task, TASKS), first)}
        self._grader, self._seed = grader, seed
        options = [(f"{name}: {each.title}", name) for name, each in self._tasks.items()]
        self.task = on_change(ui.Dropdown(options=options, value=first.name).add_class("sk-grow"), self.restart)
        self.reply, self._send = composer("Your reply to the customer", self.send)
        self._figures, self._log = pane(), pane().add_class("sk-grow")
        top = row(self.task, button("Start again", self.restart), button("New customer", self.next_customer))
        middle = ui.VBox([self._figures, self._log]).add_class("sk-window")
        self.widget = column(top, middle, row(self.reply, self._send))
        self.restart()

    def restart(self) -> None:
        self.env = SupportEnv(self._tasks[self.task.value], self._grader)
        self._observation, _ = self.env.reset(seed=self._seed)
        self._first_mood = self._observation["mood"]
        self._draw()

    def next_customer(self) -> None:
        self._seed += 1
        self.restart()

    def send(self, reply: str) -> None:
        if not reply.strip():  # a stray Enter should not cost a turn
            return
        try:
            self._observation, *_ = self.env.step(reply)
        except BadInput as error:
            self._draw(f"Not sent. {error}")
        else:
            self.reply.value = ""
            self._draw()

    def _draw(self, problem: str = "") -> None:
        episode, stage, html = self.env.episode, self._observation["stage"], macros("chat.html")
        self._figures.value = html.rewards(episode, stage, STAGES)
        self._log.value = html.episode(episode, self._first_mood, self.env.hint, problem, rewards)
        self.reply.disabled = self._send.disabled = episode.over

    def static_html(self) -> str:
        return f"{self._figures.value}{self._log.value}"
