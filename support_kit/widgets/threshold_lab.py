"""The threshold lab: move a threshold, and see what the whole agent does."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.agent.tickets import Ticket
from support_kit.base import BadInput
from support_kit.decide import Thresholds
from support_kit.evaluate import Prices, WhatIf
from support_kit.evaluate.report import in_words, what_is_scored
from support_kit.evaluate.what_if import Result, Slot
from support_kit.files.rows import key_of
from support_kit.widgets.charts import Coverage
from support_kit.widgets.markup import PALETTE, card, chip, columns, table, text, tiles
from support_kit.widgets.panel import Panel, button, on_change, pane
from support_kit.widgets.waterfall import traces_html

NEVER = 1.01  # a slider's last stop
LISTED = 200  # changed tickets in the list
PRICES = {"llm_call": "LLM call", "handoff": "hand-off", "wrong_action": "wrong action", "question": "question"}


class ThresholdLab(Panel):
    def __init__(
        self,
        agents: SupportAgent | Mapping[str, SupportAgent],
        tickets: Sequence[Ticket] | None = None,
        world: Ledger | None = None,
        prices: Prices | None = None,
    ) -> None:
        """Give one agent, or several by name to switch between. The models are asked now, and never by a slider."""
        agents = {agents.engine.mode: agents} if isinstance(agents, SupportAgent) else agents
        tickets = next(iter(agents.values())).business.tickets() if tickets is None else tickets
        self._labs = {name: WhatIf(agent, tickets, world) for name, agent in agents.items()}
        self._scores = what_is_scored(next(iter(self._labs.values())).tickets)
        self._start = {name: agent.engine.thresholds for name, agent in agents.items()}
        self._start_counts = {name: lab.at(self._start[name]) for name, lab in self._labs.items()}
        self._curves = {name: _intent_curve(lab) for name, lab in self._labs.items()}
        self._thresholds = dict(self._start)
        self._results: list[Result] = []
        self._syncing = False

        self.mode = on_change(ui.ToggleButtons(options=list(agents), style={"button_width": "auto"}), self._show_mode)
        self.mode.layout.margin = "0 24px 0 4px"
        talks = next(iter(self._labs.values())).conversations
        self.prices = {k: self._price_box(k, value) for k, value in prices or Prices() if talks or k != "question"}
        self.changed = on_change(ui.Select(rows=5, layout=ui.Layout(width="99%")), self._open_trace)
        self.file = ui.Text("my_thresholds.json", layout=ui.Layout(width="170px"))
        self.sliders: dict[tuple[str, str], Any] = {}
        self._readouts: dict[tuple[str, str], Any] = {}
        self._slider_box = ui.VBox(layout=ui.Layout(height="400px", overflow="hidden auto", flex="0 0 350px"))
        self._figures, self._status, self._changed_title, self._trace = pane(400), ui.HTML(), pane(30), pane(300)
        self._figures.layout.flex = "1 1 0"
        actions = [button("Reset", self.reset), button("Save to", self._save_clicked), self.file, self._status]
        self.widget = ui.VBox(
            [
                ui.HBox([ui.Label("Mode"), self.mode, *actions]),
                ui.HBox([ui.Label("Price of one"), *self.prices.values()]),
                ui.HBox([self._slider_box, self._figures]),
                self._changed_title,
                self.changed,
                self._trace,
            ]
        )
        self._show_mode()

    @property
    def thresholds(self) -> Thresholds:
        """Where the sliders stand."""
        return self._thresholds[self.mode.value]

    def save(self, path: str | Path) -> None:
        """Every slider is written down, moved or not, so that the file means the same to whoever loads it."""
        thresholds = self.thresholds
        for slot in self._slots:
            thresholds = thresholds.set(slot.question, slot.provider, self.thresholds.get(*slot))
        thresholds.save(path)

    def reset(self) -> None:
        self._thresholds[self.mode.value] = self._start[self.mode.value]
        self._show_mode()

    @property
    def _lab(self) -> WhatIf:
        return self._labs[self.mode.value]

    @property
    def _slots(self) -> list[Slot]:
        return [slot for slot in self._lab.slots if slot.plane != "rule"]  # a rule is certain: it has nothing to slide

    def _price_box(self, name: str, value: float) -> Any:
        look = {"layout": ui.Layout(width="160px"), "style": {"description_width": "85px"}}
        return on_change(ui.BoundedFloatText(value, max=1e6, step=0.01, description=PRICES[name], **look), self._draw)

    def _show_mode(self) -> None:
        self._syncing = True
        rows = []
        for provider, plane in dict.fromkeys(slot[1:] for slot in self._slots):
            rows.append(
                ui.HTML(card(f"Confidence that {chip(provider, plane)} needs"), layout=ui.Layout(flex="0 0 auto"))
            )
            rows += [self._slider_row(slot) for slot in self._slots if slot.provider == provider]
        self._slider_box.children = rows
        self._syncing = False
        self._update()

    def _slider_row(self, slot: Slot) -> Any:
        key, threshold = slot[:2], self.thresholds.get(*slot)
        if key not in self.sliders:
            look = {"description_width": "136px", "handle_color": PALETTE[slot.plane][0]}
            slider = ui.FloatSlider(max=NEVER, step=0.01, description=slot.question, readout=False, style=look)
            slider.layout = ui.Layout(width="285px", height="22px", margin="0")
            self.sliders[key] = on_change(slider, partial(self._moved, slot))
            self._readouts[key] = ui.Label(
                layout=ui.Layout(height="22px", margin="0 0 0 8px", align_items="center", display="flex")
            )
        self.sliders[key].value = NEVER if threshold is None else threshold
        self._readouts[key].value = _in_words(threshold)
        return ui.HBox([self.sliders[key], self._readouts[key]], layout=ui.Layout(flex="0 0 23px", overflow="hidden"))

    def _moved(self, slot: Slot) -> None:
        if not self._syncing:
            position = round(self.sliders[slot[:2]].value, 6)
            threshold = None if position > 1 else position
            self._thresholds[self.mode.value] = self.thresholds.set(slot.question, slot.provider, threshold)
            self._readouts[slot[:2]].value = _in_words(threshold)
            self._update()

    def _update(self) -> None:
        self.counts = self._lab.at(self.thresholds)
        before, self._results = self._results, list(self._lab.results)
        pairs = enumerate(zip(before, self._results, strict=False))
        moved = [row for row, (old, new) in pairs if old is not new and old.action != new.action]
        if moved or not before:  # a step that changes nothing leaves the last changes on show
            self.changed.value = None
            self.changed.options = [(self._label(row, before[row]), row) for row in moved[:LISTED]]
            more = f" The first {LISTED} are listed." if len(moved) > LISTED else ""
            title = f"<b>{len(moved)} changed outcome just now.</b> Click one to open its trace.{more}"
            self._changed_title.value = card(title if moved else "Move a slider. Tickets that change are listed here.")
        self._draw()
        self._open_trace()

    def _label(self, row: int, old: Result) -> str:
        ticket, new = self._lab.tickets[row], self._results[row]
        verdict = "✗ harmful" if new.harmful else "✓ right" if new.right else "✗ not right" if ticket.expected else ""
        return f"{ticket.id}: {old.action} → {new.action} {verdict} | {' '.join(ticket.text[:70].split())}"

    def _open_trace(self) -> None:
        row = self.changed.value
        self._trace.value = (
            "" if row is None else card(traces_html([self._lab.replay(row, self.thresholds).summary.trace]))
        )

    def _draw(self) -> None:
        self._figures.value = card(self._figures_html())

    def _figures_html(self) -> str:
        now, start = self.counts, self._start_counts[self.mode.value]
        prices = Prices(**{name: box.value for name, box in self.prices.items()})
        cost, start_cost = prices.of(now), prices.of(start)
        shown = ("handled", "escalated", "wrong", "harmful") if self._scores else ("handled", "escalated")
        figures = [(k, str(now[k]), f"{now[k] - start[k]:+d}") for k in (*shown, "questions") if k in now]
        html = tiles(*figures, ("cost per 1,000", f"{cost:,.0f}", f"{cost - start_cost:+,.0f}"))
        html += self._verdict_html()
        if curve := self._curves[self.mode.value]:
            slot, coverage = curve
            first = self._start[self.mode.value]
            name = "calibrated" if "intent" in first.table else "at the start"
            chart = coverage.chart(self.thresholds.get(*slot), first.get(*slot), name)
            html += f"<p>Intents by {chip(slot.provider, slot.plane)} <small>(band: 95% interval)</small></p>"
            html += chart._repr_html_()
        return html

    def _verdict_html(self) -> str:
        now, since = self.counts, "Small figures: change since the start."
        if not self._scores:
            return f"<p>These tickets have no labels, so none counts as right or wrong. <small>{since}</small></p>"
        right = f"<b>{now['right']} of {now['tickets']}</b> {self._scores}s right"
        wrong = "handled wrongly with no person involved"
        if self._scores == "intent":
            right += f" and {sum(result.action == 'escalate_triage' for result in self._results)} sent to triage"
            wrong = "a wrong intent that was accepted"
        return f"<p>{right}, with {now['llm_calls']} LLM calls. <small>Wrong: {wrong}. {since}</small></p>"

    def _save_clicked(self) -> None:
        name = Path(self.file.value).name
        try:
            if name != self.file.value or not name.endswith(".json"):
                raise BadInput("Give a file name that ends in .json, with no folder.")
            if Path(name).exists():
                Thresholds.load(name)  # only a thresholds file may be replaced
            self.save(name)
            self._status.value = card(f"Saved. Use it with --thresholds {text(name)}")
        except BadInput as error:
            self._status.value = card(text(error))

    def static_html(self) -> str:
        rows = [[text(s.question), chip(s.provider, s.plane), _in_words(self.thresholds.get(*s))] for s in self._slots]
        return columns(table(rows, ["Question", "Provider", "Threshold"]), self._figures_html())

    def __repr__(self) -> str:
        return f"<ThresholdLab: {in_words(self.counts, self._scores)}>"


def _in_words(threshold: float | None) -> str:
    return "never" if threshold is None else f"{threshold:.2f}"


def _intent_curve(lab: WhatIf) -> tuple[Slot, Coverage] | None:
    for slot in (slot for slot in lab.slots if slot.question == "intent" and slot.plane != "rule"):
        answers = lab.answers("intent", slot.provider)
        labelled = [(a, t.expected.intent) for t, a in answers if t.expected and t.expected.intent]
        if rows := [(answer.confidence, key_of(str(answer.value)) == key_of(label)) for answer, label in labelled]:
            return slot, Coverage([row[0] for row in rows], [row[1] for row in rows], PALETTE[slot.plane][0])
    return None
