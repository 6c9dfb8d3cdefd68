"""The threshold lab: move a threshold, and see what the whole agent does."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import ipywidgets as ui

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput
from support_kit.decide import Thresholds
from support_kit.decide.story import side_by_side
from support_kit.display import macros
from support_kit.evaluate import Prices, WhatIf
from support_kit.evaluate.mistakes import suggestion
from support_kit.evaluate.report import in_words
from support_kit.evaluate.results import what_is_scored
from support_kit.evaluate.what_if import Slot
from support_kit.files.storage import PathLike
from support_kit.records.tickets import Ticket
from support_kit.widgets.panel import Panel, button, column, offer, on_change, one_line, pane, row
from support_kit.widgets.saving import Saver
from support_kit.widgets.trade import NEVER, Trade, position

PAGE = 500  # changed tickets in the list at a time
WRAP = 200  # a list box ignores line breaks, and wraps only after a line that is too long
PRICES = {"handoff": "hand-off", "wrong_action": "wrong action", "question": "question", "llm_call": "LLM call"}


class ThresholdLab(Panel):
    def __init__(
        self,
        agents: Agent | Mapping[str, Agent],
        tickets: Sequence[Ticket] | None = None,
        world: Ledger | None = None,
        prices: Prices | None = None,
        show: Sequence[str] | None = None,
    ) -> None:
        """Give one agent, or several by name to switch between.

        `show` names the thresholds to open with, such as "intent" or "injection.yes". The rest are in a menu.
        """
        agents = {agents.engine.mode: agents} if isinstance(agents, Agent) else agents
        tickets = next(iter(agents.values())).business.tickets() if tickets is None else tickets
        self._labs = {name: WhatIf(agent, tickets, world) for name, agent in agents.items()}
        self._thresholds = {name: agent.engine.thresholds for name, agent in agents.items()}
        self._start = {name: (lab.at(self._thresholds[name]), lab.results) for name, lab in self._labs.items()}
        self._first_prices, self._html = prices or Prices(), macros("lab.html")
        self._show = [show] if isinstance(show, str) else show or ()
        for name in self._show:
            _named(name, [slot for lab in self._labs.values() for slot in lab.slots])
        self._syncing, self._page = False, 0

        self.mode = on_change(ui.ToggleButtons(options=list(agents)), self._open)
        self.mode.layout.display = None if len(agents) > 1 else "none"
        self.more = on_change(ui.Dropdown().add_class("sk-grow"), self._picked)
        self.sliders: dict[tuple[str, str], Any] = {}
        self._titles: dict[tuple[str, str], Any] = {}
        self.prices = {name: self._price_box(name) for name in PRICES}
        self.changed = on_change(ui.Select(rows=4).add_class("sk-changed"), self._open_trace)
        self.saver, self._next = Saver(self.save), button(f"Next {PAGE}", self._turn_page)
        self._slider_box, self._cut, self._dots = ui.VBox(), pane(), pane()
        self._figures, self._heading, self._trace = pane(), pane(), pane()
        self.widget = column(
            row(self.mode, self.more, button("Reset", self.reset)),
            self._slider_box,
            ui.Box([self._cut, self._dots]).add_class("sk-layers"),
            self._figures,
            row(ui.Label("Price of a"), *self.prices.values()).add_class("sk-prices"),
            row(self._heading, self._next),
            self.changed,
            self._trace,
            self.saver.widget,
        ).add_class("sk-lab")
        self._open()

    @property
    def thresholds(self) -> Thresholds:
        """Where the sliders stand."""
        return self._thresholds[self.mode.value]

    def cheapest(self, question: str = "intent") -> float | None:
        """Where the first slider of that name costs least, at the lab's prices and with the others as they stand."""
        return Trade(self._lab, _named(question, self._slots), self.thresholds).cheapest(self._prices)[0]

    def save(self, path: PathLike) -> None:
        """Every slider is written down, moved or not, so that the file means the same to whoever loads it."""
        thresholds = self.thresholds
        for slot in self._slots:
            thresholds = thresholds.set(slot.question, slot.provider, self._now(slot))
        thresholds.save(path)

    def reset(self) -> None:
        """Put the sliders and the prices back."""
        self._thresholds[self.mode.value] = self._lab.agent.engine.thresholds
        self._open()
        for name, box in self.prices.items():
            box.value = getattr(self._first_prices, name)

    @property
    def _lab(self) -> WhatIf:
        return self._labs[self.mode.value]

    @property
    def _slots(self) -> list[Slot]:
        return [slot for slot in self._lab.slots if slot.plane != "rule"]  # a rule is certain: it has nothing to slide

    @property
    def _prices(self) -> Prices:
        return Prices(**{name: box.value for name, box in self.prices.items()})

    def _now(self, slot: Slot) -> float | None:
        return self._lab.threshold(slot, self.thresholds)

    def _at_first(self, slot: Slot) -> float | None:
        return self._lab.threshold(slot, self._lab.agent.engine.thresholds)

    def _price_box(self, name: str) -> Any:
        box = ui.BoundedFloatText(getattr(self._first_prices, name), max=1e6, step=0.01, description=PRICES[name])
        return on_change(box, self._draw_figures)

    # The sliders

    def _open(self) -> None:
        named = [slot for name in self._show for slot in self._slots if name in _names(slot)]
        self._opening = named or self._slots[:1]
        self._take(next(iter(self._opening), None))
        self._update()

    def _picked(self) -> None:
        if self.more.value and not self._syncing:
            self._take(self.more.value)
            self._update()

    def _moved(self, slot: Slot) -> None:
        if self._syncing:
            return
        at = round(self.sliders[slot[:2]].value, 6)
        self._thresholds[self.mode.value] = self.thresholds.set(slot.question, slot.provider, None if at > 1 else at)
        if not (self._trade and self._trade.slot == slot):
            self._take(slot, keep=self._shown)
        self._update()

    def _take(self, hand: Slot | None, keep: Sequence[Slot] = ()) -> None:
        """Put one slider in hand. Those that the lab opened with, and those that have been moved, stay in view."""
        self._trade = Trade(self._lab, hand, self.thresholds) if hand else None
        self._dots.value = self._html.dots(self._trade, self._lab.tickets)
        self._syncing = True
        for slot in self._slots:
            if slot[:2] not in self.sliders:
                slider = ui.FloatSlider(max=NEVER, step=0.01, description=slot.question, readout=False)
                self.sliders[slot[:2]] = on_change(slider.add_class(f"sk-{slot.plane}"), partial(self._moved, slot))
                self._titles[slot[:2]] = pane()
            self.sliders[slot[:2]].value = position(self._now(slot))
        moved = [slot for slot in self._slots if slot == hand or self._now(slot) != self._at_first(slot)]
        self._shown: list[Slot] = list(dict.fromkeys([*self._opening, *keep, *moved]))
        self._slider_box.children = [part[slot[:2]] for slot in self._shown for part in (self._titles, self.sliders)]
        others = [slot for slot in self._slots if slot not in self._shown]
        labels = {slot: f"{slot.question} ({slot.provider}): {self._lab.questions[slot].prompt}" for slot in others}
        self.more.options = [(f"{len(others)} more thresholds…", None), *zip(labels.values(), others, strict=True)]
        self.more.index, self._syncing = 0, False

    # What they change

    def _update(self) -> None:
        self.counts = self._lab.at(self.thresholds)
        for slot in self._shown:
            in_hand = self._trade and self._trade.slot == slot
            title = self._html.title(slot, self._lab.questions[slot], self._now(slot), self._at_first(slot), in_hand)
            self._titles[slot[:2]].value = title
        self._cut.value = self._html.cut(self._trade, self._now(self._trade.slot)) if self._trade else ""
        self._draw_figures()
        self.saver.clear()
        self._page = 0
        self._list()

    def _draw_figures(self) -> None:
        lab, start, prices = self._lab, self._start[self.mode.value][0], self._prices
        html = self._html.figures(lab, self.counts, start, prices, what_is_scored(lab.tickets), self._trade)
        if self._trade:
            html += self._html.charts(self._trade, self._now(self._trade.slot), prices.of(self.counts), prices)
        self._figures.value = html

    def _turn_page(self) -> None:
        self._page += 1
        self._list()

    def _list(self) -> None:
        before, after = self._start[self.mode.value][1], self._lab.results
        rows = [at for at, result in enumerate(after) if not result.ends_like(before[at])]
        pages = range(0, len(rows) or 1, PAGE)
        first, labels = pages[self._page % len(pages)], {}
        for at in rows[first : first + PAGE]:
            ticket, result = self._lab.tickets[at], after[at]
            mark = "✗ harmful:" if result.harmful else {True: "✓", False: "✗", None: "•"}[result.right]
            lines = [
                f"{mark} {ticket.id} “{one_line(ticket.text, 70)}”",
                f"now {one_line(result.dialogue, 150)}",
                f"the right action: {result.expected or 'not labelled'}; was {one_line(before[at].dialogue, 150)}",
            ]
            labels[at] = "\n".join(line.ljust(WRAP) for line in lines)
        self._syncing = True
        offer(self.changed, labels)
        self._syncing = False
        self._heading.value = self._html.changed(len(rows), first)
        self._next.layout.display = None if len(pages) > 1 else "none"
        self._open_trace()

    def _open_trace(self) -> None:
        """The chosen ticket at the start and now, side by side."""
        if self._syncing:
            return
        if self.changed.value is None:
            self._trace.value = ""
            return
        both = [
            self._lab.replay(self.changed.value, each) for each in (self._lab.agent.engine.thresholds, self.thresholds)
        ]
        self._trace.value = side_by_side([each.summary.trace for each in both], both, ["at the start", "now"])

    def static_html(self) -> str:
        titles = "".join(self._titles[slot[:2]].value for slot in self._shown)
        dots = self._html.dots(self._trade, self._lab.tickets)
        return f'{titles}<div class="sk-layers">{self._cut.value}{dots}</div>{self._figures.value}'

    def __repr__(self) -> str:
        return f"<ThresholdLab: {in_words(self.counts, what_is_scored(self._lab.tickets))}>"


def _names(slot: Slot) -> set[str]:
    return {slot.question, slot.question.partition(".")[0]}


def _named(name: str, slots: Sequence[Slot]) -> Slot:
    sliding = [slot for slot in slots if slot.plane != "rule"]
    for slot in sliding:
        if name in _names(slot):
            return slot
    known = {each for slot in sliding for each in _names(slot)}
    hint = suggestion(str(name), known) or f" There are: {', '.join(sorted(known)) or 'none'}."
    if name == "menu":
        hint = " A menu is shown only in a chat, so give the lab as_conversations(tickets)."
    raise BadInput(f"There is no slider {name!r}: no model is asked that about these tickets.{hint}")
