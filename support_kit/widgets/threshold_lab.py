"""The threshold lab: move a threshold, and see what the whole agent does."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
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
from support_kit.evaluate.results import Result, what_is_scored
from support_kit.evaluate.what_if import Slot
from support_kit.files.storage import PathLike
from support_kit.records.tickets import Ticket
from support_kit.widgets.panel import Panel, button, column, offer, on_change, one_line, pane, row
from support_kit.widgets.trade import NEVER, Trade, position

PAGE = 500  # changed tickets in the list at a time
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

        self.mode = on_change(ui.ToggleButtons(options=list(agents)), self._open)
        self.mode.layout.display = None if len(agents) > 1 else "none"
        self.more = on_change(ui.Dropdown().add_class("sk-grow"), self._picked)
        self.sliders: dict[tuple[str, str], Any] = {}
        self.titles: dict[tuple[str, str], Any] = {}
        self.prices = {name: self._price_box(name) for name in PRICES}
        self.changed = on_change(ui.ToggleButtons().add_class("sk-changed"), self._open_trace)
        self._next = button(f"Next {PAGE}", lambda: self._list(self._page + 1))
        self._slider_box, self.cut, self.dots = ui.VBox(), pane(), pane()
        self.figures, self._heading, self._trace, self._saved = pane(), pane(), pane(), pane()
        self.widget = column(
            row(self.mode, self.more, button("Reset", self.reset)),
            self._slider_box,
            ui.Box([self.cut, self.dots]).add_class("sk-layers"),
            self.figures,
            row(ui.Label("Price of a"), *self.prices.values()).add_class("sk-prices"),
            row(self._heading, self._next),
            self.changed,
            self._trace,
            self._saved,
            row(button("Save these thresholds", self._save_anew)),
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

    def _save_anew(self) -> None:
        """The button takes a name that is free, so it never replaces a file."""
        names = (Path(f"my_thresholds_{number}.json").absolute() for number in count(1))
        file = next(name for name in names if not name.exists())
        try:
            self.save(file)
            self._saved.value = self._html.saved(file, repr(str(file)))
        except BadInput as error:
            self._saved.value = macros("parts.html").note(error, failed=True)

    def _open(self) -> None:
        named = [slot for name in self._show for slot in self._slots if name in _names(slot)]
        self.shown = self._opening = named or self._slots[:1]
        self._take(next(iter(self.shown), None))

    def _picked(self) -> None:
        if self.more.value:
            self.shown = self._opening
            self._take(self.more.value)

    def _moved(self, slot: Slot) -> None:
        at = round(self.sliders[slot[:2]].value, 6)
        if at != round(position(self._now(slot)), 6):  # or else it was put there by the lab
            threshold = None if at > 1 else at
            self._thresholds[self.mode.value] = self.thresholds.set(slot.question, slot.provider, threshold)
            if self.trade and self.trade.slot == slot:
                self._update()
            else:
                self._take(slot)

    def _take(self, hand: Slot | None) -> None:
        """Put one slider in hand: the pictures follow it. Those that have been moved stay in view."""
        self.trade = Trade(self._lab, hand, self.thresholds) if hand else None
        self.dots.value = self._html.dots(self.trade, self._lab.tickets)
        for slot in self._slots:
            if slot[:2] not in self.sliders:
                slider = ui.FloatSlider(max=NEVER, step=0.01, description=slot.question, readout=False)
                self.sliders[slot[:2]] = on_change(slider.add_class(f"sk-{slot.plane}"), partial(self._moved, slot))
                self.titles[slot[:2]] = pane()
            self.sliders[slot[:2]].value = position(self._now(slot))
        moved = [slot for slot in self._slots if slot == hand or self._now(slot) != self._at_first(slot)]
        self.shown = list(dict.fromkeys([*self.shown, *moved]))
        self._slider_box.children = [part[slot[:2]] for slot in self.shown for part in (self.titles, self.sliders)]
        others = [slot for slot in self._slots if slot not in self.shown]
        menu = [(f"{slot.question} ({slot.provider}): {self._lab.questions[slot].prompt}", slot) for slot in others]
        self.more.options = [(f"{len(others)} more thresholds…", None), *menu]
        self.more.index = 0
        self._update()

    def _update(self) -> None:
        self.counts = self._lab.at(self.thresholds)
        for slot in self.shown:
            in_hand = self.trade and self.trade.slot == slot
            title = self._html.title(slot, self._lab.questions[slot], self._now(slot), self._at_first(slot), in_hand)
            self.titles[slot[:2]].value = title
        self.cut.value = self._html.cut(self.trade, self._now(self.trade.slot)) if self.trade else ""
        self._draw_figures()
        self._saved.value = ""
        self._list(page=0)

    def _draw_figures(self) -> None:
        lab, start, prices = self._lab, self._start[self.mode.value][0], self._prices
        html = self._html.figures(lab, self.counts, start, prices, what_is_scored(lab.tickets), self.trade)
        if self.trade:
            html += self._html.charts(self.trade, self._now(self.trade.slot), prices.of(self.counts), prices)
        self.figures.value = html

    def _list(self, page: int) -> None:
        before, after = self._start[self.mode.value][1], self._lab.results
        rows = [at for at, result in enumerate(after) if not result.ends_like(before[at])]
        pages = range(0, len(rows) or 1, PAGE)
        self._page, first = page, pages[page % len(pages)]
        listed = {at: _change(self._lab.tickets[at], before[at], after[at]) for at in rows[first : first + PAGE]}
        self._heading.value = self._html.changed(len(rows), first)
        self._next.layout.display = None if len(pages) > 1 else "none"
        with self._trace.hold_sync():
            offer(self.changed, listed)
            self._open_trace()

    def _open_trace(self) -> None:
        """The chosen ticket at the start and now, side by side."""
        at, ends = self.changed.value, (self._lab.agent.engine.thresholds, self.thresholds)
        both = [] if at is None else [self._lab.replay(at, thresholds) for thresholds in ends]
        traces = [each.summary.trace for each in both]
        self._trace.value = side_by_side(traces, both, ["at the start", "now"]) if both else ""

    def static_html(self) -> str:
        titles = "".join(self.titles[slot[:2]].value for slot in self.shown)
        return f'{titles}<div class="sk-layers">{self.cut.value}{self._html.dots(self.trade)}</div>{self.figures.value}'

    def __repr__(self) -> str:
        return f"<ThresholdLab: {in_words(self.counts, what_is_scored(self._lab.tickets))}>"


def _change(ticket: Ticket, before: Result, after: Result) -> str:
    mark = "✗ harmful:" if after.harmful else {True: "✓", False: "✗", None: "•"}[after.right]
    return (
        f"{mark} {ticket.id} “{one_line(ticket.text, 60)}”\n"
        f"was {one_line(before.dialogue, 150)}, now {one_line(after.dialogue, 150)}\n"
        f"the right action: {after.expected or 'not labelled'}"
    )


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
