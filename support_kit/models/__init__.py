"""The small model: how it reads, learns and is calibrated."""
