"""How fast the simulator steps, and how soon a policy learns. Run: python benchmarks/simulator_speed.py"""

import itertools
import time
from collections.abc import Iterable

from support_kit.simulator import TASKS, SupportEnv, candidates, evaluate, stages_of, summary, train_policy

WORDINGS = (
    "I am sorry that you have waited {} days for this.",
    "Could you tell me which of your {} orders this is about?",
    "Thank you for those {} details. I am checking the records of all {} payments now.",
    "I will refund the money to your card within {} days.",
)


def steps_a_second(replies: Iterable[str]) -> float:
    """Resets are timed too."""
    envs = itertools.cycle([SupportEnv(task) for task in TASKS])
    env, steps, over = next(envs), 0, True
    start = time.perf_counter()
    for steps, reply in enumerate(replies, start=1):
        if over:
            env = next(envs)
            env.reset(seed=steps)
        over = env.step(reply)[2]
    return steps / (time.perf_counter() - start)


def main() -> None:
    stages_of("This loads the model.")
    start = time.perf_counter()
    policy = train_policy()
    seconds = time.perf_counter() - start
    unseen = summary(evaluate(policy, seeds=range(10_000, 10_100)))
    print(f"policy: trained in {seconds:.1f} s; mean reward on unseen seeds {unseen['mean_reward'].to_dict()}")
    seen = itertools.islice(itertools.cycle(candidates()), 10_000)
    print(f"replies seen before: {steps_a_second(seen):,.0f} steps a second")
    new = [wording.format(number, number) for number in range(2, 152) for wording in WORDINGS]  # no clause comes twice
    print(f"new replies: {steps_a_second(new):,.0f} steps a second")


if __name__ == "__main__":
    main()
