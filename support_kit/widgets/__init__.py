"""Widgets for a notebook. They show and take clicks: nothing here decides anything."""

from support_kit.widgets.calibration_view import CalibrationView
from support_kit.widgets.chat import Chat, Playground
from support_kit.widgets.desk_view import DeskView
from support_kit.widgets.labeller import Labeller
from support_kit.widgets.threshold_lab import ThresholdLab
from support_kit.widgets.trace_viewer import TraceViewer

__all__ = ["CalibrationView", "Chat", "DeskView", "Labeller", "Playground", "ThresholdLab", "TraceViewer"]
