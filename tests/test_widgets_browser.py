"""Every widget in a real JupyterLab. To look at the screenshots, give pytest a --basetemp."""

import json
import re

import pytest
from browser import (
    PHONE,
    PROJECTOR,
    close,
    course_in_browser,
    do,
    drag,
    open_notebook,
    run_all,
    set_theme,
    wait_until_idle,
    write_notebook,
)

from support_kit import Thresholds
from support_kit.base import SCENARIOS
from support_kit.evaluate import evaluate
from support_kit.text.ticket_files import load_tickets

pytestmark = pytest.mark.slow

INBOX = load_tickets(SCENARIOS / "rough_inbox.jsonl")[:40]
TYPED = "A person, please <script>window.ran = 1</script> $5 or $6 \\(y\\)"
SETUP = f"""
from support_kit import Conversation, Desk, SupportStack, Thresholds, Ticket, World
from support_kit.base import SCENARIOS
from support_kit.evaluate import evaluate
from support_kit.text.ticket_files import load_tickets
from support_kit.widgets import *

agent, inbox = SupportStack().agent(), load_tickets(SCENARIOS / "rough_inbox.jsonl")[:40]
strict = agent.with_thresholds(Thresholds().set("intent", "model", None))
many = {{f"card_topic_{{n}}": f"a fee of $5 or $10 on <b>card</b> number {{n}}" for n in range(70)}}
Ticket(message={TYPED!r})
"""
WIDGETS = {
    "ThresholdLab": 'ThresholdLab(agent, inbox, show=["intent"])',
    "Playground": 'chat = Playground(agent, customer="C-1002")\nchat',
    "DeskView": 'DeskView(chat, by="Ada")',
    "TraceViewer": "TraceViewer(evaluate(agent, inbox[:9]), evaluate(strict, inbox[:9]))",
    "CalibrationView": "CalibrationView(agent, inbox)",
    "Labeller": 'Labeller(agent, inbox, "calibration", "labels.jsonl", many)',
    "Chat": "Chat()",
}
TOO_WIDE = """view => [view.parentNode, ...view.querySelectorAll('.widget-box, .widget-html:not(:has(table))')]
    .filter(each => each.scrollWidth > each.clientWidth + 12).map(each => each.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("widgets")


@pytest.fixture(scope="module")
def page(agent, folder):
    with course_in_browser(folder) as page:
        page.locator(".sk style").first.wait_for(state="attached")  # a lesson that has not been run keeps its styles
        close(page)
        write_notebook(folder / "course/all.ipynb", [SETUP, *WIDGETS.values()])
        open_notebook(page, "all.ipynb")
        run_all(page)
        expect_only(page, ".sk-live")
        yield page


def view(page, name):
    widget = page.locator(".sk-live").nth(list(WIDGETS).index(name))
    widget.evaluate("element => element.scrollIntoView()")
    return widget


def expect_only(page, kind):
    from playwright.sync_api import expect

    for each in (".sk-live", ".sk-still"):
        expect(page.locator(f"{each}:visible")).to_have_count(len(WIDGETS) if each == kind else 0, timeout=60_000)
    shown = page.locator(".jp-Notebook:visible").inner_text()
    assert "Error displaying widget" not in shown and "Loading widget" not in shown


def test_a_card_shows_dollars_and_tags_as_typed(page):
    assert page.locator(".jp-Notebook:visible blockquote").first.inner_text() == TYPED


def test_a_dot_shows_its_message_and_a_drag_gives_the_figures_of_a_real_run(page, agent, folder):
    lab = view(page, "ThresholdLab")
    height = lab.bounding_box()["height"]
    lab.locator(".sk-dot > :first-child").first.hover(force=True)
    assert re.match(r"\w+, 0\.\d\d R-\d+: \S", lab.locator("foreignObject:visible").text_content())
    drag(page, lab.locator(".widget-slider"), 0.99 / 1.01)
    lab.locator(".sk-title > b", has_text="0.99").wait_for()
    wait_until_idle(page)
    real = evaluate(agent.with_thresholds(Thresholds().set("intent", "model", 0.99)), INBOX)
    lab.locator(".sk-tile", has_text="cost per 1,000").get_by_text(f"{real.cost():,.0f}", exact=True).wait_for()
    assert lab.bounding_box()["height"] == height
    lab.locator(".sk-changed button").first.click()
    lab.locator(".sk-few .sk-differs", has_text="unsure").wait_for()
    assert not lab.get_by_text("customer is known? yes", exact=True).last.is_visible()
    lab.get_by_text(re.compile(r"All \d+ lines")).last.click()
    lab.get_by_text("customer is known? yes", exact=True).last.wait_for(timeout=10_000)
    lab.locator(".sk-changed").evaluate("element => element.scrollIntoView()")
    page.screenshot(path=folder / "changed.png")
    lab.get_by_role("button", name="Save these").click()
    lab.get_by_text("Saved as").wait_for()
    assert Thresholds.load(folder / "course/my_thresholds_1.json").get("intent", "model") == 0.99


def test_enter_sends_a_button_answers_and_the_desk_and_the_chat_follow_each_other(page):
    chat, desk = view(page, "Playground"), page.locator(".sk-live").nth(2)
    height, box = chat.bounding_box()["height"], chat.get_by_placeholder("Write to Cobalt Market")
    box.fill("Cancel my membership")
    box.press("Enter")
    chat.get_by_role("button", name="Yes").dblclick()
    chat.get_by_text("subscription_cancelled").wait_for()
    box.fill(TYPED)
    box.press("Enter")
    desk.get_by_text("1 waiting").wait_for()
    assert chat.locator(".sk-mine > span").all_inner_texts() == ["Cancel my membership", "Yes", TYPED]
    desk.get_by_placeholder("A note for the customer").fill("Ada will ring you.")
    desk.get_by_role("button", name="Close").click()
    chat.get_by_text("Ada will ring you.").wait_for()
    assert page.evaluate("window.ran") is None and chat.bounding_box()["height"] == height


def test_one_of_77_intents_is_found_and_a_double_click_labels_one_ticket(page, folder):
    labeller = view(page, "Labeller")
    height, answers = labeller.bounding_box()["height"], labeller.locator(".sk-answers button")
    labeller.get_by_placeholder("Search 77 labels").fill("number 42")
    answers.nth(1).wait_for(state="detached")
    answers.dblclick(delay=60)
    labeller.get_by_text("1 saved").wait_for()
    wait_until_idle(page)
    rows = (folder / "course/labels.jsonl").read_text().splitlines()
    assert [json.loads(row)["intent"] for row in rows] == ["card_topic_42"]
    assert labeller.bounding_box()["height"] == height


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_each_fits_a_projector_and_a_phone(page, folder, theme):
    set_theme(page, theme)
    for size in (PROJECTOR, PHONE):
        page.set_viewport_size(size)
        for name in WIDGETS:
            widget = view(page, name)
            page.screenshot(path=folder / f"{name}-{theme}-{size['width']}.png")
            assert (name, widget.evaluate(TOO_WIDE)) == (name, [])
        do(page, "application:toggle-left-area")  # a phone has no room for the file browser
    page.set_viewport_size(PROJECTOR)


def test_with_no_kernel_behind_it_each_is_a_still_picture(page, folder):
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    expect_only(page, ".sk-still")
    run_all(page)
    expect_only(page, ".sk-live")
    do(page, "docmanager:save")
    do(page, "notebook:shutdown-kernel")
    expect_only(page, ".sk-still")
    close(page)
    open_notebook(page, "all.ipynb")
    page.get_by_text("Error displaying widget").first.wait_for(state="attached")
    expect_only(page, ".sk-still")
    page.locator(".sk-still").first.evaluate("element => element.scrollIntoView()")
    page.screenshot(path=folder / "reopened.png")
