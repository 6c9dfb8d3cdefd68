"""A real JupyterLab in Chromium, at a projector's size with the file browser open."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from servers import free_port, serving

TESTS = Path(__file__).parent
PROJECTOR, PHONE = {"width": 1024, "height": 768}, {"width": 390, "height": 844}


@contextmanager
def chromium(viewport=PROJECTOR):
    """Yields an empty page."""
    playwright = pytest.importorskip("playwright.sync_api", reason='needs pip install ".[dev]"')
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        page = browser.new_page(viewport=viewport)
        page.set_default_timeout(180_000)
        yield page
        browser.close()


@contextmanager
def course_in_browser(folder):
    """Yields a page that shows what `support-kit lab` opens on. The course is in `folder / "course"`."""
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
    with chromium() as page, serving(command, port, folder / "log", env=env):
        page.goto(f"http://127.0.0.1:{port}/?token=test")
        page.get_by_text("| Idle").wait_for()
        assert page.locator("#filebrowser").is_visible()
        yield page


def do(page, command, **arguments):
    page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [command, arguments])


def close(page):
    """Saves the notebook, ends its kernel and closes it."""
    do(page, "docmanager:save")
    page.evaluate("async () => { await jupyterapp.serviceManager.sessions.shutdownAll() }")
    page.evaluate("() => jupyterapp.shell.currentWidget.dispose()")


def write_notebook(path, sources):
    cells = [nbformat.v4.new_code_cell(source.strip()) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


def open_notebook(page, path):
    do(page, "docmanager:open", path=path)
    wait_until_idle(page)


def wait_until_idle(page):
    page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext?.session?.kernel?.status == 'idle'")


def run_all(page):
    do(page, "notebook:run-all-cells")
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]', has_text="Traceback")
    assert errors.all_inner_texts() == []


def set_theme(page, theme):
    do(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
    page.locator(f'body[data-jp-theme-name="JupyterLab {theme}"]').wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def drag(page, slider, to):
    """With the mouse, in small steps, to a share of the slider's length."""
    handle = slider.locator(".noUi-handle")
    handle.evaluate("element => element.scrollIntoView({block: 'center'})")
    handle.hover()
    rail = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(rail["x"] + to * rail["width"], rail["y"], steps=25)
    page.mouse.up()
