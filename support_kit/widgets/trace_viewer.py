"""The trace viewer: pick a ticket, and see its traces side by side."""

from collections import defaultdict
from collections.abc import Iterable

import ipywidgets as ui

from support_kit.base import BadInput
from support_kit.decide import Trace
from support_kit.decide.story import side_by_side
from support_kit.evaluate import Report, Scored
from support_kit.widgets.panel import Panel, column, offer, on_change, one_line, row

ALL, DIFFER, NOT_RIGHT = "all tickets", "where the actions differ", "where one is not right"


class TraceViewer(Panel):
    def __init__(self, *runs: Trace | Report | Iterable[Trace]) -> None:
        """Each run is a trace, a list of traces or a report. Traces of one ticket are shown beside each other."""
        super().__init__(height=520)
        self._told: dict[str, list[tuple[Trace, Scored | None]]] = defaultdict(list)
        for run in runs:
            if isinstance(run, Report):
                for scored in run.scored:
                    self._told[f"{scored.ticket.id}: {scored.turns[0].said}"].append((scored.trace, scored))
            else:
                for trace in [run] if isinstance(run, Trace) else run:
                    self._told[f"{trace.ticket_id}: {trace.message}"].append((trace, None))
        if not self._told:
            raise BadInput("There are no traces to show.")
        kinds = {kind for key in self._told for kind in self._kinds(key)}
        first = [kind for kind in (DIFFER, ALL, NOT_RIGHT) if kind in kinds]
        self.filter = on_change(ui.Dropdown(options=[*first, *sorted(kinds.difference(first))]), self._list)
        self.ticket = on_change(ui.Dropdown().add_class("sk-grow"), self.refresh)
        self.widget = column(row(self.filter, self.ticket), self.view)
        self._list()

    def _kinds(self, key: str) -> set[str]:
        """The filters that show this ticket."""
        kinds = {trace.action for trace, _ in self._told[key]}
        if len(kinds) > 1:
            kinds.add(DIFFER)
        if any(scored and scored.right is False for _, scored in self._told[key]):
            kinds.add(NOT_RIGHT)
        return {ALL, *kinds}

    def _list(self) -> None:
        keys = [key for key in self._told if self.filter.value in self._kinds(key)]
        offer(self.ticket, {key: one_line(key, 90) for key in keys}, otherwise=keys[0])

    def refresh(self) -> None:
        if self.ticket.value:
            traces, scored = zip(*self._told[self.ticket.value], strict=True)
            self.view.value = side_by_side(traces, scored)
