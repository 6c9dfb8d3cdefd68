"""The package's shape: which way imports run, what the reading path loads, and how long it is."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import support_kit
from support_kit.moved import MOVED

PACKAGE = Path(support_kit.__file__).parent


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()


def lines(*folders):
    return sum(len(path.read_bytes().splitlines()) for folder in folders for path in folder.rglob("*.py"))


def test_imports_run_one_way_with_no_circle():
    code = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], cwd=PACKAGE.parent, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_the_agent_loads_neither_cobalt_nor_a_model():
    loaded = printed("import sys, support_kit.agent.agent; print(*sys.modules)")
    assert "support_kit.agent.agent" in loaded
    assert not [m for m in loaded if m.startswith(("support_kit.cobalt", "support_kit.models", "sklearn", "onnx"))]


def test_the_reading_path_stays_short():
    assert lines(PACKAGE / "decide", PACKAGE / "agent") <= 1700


@pytest.mark.parametrize("old", [old for old in MOVED if not (PACKAGE / f"{old.replace('.', '/')}.py").exists()])
def test_an_old_path_is_the_new_module(old):
    assert import_module(f"support_kit.{old}") is import_module(f"support_kit.{MOVED[old]}")


def test_old_names_are_reached_in_every_released_way():
    code = (
        "import support_kit; print(support_kit.agent.world.World is support_kit.World);"
        "from support_kit.agent import questions; from support_kit.agent.routes import ROUTES, to_queue;"
        "from support_kit.agent.guards import GUARDS; print(questions.INTENT.name, len(ROUTES), len(GUARDS))"
    )
    assert printed(code) == ["True", "intent", "7", "4"]
    with pytest.raises(ImportError):
        import_module("support_kit.agent.nothing")
