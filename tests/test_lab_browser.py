"""The lessons' widgets, opened with `support-kit lab`. Screenshots go to pytest's temporary folder."""

import json
import re
import subprocess

import nbformat
import pytest
from browser import TESTS, close, course_in_browser, do, drag, open_notebook, run_all

from support_kit import Thresholds

pytestmark = pytest.mark.slow

LESSONS = sorted((TESTS.parent / "notebooks").glob("*.ipynb"))
WITH_A_LAB = [path.name for path in LESSONS if "ThresholdLab(" in path.read_text(encoding="utf-8")]
NOT_THE_COMMANDS = ("04", "11", "12")  # no guards yet; a library; customers who answer
SETUP = """
from support_kit import Conversation, Desk, SupportStack, World
from support_kit.course.lessons import rough_inbox
from support_kit.progress import announce
from support_kit.widgets import *

announce("Starting")
agent, world, inbox = SupportStack().agent(), World(), rough_inbox()[:20]
traces = [agent.handle(inbox[1], World())[1].trace] * 2
Conversation(agent, world, "C-1002").say("I want to talk to a person");
"""
WIDGETS = {
    "ThresholdLab": 'ThresholdLab(agent, inbox, show=["intent"])',
    "Playground": 'Playground(agent, customer="C-1002", message="Where is order 7731?")',
    "TraceViewer": "TraceViewer(*traces)",
    "CalibrationView": "CalibrationView(agent, inbox)",
    "Labeller": 'Labeller(agent, inbox, "calibration", "labels.jsonl")',
    "DeskView": "DeskView(Desk(world))",
    "Chat": "Chat()",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def page(agent, folder):
    with course_in_browser(folder) as page:
        yield page


def tile(page, name):
    return int(page.locator(".sk-lab .sk-tile", has_text=name).locator("b").inner_text())


def slide_to(page, to):
    """Returns once the kernel has drawn the last step of the drag."""
    drag(page, page.locator(".sk-lab .widget-slider").first, to / 1.01)
    page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session.kernel.status == 'idle'")
    figure = page.locator(".sk-lab p", has_text="How sure").first.locator("b")
    figure.filter(has_text=f"{to:.2f}" if to <= 1 else "never").wait_for()


class TestLessonZero:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def running(cls, page):
        run_all(page)
        page.locator(".sk-lab .noUi-handle").wait_for()
        yield
        close(page)

    def test_it_opens_on_one_slider_and_a_dot_shows_its_message(self, page):
        assert page.locator(".sk-lab .widget-slider").count() == 1
        dot = page.locator(".sk-lab .sk-dot").first
        assert not dot.locator("foreignObject").is_visible()
        dot.locator("> :first-child").hover(force=True)
        assert re.match(r"R-\d+: \w+, 0\.\d\d \S", page.locator(".sk-dot foreignObject:visible").text_content())

    def test_no_line_of_code_is_cut_off(self, page):
        editors = page.locator(".jp-CodeCell .cm-scroller")
        cut = editors.evaluate_all("all => all.map(e => e.scrollWidth > e.clientWidth)")
        assert cut and not any(cut)

    def test_a_drag_changes_the_figures_and_lists_every_ticket_that_differs(self, page, folder):
        before = tile(page, "escalated")
        slide_to(page, 0.9)
        listed = page.locator(".sk-lab select[size] option")
        listed.nth(tile(page, "escalated") - before - 1).wait_for()
        assert listed.count() >= tile(page, "escalated") - before > 10
        page.set_viewport_size({"width": 1024, "height": 1100})
        page.locator(".sk-lab").screenshot(path=folder / "threshold-lab.png")  # the README's picture
        page.set_viewport_size({"width": 1024, "height": 768})
        listed.filter(has_text="order_status → escalate_triage").first.click()
        changed = page.locator(".sk-lab table", has_text="The decision that changed")
        assert re.search(r"intent = order_status.*✓ accepted.*< 0.90.*\? unsure", changed.inner_text(), re.DOTALL)
        trace = page.locator(".sk-lab .sk-trace")
        assert "escalate_triage" in trace.inner_text() and trace.locator(".is-tool").first.is_visible()
        trace.locator(".show-tool").uncheck()
        assert not trace.locator(".is-tool").first.is_visible()

    def test_a_typed_ticket_is_handled_and_shows_as_typed(self, page):
        message = "Order 7730 was charged twice <script>window.ran = 1</script> $x$ \\(y\\)"
        page.get_by_placeholder("Write to the store").fill(message)
        page.get_by_role("button", name="Send", exact=True).click()
        shown = page.locator("blockquote", has_text="window.ran").first
        assert shown.inner_text() == message and page.evaluate("window.ran") is None


@pytest.mark.parametrize("lesson", WITH_A_LAB)
def test_a_lessons_saved_thresholds_against_the_command_line(page, folder, lesson):
    open_notebook(page, f"notebooks/{lesson}")
    run_all(page)
    slide_to(page, 0.9)
    page.get_by_role("button", name="Save to").click()
    command = page.locator(".sk-command").inner_text()
    said = page.locator(".sk-lab p", has_text="Saved.").inner_text()
    escalated = tile(page, "escalated")
    close(page)
    moved = "unmistakable.yes" if lesson.startswith("12") else "intent"
    assert Thresholds.load(folder / "course/notebooks/my_thresholds.json").get(moved, "model") == 0.9
    if lesson.startswith(NOT_THE_COMMANDS):
        assert "not the command line's" in said and "--thresholds" not in command
    else:
        run = subprocess.run(f"{command} --json", shell=True, cwd=folder, capture_output=True, text=True, check=True)
        assert sum(bool(json.loads(line)["queue"]) for line in run.stdout.splitlines()) == escalated > 0


class TestEveryWidget:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def running(cls, page, folder):
        cells = [nbformat.v4.new_code_cell(source) for source in (SETUP, *WIDGETS.values())]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "course/all.ipynb")
        open_notebook(page, "all.ipynb")
        run_all(page)

    def expect(self, page, live, still):
        from playwright.sync_api import expect

        for selector, count in ((".sk-live", live), (".sk-still", still)):
            expect(page.locator(f"{selector}:visible")).to_have_count(count, timeout=60_000)
        shown = page.locator(".jp-Notebook:visible").inner_text()
        assert shown.count("run the cells above and then this one") == still
        assert "Error displaying widget" not in shown and "Loading widget" not in shown

    def test_each_fits_a_projector_in_both_themes(self, page, folder):
        self.expect(page, live=len(WIDGETS), still=0)
        for theme in ("Dark", "Light"):
            do(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
            page.locator(f'body[data-jp-theme-name="JupyterLab {theme}"]').wait_for(state="attached")
            page.locator("#jupyterlab-splash").wait_for(state="detached")
            for name, view in zip(WIDGETS, page.locator(".sk-live").all(), strict=True):
                view.evaluate("element => element.scrollIntoView()")
                page.screenshot(path=folder / f"{name}-{theme}.png")
                too_wide = """view => [view.parentNode, ...view.querySelectorAll('.widget-box, .widget-html')]
                    .filter(each => each.scrollWidth > each.clientWidth + 4).map(each => each.innerText.slice(0, 60))"""
                assert (name, view.evaluate(too_wide)) == (name, [])

    def test_after_a_restart_each_shows_its_still_picture(self, page, folder):
        page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
        self.expect(page, live=0, still=len(WIDGETS))
        run_all(page)
        self.expect(page, live=len(WIDGETS), still=0)

    def test_reopened_with_a_new_kernel_each_shows_its_still_picture(self, page, folder):
        close(page)
        open_notebook(page, "all.ipynb")
        page.get_by_text("Error displaying widget").first.wait_for(state="attached")
        self.expect(page, live=0, still=len(WIDGETS))
        page.locator(".sk-still").first.evaluate("element => element.scrollIntoView()")
        page.screenshot(path=folder / "reopened.png")
        run_all(page)
        self.expect(page, live=len(WIDGETS), still=0)
