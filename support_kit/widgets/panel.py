"""What all the widgets share: a live view for a running notebook, and a static one for a saved notebook."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import ipywidgets as ui
from IPython.display import display

from support_kit.widgets.markup import card

VIEW = "application/vnd.jupyter.widget-view+json"
NOTE = "<p><b>This is a still picture.</b> For the controls, run the cells above and then this one.</p>"
# With no kernel behind it, JupyterLab leaves a view dead after a restart, and an error in its place after reopening.
WHEN_DEAD = (
    ".jp-OutputArea-child:has(+* .sk-still) "
    ":is(.jp-OutputArea-output.lm-Panel:not(:has(*)),.sk-live.jupyter-widgets-disconnected){display:none}"
    ".jp-OutputArea-child:has(.sk-live.jupyter-widgets-disconnected)+* .sk-still{display:block}"
)


class Panel:
    widget: Any  # the live view

    def static_html(self) -> str:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {"text/html": card(NOTE, self.static_html()), "text/plain": repr(self)}

    def _ipython_display_(self) -> None:
        """Two outputs, since a front end draws only one form of each. The live one hides the still one."""
        name, still = f"sk-still-{uuid4().hex}", self._repr_mimebundle_()
        hider = ui.HTML(f"<style>.{name}{{display:none}}</style>", layout=ui.Layout(display="none"))
        live = ui.VBox([hider, self.widget]).add_class("sk-live")
        still["text/html"] = f'<div class="sk-still {name}"><style>{WHEN_DEAD}</style>{still["text/html"]}</div>'
        view = {VIEW: {"version_major": 2, "version_minor": 0, "model_id": live.model_id}}
        display(view, still, raw=True)  # type: ignore[no-untyped-call]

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
