"""Import paths of earlier releases, and where their names are now."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def _all(old: str, new: str, modules: str) -> dict[str, str]:
    return {f"{old}.{module}": f"{new}.{module}" for module in modules.split()}


MOVED = {
    **_all("agent", "cobalt", "duplicates guards questions routes second_request store"),
    **_all("agent", "models", "llm_calibration stack"),
    **_all("agent", "text", "claims columns deeds follow_ups grounding language messages orders rules"),
    **_all("agent", "text", "replies ticket_files writer"),
    **_all("decide", "models", "classifier encoder examples features fitting glossary measuring ngrams"),
    **_all("decide", "models", "passages small_model"),
    "agent.batch": "evaluate.batch",
    "agent.database": "files.database",
    "agent.datasets": "cobalt.datasets",
    "agent.training": "cobalt.recipe",
    "agent.wording": "cobalt.unmistakable",
    "agent.world": "cobalt.world",
    "decide.ahead": "ahead",
    "decide.text": "text.sentences",
}
MOVED_NAMES = {  # out of modules that are still there
    f"support_kit.{module}.{name}": "support_kit.evaluate.trace_files"
    for module in ("decide", "decide.trace")
    for name in ("load_traces", "save_traces")
}


def _new_home(module: str) -> str | None:
    package, _, old = module.partition(".")
    return f"support_kit.{MOVED[old]}" if package == "support_kit" and old in MOVED else None


def attribute(module: str, name: str) -> Any:
    """The `__getattr__` of a module that is still there: a name that moved out of it, or a submodule not yet loaded."""
    if not name.startswith("_"):
        if home := MOVED_NAMES.get(f"{module}.{name}") or _new_home(module):
            return getattr(import_module(home), name)
        if hasattr(sys.modules[module], "__path__") and find_spec(f"{module}.{name}"):
            return import_module(f"{module}.{name}")
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Forwarder(MetaPathFinder, Loader):
    """Python asks this last, so only about a module that has no file. The old path gives the very same module."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_home(name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(_new_home(module.__name__)))


def install() -> None:
    sys.meta_path.append(_Forwarder())
