"""Progress bars and notices. In a notebook they vanish when the cell ends, so they are no part of its output."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 1.5  # seconds before a bar appears


def progress(items: Iterable[T], label: str | None, total: int | None = None) -> Iterator[T]:
    """The items, behind a bar if they turn out to take a while. Work with no label has none."""
    rest, due = iter(items), time.monotonic() + PATIENCE
    for done, item in enumerate(rest, start=1):
        yield item
        if label and time.monotonic() > due:
            from tqdm.auto import tqdm

            total = len(items) if isinstance(items, Sized) else total
            if _in_notebook():
                bar = tqdm(rest, label, total, leave=False, initial=done, unit="", display=False)
                _show(bar.container)
            else:
                bar = tqdm(rest, label, total, leave=False, initial=done, unit="", disable=None)  # in a terminal only
            yield from bar


def announce(news: str) -> None:
    if _in_notebook():
        from ipywidgets import Label

        _show(Label(news))
    else:
        print(news, file=sys.stderr, flush=True)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _show(widget: Any) -> None:
    ipython, view = sys.modules["IPython"], {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    shown = ipython.display.display({"application/vnd.jupyter.widget-view+json": view}, raw=True, display_id=True)

    def clear(_result: object) -> None:
        ipython.get_ipython().events.unregister("post_run_cell", clear)
        shown.update({}, raw=True)

    ipython.get_ipython().events.register("post_run_cell", clear)
