"""`support-kit play`, in a real browser. To look at the screenshots, give pytest a --basetemp."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection

import psutil
import pytest
from browser import PHONE, chromium
from servers import free_port, serving

pytestmark = pytest.mark.slow

REPLIES = [
    "I'm really sorry that your parcel is late. How annoying for you!",
    "What's the order number?",
    "Thanks. Let me see what the carrier says.",
    "I'll send you a <b>new one</b> by express today.",
]


@pytest.fixture
def page():
    with chromium(PHONE) as page:
        yield page


@contextmanager
def playing(folder, *flags, first="pass"):
    """The port, and a function that lists the kernels' processes."""
    port, code = free_port(), f"{first}; from support_kit.cli import main; main()"
    command = [sys.executable, "-c", code, "play", "--no-browser", "--port", str(port), *flags]
    with serving(command, port, folder / "server.log", cwd=folder) as server:
        yield port, psutil.Process(server.pid).children


def get(port, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=180)
    connection.request("GET", "/", headers=headers)
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def wait_until_none(kernels):
    deadline = time.monotonic() + 60
    while kernels():
        assert time.monotonic() < deadline, kernels()
        time.sleep(0.2)


def in_view(locator):
    """Whole, on the first screen, and cut off by no box around it."""
    ratio = "e => new Promise(done => new IntersectionObserver(([seen]) => done(seen.intersectionRatio)).observe(e))"
    return locator.evaluate(ratio) > 0.99


def test_a_whole_episode_the_chat_and_the_lab_on_a_phone(page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with playing(tmp_path) as (port, _):
        page.goto(f"http://127.0.0.1:{port}/")
        box, send = page.get_by_placeholder("Your reply to the customer"), page.get_by_role("button", name="Send")
        box.fill("Lovely weather.")
        send.click()
        page.get_by_text("Show a good reply").wait_for()
        assert not page.get_by_text("I understand how frustrating it is").is_visible()
        page.get_by_text("Show a good reply").click()
        page.get_by_text("I understand how frustrating it is").wait_for()
        page.screenshot(path=tmp_path / "wrong_reply.png")
        page.get_by_role("button", name="Start again").click()
        page.get_by_text("Show a good reply").wait_for(state="detached")
        for done, reply in enumerate(REPLIES, start=1):
            box.fill(reply)
            if done % 2:
                box.press("Enter")
            else:
                send.click()
            page.get_by_text(f"{done} of 4 done").wait_for()
            assert all(map(in_view, [*page.locator(".sk-tile").all(), *page.get_by_role("button").all()]))
        page.get_by_text("The episode is over, with a total of 4.80").wait_for()
        assert REPLIES[-1] in page.get_by_role("log").inner_text()
        page.screenshot(path=tmp_path / "simulator.png")

        page.get_by_role("tab", name="Agent's chat").click()
        page.get_by_placeholder("Write to Cobalt Market").fill("Where is order 5120?")
        assert in_view(send)
        send.click()
        page.get_by_text("JD0237135715").first.wait_for()
        page.screenshot(path=tmp_path / "chat.png")

        page.get_by_role("tab", name="Lab").click()
        page.locator(".sk-tile", has_text="cost per 1,000").wait_for()
        page.screenshot(path=tmp_path / "lab.png")
        assert all(map(in_view, page.locator(".sk-tile:visible").all()))
        for part in page.locator(".sk-lab :is(img, svg, button):visible").all():
            box = part.bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= 390
        page.get_by_role("button", name="Save these").click()
        page.get_by_text("Saved as").wait_for()
        page.screenshot(path=tmp_path / "saved.png")
        assert (tmp_path / "my_thresholds_1.json").is_file()
        assert not [url for url in requests if not url.startswith((f"http://127.0.0.1:{port}/", "data:", "blob:"))]


def test_visits_leave_no_kernel(page, tmp_path):
    with playing(tmp_path) as (port, kernels):
        for number in range(3):
            visit = page.context.browser.new_page()
            visit.goto(f"http://127.0.0.1:{port}/", timeout=180_000)
            visit.get_by_placeholder("Your reply to the customer").wait_for(timeout=180_000)
            assert kernels()
            visit.goto("about:blank")
            if number == 2:
                wait_until_none(kernels)
            visit.close()


def test_an_idle_visit_is_ended_and_told_so(page, tmp_path):
    with playing(tmp_path, "--idle-minutes", "0.2") as (port, kernels):
        page.goto(f"http://127.0.0.1:{port}/")
        assert kernels()
        page.get_by_text("This visit has ended").wait_for()
        wait_until_none(kernels)


def test_a_page_whose_server_has_stopped_says_so_and_takes_no_clicks(page, tmp_path):
    with playing(tmp_path) as (port, _):
        page.goto(f"http://127.0.0.1:{port}/")
        page.get_by_placeholder("Your reply to the customer").wait_for()
    page.get_by_text("The server has stopped").wait_for()
    page.screenshot(path=tmp_path / "stopped.png")
    assert page.locator("#rendered_cells").evaluate("element => element.inert")


def test_a_crowd_is_capped_a_vanished_visitor_is_ended_and_a_foreign_host_is_refused(tmp_path):
    hurry = "import support_kit.cli.visits as visits; visits.ABANDONED = 8"
    with playing(tmp_path, "--max-visitors", "2", first=hurry) as (port, kernels), ThreadPoolExecutor(5) as crowd:
        assert get(port, Host="shop.example")[0] == 403
        assert not kernels()
        answers = sorted(crowd.map(get, [port] * 5))
        assert [status for status, _ in answers] == [200, 200, 503, 503, 503]
        assert "All 2 places on this page are taken" in answers[-1][1]
        wait_until_none(kernels)
        assert get(port)[0] == 200
