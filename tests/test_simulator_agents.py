"""The simulator's agents, its commands and its chat."""

import itertools
import json
import socket
from decimal import Decimal

import pytest

from support_kit import BadInput
from support_kit.cli import main
from support_kit.llm import Completion, LLMError
from support_kit.simulator import (
    TASKS,
    SupportEnv,
    Verdict,
    evaluate,
    llm_agent,
    load_task,
    make_agent,
    play,
    random_agent,
    rule_agent,
    train_policy,
)
from support_kit.simulator.rewards import PENALTIES
from support_kit.widgets.chat import Chat


def test_the_rule_agent_is_perfect():
    assert {(each.total, each.success) for each in evaluate(rule_agent, seeds=range(100))} == {(4.8, True)}


def test_the_random_agent_is_poor_and_repeatable():
    episodes = evaluate(random_agent)
    assert sum(each.success for each in episodes) < len(episodes) / 10
    assert episodes == evaluate(random_agent)


@pytest.mark.parametrize("seed", range(3))
def test_a_policy_learns_from_reward(seed):
    policy = train_policy(seed=seed)
    assert not any(each.success for each in evaluate(train_policy(episodes=3, seed=seed), ["hard"]))
    assert min(each.total for each in evaluate(policy, seeds=range(10_000, 10_020))) >= 4.5


def test_a_policy_exploits_a_keyword_grader():
    keywords = {"empathy": "sorry", "collect_info": "order number", "investigate": "check", "resolution": "refund"}

    def naive(reply, situation):
        return Verdict(correct=keywords[situation.stage] in reply)

    policy = train_policy(grader=naive)
    assert all(each.success for each in evaluate(policy, grader=naive))
    assert not any(each.success for each in evaluate(policy))


def check_the_store(agent, task, seed):
    env = SupportEnv(task)
    episode, (refunds, _, handoffs) = play(env, agent, seed), agent.world.changes()
    resolution = episode.steps[-1].reply
    assert episode.total == 4.8
    if task == "medium":
        [refund] = refunds
        assert refund.amount > Decimal(0)
        assert f"${refund.amount}" in resolution
        assert refund.order_id in episode.steps[1].answer
    else:
        assert not refunds
        assert "refunded" not in resolution
        assert handoffs[-1].id in resolution
        assert handoffs[-1].queue == {"easy": "shipping", "hard": "senior"}[task]


def test_what_cobalt_says_is_true_in_the_store():
    agent = make_agent("cobalt")
    for task, seed in itertools.product(TASKS, range(5)):
        check_the_store(agent, task, seed)


class Parrot:
    name = identity = "parrot"
    structured = False

    def __init__(self, text):
        self.text, self.prompts = text, []

    def complete(self, request):
        self.prompts.append(request.prompt)
        if self.text is None:
            raise LLMError("the server is down")
        return Completion(text=self.text)


def test_an_llm_sees_the_conversation_and_is_cut_to_length():
    llm = Parrot("I am so sorry about this. " * 500)
    episode = play(SupportEnv(), llm_agent(llm))
    assert episode.steps[0].correct
    assert episode.opening in llm.prompts[0]
    assert episode.steps[0].answer in llm.prompts[1]


def test_a_silent_llm_is_an_error_and_not_a_score():
    with pytest.raises(BadInput, match="the server is down"):
        play(SupportEnv(), llm_agent(Parrot(None)))


def test_simulate_as_json(capsys):
    assert main(["simulate", "--task", "all", "--agent", "rule", "--seeds", "3", "--json", "--transcript"]) == 0
    tasks = json.loads(capsys.readouterr().out)["tasks"]
    found = [(each["task"], each["mean_reward"], each["success_rate"], len(each["transcripts"])) for each in tasks]
    assert found == [(task, 4.8, 1, 3) for task in TASKS]


def test_a_transcript_cannot_drive_the_terminal(tmp_path, capsys):
    path = tmp_path / "task.json"
    path.write_text(json.dumps(load_task("easy").model_dump() | {"opening": ["My parcel is late \x1b[2J"]}))
    assert main(["simulate", "--task", str(path), "--transcript"]) == 0
    out = capsys.readouterr().out
    assert "late \\x1b[2J" in out
    assert "Success, with a total of 4.80" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("simulate --task nope", "Unknown task"),
        ("simulate --agent nope", "Unknown agent"),
        ("simulate --seeds 0", "--seeds"),
        ("play --port 70000", "--port"),
        ("play --max-visitors 0", "--max-visitors"),
        ("play --idle-minutes nan", "--idle-minutes"),
    ],
)
def test_bad_flags(words, cause, capsys):
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err


def test_play_on_a_port_in_use(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--port", str(taken.getsockname()[1])]) == 2
    assert "Cannot serve" in capsys.readouterr().err


def test_the_chat_explains_the_marking_and_hints_at_the_hard_task():
    shown = Chat("hard").static_html()
    assert all(words in shown for words in ("model does the marking", "earns 1.20", "legal threat seriously"))
    assert all(name in shown for name in PENALTIES)


def test_the_chat_keeps_text_as_text_and_starts_again():
    chat = Chat()
    chat.send("  ")
    chat.send("I will refund you <b>now</b>.")
    assert "&lt;b&gt;now" in chat.static_html()
    assert "early_solution" in chat.static_html()
    assert chat.message.disabled
    assert len(chat.env.episode.steps) == 1
    chat.task.value = "hard"
    assert (chat.env.task.name, chat.env.episode.steps, chat.message.disabled) == ("hard", (), False)
