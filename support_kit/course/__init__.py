"""The course around the notebooks: what a lesson draws and compares, copying it out, and checking exercises."""

from support_kit.base import COURSE
from support_kit.course.agreeing import agrees
from support_kit.course.checking import check
from support_kit.course.diagram import Diagram

__path__.append(str(COURSE / "exercises"))  # so that the exercises' cases are imported as `support_kit.course.cases`
flow = Diagram  # its other documented name

__all__ = ["Diagram", "agrees", "check", "flow"]
