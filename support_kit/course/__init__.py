"""The course around the notebooks: copying it out, checking exercises and grading them."""

from support_kit.course.checking import check

__all__ = ["check"]
