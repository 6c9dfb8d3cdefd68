"""Typed questions, and a cheapest-first cascade that answers them. Nothing here knows about stores."""

from support_kit.decide.calibration import choose_threshold, rows_needed
from support_kit.decide.engine import Attempt, Decision, Engine, Provider
from support_kit.decide.questions import Abstain, Answer, Candidate, Question, confidence_of
from support_kit.decide.rules import rule_provider
from support_kit.decide.story import Trace, load_traces, save_traces
from support_kit.decide.thresholds import Thresholds

__all__ = [
    "Abstain",
    "Answer",
    "Attempt",
    "Candidate",
    "Decision",
    "Engine",
    "Provider",
    "Question",
    "Thresholds",
    "Trace",
    "choose_threshold",
    "confidence_of",
    "load_traces",
    "rows_needed",
    "rule_provider",
    "save_traces",
]
