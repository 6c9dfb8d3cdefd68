"""Progress bars: on standard error in a terminal; in a notebook as widgets, which are no part of a cell's result."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

PATIENCE = 1.5  # seconds before a bar appears


def progress(items: Iterable[T], label: str | None, total: int | None = None) -> Iterator[T]:
    """The items, behind a bar if they turn out to take a while. Work with no label, or in the background, has none."""
    if not label or threading.current_thread() is not threading.main_thread():
        yield from items
    elif _in_notebook():
        yield from _behind_a_widget(items, label, len(items) if isinstance(items, Sized) else total or 1)
    else:
        every = 0.1 if sys.stderr.isatty() else 10
        yield from tqdm(items, label, total, leave=False, delay=PATIENCE, mininterval=every, unit="")


def announce(news: str) -> None:
    if _in_notebook():
        import ipywidgets

        _show(ipywidgets.Label(news))
    else:
        print(news, file=sys.stderr, flush=True)


def _behind_a_widget(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    import ipywidgets

    bar, due = None, time.monotonic() + PATIENCE
    for done, item in enumerate(items):
        if time.monotonic() > due:
            if bar is None:
                look = {"style": {"description_width": "initial"}, "layout": {"width": "480px"}}
                _show(bar := ipywidgets.IntProgress(max=total, description=label, **look))
            bar.value, due = done, time.monotonic() + 0.2
        yield item
    if bar is not None:
        bar.layout.display = "none"


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _show(widget: Any) -> None:
    """Until the cell ends. Saved with a notebook, it would be an error message when that is opened again."""
    ipython, view = sys.modules["IPython"], {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    shown = ipython.display.display({"application/vnd.jupyter.widget-view+json": view}, raw=True, display_id=True)

    def clear(_result: object) -> None:
        ipython.get_ipython().events.unregister("post_run_cell", clear)
        shown.update({}, raw=True)

    ipython.get_ipython().events.register("post_run_cell", clear)
