"""A customer support agent that is small enough to read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from support_kit import moved

if TYPE_CHECKING:
    from support_kit.agent.agent import SupportAgent
    from support_kit.agent.business import Business
    from support_kit.agent.conversation import Conversation
    from support_kit.agent.desk import Desk
    from support_kit.agent.outcome import Outcome, Summary
    from support_kit.agent.routes import answer_from_articles, to_queue
    from support_kit.agent.tools import Refused, writes
    from support_kit.base import BadInput
    from support_kit.cobalt.world import World
    from support_kit.decide import Question, Thresholds, choose_threshold
    from support_kit.records.facts import Facts
    from support_kit.records.tickets import Ticket
    from support_kit.stack import SupportStack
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

# Each name loads on first use. Those that are not in __all__ are defaults, which lower layers get from `base.default`.
_NAMES = {
    "agent.agent": "SupportAgent",
    "agent.business": "Business",
    "agent.conversation": "Conversation",
    "agent.desk": "Desk",
    "agent.outcome": "Facts Outcome Summary",
    "agent.routes": "answer_from_articles to_queue",
    "records.tickets": "Ticket",
    "agent.tools": "Refused writes",
    "base": "BadInput",
    "cobalt.business": "COBALT",
    "cobalt.tool_agent": "ToolAgent",
    "cobalt.world": "World",
    "decide": "Question Thresholds choose_threshold",
    "files.label_file": "save_correction",
    "models.checks": "check_business rows_for",
    "models.ngrams": "spelling_similarity",
    "stack": "SupportStack",
    "text.follow_ups": "continue_request",
    "text.grounding": "check_reply",
    "text.language": "language_of reply_language",
    "text.messages": "background own_words read_mail",
    "text.orders": "find_orders",
    "text.replies": "template_reply",
    "text.ticket_files": "load_labelled load_scenarios load_tickets",
    "widgets.cards": "to_html",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

moved.install()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            return moved.attribute(__name__, name)
        globals()[name] = found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return found


def __dir__() -> list[str]:
    return __all__
