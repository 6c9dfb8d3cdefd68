"""`support-kit play`, in a real browser."""

import shutil
import socket
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.slow

REPLIES = [
    "I'm really sorry that your parcel is late. How annoying for you!",
    "What's the order number?",
    "Thanks. Let me see what the carrier says.",
    "I'll send you a <b>new one</b> by express today.",
]


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(180_000)
        yield page
        browser.close()


@pytest.fixture
def address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "support_kit", "play", "--no-browser", "--port", str(port)]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 900  # the first start trains the models
        while "running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.terminate()
        server.wait(60)


def test_a_whole_episode_and_the_lab(page, address, tmp_path):
    page.goto(address)
    box = page.get_by_placeholder("Your reply to the customer")
    for done, reply in enumerate(REPLIES, start=1):
        box.fill(reply)
        if done % 2:
            box.press("Enter")
        else:
            page.get_by_role("button", name="Send").click()
        page.get_by_text(f"{done} of 4 done").wait_for()
    page.get_by_text("The episode is over, with a total of 4.80").wait_for()
    assert REPLIES[-1] in page.get_by_role("log").inner_text()

    page.get_by_role("button", name="Save to").click()
    page.get_by_text("Saved").wait_for()
    assert (tmp_path / "my_thresholds.json").is_file()
