"""The course site, built with warnings as errors and opened from disk. For the screenshots, give a --basetemp."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from browser import PHONE, PROJECTOR, chromium
from bs4 import BeautifulSoup

from support_kit.course.lessons import rough_inbox
from support_kit.evaluate import Prices, evaluate
from support_kit.widgets import ThresholdLab

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason='needs pip install ".[site]"')
    out = tmp_path_factory.mktemp("site")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    built = subprocess.run(["bash", ROOT / ".ci/site", out], env=os.environ | {"PATH": path}, capture_output=True)
    assert built.returncode == 0, built.stderr.decode()
    return out


@pytest.fixture
def page():
    """Whatever a test does, no request leaves the disk and no script fails."""
    faults = []
    with chromium() as page:
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))
        page.on("pageerror", faults.append)
        yield page
    assert faults == []


def drag(page, lab, to):
    slider = lab.get_by_role("slider")
    slider.evaluate("element => element.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, thumb = slider.bounding_box(), 16

    def place(value):
        return box["x"] + thumb / 2 + (box["width"] - thumb) * value / 1.01, box["y"] + box["height"] / 2

    page.mouse.move(*place(float(slider.input_value())))
    page.mouse.down()
    page.mouse.move(*place(to), steps=20)
    page.mouse.up()


def tiles(lab):
    return {
        tile.locator("small").first.inner_text(): tile.locator("b").inner_text()
        for tile in lab.locator(".sk-tile").all()
    }


def test_a_drag_and_a_price_give_the_figures_of_a_real_run(site, page, agent):
    page.goto((site / "index.html").as_uri())
    lab, inbox, prices = page.locator(".site-lab"), rough_inbox(), Prices(wrong_action=50)
    at_first = lab.inner_text()
    drag(page, lab, 0.4)
    lab.get_by_label("wrong action").fill("50")

    start = evaluate(agent, inbox)
    real = evaluate(agent.with_thresholds(agent.engine.thresholds.set("intent", "model", 0.4)), inbox)
    shown = tiles(lab)
    assert (shown["to a person"], shown["wrong actions"]) == (str(real.counts["escalated"]), str(real.counts["wrong"]))
    assert shown["cost per 1,000"] == f"{real.cost(prices):,.0f}"
    changed = list(real.frame.index[real.frame.dialogue != start.frame.dialogue])
    assert re.findall(r"R-\d+", lab.locator(".site-changed").inner_text()) == changed != []
    assert f"at {ThresholdLab(agent, inbox, prices=prices).cheapest():.2f}" in lab.get_by_text("Cheapest").inner_text()

    lab.locator(".sk-dot > :first-child").first.hover(force=True)
    assert re.match(r"\w+, 0\.\d\d R-\d+: \S", lab.locator("foreignObject:visible").text_content())
    lab.get_by_role("button", name="Reset").click()
    lab.locator(".site-changed:empty").wait_for()
    assert lab.inner_text() == at_first


def test_each_lab_in_a_lesson_starts_at_its_saved_cost_and_moves(site, page):
    lessons = 0
    for lesson in sorted(ROOT.glob("notebooks/*.ipynb")):
        outputs = [
            output.get("data", {}) for cell in nbformat.read(lesson, 4).cells for output in cell.get("outputs", ())
        ]
        saved = [each["text/html"] for each in outputs if each.get("text/plain", "").startswith("<ThresholdLab")]
        page.goto((site / "notebooks" / f"{lesson.stem}.html").as_uri())
        for html, lab in zip(saved, page.locator(".site-lab").all(), strict=True):
            before = tiles(lab)
            assert before["cost per 1,000"] == BeautifulSoup(html, "html.parser").select(".sk-tile b")[-1].text
            drag(page, lab, 1.01)
            assert tiles(lab) != before
        lessons += bool(saved)
    assert lessons >= 2


def test_every_page_loads_from_disk_and_fits_a_phone(site, page):
    page.set_viewport_size(PHONE)
    for source in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("exercises/*.ipynb"), *ROOT.glob("docs/*.md")]:
        page.goto((site / source.relative_to(ROOT).with_suffix(".html")).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], source.name


def test_it_holds_no_solution(site):
    solutions = {path.read_bytes() for path in ROOT.glob("exercises/solutions/*.ipynb")}
    assert solutions and not solutions & {path.read_bytes() for path in site.rglob("*.ipynb*")}
    assert not list(site.rglob("solutions"))


def test_search_finds_a_lesson(site, page):
    page.goto((site / "search.html").as_uri() + "?q=calibration")
    page.locator('#search-results a[href^="notebooks/05_"]').first.wait_for()


def test_the_lab_follows_the_theme(site, page):
    colours = set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        for size in (PHONE, PROJECTOR):
            page.set_viewport_size(size)
            for name in ("notebooks/04_the_cascade", "docs/conversations", "index"):
                page.goto((site / f"{name}.html").as_uri())
                page.screenshot(path=site.parent / f"{Path(name).name}-{theme}-{size['width']}.png")
        colours.add(page.locator(".site-lab").evaluate("lab => getComputedStyle(lab).color"))
    assert len(colours) == 2
