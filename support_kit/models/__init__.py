"""The small model: how it reads, learns and is calibrated, and the stack that puts it in a cascade."""
