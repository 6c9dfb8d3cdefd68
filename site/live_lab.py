"""The threshold lab with no kernel.

The build moves a real lab's slider to each of its stops, and keeps what the lab shows there. On the page, `lab.js`
puts up the right frame and applies the reader's prices.
"""

import sys
from copy import deepcopy
from pathlib import Path

import nbformat
from jinja2 import Environment, FileSystemLoader
from nbclient import NotebookClient

from support_kit import SupportStack
from support_kit.course.lessons import rough_inbox
from support_kit.display import card
from support_kit.evaluate.what_if import STOPS
from support_kit.widgets import ThresholdLab, threshold_lab
from support_kit.widgets.trade import position

threshold_lab.PAGE = sys.maxsize  # a film lists every changed ticket
HERE = Path(__file__).parent
PAGE = Environment(loader=FileSystemLoader(HERE), autoescape=True).get_template("lab.html")
SHOW_LABS_AS_FILMS = f"""
import sys
sys.path.append({str(HERE)!r})
import IPython.display, live_lab
live_lab.ThresholdLab._ipython_display_ = lambda lab: IPython.display.display(live_lab.as_output(lab), raw=True)
"""


def film(lab):
    """A reel for each slider that the lab opens with, in each mode. The other sliders stay where they start."""
    reels = []
    for mode in lab.mode.options:
        lab.mode.value = mode
        for slot in lab.shown:
            name = f"{mode}: {slot.question} ({slot.provider})"
            reels.append({"name": name, **_reel(lab, slot)})
    lab.mode.index = 0
    return card(PAGE.render(reels=reels, prices=lab.prices) if reels else lab.static_html())


def _reel(lab, slot):
    slider, known = lab.sliders[slot[:2]], {}
    start, panes = slider.value, {"title": lab.titles[slot[:2]], "cut": lab.cut, "figures": lab.view}

    def numbered(lines):
        """Frames share most of their lines, so each line is kept once."""
        return [known.setdefault(line, len(known)) for line in lines]

    def frame(at):
        slider.value = at
        shown = {name: numbered(pane.value.splitlines()) for name, pane in panes.items()}
        return {"at": at, "counts": lab.counts, "panes": shown, "changed": numbered(dict(lab.changed.options))}

    frame(position(None))  # wherever the slider starts, it is in hand by the first frame
    frames = [frame(position(stop)) for stop in STOPS]
    return {"frames": frames, "start": frame(start), "dots": lab.dots.value, "lines": list(known)}


def as_output(lab):
    return {"text/html": film(lab), "text/plain": repr(lab)}


def first_page_lab():
    return film(ThresholdLab(SupportStack().agent(), rough_inbox(), show="intent"))


def make_labs_live(notebook, folder):
    """Runs a lesson as far as its last lab, so that each film is of the lesson's own agent and tickets."""
    places = [place for place, cell in enumerate(notebook.cells) if any(map(_is_lab, cell.get("outputs", ())))]
    if not places:
        return
    run = deepcopy(notebook)
    run.cells = [nbformat.v4.new_code_cell(SHOW_LABS_AS_FILMS), *run.cells[: places[-1] + 1]]
    NotebookClient(run, resources={"metadata": {"path": folder}}, extra_arguments=["--log-level=ERROR"]).execute()
    for place in places:
        notebook.cells[place].outputs = run.cells[place + 1].outputs


def _is_lab(output):
    return output.get("data", {}).get("text/plain", "").startswith("<ThresholdLab")
