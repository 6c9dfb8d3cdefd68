"""A customer support agent for a course. docs/architecture.md says in which order to read it."""

from support_kit.agent.business import Business
from support_kit.agent.conversation import Conversation
from support_kit.agent.outcome import Outcome, Summary
from support_kit.agent.routes import answer_from_articles, to_queue
from support_kit.agent.tools import Refused, writes
from support_kit.base import BadInput
from support_kit.cobalt.world import World
from support_kit.decide import Question, Thresholds, choose_threshold
from support_kit.records import Facts, Ticket
from support_kit.stack import Desk, SupportAgent, SupportStack
from support_kit.text.ticket_files import load_labelled, load_scenarios, load_tickets

__all__ = [
    "BadInput",
    "Business",
    "Conversation",
    "Desk",
    "Facts",
    "Outcome",
    "Question",
    "Refused",
    "Summary",
    "SupportAgent",
    "SupportStack",
    "Thresholds",
    "Ticket",
    "World",
    "answer_from_articles",
    "choose_threshold",
    "load_labelled",
    "load_scenarios",
    "load_tickets",
    "to_queue",
    "writes",
]
