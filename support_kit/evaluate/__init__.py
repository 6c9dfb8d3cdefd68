"""Scoring agents, and asking "what if" of their thresholds."""

from support_kit.evaluate.customer import as_conversations, load_conversations
from support_kit.evaluate.report import Prices, Report, evaluate
from support_kit.evaluate.scoreboard import Scoreboard
from support_kit.evaluate.scoring import Scored, score_ticket
from support_kit.evaluate.what_if import WhatIf

__all__ = [
    "Prices",
    "Report",
    "Scoreboard",
    "Scored",
    "WhatIf",
    "as_conversations",
    "evaluate",
    "load_conversations",
    "score_ticket",
]
