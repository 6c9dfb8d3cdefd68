"""Lesson 14: rewards that come later, a learner that waits for them, and another way to explore."""

import random

from support_kit.course.checking import Exercise, Trial
from support_kit.simulator import TASKS, SupportEnv, candidates, evaluate, summary

EPISODES, EXPLORE, RATE, DISCOUNT = 450, 0.3, 0.5, 0.5


def state_of(observation):
    return f"{observation['task']} {observation['stage']}"


def best_reply(values, observation):
    return max(candidates(), key=lambda reply: values.get((state_of(observation), reply), 0))


def trained(new_value):
    values, dice, envs = {}, random.Random(0), [SupportEnv(task) for task in TASKS]
    for number in range(EPISODES):
        env = envs[number % len(envs)]
        seen, _ = env.reset(seed=number)
        while not env.episode.over:
            reply = dice.choice(candidates()) if dice.random() < EXPLORE else best_reply(values, seen)
            following, reward, over, *_ = env.step(reply)
            step = (state_of(seen), reply, reward, None if over else state_of(following))
            values[step[:2]] = new_value(values, step, list(candidates()), RATE, DISCOUNT)
            seen = following
    return values


def scored(values):
    tasks = summary(evaluate(lambda seen: best_reply(values, seen), seeds=range(EPISODES, EPISODES + 10)))
    return tasks["mean_reward"].mean(), tasks["success_rate"].mean()


def on_episodes(new_value):
    before, yours = scored({}), scored(trained(new_value))
    words = "a mean reward of {:.2f}, and {:.0%} successes"
    figures = {"Goal": "On 30 new episodes: more than half are successes."}
    return yours[1] > 0.5, figures | {"Before": words.format(*before), "With yours": words.format(*yours)}


RETURNS = [
    Trial(
        ([1, 2, 3], 1.0),
        [6, 5, 3],
        ([3, 5, 6], "Give the returns in the order of the turns."),
        ([1, 3, 6], "A return adds the later rewards, and not the earlier ones."),
        ([3, 5, 3], "A return adds all the later rewards, and not only the next one."),
    ),
    Trial(
        ([0, 0, 8], 0.5),
        [2, 4, 8],
        ([1, 2, 4], "Do not discount a turn's own reward."),
        ([4, 4, 8], "Discount once for each turn of waiting."),
    ),
    Trial(([-1, 4, -2, 4], 0.5), [1, 4, 0, 4]),
    Trial(([], 0.9), [], (IndexError, "An episode with no turns has no returns.")),
]
REPLIES, SOLVE, ASK = ["ask", "solve"], ("told", "solve", 8, None), ("new", "ask", 1, "told")
KNOWN = {("told", "solve"): 8}
VALUES = [
    Trial(({}, SOLVE, REPLIES, 1, 1), 8, (KeyError, "A pair that was never tried has the value 0.")),
    Trial(({}, SOLVE, REPLIES, 0.25, 1), 2, (8, "Move only the share `rate` of the way to the target.")),
    Trial(
        ({("told", "solve"): 4}, SOLVE, REPLIES, 0.25, 1),
        5,
        (6, "Move by a share of the difference between the target and the old value."),
        (1, "Return the new value, and not the change."),
    ),
    Trial((KNOWN, ASK, REPLIES, 1, 1), 9, (1, "The target includes the best value at the next stage.")),
    Trial((KNOWN, ASK, REPLIES, 1, 0.5), 5, (9, "Discount the later value."), (4.5, "Do not discount the reward.")),
    Trial(({**KNOWN, ("told", "ask"): 2}, ASK, REPLIES, 1, 1), 9, (11, "Use the best value there, and not the sum.")),
    Trial(({("told", "ask"): -4}, ASK, REPLIES, 1, 1), 1, (-3, "An untried reply is worth 0, which beats a bad one.")),
]
CHANCES = [
    Trial(([1, 5], 0.0), [0.0, 1.0]),
    Trial(([1, 5], 0.4), [0.2, 0.8], ([0.4, 0.6], "The best reply gets its part of `explore` too.")),
    Trial(([1, 5, 2, 0], 0.4), [0.1, 0.7, 0.1, 0.1]),
    Trial(([-3, -1], 0.2), [0.1, 0.9], ([0.1, 0.1], "The best score can be below zero.")),
    Trial(([2, 2], 0.2), [0.5, 0.5], *[(s, "Replies that tie share the rest.") for s in ([0.9, 0.9], [0.9, 0.1])]),
]

EXERCISES = (
    Exercise("returns", RETURNS),
    Exercise("new_value", VALUES, goal=on_episodes),
    Exercise("exploring_chances", CHANCES),
)
