"""The calibration view: how far a confidence can be believed, and how many rows it takes to know."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

import ipywidgets as ui

from support_kit.agent.agent import Agent
from support_kit.base import BadInput
from support_kit.decide import choose_threshold, rows_needed
from support_kit.decide.calibration import interval
from support_kit.models.measuring import Marked, mark
from support_kit.records import Ticket
from support_kit.stack import SupportStack
from support_kit.text.messages import own_words
from support_kit.widgets.charts import SOFT, Chart
from support_kit.widgets.panel import Panel, button, column, on_change, row


class CalibrationView(Panel):
    def __init__(self, source: Agent | Sequence[Marked], tickets: Sequence[Ticket] | None = None, target: float = 0.95):
        """Shows marked answers; or an agent's intents, on your labelled tickets or its business's calibration set."""
        super().__init__()
        self.rows = _intents(source, tickets) if isinstance(source, Agent) else list(source)
        if not self.rows:
            raise BadInput("There is nothing to show: no labelled message got an answer from a model.")
        self.target, self._random = target, random.Random(0)
        slider = ui.IntSlider(len(self.rows), 1, len(self.rows), description="Rows to calibrate on")
        self.size = on_change(slider.add_class("sk-grow"), self.refresh)
        self.widget = column(row(self.size, button("Draw other rows", self._shuffle)), self.view)
        self._shuffle()

    def _shuffle(self) -> None:
        self._random.shuffle(self.rows)
        self.refresh()

    def refresh(self) -> None:
        used = self.rows[: self.size.value]
        threshold = choose_threshold([each.confidence for each in used], [each.correct for each in used], self.target)
        labels = sorted({str(value) for each in self.rows for value in (each.truth, each.answer)})
        counts = Counter((str(each.truth), str(each.answer)) for each in used)
        needed, chart = rows_needed(self.target), reliability(used)
        self.show(used=used, threshold=threshold, needed=needed, chart=chart, labels=labels, counts=counts)


def reliability(rows: Sequence[Marked]) -> Chart:
    """How often answers of each confidence were right, with a 95% interval for each tenth."""
    chart = Chart("Confidence", "Share right, with 95% intervals", formats=("{:.1f}", "{:.0%}"), size=(260, 210))
    tenths, points = defaultdict(list), []
    for each in sorted(rows, key=lambda each: each.confidence):
        tenths[min(int(each.confidence * 10), 9)].append(each)
    for tenth in tenths.values():
        confidence, right = mean(each.confidence for each in tenth), sum(each.correct for each in tenth)
        low, high = interval(right, len(tenth))
        points.append((confidence, right / len(tenth)))
        chart.line([(confidence, low), (confidence, high)], width=1).dot(points[-1])
    return chart.line([(0, 0), (1, 1)], SOFT, dashed=True, width=1).line(points)


def _intents(agent: Agent, tickets: Sequence[Ticket] | None) -> list[Marked]:
    """The stack leaves out the rows that the model was trained on."""
    labelled = [(ticket, ticket.expected.intent) for ticket in tickets or () if ticket.expected]
    rows = [{"text": own_words(ticket), "intent": intent} for ticket, intent in labelled if intent]
    models = [provider for provider in agent.engine.providers if provider.plane != "rule"]
    if not models or (tickets is not None and not rows):
        return []
    stack = SupportStack(business=agent.business, calibration=rows)
    intent = agent.business.triage[0]
    return mark(models[0], [intent], stack.examples_for(intent))
