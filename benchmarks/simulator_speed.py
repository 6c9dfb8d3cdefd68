"""How fast the simulator steps, and how soon a policy learns. Run: python benchmarks/simulator_speed.py"""

import itertools
import time
from collections.abc import Iterable

from support_kit.simulator import TASKS, SupportEnv, candidates, evaluate, stages_of, summary, train_policy

WORDINGS = (
    "I am sorry that you have had to wait for the {}.",
    "Could you tell me which order the {} was on?",
    "Thank you for telling me about the {0}. I am checking the records for the {0} now.",
    "I will refund the money for the {} to your card today.",
)
COLOURS = ("red", "blue", "green", "black", "white", "grey", "brown", "pink", "yellow", "orange")
THINGS = ("lamp", "rug", "kettle", "chair", "mug", "desk", "towel", "clock", "vase", "pan", "bag", "shelf")


def steps_a_second(replies: Iterable[str]) -> str:
    """Resets are timed too. CPU time covers all threads, and depends less on what else the machine is doing."""
    envs = itertools.cycle([SupportEnv(task) for task in TASKS])
    env, steps, over = next(envs), 0, True
    start, used = time.perf_counter(), time.process_time()
    for steps, reply in enumerate(replies, start=1):
        if over:
            env = next(envs)
            env.reset(seed=steps)
        over = env.step(reply)[2]
    seconds, cpu = time.perf_counter() - start, time.process_time() - used
    return f"{steps / seconds:,.0f} steps a second, {steps / cpu:,.0f} a CPU second"


def main() -> None:
    stages_of("This loads the model.")
    start = time.process_time()
    policy = train_policy()
    seconds = time.process_time() - start
    unseen = summary(evaluate(policy, seeds=range(10_000, 10_100)))
    print(f"policy: trained in {seconds:.1f} CPU s; mean reward on unseen seeds {unseen['mean_reward'].to_dict()}")
    seen = itertools.islice(itertools.cycle(candidates()), 10_000)
    print(f"replies seen before: {steps_a_second(seen)}")
    items = [f"{colour} {thing}" for colour in COLOURS for thing in THINGS]
    new = [wording.format(item) for item in items for wording in WORDINGS]  # no clause comes twice
    print(f"new replies: {steps_a_second(new)}")


if __name__ == "__main__":
    main()
