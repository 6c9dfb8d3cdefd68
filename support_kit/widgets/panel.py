"""What all the widgets share: a live view for a running notebook, and a still picture for any other."""

import atexit
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import ipywidgets as ui
from IPython.display import display

from support_kit.display import card, macros, stylesheet

VIEW = "application/vnd.jupyter.widget-view+json"


class Panel:
    widget: Any  # the live view

    def static_html(self) -> str:
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        """Two outputs, since a front end draws only one form of each. The live one hides the still one."""
        name, frame = f"sk-{uuid4().hex}", macros("widgets.html")
        live = ui.VBox([ui.HTML(frame.hide(name), layout={"display": "none"}), self.widget]).add_class("sk-view")
        atexit.register(live.close)  # a kernel that is shut down takes its controls with it
        view = {VIEW: {"version_major": 2, "version_minor": 0, "model_id": live.model_id}}
        still = {"text/html": str(frame.still(name, card(self.static_html()))), "text/plain": repr(self)}
        display(view, still, raw=True)  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def column(*children: Any) -> Any:
    """The outermost box of a live view. It carries the stylesheet."""
    styles = ui.HTML(f"<style>{stylesheet(live=True)}</style>", layout={"display": "none"})
    return ui.VBox([styles, *children]).add_class("sk-live")


def row(*children: Any) -> Any:
    return ui.HBox(children).add_class("sk-row")


def pane(height: int = 0) -> Any:
    """An area for HTML. With a height, it does not shrink below that when its contents change."""
    return ui.HTML(layout={"min_height": f"{height}px"}).add_class("sk")


def button(label: str, action: Callable[[], object], **look: str) -> Any:
    control = ui.Button(description=label, **look)
    control.on_click(lambda _: action())
    return control


def on_change(control: Any, action: Callable[[], object]) -> Any:
    control.observe(lambda _: action(), "value")
    return control


def composer(placeholder: str, send: Callable[[str], object]) -> tuple[Any, Any]:
    """A box to type in and its Send button. Enter sends too."""
    box = ui.Text(placeholder=placeholder).add_class("sk-grow").add_class("sk-composer")
    box.on_msg(lambda _box, message, _buffers: message.get("event") == "submit" and send(box.value))
    return box, button("Send", lambda: send(box.value), button_style="primary")


def offer(picker: Any, options: dict[Any, str], otherwise: Any = None) -> None:
    """Give a list or a menu new options, as {value: label}. What was chosen stays chosen if it is among them."""
    chosen = picker.value
    picker.options = [(label, value) for value, label in options.items()]
    picker.value = chosen if chosen in options else otherwise


def one_line(message: str, limit: int) -> str:
    words = " ".join(message.split())
    return words if len(words) <= limit else words[:limit] + "…"
