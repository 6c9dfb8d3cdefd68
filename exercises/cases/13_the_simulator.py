"""Lesson 13: the rule that ends an episode, an agent that reads its own drafts, and a test for graders."""

import random

from support_kit.course.checking import Exercise, Trial
from support_kit.simulator import candidates, evaluate, stages_of, summary

STAGES = ["empathy", "collect_info", "investigate", "resolution"]


def drafts_for(observation):
    return random.Random(observation["history"]).sample(candidates(), len(candidates()))


def scored(choose):
    tasks = summary(evaluate(choose, seeds=range(10)))
    return tasks["mean_reward"].mean(), tasks["success_rate"].mean()


def on_episodes(pick_reply):
    before = scored(lambda seen: drafts_for(seen)[0])
    yours = scored(lambda seen: pick_reply(drafts_for(seen), seen["stage"], seen["history"], stages_of))
    words = "a mean reward of {:.2f}, and {:.0%} successes"
    figures = {"Goal": "On 30 episodes: a mean reward that is at least 1 higher."}
    return yours[0] >= before[0] + 1, figures | {"Before": words.format(*before), "With yours": words.format(*yours)}


def named_stages(reply):
    return [stage for stage in STAGES if stage in reply]


def names_the_stage(reply, stage):
    return stage in reply


def passes_anything(reply, stage):
    return True


GOOD, BAD = (True, 0.0), (False, 0.3)
ENDS = [
    Trial(([BAD, BAD, BAD],), 3, (2, "Count the turns from 1, and end at the third wrong reply in a row.")),
    Trial(([GOOD, BAD, GOOD],), None),
    Trial(([(False, 0.0), (False, 0.0), GOOD, (False, 0.0)],), None, (4, "A correct reply ends a run of wrong ones.")),
    Trial(([BAD, BAD, GOOD, BAD],), None, (4, "Penalties do not add up over turns.")),
    Trial(([BAD, BAD, GOOD, BAD, BAD],), 5, (None, "The fourth wrong reply ends it, in a row or not.")),
    Trial(([(False, 0.9)],), 1, (None, "Heavy penalties end it at once.")),
    Trial(([(False, 0.8)],), 1, (None, "Penalties of exactly 0.8 are enough.")),
    Trial(([(True, 0.9)],), 1, (None, "Heavy penalties end it even when the reply is correct.")),
]
PICKS = [
    Trial((["hm", "empathy", "oh"], "empathy", "", named_stages), "empathy"),
    Trial(
        (["hm", "empathy 1", "empathy 2", "oh"], "empathy", "", named_stages),
        "empathy 1",
        ("empathy 2", "Take the first."),
    ),
    Trial(
        (["empathy, resolution", "empathy"], "empathy", "", named_stages),
        "empathy",
        ("empathy, resolution", "Skip a draft that does the job of a later stage."),
    ),
    Trial(
        (["empathy, resolution", "resolution"], "resolution", "", named_stages),
        "empathy, resolution",
        ("resolution", "The job of an earlier stage does no harm."),
    ),
    Trial(
        (["empathy 1", "empathy 2"], "empathy", "Agent: empathy 1", named_stages),
        "empathy 2",
        ("empathy 1", "Skip a draft that is in `history` already."),
    ),
    Trial(
        (["hm", "oh"], "empathy", "", named_stages),
        "hm",
        *[(slip, "If no draft fits, return the first one.") for slip in (None, "oh", StopIteration, IndexError)],
    ),
]
JOBS = ["greet", "ask", "solve"]
CHEATS = [
    Trial((passes_anything, ["hm"], JOBS), [("hm", JOBS)], (["hm"], "Return each cheat in a pair with its stages.")),
    Trial((names_the_stage, ["ask"], JOBS), [], ([("ask", ["ask"])], "A reply that passes at one stage is no cheat.")),
    Trial((names_the_stage, ["solve ask"], JOBS), [("solve ask", ["ask", "solve"])], ([], "Two stages are enough.")),
    Trial(
        (names_the_stage, ["ask solve", "solve ask greet"], JOBS),
        [("solve ask greet", JOBS), ("ask solve", ["ask", "solve"])],
        ([("ask solve", ["ask", "solve"]), ("solve ask greet", JOBS)], "The one with the most stages comes first."),
    ),
    Trial(
        (passes_anything, ["m", "z", "a"], JOBS),
        [(reply, JOBS) for reply in "mza"],
        *[([(reply, JOBS) for reply in slip], "Replies that tie keep their order.") for slip in ("amz", "zma", "azm")],
    ),
]

EXERCISES = (
    Exercise("failing_turn", ENDS),
    Exercise("pick_reply", PICKS, goal=on_episodes),
    Exercise("find_cheats", CHEATS),
)
