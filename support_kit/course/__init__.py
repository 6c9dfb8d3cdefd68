"""The course around the notebooks: copying it out, checking exercises and grading them."""
