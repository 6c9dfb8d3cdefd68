"""The kit as someone else gets it: a new environment, far from this checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PLAIN_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def run(*command, cwd, **settings):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=os.environ | settings, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]
    return done.stdout.decode(errors="replace")


def install(folder, *what, **settings):
    run(sys.executable, "-m", "venv", folder / "env", cwd=folder)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--no-compile", *what, cwd=folder, **settings)
    return programs


def check(programs, folder, **settings):
    settings |= PLAIN_LOCALE | {"PATH": os.pathsep.join([str(programs), os.environ["PATH"]])}
    kit = programs / "support-kit"
    assert "refund_issued" in run(kit, "demo", cwd=folder, **settings)
    assert "4.80" in run(kit, "simulate", "--task", "all", "--agent", "rule", cwd=folder, **settings)
    run(kit, "lab", "course", "--copy-only", cwd=folder, **settings)
    [solution] = (folder / "course" / "exercises" / "solutions").glob("02_*.ipynb")
    (folder / "handed_in" / "ada").mkdir(parents=True)
    shutil.copy(solution, folder / "handed_in" / "ada")
    assert run(kit, "grade", "handed_in", cwd=folder, **settings).count("passed") == 3
    [second] = (folder / "course" / "notebooks").glob("02_*.ipynb")
    # Not `jupyter execute`, which reads a notebook in the locale's encoding.
    lesson = "import nbclient, nbformat, sys; nbclient.execute(nbformat.read(sys.argv[1], 4))"
    run(programs / "python", "-c", lesson, second, cwd=folder, **settings)


def test_wheels_and_an_encoder_from_a_stick_need_no_network(agent, tmp_path):
    """The recipe in docs/teaching.md. Every proxy points at a closed port, and every cache starts empty."""
    stick = tmp_path / "stick"
    run(sys.executable, "-m", "pip", "wheel", ROOT, "--wheel-dir", stick / "wheels", cwd=tmp_path)
    run(sys.executable, "-m", "support_kit", "doctor", "--copy-encoder", stick / "encoder", cwd=tmp_path)
    offline = dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"], "http://127.0.0.1:9")
    offline |= {"HF_HOME": str(tmp_path / "hub"), "SUPPORT_KIT_CACHE": str(tmp_path / "cache")}
    offline["SUPPORT_KIT_ENCODER"] = str(stick / "encoder")
    programs = install(tmp_path, "--no-index", "--find-links", stick / "wheels", "support-kit", **offline)
    check(programs, tmp_path, **offline)
    assert "PROBLEM" not in run(programs / "support-kit", "doctor", cwd=tmp_path, **offline)


def test_an_install_from_a_git_url(agent, tmp_path):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git and a checkout")
    check(install(tmp_path, f"git+{ROOT.resolve().as_uri()}"), tmp_path)
