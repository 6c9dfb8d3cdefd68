"""The cases behind each exercise, one module for each notebook."""
