"""The desk: be the person who takes over."""

from collections.abc import Callable
from functools import partial

import ipywidgets as ui
from IPython.core.getipython import get_ipython

from support_kit.agent.desk import Desk
from support_kit.agent.tools import MEASURING, setting
from support_kit.display import macros
from support_kit.files.storage import PathLike
from support_kit.records import Handoff
from support_kit.widgets.chat import Playground
from support_kit.widgets.panel import Panel, button, column, offer, on_change, pane, row

RECENT = 50  # decided hand-offs that stay in the list


class DeskView(Panel):
    def __init__(self, desk: Desk | Playground, by: str = "", corrections: PathLike = "labels/corrections.jsonl"):
        """Decisions at a `Desk` are real. Given a playground, it is the desk behind that chat, on the same records."""
        super().__init__()
        self._source, self.corrections = desk, corrections
        self.by = ui.Text(by, placeholder="your name", description="You are")
        self.note = ui.Text(placeholder="A note for the customer").add_class("sk-grow")
        self.intent = ui.Dropdown(options=list(self.desk.business.intents), value=None, description="Right intent")
        on_change(self.intent, self._open)
        self.waiting, self._count = on_change(ui.Select(rows=4), self._open), pane().add_class("sk-grow")
        self._approve = button("Approve", partial(self._decide, Desk.approve), button_style="primary")
        self._reject = button("Reject", partial(self._decide, Desk.reject))
        self._close = button("Close", partial(self._decide, Desk.close))
        self._correct = button("Save as a training row", self._save_correction)
        top = row(self._count, self.by, button("Refresh", self.refresh))
        actions = row(self._approve, self._reject, self._close, self.note)
        self.widget = column(top, self.waiting, actions, self.status, self.view, row(self.intent, self._correct))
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
        self._count.value = macros("parts.html").waiting(len(queue), self.desk.business.name)
        self._open()

    def _open(self) -> None:
        handoff = self.desk[self.waiting.value] if self.waiting.value else None
        proposed = self.desk.proposed(handoff) if handoff else ""
        self.show(handoff=handoff, proposed=proposed)
        self._reject.disabled = self._close.disabled = not handoff or handoff.status != "open"
        self._approve.disabled = self._close.disabled or not proposed
        self._correct.disabled = not (handoff and self.intent.value)

    def _decide(self, decide: Callable[[Desk, str, str, str], Handoff]) -> None:
        with self.changing(), setting(MEASURING, MEASURING.get() or isinstance(self._source, Playground)):
            decide(self.desk, self.waiting.value, self.by.value, self.note.value)
            self.note.value = ""
            if isinstance(self._source, Playground):
                self._source.refresh()

    def _save_correction(self) -> None:
        with self.changing():
            self.desk.correct(self.waiting.value, self.intent.value, self.corrections)
        if not self.status.value:
            self.tell(f"Saved to {self.corrections}, for training.")


def _label(handoff: Handoff) -> str:
    state = f"● {handoff.priority}" if handoff.status == "open" else f"✓ {handoff.status}"
    return f"{state} · {handoff.id} · {handoff.queue} · {handoff.reason}"
