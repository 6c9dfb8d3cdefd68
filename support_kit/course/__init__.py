"""The course around the notebooks: what a lesson draws and compares, copying it out, and checking exercises."""

from support_kit.course.agreeing import agrees
from support_kit.course.checking import check
from support_kit.course.diagram import flow

__all__ = ["agrees", "check", "flow"]
