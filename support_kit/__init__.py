"""A customer support agent that is small enough to read."""

from support_kit.agent.agent import SupportAgent
from support_kit.agent.outcome import Facts, Outcome, Summary
from support_kit.agent.stack import SupportStack
from support_kit.agent.ticket_files import load_labelled, load_scenarios, load_tickets
from support_kit.agent.tickets import Ticket
from support_kit.agent.world import World
from support_kit.base import BadInput
from support_kit.decide import Thresholds, choose_threshold

__all__ = [
    "BadInput",
    "Facts",
    "Outcome",
    "Summary",
    "SupportAgent",
    "SupportStack",
    "Thresholds",
    "Ticket",
    "World",
    "choose_threshold",
    "load_labelled",
    "load_scenarios",
    "load_tickets",
]
