"""The calibration view: how far a confidence can be believed, and how many rows it takes to know."""

import random
from collections import Counter
from collections.abc import Sequence

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.base import BadInput
from support_kit.decide import choose_threshold, rows_needed
from support_kit.models.examples import Example
from support_kit.models.measuring import Marked, mark
from support_kit.models.recipe import Recipe
from support_kit.records.tickets import Ticket
from support_kit.text.messages import own_words
from support_kit.widgets.charts import reliability
from support_kit.widgets.markup import card, columns, table, text, tiles
from support_kit.widgets.panel import Panel, button, on_change, pane


class CalibrationView(Panel):
    def __init__(
        self, source: SupportAgent | Sequence[Marked], tickets: Sequence[Ticket] | None = None, target: float = 0.95
    ) -> None:
        """Shows marked answers; or an agent's intents, on your labelled tickets or its business's calibration set."""
        self._rows = _intents(source, tickets) if isinstance(source, SupportAgent) else list(source)
        if not self._rows:
            raise BadInput("There is nothing to show: no labelled message got an answer from a model.")
        self.target, self._random = target, random.Random(0)
        rows = len(self._rows)
        look = {"style": {"description_width": "initial"}, "layout": ui.Layout(width="520px")}
        self.size = on_change(
            ui.IntSlider(rows, 1, rows, description="Rows in the calibration set", **look), self._draw
        )
        self._view = pane(580)
        self.widget = ui.VBox([ui.HBox([self.size, button("Draw other rows", self._shuffle)]), self._view])
        self._shuffle()

    def _shuffle(self) -> None:
        self._random.shuffle(self._rows)
        self._draw()

    def _draw(self) -> None:
        self._view.value = card(self.static_html())

    def static_html(self) -> str:
        rows = self._rows[: self.size.value]
        confidence, correct = [row.confidence for row in rows], [row.correct for row in rows]
        threshold = choose_threshold(confidence, correct, self.target)
        accepted = [row.correct for row in self._rows if threshold is not None and row.confidence >= threshold]
        needed = rows_needed(self.target)
        why_none = f"needs {needed} rows or more" if len(rows) < needed else "these rows cannot show it"
        everything = f"on all {len(self._rows)} rows"
        figures = tiles(
            ("rows used", str(len(rows)), f"{sum(correct)} answered right"),
            (
                f"threshold for {self.target:.0%}",
                *(("none", why_none) if threshold is None else (f"{threshold:.2f}", "at 5% risk")),
            ),
            ("it accepts", f"{len(accepted) / len(self._rows):.0%}", everything),
            ("of those, right", f"{sum(accepted) / len(accepted):.1%}" if accepted else "–", everything),
        )
        diagram = "<p><b>Reliability diagram</b> <small>(upright lines: 95% intervals)</small></p>"
        diagram += reliability(confidence, correct, (380, 240))._repr_html_()
        return figures + columns(diagram, self._confusion(rows))

    def _confusion(self, rows: Sequence[Marked]) -> str:
        labels = sorted({str(value) for row in self._rows for value in (row.truth, row.answer)})
        counts = Counter((str(row.truth), str(row.answer)) for row in rows)
        body = [
            [
                f"{number}&nbsp;{text(truth)}",
                *(f"<b>{counts[truth, a]}</b>" if a == truth else str(counts[truth, a] or "·") for a in labels),
            ]
            for number, truth in enumerate(labels, start=1)
        ]
        title = "<p><b>Confusion matrix</b> <small>(rows: the right answer; columns: the model's)</small></p>"
        matrix = table(body, ["", *(str(number) for number in range(1, len(labels) + 1))])
        narrow = "<style>.sk.sk .sk-matrix :is(td,th){padding-right:7px;min-width:14px;font-size:12px}</style>"
        return f'{title}{narrow}<div class="sk-matrix" style="overflow-x:auto">{matrix}</div>'


def _intents(agent: SupportAgent, tickets: Sequence[Ticket] | None) -> list[Marked]:
    recipe = agent.business.recipe or Recipe()
    examples = tuple(recipe.examples(agent.business.calibration, agent.questions) or recipe.bundled("calibration"))
    if tickets is not None:
        labelled = [
            (ticket, ticket.expected.intent) for ticket in tickets if ticket.expected and ticket.expected.intent
        ]
        examples = tuple(Example(own_words(ticket), {"intent": intent}) for ticket, intent in labelled)
    models = [provider for provider in agent.engine.providers if provider.plane != "rule"]
    return mark(models[0], [q for q in agent.questions if q.name == "intent"], examples) if models else []
