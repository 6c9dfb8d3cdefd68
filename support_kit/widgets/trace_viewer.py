"""The trace viewer: pick a ticket, and see its traces side by side."""

from collections import defaultdict
from collections.abc import Iterable

import ipywidgets as ui

from support_kit.base import BadInput
from support_kit.decide import Trace
from support_kit.evaluate import Report
from support_kit.evaluate.scoring import Scored
from support_kit.widgets.markup import card, chip, text
from support_kit.widgets.panel import Panel, on_change, pane
from support_kit.widgets.waterfall import traces_html

ALL, DIFFER = "all tickets", "where the actions differ"


class TraceViewer(Panel):
    def __init__(self, *runs: Trace | Report | Iterable[Trace]) -> None:
        """Each run is a trace, a list of traces or a report. Traces of one ticket are shown beside each other."""
        self._traces: dict[str, list[Trace]] = defaultdict(list)
        self._marks: dict[int, str] = {}  # only a report knows which action was right
        for run in runs:
            self._marks |= {id(s.summary.trace): _mark(s) for s in run.scored} if isinstance(run, Report) else {}
            traces = [s.summary.trace for s in run.scored] if isinstance(run, Report) else run
            for trace in [traces] if isinstance(traces, Trace) else traces:
                self._traces[f"{trace.ticket_id} {trace.message}"].append(trace)
        if not self._traces:
            raise BadInput("There are no traces to show.")
        actions = sorted({trace.action for traces in self._traces.values() for trace in traces})
        self.filter = on_change(ui.Dropdown(options=[ALL, DIFFER, *actions], description="Only"), self._list)
        self.ticket = on_change(
            ui.Dropdown(description="Ticket", layout=ui.Layout(flex="1 1 0", min_width="0")), self._draw
        )
        self._view = pane(620)
        self.widget = ui.VBox([ui.HBox([self.filter, self.ticket]), self._view])
        self._list()

    def _list(self) -> None:
        wanted = self.filter.value
        actions = {key: {trace.action for trace in traces} for key, traces in self._traces.items()}
        keys = [key for key, seen in actions.items() if wanted in (ALL, *seen) or (wanted == DIFFER and len(seen) > 1)]
        self.ticket.options = [(" ".join(key[:90].split()), key) for key in keys]
        self.ticket.value = keys[0] if keys else None
        self._draw()

    def _draw(self) -> None:
        self._view.value = card(self.static_html())

    def static_html(self) -> str:
        if not self.ticket.value:
            return "<p>No ticket matches.</p>"
        traces = self._traces[self.ticket.value]
        return traces_html(traces, [self._marks.get(id(trace), "") for trace in traces])


def _mark(scored: Scored) -> str:
    if scored.right is None or not (expected := scored.ticket.expected):
        return ""
    if scored.right:
        return chip("✓ right")
    label = " or ".join(expected.actions) or expected.intent
    return f"{chip('✗ ' + (scored.harm or 'wrong'), 'bad')} <small>expected {text(label)}</small>"
