"""A real JupyterLab in Chromium, at a projector's size with the file browser open."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from servers import free_port, serving

TESTS = Path(__file__).parent


@contextmanager
def course_in_browser(folder):
    """Yields a page that shows what `support-kit lab` opens on. The course is in `folder / "course"`."""
    playwright = pytest.importorskip("playwright.sync_api", reason='needs pip install ".[dev]"')
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    port, config = free_port(), folder / "config"
    # JupyterLab would otherwise keep the cells that are out of sight out of the page.
    (settings := config / "lab/user-settings/@jupyterlab/notebook-extension").mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    (settings := settings.with_name("apputils-extension")).mkdir()
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    (config / "jupyter_lab_config.py").write_text("c.LabApp.expose_app_in_browser = True")
    command = [sys.executable, "-m", "support_kit", "lab", folder / "course", "--no-browser", "--port", str(port)]
    env = os.environ | {"JUPYTER_TOKEN": "test", "JUPYTER_CONFIG_DIR": str(config), "PYTHONPATH": str(TESTS.parent)}
    env["JUPYTER_DATA_DIR"] = str(folder / "data")
    with serving(command, port, folder / "log", env=env), playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1024, "height": 768})
        page.set_default_timeout(300_000)
        page.goto(f"http://127.0.0.1:{port}/?token=test")
        page.get_by_text("| Idle").wait_for()
        assert page.locator("#filebrowser").is_visible()
        yield page
        browser.close()


def do(page, command, **arguments):
    page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [command, arguments])


def close(page):
    """Saves the notebook, ends its kernel and closes it."""
    do(page, "docmanager:save")
    page.evaluate("async () => { await jupyterapp.serviceManager.sessions.shutdownAll() }")
    page.evaluate("() => jupyterapp.shell.currentWidget.dispose()")


def open_notebook(page, path):
    do(page, "docmanager:open", path=path)
    page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext?.session?.kernel?.status == 'idle'")


def run_all(page):
    do(page, "notebook:run-all-cells")
    assert page.locator('[data-mime-type="application/vnd.jupyter.stderr"]', has_text="Traceback").count() == 0


def drag(page, slider, to):
    """With the mouse, in small steps, to a share of the slider's length."""
    handle = slider.locator(".noUi-handle")
    handle.evaluate("element => element.scrollIntoView({block: 'center'})")
    handle.hover()
    rail = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(rail["x"] + to * rail["width"], rail["y"], steps=25)
    page.mouse.up()
