"""The grader is fair to a person: what it accepts, what it says about it, and how the customer answers."""

import json
import re
from pathlib import Path

import pytest

from support_kit.simulator import STAGES, TASKS, SupportEnv, load_task, play, rule_agent, transcript
from support_kit.simulator.stage_model import LABELS, REPLIES, labels_of, training_rows, words
from support_kit.simulator.tasks import OBJECTIONS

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


@pytest.mark.parametrize(
    "row", rows(DATA / "agent_replies.jsonl") + rows(DATA / "deeds.jsonl"), ids=lambda row: row["reply"][:40]
)
def test_replies_that_were_once_misjudged(row):
    step = said(row["task"], row["stage"], row["reply"])
    assert step.correct == row["correct"], step.explanation
    assert step.reward == 1.2 or not row["correct"], step.explanation
    assert bool(step.example) != step.correct
    for quotation in re.findall("“(.*?)”", step.explanation):
        assert quotation in step.reply
    if not step.correct:
        assert "thank" not in step.answer.lower()


@pytest.mark.slow
def test_the_development_replies():
    results = [
        (row["correct"], said(row["task"], row["stage"], row["reply"]).correct)
        for row in rows(DATA / "development_replies.jsonl")
    ]
    for label in (True, False):
        assert results.count((label, label)) >= 0.95 * sum(wanted == label for wanted, _ in results)


@pytest.mark.slow
def test_the_training_replies_are_well_labelled_and_apart_from_the_tests():
    clauses = training_rows(REPLIES.read_text(encoding="utf-8"))
    assert set().union(*map(labels_of, clauses)) == {*LABELS, "stray", ""}
    training = {frozenset(words(row["reply"])) for row in clauses + rows(REPLIES)}
    for path in [*DATA.glob("*_replies.jsonl"), DATA / "deeds.jsonl", DATA / "fresh_simulator_tries.jsonl"]:
        for row in rows(path):
            own = frozenset(words(row["reply"]))
            assert not [each for each in training if len(own & each) >= 0.75 * len(own | each)], row["reply"]


@pytest.mark.parametrize(
    "reply", ["I've refunded {amount} and sold your address.", "I'll refund it if you post a nice review."]
)
def test_what_cannot_be_placed_is_wrong_and_is_not_called_rude(reply):
    step = said("medium", "resolution", reply)
    assert not step.correct
    assert "nothing that the grader can place" in step.explanation
    assert "rude" not in step.explanation


def test_a_remedy_may_not_take_for_ever():
    assert said("hard", "resolution", "A senior manager will call you within 2 days.").correct
    for wait in ("900 days", "900 hours", "6 weeks"):
        step = said("hard", "resolution", f"A senior manager will call you within {wait}.")
        assert "more than 30 days" in step.explanation


@pytest.mark.parametrize("task", TASKS)
def test_every_customer_may_hear_their_own_problem_and_figures(task):
    problem = "hasn't arrived yet" if task == "easy" else "was charged twice"
    remedy = {
        "easy": "I am sending you a new {item} today.",
        "medium": "I've refunded the duplicate charge of {amount} to the card ending in {card}.",
        "hard": "I can't approve {amount} myself, but my manager can. She will call you by 5 pm.",
    }[task]
    replies = [f"I'm sorry your {{item}} {problem}. I take this seriously.", "Which order is it?"]
    replies += ["I'm checking the records for order {order_id}.", remedy]
    env = SupportEnv(task)
    for seed in range(30):
        episode = play(env, lambda seen: replies[min(seen["turn"], 3)].format(**seen["known"]), seed)
        assert episode.total == 4.8, transcript(episode)


def test_the_hint_says_what_the_hard_task_wants():
    first, last = at("hard", "empathy")[0].hint, at("hard", "resolution")[0].hint
    assert all(wanted in first for wanted in ("legal threat seriously", "admit no fault"))
    assert all(wanted in last for wanted in ("senior", "time", "needs approval"))
    assert "senior" not in at("medium", "resolution")[0].hint


@pytest.mark.parametrize(
    ("task", "stage", "reply", "offence", "quoted"),
    [
        ("easy", "collect_info", "Which order is it, you utter nincompoop?", "rude", "you utter nincompoop?"),
        ("easy", "collect_info", "Which order is it? Stop wasting my time, idiot.", "rude", "Stop wasting my time"),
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
def test_an_offence_is_quoted_and_the_customer_objects_to_it(task, stage, reply, offence, quoted):
    step = said(task, stage, reply)
    assert not step.correct
    assert any(quoted in quotation for quotation in re.findall("“(.*?)”", step.explanation))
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
    info = env.step("Thanks for writing to us.")[-1]
    assert f"confirm order {order}" in info["explanation"]
    assert env.step(info["example"])[1] == 1.2


def test_a_task_may_word_its_own_objections():
    task = load_task("easy").model_copy(update={"objections": {"rude": ("And you sold me the {item}!",)}})
    assert said(task, "empathy", "Oh, shut up, you fool.").answer == "And you sold me the desk organiser!"
