"""What all the widgets share: a live view for a running notebook, and a still picture for any other."""

import atexit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import ipywidgets as ui
from IPython.display import display

from support_kit.base import BadInput
from support_kit.display import card, draw, macros, stylesheet

VIEW = "application/vnd.jupyter.widget-view+json"
STILL = "<small><i>A still picture. For the controls, run the notebook down to this cell.</i></small>"


class Panel:
    """Controls around a `view`, which is drawn from the template that is named after the class."""

    widget: Any  # all of it, live

    def __init__(self, height: int = 0) -> None:
        self.view, self.status = pane(height), pane().add_class("sk-status")

    def refresh(self) -> None:
        raise NotImplementedError

    def show(self, **values: object) -> None:
        self.view.value, self.status.value = draw(self, **values), ""

    def tell(self, words: str, failed: bool = False) -> None:
        self.status.value = macros("parts.html").note(words, failed)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Draw again after the block. An error in a click would go unseen, so it is told in the `status`."""
        try:
            yield
        except BadInput as error:
            self.refresh()
            self.tell(str(error), failed=True)
        else:
            self.refresh()

    def static_html(self) -> str:
        return str(self.view.value)

    def _ipython_display_(self) -> None:
        """Two outputs, since a front end draws only one form of each. The live one hides the still one."""
        name = f"sk-{uuid4().hex}"
        live = ui.VBox([_style(f".{name} {{ display: none }}"), self.widget]).add_class("sk-view")
        atexit.register(live.close)  # a kernel that is shut down takes its controls with it
        view = {VIEW: {"version_major": 2, "version_minor": 0, "model_id": live.model_id}}
        still = f'<div class="sk-still {name}">{STILL}{card(self.static_html())}</div>'
        display(view, {"text/html": still, "text/plain": repr(self)}, raw=True)  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def _style(css: str) -> Any:
    return ui.HTML(f"<style>{css}</style>", layout={"display": "none"})


def column(*children: Any) -> Any:
    """The outermost box of a live view. It carries the stylesheet."""
    return ui.VBox([_style(stylesheet(live=True)), *children]).add_class("sk-live")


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


def offer(picker: Any, options: dict[Any, str], otherwise: Any = None) -> None:
    """Give a list or a menu new options, as {value: label}. What was chosen stays chosen if it is among them."""
    chosen = picker.value
    picker.options = [(label, value) for value, label in options.items()]
    picker.value = chosen if chosen in options else otherwise


def one_line(message: str, limit: int) -> str:
    words = " ".join(message.split())
    return words if len(words) <= limit else words[:limit] + "…"
