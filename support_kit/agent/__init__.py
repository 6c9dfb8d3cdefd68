"""The agent for any business. It knows no store. Start with `agent.py`."""
