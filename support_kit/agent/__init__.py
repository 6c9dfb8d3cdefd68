"""The support agent. To adapt it, change the questions, the tools in `world.py` and the routes."""
