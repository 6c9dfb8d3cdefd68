"""Display only: nothing here decides anything."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from support_kit.widgets.calibration_view import CalibrationView
    from support_kit.widgets.chat import Chat
    from support_kit.widgets.desk_view import DeskView
    from support_kit.widgets.labeller import Labeller
    from support_kit.widgets.playground import Playground
    from support_kit.widgets.threshold_lab import ThresholdLab
    from support_kit.widgets.trace_viewer import TraceViewer

__all__ = ["CalibrationView", "Chat", "DeskView", "Labeller", "Playground", "ThresholdLab", "TraceViewer"]

_MODULES = {
    "CalibrationView": "calibration_view",
    "Chat": "chat",
    "DeskView": "desk_view",
    "Labeller": "labeller",
    "Playground": "playground",
    "ThresholdLab": "threshold_lab",
    "TraceViewer": "trace_viewer",
}


def __getattr__(name: str) -> Any:
    """Load a widget on first use, so that writing a trace to a file does not wait for ipywidgets."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
