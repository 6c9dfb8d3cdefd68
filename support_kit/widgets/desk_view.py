"""The desk: be the person who takes over."""

from collections.abc import Callable

import ipywidgets as ui
from IPython.core.getipython import get_ipython

from support_kit.agent.desk import Desk
from support_kit.agent.tools import MEASURING, setting
from support_kit.base import BadInput
from support_kit.display import macros
from support_kit.files.storage import PathLike
from support_kit.records.writes import Handoff
from support_kit.widgets.panel import Panel, button, column, offer, on_change, pane, row
from support_kit.widgets.playground import Playground

RECENT = 50  # decided hand-offs that stay in the list


class DeskView(Panel):
    def __init__(self, desk: Desk | Playground, by: str = "", corrections: PathLike = "labels/corrections.jsonl"):
        """Decisions at a `Desk` are real. Given a playground, it is the desk behind that chat, on the same records."""
        self._source, self.corrections = desk, corrections
        self.by = ui.Text(by, placeholder="your name", description="You are")
        self.note = ui.Text(placeholder="A note for the customer").add_class("sk-grow")
        self.intent = ui.Dropdown(options=list(self.desk.business.intents), value=None, description="Right intent")
        self.waiting = on_change(ui.Select(rows=4), self._draw)
        self.buttons = {
            "approve": button("Approve", self.approve, button_style="primary"),
            "reject": button("Reject", self.reject),
            "close": button("Close", self.close),
            "correct": button("Save as a training row", self.correct),
        }
        self._count, self._view, self._status = pane().add_class("sk-grow"), pane(), pane()
        approve, reject, close, correct = self.buttons.values()
        top = row(self._count, self.by, button("Refresh", self.refresh))
        actions = [row(approve, reject, close, self.note), self._status]
        self.widget = column(top, self.waiting, *actions, self._view, row(self.intent, correct))
        if isinstance(desk, Playground):
            desk.followers.append(self.refresh)
        if shell := get_ipython():
            shell.events.register("post_run_cell", lambda _result: self.refresh())
        self.refresh()

    @property
    def desk(self) -> Desk:
        source = self._source
        return Desk(source.world, source.agent.business) if isinstance(source, Playground) else source

    def refresh(self) -> None:
        """A decided hand-off stays chosen, so that a double click cannot decide the next one unread."""
        queue = self.desk.queue()
        decided = sorted((each for each in self.desk.world.handoffs if each.at), key=lambda each: str(each.at))
        listed = {each.id: _label(each) for each in [*queue, *reversed(decided[-RECENT:])]}
        offer(self.waiting, listed, otherwise=next(iter(listed), None))
        self._count.value = macros("desk.html").count(self.desk.business, queue)
        self._draw()

    def approve(self) -> None:
        self._decide(self.desk.approve)

    def reject(self) -> None:
        self._decide(self.desk.reject)

    def close(self) -> None:
        self._decide(self.desk.close)

    def correct(self) -> None:
        try:
            if not self.intent.value:
                raise BadInput("Choose the right intent first.")
            self.desk.correct(self.waiting.value, self.intent.value, self.corrections)
            self._status.value = macros("parts.html").note(f"Saved to {self.corrections}, for training.")
        except BadInput as error:
            self._status.value = macros("parts.html").note(error, failed=True)

    def _decide(self, decide: Callable[[str, str, str], Handoff]) -> None:
        try:
            with setting(MEASURING, MEASURING.get() or isinstance(self._source, Playground)):
                decide(self.waiting.value or "", self.by.value, self.note.value)
            self.note.value, problem = "", ""
        except BadInput as error:
            problem = macros("parts.html").note(error, failed=True)
        self.refresh()
        self._status.value = problem
        if isinstance(self._source, Playground):
            self._source.refresh()

    def _draw(self) -> None:
        handoff = self.desk[self.waiting.value] if self.waiting.value else None
        for name, control in self.buttons.items():
            control.disabled = not handoff or (name != "correct" and handoff.status != "open")
        self.buttons["approve"].disabled |= not (handoff and self.desk.proposed(handoff))
        self._view.value = macros("desk.html").handoff(self.desk, handoff) if handoff else ""
        self._status.value = ""

    def static_html(self) -> str:
        """One hand-off, and not whether it waits: somebody may have decided it since."""
        if not self.waiting.value:
            return str(macros("parts.html").note("The desk lists the hand-offs, for you to decide."))
        return str(macros("desk.html").handoff(self.desk, self.desk[self.waiting.value]))


def _label(handoff: Handoff) -> str:
    state = f"● {handoff.priority}" if handoff.status == "open" else f"✓ {handoff.status}"
    return f"{state} · {handoff.id} · {handoff.queue} · {handoff.reason}"
