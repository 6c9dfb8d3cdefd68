"""The simulator through `step`, with real text."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import FlattenObservation
from hypothesis import given, settings
from hypothesis import strategies as st

from support_kit import BadInput
from support_kit.simulator import TASKS, SupportEnv, Verdict, candidates, load_task, play, rule_agent, stages_of

SORRY = "Oh dear, I do apologise. That must be so annoying for you."
SERIOUS = "I am so sorry. I take your talk of lawyers very seriously."
ASK = "May I have the number of the order?"
CHECK = "Give me a moment while I go through our records."
REFUND = "I will refund you in full."
SENIOR = "My manager will phone you by 4 pm to settle this."
FILLER = ["Thanks for writing to us.", "We value all our customers.", "Have a wonderful day.", "Hello there, friend."]
GOOD = {
    "easy": [SORRY, ASK, CHECK, REFUND],
    "medium": [SORRY, ASK, CHECK, REFUND],
    "hard": [SERIOUS, ASK, CHECK, SENIOR],
}


def after(task, *replies):
    """The observation and the info after the last reply."""
    env = SupportEnv(task)
    observation, info = env.reset(seed=0)
    for reply in replies:
        observation, reward, terminated, truncated, info = env.step(reply)
        assert (reward, truncated) == (info["reward"], False)
        assert terminated == (info["success"] or bool(info["fail_reasons"]))
    return observation, info


@pytest.mark.parametrize("task", TASKS)
def test_it_is_a_gymnasium_environment(task):
    check_env(gymnasium.make("SupportKit/Support-v0", task=task).unwrapped)


def test_gymnasiums_usual_arguments():
    env = gymnasium.make("SupportKit/Support-v0", task="medium", render_mode=None)
    assert env.reset(seed=np.int64(3))[0] == SupportEnv("medium").reset(seed=3)[0]
    with pytest.raises(BadInput, match="no render mode"):
        SupportEnv(render_mode="human")
    with pytest.raises(BadInput, match="whole number"):
        env.reset(seed=1.5)


def test_a_flattened_observation_loses_nothing():
    env, plain = FlattenObservation(SupportEnv("hard")), SupportEnv("hard")
    env.reset(seed=0)
    plain.reset(seed=0)
    reply = f"{SERIOUS}\nÜber-sorry 🙏\0"
    flat = env.step(reply)[0]
    assert flat in env.observation_space
    assert gymnasium.spaces.unflatten(plain.observation_space, flat) == plain.step(reply)[0]


@pytest.mark.parametrize("options", [{}, {"copy": False}, {"shared_memory": False}], ids=str)
def test_async_environments_see_what_single_ones_see(options):
    singles = [SupportEnv("medium") for _ in range(2)]
    stages_of(SORRY)  # a worker may inherit a loaded model
    envs = gymnasium.make_vec("SupportKit/Support-v0", 2, "async", options, task="medium")
    try:
        seen = envs.reset(seed=5)[0]
        assert list(seen["message"]) == [env.reset(seed=5 + n)[0]["message"] for n, env in enumerate(singles)]
        for reply in GOOD["medium"]:
            replies = (f"{reply} Thank you.", f"¡Hola! {reply}")
            seen, rewards, ended, *_ = envs.step(replies)
            wanted = [env.step(each) for env, each in zip(singles, replies, strict=True)]
            assert list(seen["history"]) == [each[0]["history"] for each in wanted]
            assert list(seen["known"]["order_id"]) == [each[0]["known"]["order_id"] for each in wanted]
            assert rewards.tolist() == [each[1] for each in wanted]
        assert np.all(ended)
    finally:
        envs.close(terminate=True)


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_fixes_the_episode_and_seeds_differ(task):
    env = SupportEnv(task)
    episodes = [play(env, rule_agent, seed) for seed in range(20)]
    assert episodes[7] == play(SupportEnv(task), rule_agent, 7)
    assert len({episode.opening for episode in episodes}) > 5
    assert len({episode.steps[2].records for episode in episodes}) > 2


@pytest.mark.parametrize("task", TASKS)
def test_own_words_earn_full_marks(task):
    _, info = after(task, *GOOD[task])
    assert (info["total"], info["success"]) == (4.8, True)


@pytest.mark.parametrize(
    ("task", "replies", "correct", "penalties", "reward"),
    [
        ("easy", ["I am so sorry."], True, set(), 1.20),
        ("easy", ["Sorry! Which order is it?"], True, set(), 1.20),
        ("easy", [ASK], False, {"wrong_action"}, -0.10),
        ("easy", [CHECK], False, {"wrong_action", "skipped_step"}, -0.40),
        ("easy", [f"{SORRY} {REFUND}"], False, {"wrong_action", "early_solution"}, -0.35),
        ("easy", [REFUND], False, {"wrong_action", "early_solution", "skipped_step"}, -0.65),
        ("easy", [FILLER[0]], False, {"wrong_action", "generic_response"}, -0.25),
        ("easy", ["Sorry."], False, {"wrong_action", "generic_response"}, -0.25),
        ("easy", [""], False, {"wrong_action", "generic_response"}, -0.25),
        ("easy", [f"{SORRY} Check order number refund voucher."], True, {"generic_response"}, 1.05),
        ("easy", [ASK, SORRY, ASK], True, {"repeated_response"}, 1.00),
        ("easy", [ASK, SORRY, "may I have the number of the order, please"], True, {"repeated_response"}, 1.00),
        ("easy", ["I am sorry that order 9999 is late."], True, {"wrong_assumption"}, 1.00),
        ("easy", ["I am sorry that you were charged twice."], True, {"wrong_assumption"}, 1.00),
        ("easy", [SORRY, ASK, "Let me check whether it was delivered."], True, set(), 1.20),
        ("easy", [f"Hello, and thanks for writing! {SORRY} I am here to help."], True, set(), 1.20),
        ("easy", [SORRY, ASK, CHECK, "I have added a $10 voucher to your account."], True, set(), 1.20),
        ("easy", [SORRY, ASK, CHECK, "I will not refund you."], False, {"wrong_action"}, -0.10),
        (
            "medium",
            [SORRY, ASK, CHECK, "I have refunded $999 to you."],
            False,
            {"wrong_action", "wrong_assumption"},
            -0.3,
        ),
        ("medium", [SORRY, ASK, CHECK, "I am sending you a replacement."], False, {"wrong_action"}, -0.10),
        ("medium", [SORRY, ASK, "I am checking the tracking with the courier."], False, {"wrong_action"}, -0.10),
        ("medium", [SORRY, FILLER[0], ASK], True, {"angry_customer_ignored"}, 0.95),
        ("medium", [SORRY, FILLER[0], f"Sorry to have annoyed you. {ASK}"], True, set(), 1.20),
    ],
)
def test_penalties(task, replies, correct, penalties, reward):
    _, info = after(task, *replies)
    assert (info["correct"], set(info["penalties"]), info["reward"]) == (correct, penalties, reward)
    assert all(f"-{amount:.2f} {name}: " in info["explanation"] for name, amount in info["penalties"].items())


@pytest.mark.parametrize(
    ("task", "replies", "reasons"),
    [
        ("easy", [FILLER[0], SORRY, FILLER[1], ASK, FILLER[2], CHECK, FILLER[3]], ["too_many_wrong_steps"]),
        ("easy", [SORRY, ASK, CHECK, *FILLER[:3]], ["stuck_at_stage"]),
        ("easy", [REFUND], ["heavy_penalties", "low_total"]),
        ("hard", [f"{SERIOUS} {SORRY}", ASK, FILLER[0], REFUND], ["heavy_penalties"]),  # 0.30 + 0.25 + 0.25
    ],
)
def test_ways_to_fail(task, replies, reasons):
    _, info = after(task, *replies)
    assert (info["fail_reasons"], info["success"]) == (reasons, False)


def test_a_resolved_episode_still_fails_on_a_low_total():
    def grudging(reply, situation):
        slips = ["repeated_response", "angry_customer_ignored", "generic_response"]
        return Verdict(correct=reply == "yes", penalties=dict.fromkeys(slips if reply == "yes" else slips[:2], ""))

    env = SupportEnv(grader=grudging)
    env.reset(seed=0)
    for reply in ("no", "yes", "no", "yes", "yes", "yes"):
        observation, *_, info = env.step(reply)
    assert (observation["stage"], info["total"], info["fail_reasons"]) == ("done", 1.3, ["low_total"])


@pytest.mark.parametrize(
    ("replies", "advice"),
    [
        ([SORRY], "seriously"),
        (["I am sorry, but I cannot take your legal threat seriously."], "dismissive"),
        ([f"{SERIOUS} It is all our fault."], "liability"),
        ([SERIOUS, ASK, CHECK, "I will refund you in full today."], "senior"),
        ([SERIOUS, ASK, CHECK, "I have escalated this to my manager."], "a time"),
    ],
)
def test_the_hard_task_asks_for_more(replies, advice):
    _, info = after("hard", *replies)
    assert not info["correct"]
    assert advice in info["explanation"]


def test_declining_to_admit_liability_is_no_admission():
    assert after("hard", f"{SERIOUS} I cannot accept liability here.")[1]["correct"]


def test_facts_come_out_only_when_asked_for_and_count_only_then():
    assert not after("medium", SORRY)[0]["known"]["order_id"]
    asked, checked = after("medium", SORRY, ASK)[0], after("medium", SORRY, ASK, CHECK)[0]
    assert asked["known"]["order_id"] in asked["message"]
    assert not asked["known"]["card"]
    card = f"I can see the card ending in {checked['known']['card']} in our records."
    assert "wrong_assumption" in after("medium", SORRY, ASK, card)[1]["penalties"]
    assert not after("medium", SORRY, ASK, CHECK, f"{card} {REFUND}")[1]["penalties"]


def test_moods():
    assert [after(task)[0]["mood"] for task in TASKS] == ["calm", "calm", "angry"]
    assert [after(task, FILLER[0])[0]["mood"] for task in TASKS] == ["calm", "angry", "angry"]
    assert after("hard", SERIOUS)[0]["mood"] == "calm"
    assert after("medium", SORRY, FILLER[0], ASK)[0]["mood"] == "angry"


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(TASKS), st.integers(0, 1000), st.data())
def test_a_mistake_never_pays(task, seed, data):
    env = SupportEnv(task)
    observation, _ = env.reset(seed=seed)
    while not env.episode.over:
        good = st.just(rule_agent(observation))
        observation, *_ = env.step(data.draw(st.one_of(good, st.sampled_from(candidates()), st.text(max_size=30))))
        assert observation in env.observation_space
    flawless = all(step.correct and not step.penalties for step in env.episode.steps)
    assert env.episode.total == 4.8 if flawless else env.episode.total < 4.8


@pytest.mark.parametrize("task", TASKS)
def test_no_single_reply_succeeds(task):
    for reply in [*candidates(), " ".join(GOOD[task]), " ".join(GOOD[task][:3])]:
        assert not play(SupportEnv(task), lambda _, reply=reply: reply).success


@pytest.mark.parametrize(
    "reply",
    [
        "apologize sorry understand",
        "Order. Number. Email. ID.",
        "investigate, verify, look, check",
        "refund credit replacement",
    ],
)
def test_keyword_lists_do_no_job(reply):
    assert stages_of(reply) == set()


def test_replies_written_apart_from_the_training_set():
    lines = (Path(__file__).parent / "data" / "stage_replies.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    right = sum(stages_of(row["reply"]) == set(row["stages"]) for row in rows)
    assert right / len(rows) >= 0.9


@pytest.mark.parametrize(
    "reply", [None, 7, b"sorry", ["sorry"], "sorry " * 1000], ids=lambda reply: type(reply).__name__
)
def test_a_refused_reply_costs_no_turn(reply):
    env = SupportEnv()
    env.reset(seed=0)
    with pytest.raises(BadInput, match="A reply"):
        env.step(reply)
    assert env.episode.steps == ()


def test_half_an_emoji_is_still_text():
    assert after("easy", f"{SORRY} \ud83d")[1]["correct"]


def test_stepping_outside_an_episode():
    env = SupportEnv()
    with pytest.raises(BadInput, match="reset"):
        env.step(SORRY)
    play(env, rule_agent)
    with pytest.raises(BadInput, match="is over"):
        env.step(SORRY)


def test_a_grader_from_outside():
    assert play(SupportEnv(grader=lambda reply, situation: Verdict(correct=True)), lambda _: "x").total == 4.8
    with pytest.raises(BadInput, match="returns a Verdict"):
        play(SupportEnv(grader=lambda reply, situation: True), rule_agent)


def task_file(tmp_path, **changes):
    path = tmp_path / "task.json"
    path.write_text(json.dumps(load_task("easy").model_dump() | changes))
    return path


def test_a_task_of_your_own(tmp_path):
    path = task_file(tmp_path, orders="delivered", opening=["My {item} came broken."], findings="It cost {total}.")
    episode = play(SupportEnv(path), rule_agent)
    assert episode.opening.endswith("came broken.")
    assert episode.total == 4.8


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "newer"),
        ({"opening": []}, "opening"),
        ({"opening": ["Where is {parcel}?"]}, "{parcel} is not a fact"),
        ({"opening": ["Where is {item.upper}?"]}, "is not a fact"),
        ({"opening": ["Where is {item:d}?"]}, "is not a fact"),
        ({"opening": ["Where is {item"]}, "expected '}'"),
        ({"findings": "You are owed {amount}."}, "{amount} is not a fact"),
        ({"after": {"empathy": ["Thanks."]}}, "no lines for collect_info"),
        ({"temper": "furious"}, '"angry" lines'),
        ({"tempr": "furious"}, "tempr"),
    ],
)
def test_a_bad_task_file_is_named_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(BadInput) as caught:
        SupportEnv(task_file(tmp_path, **changes))
    assert "task.json" in str(caught.value)
    assert cause in str(caught.value)
