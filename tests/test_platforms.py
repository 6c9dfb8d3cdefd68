"""Machines unlike this one: Colab's old packages, and those where onnxruntime is not to be had."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDS = {need.name: need for need in map(Requirement, PROJECT["dependencies"])}


def mac(darwin, machine):
    version = f"Darwin Kernel Version {darwin}: root:xnu/RELEASE"
    return {
        "sys_platform": "darwin",
        "platform_release": darwin,
        "platform_version": version,
        "platform_machine": machine,
    }


LINUX = {
    "sys_platform": "linux",
    "platform_release": "6.6.105+",
    "platform_version": "#1 SMP",
    "platform_machine": "x86_64",
}
WINDOWS = {
    "sys_platform": "win32",
    "platform_release": "11",
    "platform_version": "10.0.22631",
    "platform_machine": "AMD64",
}


@pytest.mark.parametrize(
    ("machine", "pythons"),
    [
        (LINUX, ["3.11", "3.13", "3.14"]),
        (WINDOWS, ["3.11", "3.13", "3.14"]),
        (mac("19.6.0", "x86_64"), []),
        (mac("20.6.0", "arm64"), []),
        (mac("21.6.0", "arm64"), []),  # macOS 12
        (mac("22.6.0", "arm64"), ["3.11", "3.13"]),
        (mac("24.1.0", "x86_64"), ["3.11", "3.13"]),
        (mac("23.0.0", "arm64"), ["3.11", "3.13", "3.14"]),
    ],
)
def test_onnxruntime_is_asked_for_only_where_it_has_a_wheel(machine, pythons):
    asked = NEEDS["onnxruntime"].marker.evaluate
    assert [each for each in ("3.11", "3.13", "3.14", "3.15") if asked(machine | {"python_version": each})] == pythons


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("ModuleNotFoundError('No module', name='onnxruntime')", "is not installed (Python 3."),
        ("ImportError('DLL load failed')", "does not load (DLL load failed)"),
    ],
)
def test_without_onnxruntime_doctor_says_why_and_the_agent_goes_on(fault, why, tmp_path):
    (tmp_path / "onnxruntime.py").write_text(f"raise {fault}")
    settings = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]), "HF_HOME": str(tmp_path / "hub")}
    command = [sys.executable, "-m", "support_kit", "doctor"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    assert f"PROBLEM  encoder: The encoder needs onnxruntime, which {why}" in done.stdout
    assert "ends in refund_issued, with n-grams alone" in done.stdout and "Traceback" not in done.stderr
    assert done.returncode == 1 and not list(tmp_path.rglob("*.onnx"))


def test_lesson_0_opens_with_the_install_cell_of_the_docs():
    """`.ci/colab` runs the one in the docs."""
    cells = nbformat.read(ROOT / "notebooks" / "00_start_here.ipynb", 4).cells
    first = next(cell.source for cell in cells if cell.cell_type == "code")
    assert f"```python\n{first}\n```" in (ROOT / "docs" / "platforms.md").read_text(encoding="utf-8")
