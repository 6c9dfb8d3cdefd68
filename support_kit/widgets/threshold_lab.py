"""The threshold lab: move a threshold, and see what the whole agent does."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as ui

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput, suggestion
from support_kit.decide import Thresholds
from support_kit.decide.story import side_by_side
from support_kit.display import macros
from support_kit.evaluate.report import Prices, in_words
from support_kit.evaluate.scoring import Scored
from support_kit.evaluate.what_if import Slot, WhatIf
from support_kit.files.storage import PathLike
from support_kit.records import Ticket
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
        super().__init__()
        agents = {agents.engine.mode: agents} if isinstance(agents, Agent) else agents
        tickets = next(iter(agents.values())).business.tickets() if tickets is None else tickets
        self._labs = {name: WhatIf(agent, tickets, world) for name, agent in agents.items()}
        self._thresholds = {name: lab.start for name, lab in self._labs.items()}
        self._first_prices, self._html = prices or Prices(), macros("lab.html")
        every_slot = [slot for lab in self._labs.values() for slot in lab.slots]
        names = [show] if isinstance(show, str) else show or ()
        self._wanted = [slot for name in names for slot in _named(name, every_slot)]

        self.mode = on_change(ui.ToggleButtons(options=list(agents)), self._open)
        self.mode.layout.display = None if len(agents) > 1 else "none"
        self.more = on_change(ui.Dropdown().add_class("sk-grow"), self._picked)
        self.sliders: dict[tuple[str, str], Any] = {}
        self.titles: dict[tuple[str, str], Any] = {}
        self.prices = {name: self._price_box(name) for name in PRICES}
        self.changed = on_change(ui.ToggleButtons().add_class("sk-changed"), self._open_trace)
        self._next = button(f"Next {PAGE}", lambda: self._list(self._first + PAGE))
        self._slider_box, self.cut, self.dots = ui.VBox(), pane(), pane()
        self._heading, self._trace = pane(), pane()
        self.widget = column(
            row(self.mode, self.more, button("Reset", self.reset)),
            self._slider_box,
            ui.Box([self.cut, self.dots]).add_class("sk-layers"),
            self.view,
            row(ui.Label("Price of a"), *self.prices.values()).add_class("sk-prices"),
            row(self._heading, self._next),
            self.changed,
            self._trace,
            self.status,
            row(button("Save these thresholds", self._save_anew)),
        ).add_class("sk-lab")
        self._open()

    @property
    def thresholds(self) -> Thresholds:
        """Where the sliders stand."""
        return self._thresholds[self.mode.value]

    def cheapest(self, question: str = "intent") -> float | None:
        """Where the first slider of that name costs least, at the lab's prices and with the others as they stand."""
        trade = Trade(self._lab, _named(question, self._lab.slots)[0], self.thresholds)
        return trade.cheapest(self._prices)[0]

    def save(self, path: PathLike) -> None:
        """Every slider is written down, moved or not, so that the file means the same to whoever loads it."""
        thresholds = self.thresholds
        for slot in self._lab.slots:
            thresholds = thresholds.set(slot.question, slot.provider, self.thresholds.get(*slot))
        thresholds.save(path)

    def reset(self) -> None:
        """Put the sliders and the prices back."""
        self._thresholds[self.mode.value] = self._lab.start
        self._open()
        for name, box in self.prices.items():
            box.value = getattr(self._first_prices, name)

    @property
    def _lab(self) -> WhatIf:
        return self._labs[self.mode.value]

    @property
    def _prices(self) -> Prices:
        return Prices(**{name: box.value for name, box in self.prices.items()})

    def _price_box(self, name: str) -> Any:
        box = ui.BoundedFloatText(getattr(self._first_prices, name), max=1e6, step=0.01, description=PRICES[name])
        return on_change(box, self.refresh)

    def _save_anew(self) -> None:
        """The button takes a name that is free, so it never replaces a file."""
        names = (Path(f"my_thresholds_{number}.json").absolute() for number in count(1))
        file = next(name for name in names if not name.exists())
        with self.changing():
            self.save(file)
        if file.exists():
            self.status.value = self._html.saved(file, repr(str(file)))

    def _open(self) -> None:
        slots = self._lab.slots
        self.shown = self._opening = [slot for slot in self._wanted if slot in slots] or slots[:1]
        self._take(next(iter(self.shown), None))

    def _picked(self) -> None:
        if self.more.value:
            self.shown = self._opening
            self._take(self.more.value)

    def _moved(self, slot: Slot) -> None:
        at = round(self.sliders[slot[:2]].value, 6)
        if at != round(position(self.thresholds.get(*slot)), 6):  # or else it was put there by the lab
            threshold = None if at > 1 else at
            self._thresholds[self.mode.value] = self.thresholds.set(slot.question, slot.provider, threshold)
            if self.trade and self.trade.slot == slot:
                self.refresh()
            else:
                self._take(slot)

    def _take(self, hand: Slot | None) -> None:
        """Put one slider in hand: the pictures follow it. Those that have been moved stay in view."""
        lab, now = self._lab, self.thresholds
        self.trade = Trade(lab, hand, now) if hand else None
        self.dots.value = self._html.dots(self.trade, live=True)
        for slot in lab.slots:
            if slot[:2] not in self.sliders:
                slider = ui.FloatSlider(max=NEVER, step=0.01, description=slot.question, readout=False)
                self.sliders[slot[:2]] = on_change(slider.add_class(f"sk-{slot.plane}"), partial(self._moved, slot))
                self.titles[slot[:2]] = pane()
            self.sliders[slot[:2]].value = position(now.get(*slot))
        moved = [slot for slot in lab.slots if slot == hand or now.get(*slot) != lab.start.get(*slot)]
        self.shown = list(dict.fromkeys([*self.shown, *moved]))
        self._slider_box.children = [part[slot[:2]] for slot in self.shown for part in (self.titles, self.sliders)]
        others = [slot for slot in lab.slots if slot not in self.shown]
        menu = [(f"{slot.question} ({slot.provider}): {lab.questions[slot].prompt}", slot) for slot in others]
        self.more.options = [(f"{len(menu)} more thresholds…", None), *menu]
        self.more.index = 0
        self.refresh()

    def refresh(self) -> None:
        lab, now = self._lab, self.thresholds
        self.counts = lab.at(now)
        for slot in self.shown:
            self.titles[slot[:2]].value = self._html.title(slot, lab, now, self.trade)
        self.cut.value = self._html.cut(self.trade, now.get(*self.trade.slot)) if self.trade else ""
        self.show(lab=lab, prices=self._prices)
        self._list(first=0)

    def _list(self, first: int) -> None:
        """One page of the tickets that end differently. After the last page comes the first."""
        pairs = enumerate(zip(self._lab.first_results, self._lab.results, strict=True))
        changed = [(at, was, now) for at, (was, now) in pairs if _ending(was) != _ending(now)]
        self._first = first if first < len(changed) else 0
        self._heading.value = self._html.changed(len(changed), self._first)
        self._next.layout.display = None if len(changed) > PAGE else "none"
        with self._trace.hold_sync():
            offer(self.changed, {at: _change(was, now) for at, was, now in changed[self._first :][:PAGE]})
            self._open_trace()

    def _open_trace(self) -> None:
        """The chosen ticket at the start and now, side by side."""
        at, ends = self.changed.value, (self._lab.start, self.thresholds)
        both = [] if at is None else [self._lab.replay(at, thresholds) for thresholds in ends]
        traces = [each.trace for each in both]
        self._trace.value = side_by_side(traces, both, ["at the start", "now"]) if both else ""

    def static_html(self) -> str:
        titles = "".join(self.titles[slot[:2]].value for slot in self.shown)
        return f'{titles}<div class="sk-layers">{self.cut.value}{self._html.dots(self.trade)}</div>{self.view.value}'

    def __repr__(self) -> str:
        return f"<ThresholdLab: {in_words(self.counts, self._lab.scores)}>"


def _ending(scored: Scored) -> tuple[object, ...]:
    return scored.dialogue, scored.right, bool(scored.harm)


def _change(before: Scored, after: Scored) -> str:
    mark = "✗ harmful:" if after.harm else {True: "✓", False: "✗", None: "•"}[after.right]
    return (
        f"{mark} {after.ticket.id} “{one_line(after.message, 60)}”\n"
        f"was {one_line(before.dialogue, 150)}, now {one_line(after.dialogue, 150)}\n"
        f"the right action: {after.expected or 'not labelled'}"
    )


def _named(name: str, slots: Sequence[Slot]) -> list[Slot]:
    """A question's name stands for both of its sides."""
    if found := [slot for slot in slots if name in (slot.question, slot.question.partition(".")[0])]:
        return found
    known = sorted({slot.question for slot in slots})
    hint = suggestion(str(name), known) or f" There are: {', '.join(known) or 'none'}."
    if name == "menu":
        hint = " A menu is shown only in a chat, so give the lab as_conversations(tickets)."
    raise BadInput(f"There is no slider {name!r}: no model is asked that about these tickets.{hint}")
