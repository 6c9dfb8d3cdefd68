"""Machines unlike this one: Colab's old packages, and those where onnxruntime is not to be had."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDS = {need.name: need for need in map(Requirement, PROJECT["dependencies"])}
COLAB = [line.split("==") for line in (ROOT / ".ci/colab-constraints.txt").read_text().splitlines() if "==" in line]


def test_the_kit_accepts_each_version_that_colab_has():
    shared = [(NEEDS[name.replace("_", "-")], version) for name, version in COLAB if name.replace("_", "-") in NEEDS]
    assert shared and [str(need) for need, version in shared if version not in need.specifier] == []


def test_every_lesson_and_exercise_opens_with_the_install_cell_of_the_docs():
    manual = (ROOT / "docs" / "platforms.md").read_text(encoding="utf-8")
    for path in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("exercises/*.ipynb")]:
        first = next(cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
        assert f"```python\n{first.source}\n```" in manual and "install" in first.metadata.tags, path.name


def test_without_onnxruntime_the_kit_says_why_and_runs_on_ngrams_only_when_told_to(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    settings = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]), "HF_HOME": str(tmp_path / "hub")}

    def doctor(*flags):
        command = [sys.executable, "-m", "support_kit", "doctor", *flags]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)

    done = doctor()
    assert "PROBLEM  agent: The encoder needs onnxruntime, which does not load (DLL load failed)" in done.stdout
    assert done.returncode == 1 and "--encoder none" in done.stdout and "Traceback" not in done.stderr
    done = doctor("--encoder", "none")
    assert done.returncode == 0 and "with n-grams alone" in done.stdout and not list(tmp_path.rglob("*.onnx"))
