"""The desk: be the person who takes over."""

from collections.abc import Callable

import ipywidgets as ui

from support_kit.agent.desk import Desk
from support_kit.base import BadInput
from support_kit.files.storage import PathLike
from support_kit.text.replies import proposal_in_words
from support_kit.widgets.cards import body, bubble
from support_kit.widgets.markup import card, chip, text
from support_kit.widgets.panel import Panel, button, on_change, pane


class DeskView(Panel):
    def __init__(self, desk: Desk, by: str = "", corrections: PathLike = "labels/corrections.jsonl") -> None:
        """Decisions here are real: they change `desk.world`. Corrected intents go to the file `corrections`."""
        self.desk, self.corrections = desk, corrections
        self.by = ui.Text(by, placeholder="your name", description="You are", layout=ui.Layout(width="220px"))
        self.note = ui.Text(placeholder="a note for the customer", layout=ui.Layout(flex="1 1 0"))
        self.intent = ui.Dropdown(options=list(desk.business.intents), value=None, description="Intent")
        self.waiting = on_change(ui.Select(rows=4, layout=ui.Layout(width="99%")), self._draw)
        self.buttons = {
            "approve": button("Approve", self.approve, button_style="primary"),
            "reject": button("Reject", self.reject),
            "close": button("Close", self.close),
            "correct": button("Save as a training row", self.correct),
        }
        self._view, self._status = pane(290), pane(64)
        approve, reject, close, correct = self.buttons.values()
        top = ui.HBox([self.by, button("Look for new hand-offs", self.refresh)])
        rows = [ui.HBox([approve, reject, close, self.note]), ui.HBox([self.intent, correct])]
        self.widget = ui.VBox([top, self.waiting, self._view, *rows, self._status])
        self.refresh()

    def refresh(self) -> None:
        """A decided hand-off stays in view, so that a double click cannot decide the next one unread."""
        chosen, queue = self.waiting.value, self.desk.queue()
        listed = queue if not chosen or chosen in [each.id for each in queue] else [self.desk[chosen], *queue]
        labels = [f"{h.id} · {h.priority if h.status == 'open' else h.status} · {h.queue} · {h.reason}" for h in listed]
        self.waiting.options = list(zip(labels, (each.id for each in listed), strict=True))
        self.waiting.value = chosen or (listed[0].id if listed else None)
        self._draw()

    def approve(self) -> None:
        self._do(lambda id: f"Approved. The reply: {self.desk.approve(id, self.by.value).reply}")

    def reject(self) -> None:
        self._do(lambda id: f"Rejected. The reply: {self.desk.reject(id, self.by.value, self.note.value).reply}")

    def close(self) -> None:
        self._do(lambda id: f"Closed. The reply: {self.desk.close(id, self.by.value, self.note.value).reply}")

    def correct(self) -> None:
        def save(handoff_id: str) -> str:
            if not self.intent.value:
                raise BadInput("Choose the right intent first.")
            self.desk.correct(handoff_id, self.intent.value, self.corrections)
            return f"Saved to {self.corrections}, for training."

        self._do(save)

    def _do(self, action: Callable[[str], str]) -> None:
        try:
            self._status.value = card(text(action(self.waiting.value)))
            self.note.value = ""
        except BadInput as error:
            self._status.value = card(text(error))
        self.refresh()

    def _draw(self) -> None:
        handoff = self.desk[self.waiting.value] if self.waiting.value else None
        for name, control in self.buttons.items():
            control.disabled = not handoff or (name != "correct" and handoff.status != "open")
        self.buttons["approve"].disabled |= not (handoff and self.desk.approval(handoff))
        self._view.value = card(self._details())

    def _details(self) -> str:
        if not self.waiting.value:
            return "<p>Nobody is waiting.</p>"
        handoff = self.desk[self.waiting.value]
        state = f"{handoff.status} by {handoff.by}" if handoff.by else f"priority {handoff.priority}"
        turns = "".join(bubble(who.capitalize(), words) for who, words in self.desk.conversation(handoff.id))
        evidence = "".join(f"<li>{text(each)}</li>" for each in handoff.evidence)
        return (
            f"<p><b>{text(handoff.id)}</b> from {text(handoff.customer_id)} {chip(state)}</p>"
            f"<p>Proposed: <b>{text(proposal_in_words(self.desk, handoff))}</b></p>"
            f"{turns}<p><b>Evidence</b></p><ul>{evidence}</ul>"
        )

    def static_html(self) -> str:
        return body(self.desk) + (self._details() if self.waiting.value else "")
