"""The package's shape: which way imports run, and what an agent loads."""

import re
import subprocess
import sys
from pathlib import Path

import support_kit

PACKAGE = Path(support_kit.__file__).parent


def test_imports_run_one_way_with_no_circle():
    code = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], cwd=PACKAGE.parent, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_a_ticket_through_an_agent_with_no_model_loads_no_heavy_library():
    code = """
import sys
from support_kit import SupportAgent, World
from support_kit.decide import Engine
print(SupportAgent(Engine([])).handle({"customer_id": "C-1002", "message": "Hello there"}, World())[0].action)
print(*sys.modules)
"""
    action, *loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert action == "escalate_triage"
    assert not {"pandas", "sklearn", "scipy", "onnxruntime", "ipywidgets", "jinja2", "openai"} & set(loaded)


def test_the_agent_knows_no_store():
    nouns = re.compile(r"\b(refund|carrier|card|cobalt|payment|membership)s?\b(?!\.)", re.IGNORECASE)
    found = {path.name: nouns.findall(path.read_text(encoding="utf-8")) for path in (PACKAGE / "agent").glob("*.py")}
    assert len(found) > 5 and not {name: words for name, words in found.items() if words}
