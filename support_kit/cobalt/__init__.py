"""Cobalt Market, the business that the course builds an agent for. Start with `business.py`."""
