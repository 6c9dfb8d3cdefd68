"""The chat: be the support agent in the simulator."""

import ipywidgets as ui

from support_kit.base import BadInput
from support_kit.files.storage import PathLike
from support_kit.simulator import STAGES, TASKS, StepResult, SupportEnv, Task, load_task
from support_kit.simulator.models import Grader, job
from support_kit.widgets.markup import card, chip, columns, quote, text, tiles
from support_kit.widgets.panel import Panel, button, on_change, pane


class Chat(Panel):
    def __init__(self, task: Task | PathLike = "easy", seed: int = 0, grader: Grader | None = None) -> None:
        first = load_task(task)
        self._tasks = {each.name: each for each in (*map(load_task, TASKS), first)}
        self._grader, self._seed = grader, seed
        options = [(f"{name}: {each.title}", name) for name, each in self._tasks.items()]
        self.task = ui.Dropdown(options=options, value=first.name, description="Task", layout=ui.Layout(width="440px"))
        self.task.style.description_width, self.task.layout.max_width = "initial", "98%"
        on_change(self.task, self.restart)
        self.reply = ui.Text(placeholder="Your reply to the customer", layout=ui.Layout(flex="1 1 0", min_width="0"))
        self.reply.on_msg(self._on_key)
        self._send = button("Send", lambda: self.send(self.reply.value), button_style="primary")
        self._status, self._log, self._hint = pane(84), pane(360), pane(50)
        top = ui.HBox([self.task, button("Start again", self.restart), button("New customer", self.next_customer)])
        top.layout.flex_flow = "row wrap"
        self.widget = ui.VBox([top, self._status, self._log, self._hint, ui.HBox([self.reply, self._send])])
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
            self._hint.value = card(chip("Not sent", "bad"), " ", text(error))
        else:
            self.reply.value = ""
            self._draw()

    def static_html(self) -> str:
        return self._figures() + self._conversation() + self._advice()

    def _on_key(self, _widget: object, message: dict[str, str], _buffers: object) -> None:
        if message.get("event") == "submit":
            self.send(self.reply.value)

    def _draw(self) -> None:
        self._status.value, self._hint.value = card(self._figures()), card(self._advice())
        # A reversed column starts scrolled to its end, where the newest message is.
        scroller = "max-height:350px;overflow:auto;display:flex;flex-direction:column-reverse"
        self._log.value = card(f'<div role="log" style="{scroller}"><div>{self._conversation()}</div></div>')
        self.reply.disabled = self._send.disabled = self.env.episode.over

    def _figures(self) -> str:
        episode, stage = self.env.episode, self._observation["stage"]
        last = episode.steps[-1] if episode.steps else None
        done = sum(step.correct for step in episode.steps)
        return tiles(
            ("Stage", stage.split("_")[0], f"{done} of {len(STAGES)} done"),
            ("Reward", f"{last.reward:+.2f}" if last else "–", "of 1.20"),
            ("Penalties", f"{sum(last.penalties.values()):.2f}" if last else "–", "0.80 fails"),
            ("Total", f"{episode.total:.2f}", "of 4.80"),
        )

    def _conversation(self) -> str:
        episode = self.env.episode
        return columns(_customer(episode.opening, self._first_mood), "") + "".join(map(_turn, episode.steps))

    def _advice(self) -> str:
        episode = self.env.episode
        if not episode.over:
            wanted = job(self._observation["stage"], self._observation["known"]["order_id"])
            return f"<p><b>Your turn:</b> {text(wanted)}.</p>"
        ending = chip("✓ Success", "rule") if episode.success else chip("✗ Failure", "bad")
        return f"<p>{ending} The episode is over, with a total of {episode.total:.2f}.</p>"


def _customer(message: str, mood: str) -> str:
    return f"<b>Customer</b> {chip('angry', 'bad') if mood == 'angry' else ''}{quote(message)}"


def _turn(step: StepResult) -> str:
    mark = chip(f"✓ {step.reward:+.2f}", "rule") if step.correct else chip(f"✗ {step.reward:+.2f}", "bad")
    reasons = "<br>".join(map(text, step.explanation.splitlines()))
    records = f"{chip('Records', 'tool')}{quote(step.records)}" if step.records else ""
    example = step.example and f"<details><summary>Show a good reply</summary>{quote(step.example)}</details>"
    yours = columns("", f"<b>You</b> {mark}{quote(step.reply)}<small>{reasons}</small>{example}")
    return yours + columns(records + _customer(step.answer, step.mood), "")
