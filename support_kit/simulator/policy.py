"""Learning which reply to choose from reward alone: try one, and nudge its score by how well it paid."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput
from support_kit.simulator.agents import candidates
from support_kit.simulator.environment import SupportEnv
from support_kit.simulator.models import Grader, Observation
from support_kit.simulator.tasks import TASKS

PAR = 1.0  # a reply that earns more than this is made likelier, and one that earns less, rarer
RATE = 0.1


def cues(observation: Observation) -> list[str]:
    """What the policy notices. The broad cues let a lesson from one situation carry over to others."""
    return ["always", observation["stage"], f"{observation['task']} {observation['stage']}"]


class Policy:
    """A score for each reply under each cue. As an agent, it says the reply with the highest sum."""

    def __init__(self, replies: Sequence[str] | None = None) -> None:
        self.replies = tuple(candidates() if replies is None else replies)
        if not self.replies:
            raise BadInput("A policy needs at least one reply to choose from.")
        self.scores: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(self.replies)))
        self.totals: list[float] = []  # of each training episode: the learning curve

    def __call__(self, observation: Observation) -> str:
        return self.replies[self.chances(observation).argmax()]

    def chances(self, observation: Observation) -> NDArray[np.float64]:
        summed = np.sum([self.scores[cue] for cue in cues(observation)], axis=0)
        odds: NDArray[np.float64] = np.exp(summed - summed.max())
        return odds / float(odds.sum())

    def learn(self, observation: Observation, choice: int, reward: float) -> None:
        for cue in cues(observation):
            self.scores[cue][choice] += RATE * (reward - PAR)


def train_policy(
    episodes: int = 600, grader: Grader | None = None, replies: Sequence[str] | None = None, seed: int = 0
) -> Policy:
    """Plays the tasks in turn, on the seeds below `episodes`. `seed` sets the policy's own dice."""
    policy, dice = Policy(replies), np.random.default_rng(seed)
    envs = [SupportEnv(task, grader) for task in TASKS]
    for number in range(episodes):
        env = envs[number % len(envs)]
        observation, _ = env.reset(seed=number)
        while not env.episode.over:
            choice = int(dice.choice(len(policy.replies), p=policy.chances(observation)))
            following, reward, *_ = env.step(policy.replies[choice])
            policy.learn(observation, choice, reward)
            observation = following
        policy.totals.append(env.episode.total)
    return policy
