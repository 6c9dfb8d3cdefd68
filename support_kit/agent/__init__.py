"""The agent for any business. It knows no store. Start with `agent.py`."""

from functools import partial

from support_kit import moved

__getattr__ = partial(moved.attribute, __name__)
