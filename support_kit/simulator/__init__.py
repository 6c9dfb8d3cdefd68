"""The support simulator: take a customer through empathy, collecting information, investigating and resolution."""

from support_kit.simulator.agents import CobaltAgent, candidates, llm_agent, make_agent, random_agent, rule_agent
from support_kit.simulator.environment import SupportEnv
from support_kit.simulator.evaluation import evaluate, play, scoreboard, summary, transcript
from support_kit.simulator.graders import base_grader
from support_kit.simulator.models import STAGES, Episode, Observation, Situation, StepResult, Verdict
from support_kit.simulator.policy import train_policy
from support_kit.simulator.reading import stages_of
from support_kit.simulator.rewards import PENALTIES
from support_kit.simulator.tasks import TASKS, Task, load_task

__all__ = [
    "PENALTIES",
    "STAGES",
    "TASKS",
    "CobaltAgent",
    "Episode",
    "Observation",
    "Situation",
    "StepResult",
    "SupportEnv",
    "Task",
    "Verdict",
    "base_grader",
    "candidates",
    "evaluate",
    "llm_agent",
    "load_task",
    "make_agent",
    "play",
    "random_agent",
    "rule_agent",
    "scoreboard",
    "stages_of",
    "summary",
    "train_policy",
    "transcript",
]
