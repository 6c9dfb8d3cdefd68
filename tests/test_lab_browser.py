"""`support-kit lab`, in a real JupyterLab in Chromium."""

import os
import re
import shutil
import sys

import pytest
from servers import free_port, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def page(agent, tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api", reason='needs pip install ".[dev]"')
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    folder, port = tmp_path_factory.mktemp("lab"), free_port()
    command = [sys.executable, "-m", "support_kit", "lab", folder / "course", "--no-browser", "--port", str(port)]
    settings = {"JUPYTER_TOKEN": "test", "JUPYTER_CONFIG_DIR": str(folder / "config")}
    with serving(command, port, folder / "log", env=os.environ | settings), playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 6000})
        page.set_default_timeout(120_000)
        page.goto(f"http://127.0.0.1:{port}/?token=test")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        page.locator(".noUi-handle").first.wait_for()
        yield page
        browser.close()


def test_a_slider_changes_the_numbers_and_a_changed_ticket_opens_its_trace(page):
    escalated = page.locator(".sk-tile", has_text="escalated").locator("b")
    before = int(escalated.inner_text())
    handle = page.locator(".widget-slider", has_text="intent").locator(".noUi-handle")
    handle.hover()
    page.mouse.down()
    page.mouse.move(1200, handle.bounding_box()["y"])
    page.mouse.up()
    page.locator(".sk-tile", has_text=re.compile(r"handled\d\d?-")).wait_for()
    assert int(escalated.inner_text()) > before
    page.locator("option", has_text="T-001").click()
    trace = page.locator(".sk-trace", has_text="never accepted")
    assert "escalate_triage" in trace.inner_text() and trace.locator(".is-tool").is_visible()
    trace.locator(".show-tool").uncheck()
    assert not trace.locator(".is-tool").is_visible()


def test_a_typed_ticket_is_handled_and_shows_as_typed(page):
    message = "Order 7730 was charged twice <script>window.ran = 1</script> $x$ \\(y\\)"
    page.get_by_placeholder("Write to the store").fill(message)
    page.get_by_role("button", name="Send", exact=True).click()
    shown = page.locator("blockquote", has_text="window.ran").first
    assert shown.inner_text() == message and page.evaluate("window.ran") is None
    assert page.locator(".sk", has_text="You wrote").get_by_text("Action:").is_visible()
