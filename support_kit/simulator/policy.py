"""Learning which reply to choose from reward alone: try one, and nudge its score by how well it paid."""

from collections import defaultdict
from typing import Any

import numpy as np

from support_kit.simulator.agents import candidates
from support_kit.simulator.environment import SupportEnv
from support_kit.simulator.models import Agent, Grader, Observation
from support_kit.simulator.tasks import TASKS

PAR = 1.0  # a reply that earns more than this is made likelier, and one that earns less, rarer
RATE = 0.1

Scores = dict[str, np.ndarray]  # under each cue, a score for each reply


def cues(observation: Observation) -> list[str]:
    """What the policy notices. The broad cues let a lesson from one situation carry over to others."""
    return ["always", observation["stage"], f"{observation['task']} {observation['stage']}"]


def chances(scores: Scores, observation: Observation) -> Any:
    summed = np.sum([scores[cue] for cue in cues(observation)], axis=0)
    odds = np.exp(summed - summed.max())
    return odds / odds.sum()


def learn(scores: Scores, observation: Observation, choice: int, reward: float) -> None:
    for cue in cues(observation):
        scores[cue][choice] += RATE * (reward - PAR)


def train_policy(episodes: int = 600, grader: Grader | None = None, seed: int = 0) -> Agent:
    """Plays the tasks in turn, on the seeds below `episodes`. `seed` sets the policy's own dice."""
    replies, dice = candidates(), np.random.default_rng(seed)
    scores: Scores = defaultdict(lambda: np.zeros(len(replies)))
    envs = [SupportEnv(task, grader) for task in TASKS]
    for number in range(episodes):
        env = envs[number % len(envs)]
        observation, _ = env.reset(seed=number)
        while not env.episode.over:
            choice = dice.choice(len(replies), p=chances(scores, observation))
            following, reward, *_ = env.step(replies[choice])
            learn(scores, observation, choice, reward)
            observation = following
    return lambda observation: replies[chances(scores, observation).argmax()]
