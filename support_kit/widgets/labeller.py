"""The labeller: give your own tickets an intent, one click each."""

import json
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.agent.tickets import Ticket
from support_kit.base import BadInput
from support_kit.cobalt.questions import INTENT
from support_kit.files.storage import PathLike, json_lines, read_text, write_text
from support_kit.text.messages import own_words
from support_kit.widgets.markup import card, quote, text
from support_kit.widgets.panel import Panel, button, pane


def least_sure_first(agent: SupportAgent, texts: Sequence[str]) -> list[str]:
    intent = [question for question in agent.questions if question.name == "intent"]
    return sorted(texts, key=lambda each: agent.engine.decide(each, intent)["intent"].confidence)


class Labeller(Panel):
    def __init__(
        self,
        agent: SupportAgent,
        tickets: Sequence[Ticket],
        purpose: Literal["training", "calibration"],
        file: PathLike,
        new_intents: Sequence[str] = (),
    ) -> None:
        """Training gets the least sure tickets first, calibration a random order. Each click is saved to `file`."""
        if purpose not in ("training", "calibration"):
            raise BadInput(f"The purpose is 'training' or 'calibration', not {purpose!r}.")
        self.file, self.purpose = Path(file), purpose
        texts = [own_words(ticket) for ticket in tickets]
        self._queue = (
            least_sure_first(agent, texts) if purpose == "training" else random.Random(0).sample(texts, len(texts))
        )
        self.rows: list[dict[str, Any]] = []
        if self.file.exists():
            self.rows = [row for _, row in json_lines(read_text(self.file), self.file)]
            if not all(row.keys() >= {"text", "intent"} for row in self.rows):
                raise BadInput(f"{file}: exists, and is not a file of labels. Name a new one.")
        self._skipped: set[str] = set()
        known = next((question for question in agent.questions if question.name == "intent"), INTENT)
        # The model's guess is not shown: it would pull your label towards its own.
        labels = [button(name, partial(self.label, name)) for name in dict.fromkeys([*new_intents, *known.options])]
        self._view = pane(130)
        controls = ui.HBox([button("Skip", self.skip), button("Undo", self.undo)])
        self.widget = ui.VBox([self._view, ui.HBox(labels, layout=ui.Layout(flex_flow="row wrap")), controls])
        self._draw()

    @property
    def current(self) -> str | None:
        done = self._skipped | {row["text"] for row in self.rows}
        return next((each for each in self._queue if each not in done), None)

    def label(self, intent: str) -> None:
        if self.current is not None:
            self._save([*self.rows, {"text": self.current, "intent": intent}])

    def skip(self) -> None:
        self._skipped.add(self.current or "")
        self._draw()

    def undo(self) -> None:
        self._save(self.rows[:-1])

    def _save(self, rows: list[dict[str, Any]]) -> None:
        try:
            write_text(self.file, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        except BadInput as error:
            self._view.value = card(text(error))
        else:
            self.rows = rows
            self._draw()

    def _draw(self) -> None:
        self._view.value = card(self.static_html())

    def static_html(self) -> str:
        order = "least sure first" if self.purpose == "training" else "in random order"
        heading = (
            f"<p><b>Labelling for {self.purpose}</b>, {order}: {len(self.rows)} saved in {text(self.file.name)}</p>"
        )
        return heading + ("<p>No tickets are left.</p>" if self.current is None else quote(self.current))
