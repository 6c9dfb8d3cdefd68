"""The threshold lab: move a threshold, and see what the whole agent does."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput
from support_kit.decide import Thresholds
from support_kit.evaluate import Prices, WhatIf
from support_kit.evaluate.mistakes import suggestion
from support_kit.evaluate.report import in_words, what_is_scored
from support_kit.evaluate.what_if import Slot
from support_kit.records.tickets import Ticket
from support_kit.widgets import saving
from support_kit.widgets.markup import MARKS, PALETTE, alerts, card, chip, meter, said, table, text, tiles
from support_kit.widgets.panel import Panel, button, on_change, pane
from support_kit.widgets.trade import NEVER, Trade, in_figures, position
from support_kit.widgets.waterfall import traces_html

PAGE = 500  # changed tickets in the list at a time
PRICES = {"handoff": "hand-off", "wrong_action": "wrong action", "llm_call": "LLM call", "question": "question"}
VERBS = {"yes_no": {"yes": "say yes to", "no": "say no to"}, "extract": {"yes": "pick one for", "no": "pick none for"}}
CSS = """<style>
.sk-lab .widget-html,.sk-lab .widget-html-content{margin:0;min-width:0;line-height:1.45}
.sk-lab .widget-hslider .slider-container{margin:0}.sk-lab .widget-hslider .widget-label{display:none}
.sk-lab .sk-inset{margin:0 10px}.sk-lab .sk-inset svg{display:block}
.sk-lab .sk-tile{padding:1px 8px;line-height:1.3}.sk-lab .sk-tile br+b+br{display:none}
.sk-lab .sk-tile small{margin:5px}
.sk-dot{cursor:pointer;outline:0}.sk-dot foreignObject{display:none;background:#fff;color:#222;pointer-events:none}
.sk-dot:hover foreignObject,svg:not(:has(.sk-dot:hover)) .sk-dot:focus foreignObject{display:block}
.sk-dot:hover>:first-child{stroke:#000;stroke-width:2;opacity:1}
</style>"""


class ThresholdLab(Panel):
    def __init__(
        self,
        agents: SupportAgent | Mapping[str, SupportAgent],
        tickets: Sequence[Ticket] | None = None,
        world: Ledger | None = None,
        prices: Prices | None = None,
        show: Sequence[str] | None = None,
    ) -> None:
        """Give one agent, or several by name to switch between. The models are asked now, and never by a slider.

        `show` names the thresholds to open with, such as "intent" or "injection.yes". The rest are in a menu.
        """
        agents = {agents.engine.mode: agents} if isinstance(agents, SupportAgent) else agents
        tickets = next(iter(agents.values())).business.tickets() if tickets is None else tickets
        self._labs = {name: WhatIf(agent, tickets, world) for name, agent in agents.items()}
        self._start = {
            name: (lab.at(lab.agent.engine.thresholds), list(lab.results)) for name, lab in self._labs.items()
        }
        self._thresholds = {name: agent.engine.thresholds for name, agent in agents.items()}
        self._show = self._checked([show] if isinstance(show, str) else show or ())
        self._trade: Trade | None = None  # of the slider in hand
        self._syncing, self._page = False, 0

        self.mode = on_change(ui.ToggleButtons(options=list(agents), style={"button_width": "auto"}), self._show_mode)
        self._scores = what_is_scored(self._lab.tickets)
        paid = [name for name in PRICES if self._lab.conversations or name != "question"]
        self.prices = {name: self._price_box(name, getattr(prices or Prices(), name)) for name in paid}
        self.sliders: dict[tuple[str, str], Any] = {}
        self._titles: dict[tuple[str, str], Any] = {}
        self.more = on_change(
            ui.Dropdown(layout=ui.Layout(width="auto", flex="1 1 200px", min_width="0")), self._picked
        )
        self.changed = on_change(ui.Select(rows=5, layout=ui.Layout(width="auto")), self._open_trace)
        self.file = ui.Text("my_thresholds.json", layout=ui.Layout(width="170px"))
        self._next = button(f"Next {PAGE}", self._turn_page)
        self._slider_box, self._trace = ui.VBox(), pane(300)
        self._dots, self._figures, self._status, self._changed_title = (ui.HTML() for _ in range(4))
        row = partial(ui.HBox, layout=ui.Layout(flex_flow="row wrap", align_items="center"))
        self.widget = ui.VBox(
            [
                ui.HTML(CSS),
                row([*[self.mode] * (len(agents) > 1), self.more, button("Reset", self.reset)]),
                self._slider_box,
                self._dots,
                self._figures,
                row([ui.Label("Price of one"), *self.prices.values()]),
                row([button("Save to", self._save_clicked), self.file]),
                self._status,
                row([self._changed_title, self._next]),
                self.changed,
                self._trace,
            ],
            layout=ui.Layout(max_width="760px"),
        ).add_class("sk-lab")
        self._show_mode()

    @property
    def thresholds(self) -> Thresholds:
        """Where the sliders stand."""
        return self._thresholds[self.mode.value]

    def cheapest(self, question: str = "intent") -> float | None:
        """Where the first slider of that name costs least, at the lab's prices and with the others as they stand."""
        slots = [slot for slot in self._slots if question in _names(slot)]
        if not slots:
            raise BadInput(f"There is no slider {question!r}.{suggestion(question, [s.question for s in self._slots])}")
        trade = Trade(self._lab, slots[0], self.thresholds)
        self._lab.at(self.thresholds)
        return trade.cheapest(self._prices)[0]

    def save(self, path: str | Path) -> None:
        """Every slider is written down, moved or not, so that the file means the same to whoever loads it."""
        thresholds = self.thresholds
        for slot in self._slots:
            thresholds = thresholds.set(slot.question, slot.provider, self._now(slot))
        thresholds.save(path)

    def reset(self) -> None:
        self._thresholds[self.mode.value] = self._lab.agent.engine.thresholds
        self._show_mode()

    @property
    def _lab(self) -> WhatIf:
        return self._labs[self.mode.value]

    @property
    def _slots(self) -> list[Slot]:
        return [slot for slot in self._lab.slots if slot.plane != "rule"]  # a rule is certain: it has nothing to slide

    @property
    def _opening(self) -> list[Slot]:
        return [slot for name in self._show for slot in self._slots if name in _names(slot)] or self._slots[:1]

    @property
    def _prices(self) -> Prices:
        return Prices(**{name: box.value for name, box in self.prices.items()})

    def _now(self, slot: Slot) -> float | None:
        return self._lab.threshold(slot, self.thresholds)

    def _at_first(self, slot: Slot) -> float | None:
        return self._lab.threshold(slot, self._lab.agent.engine.thresholds)

    def _checked(self, show: Sequence[str]) -> Sequence[str]:
        known = {name for lab in self._labs.values() for s in lab.slots if s.plane != "rule" for name in _names(s)}
        if unknown := [name for name in show if name not in known]:
            hint = suggestion(str(unknown[0]), known) or f" There are: {', '.join(sorted(known)) or 'none'}."
            raise BadInput(f"There is no slider {unknown[0]!r}: no model is asked that about these tickets.{hint}")
        return show

    def _price_box(self, name: str, value: float) -> Any:
        look = {"layout": ui.Layout(width=f"{85 + 7 * len(PRICES[name])}px"), "style": {"description_width": "initial"}}
        return on_change(ui.BoundedFloatText(value, max=1e6, step=0.01, description=PRICES[name], **look), self._draw)

    def _show_mode(self) -> None:
        self._take(next(iter(self._opening), None))
        self._update()

    def _picked(self) -> None:
        if self.more.value and not self._syncing:
            self._take(self.more.value)
            self._update()

    def _take(self, hand: Slot | None, keep: Sequence[Slot] = ()) -> None:
        """Put one slider in hand. Those that the lab opened with, and those that have been moved, stay in view."""
        self._trade = hand and Trade(self._lab, hand, self.thresholds)
        self._syncing = True
        for slot in self._slots:
            if slot[:2] not in self.sliders:
                look = {
                    "style": {"handle_color": PALETTE[slot.plane][0]},
                    "layout": ui.Layout(width="auto", margin="0 10px", overflow="visible"),
                }
                slider = ui.FloatSlider(max=NEVER, step=0.01, description=slot.question, readout=False, **look)
                self.sliders[slot[:2]], self._titles[slot[:2]] = (
                    on_change(slider, partial(self._moved, slot)),
                    ui.HTML(),
                )
            self.sliders[slot[:2]].value = position(self._now(slot))
        moved = [slot for slot in self._slots if slot == hand or self._now(slot) != self._at_first(slot)]
        self._shown: list[Slot] = list(dict.fromkeys([*self._opening, *keep, *moved]))
        children = [part[slot[:2]] for slot in self._shown for part in (self._titles, self.sliders)]
        if children != list(self._slider_box.children):  # drawing them again would end a drag
            self._slider_box.children = children
        others = [
            (f"{s.question} ({s.provider}): {self._lab.questions[s].prompt}", s)
            for s in self._slots
            if s not in self._shown
        ]
        self.more.options = [(f"{len(others)} more thresholds…", None), *others]
        self.more.index, self._syncing = 0, False

    def _moved(self, slot: Slot) -> None:
        if not self._syncing:
            at = round(self.sliders[slot[:2]].value, 6)
            self._thresholds[self.mode.value] = self.thresholds.set(
                slot.question, slot.provider, None if at > 1 else at
            )
            if not (self._trade and self._trade.slot == slot):
                self._take(slot, keep=self._shown)
            self._update()

    def _update(self) -> None:
        self.counts = self._lab.at(self.thresholds)
        for slot in self._shown:
            self._titles[slot[:2]].value = card(self._title_html(slot))
        self._dots.value = card(self._dots_html(live=True))
        self._draw()
        self._status.value, self._page = "", 0
        self._list()

    def _turn_page(self) -> None:
        self._page += 1
        self._list()

    def _list(self) -> None:
        pairs = enumerate(zip(self._start[self.mode.value][1], self._lab.results, strict=True))
        rows = [row for row, (old, new) in pairs if not old.ends_like(new)]
        first = PAGE * (self._page % -(-len(rows) // PAGE)) if rows else 0
        listed, chosen = rows[first : first + PAGE], self.changed.value
        self._syncing = True
        self.changed.options = [(self._label(row), row) for row in listed]
        self.changed.value, self._syncing = chosen if chosen in listed else None, False
        part = f" From number {first + 1:,}:" if len(rows) > PAGE else ""
        title = f"<b>Tickets that end differently than at the start: {len(rows):,}.</b>{part}"
        self._changed_title.value = card(f"<p>{title} {'Click one for its trace.' if rows else ''}</p>")
        self._next.layout.display = None if part else "none"
        self._open_trace()

    def _label(self, row: int) -> str:
        ticket, old, new = self._lab.tickets[row], self._start[self.mode.value][1][row], self._lab.results[row]
        verdict = "✗ harmful" if new.harmful else "✓ right" if new.right else "✗ not right" if ticket.expected else ""
        asked = f" (questions: {old.questions} → {new.questions})" if old.questions != new.questions else ""
        return f"{ticket.id}: {old.action} → {new.action}{asked} {verdict} | {' '.join(ticket.text[:70].split())}"

    def _open_trace(self) -> None:
        if self._syncing:
            return
        row = self.changed.value
        self._trace.layout.display = "none" if row is None else None
        if row is not None:
            story = self._lab.replay(row, self.thresholds).summary.trace
            self._trace.value = card(self._flips_html(row), traces_html([story]))

    def _flips_html(self, row: int) -> str:
        """Told from the answers themselves, since an engine of your own may write none of them into the trace."""
        rows = []
        for slot, answer in self._lab.heard(row):
            limits = self._at_first(slot), self._now(slot)
            passed = [answer.confidence >= position(limit) for limit in limits]
            if passed[0] != passed[1] or limits.count(None) == 1:
                marks = [MARKS["accepted" if each else "uncertain"] for each in passed]
                bars = [f"{meter(answer.confidence, t, slot.plane)}<br>{m}" for t, m in zip(limits, marks, strict=True)]
                rows.append([f"{chip(*slot[1:])} {text(slot.question)} = <b>{said(answer.value)}</b>", *bars])
        return table(rows, ["The decision that changed", "At the start", "Now"])

    def _title_html(self, slot: Slot) -> str:
        question = self._lab.questions[slot]
        verb = VERBS.get(question.kind, {}).get(slot.question.rpartition(".")[2], "answer")
        hand = "▸ " if len(self._shown) > 1 and self._trade and self._trade.slot == slot else ""
        start = f"<small>{text(slot.question)}, at first {in_figures(self._at_first(slot))}</small>"
        asks = f"How sure must the {chip(*slot[1:])} be to {verb} “{text(question.prompt)}”"
        return f"<p>{hand}{asks}<br><b>{in_figures(self._now(slot))}</b>&ensp;{start}</p>"

    def _dots_html(self, live: bool) -> str:
        if not self._trade:
            return "<p>This agent asks no model, so it has no threshold to move.</p>"
        return f'<div class="sk-inset">{self._trade.dots_html(self._now(self._trade.slot), live)}</div>'

    def _draw(self) -> None:
        self._figures.value = card(self._figures_html())

    def _figures_html(self) -> str:
        now, start, prices = self.counts, self._start[self.mode.value][0], self._prices
        cost, charts = prices.of(now), ""
        shown = ("handled", "escalated", "wrong", "harmful") if self._scores else ("handled", "escalated")
        figures = [(k, str(now[k]), f"{now[k] - start[k]:+d}") for k in (*shown, "questions") if k in now]
        if trade := self._trade:
            threshold = self._now(trade.slot)
            charts = trade.cost_html(threshold, cost, prices) + trade.coverage_html(threshold)
        total = tiles(*figures, ("cost per 1,000", f"{cost:,.0f}", f"{cost - prices.of(start):+,.0f}"))
        charts = f'<div class="sk-row" style="gap:0 8px">{charts}</div>'
        return alerts(self._lab.mistakes) + total + charts + self._verdict_html()

    def _verdict_html(self) -> str:
        now, since = self.counts, "Small figures: change since the start."
        if not self._scores:
            return f"<p>These tickets have no labels, so none counts as right or wrong. <small>{since}</small></p>"
        right = f"<b>{now['right']} of {now['tickets']}</b> {self._scores}s right"
        wrong = "handled wrongly with no person involved"
        if self._scores == "intent":
            right += f" and {sum(result.action == 'escalate_triage' for result in self._lab.results)} sent to triage"
            wrong = "a wrong intent that was accepted"
        elif self._trade and self._trade.slot.question != "intent":
            since += " A dot is right if its ticket ends well once the answer is accepted."
        return f"<p>{right}, with {now['llm_calls']} LLM calls. <small>Wrong: {wrong}. {since}</small></p>"

    def _save_clicked(self) -> None:
        try:
            self.save(file := saving.checked(self.file.value))
            self._status.value = card("<p>Checking the file against the command line's agent…</p>")
            self._status.value = card(saving.how_to_use(file, self._lab))
        except BadInput as error:
            self._status.value = card(alerts([str(error)]))

    def static_html(self) -> str:
        return "".join(map(self._title_html, self._shown)) + self._dots_html(live=False) + self._figures_html()

    def __repr__(self) -> str:
        return f"<ThresholdLab: {in_words(self.counts, self._scores)}>"


def _names(slot: Slot) -> set[str]:
    return {slot.question, slot.question.partition(".")[0]}
