"""What all the widgets share: a live view for a running notebook, and a static one for a saved notebook."""

from collections.abc import Callable
from typing import Any

import ipywidgets as ui

from support_kit.widgets.markup import card


class Panel:
    widget: Any  # the live view

    def static_html(self) -> str:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        note = "<p><small>A still picture. Run the cell to get the controls.</small></p>"
        still = {"text/html": card(self.static_html(), note), "text/plain": repr(self)}
        return {**self.widget._repr_mimebundle_(**options), **still}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def pane(height: int, **layout: str) -> Any:
    """An area that keeps its height while its contents change."""
    return ui.HTML(layout=ui.Layout(height=f"{height}px", overflow="auto", flex="0 0 auto", **layout))


def button(label: str, action: Callable[[], object], **look: str) -> Any:
    control = ui.Button(description=label, layout=ui.Layout(width="auto", flex="0 0 auto"), **look)
    control.on_click(lambda _: action())
    return control


def on_change(control: Any, action: Callable[[], object]) -> Any:
    control.observe(lambda _: action(), "value")
    return control
