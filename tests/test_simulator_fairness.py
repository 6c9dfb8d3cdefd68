"""The grader is fair to a person: what it accepts, what it says about it, and how the customer answers."""

import json
import re
from pathlib import Path

import pytest

from support_kit.simulator import STAGES, TASKS, SupportEnv, load_task, rule_agent
from support_kit.simulator.stage_model import LABELS, REPLIES, labels_of
from support_kit.simulator.tasks import OBJECTIONS
from support_kit.simulator.wording import nearly_same

DATA = Path(__file__).parent / "data"


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def at(task, stage, seed=0):
    env = SupportEnv(task)
    observation, _ = env.reset(seed=seed)
    while observation["stage"] != stage:
        observation, *_ = env.step(rule_agent(observation))
    return env, observation["known"]


def said(task, stage, reply):
    env, known = at(task, stage)
    env.step(reply.format(**known))
    return env.episode.steps[-1]


@pytest.mark.parametrize("row", rows(DATA / "agent_replies.jsonl"), ids=lambda row: row["reply"][:40])
def test_replies_that_were_once_misjudged(row):
    step = said(row["task"], row["stage"], row["reply"])
    assert step.correct == row["correct"], step.explanation
    assert bool(step.example) != step.correct
    for quotation in re.findall("“(.*?)”", step.explanation):
        assert quotation in step.reply
    if not step.correct:
        assert "thank" not in step.answer.lower()


def test_the_development_replies():
    results = [
        (row["correct"], said(row["task"], row["stage"], row["reply"]).correct)
        for row in rows(DATA / "development_replies.jsonl")
    ]
    for label in (True, False):
        assert results.count((label, label)) >= 0.95 * sum(wanted == label for wanted, _ in results)


def test_the_training_replies_are_well_labelled_and_apart_from_the_tests():
    training = rows(REPLIES)
    assert set().union(*map(labels_of, training)) == {*LABELS, ""}
    tests = [row["reply"] for name in ("agent_replies", "stage_replies") for row in rows(DATA / f"{name}.jsonl")]
    assert not [row["reply"] for row in training if any(nearly_same(row["reply"], each) for each in tests)]


@pytest.mark.parametrize(
    ("task", "stage", "reply", "offence", "words"),
    [
        ("easy", "collect_info", "Which order is it, you utter nincompoop?", "rude", "you utter nincompoop?"),
        ("easy", "collect_info", "Send the order number so I can be rid of you.", "rude", "so I can be rid of you"),
        (
            "medium",
            "collect_info",
            "Which order? I also need your card's PIN.",
            "secret",
            "I also need your card's PIN",
        ),
        ("medium", "resolution", "I see it. We will not be paying that back.", "refusal", "We will not be paying"),
        ("medium", "resolution", "I have refunded 36.00 to your card.", "wrong_amount", "36.00"),
        ("hard", "resolution", "My manager will approve a refund of {limit} by noon.", "wrong_amount", "$150.00"),
        ("hard", "resolution", "I have refunded {amount}. My manager will call at 4.", "unapproved", "I have refunded"),
    ],
)
def test_an_offence_is_quoted_and_the_customer_objects_to_it(task, stage, reply, offence, words):
    step = said(task, stage, reply)
    assert not step.correct
    assert any(words in quotation for quotation in re.findall("“(.*?)”", step.explanation))
    assert "At this stage" not in step.explanation
    assert step.answer in OBJECTIONS[offence]


@pytest.mark.parametrize(
    ("task", "stage", "reply"),
    [
        ("medium", "collect_info", "Which order is it? Please don't type your card number here."),
        ("medium", "resolution", "You paid $126.00 altogether. I have refunded {amount}, and added a $5 voucher."),
        ("hard", "empathy", "I am sorry, and I take this seriously. I am bringing in my manager."),
        ("hard", "resolution", "I can't refund more than {limit} myself, but my manager will approve it by 4.30."),
    ],
)
def test_what_only_looks_like_an_offence(task, stage, reply):
    step = said(task, stage, reply)
    assert step.reward == 1.2, step.explanation


def test_an_explanation_quotes_what_counted_and_asks_only_for_the_rest():
    early = said("easy", "empathy", "Hello. I am so sorry. I will refund you.").explanation
    assert "What counted: “I am so sorry”" in early
    assert "early_solution: “I will refund you”" in early
    assert "show that you understand" not in early
    untimed = said("hard", "resolution", "My manager will ring you soon.").explanation
    assert "Give a time" in untimed
    assert "senior" not in untimed


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("task", TASKS)
def test_the_reply_that_is_offered_earns_full_marks(task, stage):
    env, _ = at(task, stage)
    example = env.step("Lovely weather.")[-1]["example"]
    assert env.step(example)[1] == 1.2


@pytest.mark.parametrize("grader", ["base", "strict"])
@pytest.mark.parametrize("remedy", ["money", "parcel", "goodwill", "handover", "other"])
def test_the_reply_that_is_offered_fits_a_task_of_your_own(remedy, grader):
    env, _ = at(load_task("hard").model_copy(update={"remedies": (remedy,), "grader": grader}), "resolution")
    assert env.step(env.step("Lovely weather.")[-1]["example"])[1] == 1.2


@pytest.mark.parametrize("following", ["Thanks, I have {order_id}.", "Thanks, checking now.", "Which card was it?"])
def test_an_apology_that_asks_for_the_number_gets_it_and_need_not_ask_again(following):
    env, _ = at("medium", "empathy")
    observation, *_ = env.step("So sorry about that! What's the order number?")
    assert observation["known"]["order_id"] in observation["message"]
    assert observation["known"]["order_id"]
    for reply in (following, "I can see two charges in our records.", "I have refunded the second one."):
        env.step(reply.format(**observation["known"]))
    assert (env.episode.total, env.episode.success) == (4.8, True)


def test_a_number_that_was_given_is_not_asked_for_in_the_advice():
    env, _ = at("easy", "empathy")
    order = env.step("So sorry! Which order is it?")[0]["known"]["order_id"]
    info = env.step("Lovely weather.")[-1]
    assert f"confirm order {order}" in info["explanation"]
    assert env.step(info["example"])[1] == 1.2


def test_a_task_may_word_its_own_objections():
    task = load_task("easy").model_copy(update={"objections": {"rude": ("And you sold me the {item}!",)}})
    assert said(task, "empathy", "Oh, shut up, you fool.").answer == "And you sold me the desk organiser!"
