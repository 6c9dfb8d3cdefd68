"""The labeller in a real JupyterLab in Chromium, at a projector's size. Screenshots go to pytest's temporary folder."""

import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from servers import free_port, serving

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parent
NOTEBOOK = """
from scripted import ticket, told
from support_kit import Ticket
from support_kit.widgets import Labeller

message = "Order 7730, not 7731, was charged twice <script>window.ran = 1</script> $x$. "
tickets = [Ticket(**ticket(f"Ticket {n}. " + message * (1 + 12 * (n % 2)))) for n in range(4)]
many = {f"card_payment_topic_{n}": f"a fee of $5 or $10 on <b>card</b> number {n}" for n in range(70)}
---
from support_kit import Question
order = Question(name="order", kind="extract", prompt="Which order?", pattern="[0-9]{4}")
agent = told().replacing(questions=[*told().questions[:-1], order])
few = Labeller(agent, tickets, "training", "labels/few.jsonl", questions=["intent", "injection", "order"])
few
---
Labeller(told(), tickets, "training", "labels/many.jsonl", many)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("labeller")


@pytest.fixture(scope="module")
def page(folder):
    playwright = pytest.importorskip("playwright.sync_api", reason='needs pip install ".[dev]"')
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    cells = [nbformat.v4.new_code_cell(source.strip()) for source in NOTEBOOK.split("---")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "label.ipynb")
    port = free_port()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--expose-app-in-browser"]
    env = os.environ | {
        "JUPYTER_TOKEN": "test",
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(TESTS.parent), str(TESTS)]),
    }
    with serving(command, port, folder / "log", env=env, cwd=folder), playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1024, "height": 768})
        page.set_default_timeout(60_000)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/label.ipynb?token=test")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        page.locator(".sk-answers").nth(1).wait_for(state="attached")
        assert page.locator("#filebrowser").is_visible()
        yield page
        browser.close()


def shown(page, file):
    widget = page.locator(".sk-live", has_text=file)
    widget.evaluate("element => element.scrollIntoView({block: 'center'})")
    return widget


def saved(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def pause(page):
    page.wait_for_timeout(1000)  # as a reader would, so that the next click is not half of a double click


def test_a_double_click_gives_one_answer_and_the_height_holds(page, folder):
    widget = shown(page, "few.jsonl")
    height = widget.bounding_box()["height"]
    assert height < 540
    for name, value in [("injection", "refund_duplicate_charge"), ("order", "Yes"), ("intent", "7730")]:
        page.screenshot(path=folder / f"before-{name}.png")
        widget.get_by_role("button", name=value).first.dblclick(delay=60)
        widget.get_by_text(f"({name}, ").wait_for()
        pause(page)
        assert widget.get_by_text(f"({name}, ").is_visible() and widget.bounding_box()["height"] == height
    (row,) = saved(folder / "labels/few.jsonl")
    assert list(row.values())[1:] == ["refund_duplicate_charge", True, "7730"]
    assert "<script>window.ran = 1</script> $x$" in widget.inner_text() and page.evaluate("window.ran") is None


def test_one_of_77_intents_is_found_and_a_double_click_labels_one_ticket(page, folder):
    widget = shown(page, "many.jsonl")
    height, answers = widget.bounding_box()["height"], widget.locator(".sk-answers")
    assert answers.locator("button").count() == 77 and answers.evaluate("e => e.scrollWidth <= e.clientWidth")
    widget.get_by_placeholder("Search 77 labels").fill("number 42")
    answers.locator("button").nth(1).wait_for(state="detached")
    assert "$5 or $10 on <b>card</b> number 42" in answers.inner_text() and widget.bounding_box()["height"] == height
    answers.locator("button").dblclick(delay=60)
    widget.get_by_text("1 saved").wait_for()
    pause(page)
    assert [row["intent"] for row in saved(folder / "labels/many.jsonl")] == ["card_payment_topic_42"]


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_controls_are_in_sight_in_both_themes(page, folder, theme):
    page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", f"JupyterLab {theme}")
    page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    for name in ("few", "many"):
        undo = shown(page, f"{name}.jsonl").get_by_role("button", name="Undo")
        page.screenshot(path=folder / f"{name}-{theme}.png")
        assert 0 < undo.bounding_box()["y"] < 720
