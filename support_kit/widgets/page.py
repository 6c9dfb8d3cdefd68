"""The page that `support-kit play` serves: the simulator, the agent's chat and the threshold lab, in tabs."""

from collections.abc import Callable
from functools import cache
from typing import Any

import ipywidgets as ui

from support_kit.base import SCENARIOS
from support_kit.stack import SupportStack
from support_kit.text.ticket_files import load_tickets
from support_kit.widgets.chat import Chat, Playground
from support_kit.widgets.panel import Panel, column
from support_kit.widgets.threshold_lab import ThresholdLab


def page() -> Any:
    """A tab is built when it is first opened, so a visitor who only plays the simulator never loads the agent."""
    agent = cache(lambda: SupportStack().agent())
    tabs: dict[str, tuple[str, Callable[[], Panel]]] = {
        "Simulator": ("You are the support agent. Take the customer through four stages, in your own words.", Chat),
        "Agent's chat": ("You are the customer, and the kit's agent answers.", lambda: Playground(agent())),
        "Lab": (
            "A threshold is how sure the agent must be before it acts. Move one, and see what happens to the tickets.",
            lambda: ThresholdLab(agent(), load_tickets(SCENARIOS / "rough_inbox.jsonl")),
        ),
    }
    loading = ui.Label("Loading…")
    view = ui.Tab([ui.VBox([ui.HTML(about).add_class("sk"), loading]) for about, _ in tabs.values()])
    for place, title in enumerate(tabs):
        view.set_title(place, title)

    def build(_change: object = None) -> None:
        box, (_, make) = view.children[view.selected_index], list(tabs.values())[view.selected_index]
        if loading in box.children:
            box.children = (box.children[0], make().widget)

    view.observe(build, "selected_index")
    build()
    return column(view)
