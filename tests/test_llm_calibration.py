"""What calibration promises, and an LLM earning its thresholds."""

import re

import numpy as np
import pytest

from support_kit import Question, SupportStack, World, load_scenarios
from support_kit.cobalt.questions import INTENT
from support_kit.decide.llm_provider import lettered, request_for
from support_kit.llm import Completion, LLMError
from support_kit.models.examples import example_of
from support_kit.models.llm_calibration import hardest
from support_kit.models.measuring import Marked, findings


class Oracle:
    """Right on the question it `knows`, or on all. It has no probabilities, and fails after `lasts` calls."""

    name, identity, chat, structured = "oracle", "oracle", True, False

    def __init__(self, stack, knows=None, lasts=10_000):
        self.lasts, self.calls, self.letters = lasts, 0, {}
        for question in stack.calibrated:
            for example in hardest(stack, question):
                asked, truth, right = example.pose(question), example.labels[question.name], knows in (None, question)
                letter = next(k for k, v in lettered(asked).items() if (v == truth) == right)
                self.letters[request_for(example.text, asked).prompt] = letter

    def complete(self, request):
        self.calls += 1
        if self.calls > self.lasts:
            raise LLMError("HTTP 402")
        return Completion(text=self.letters.get(request.prompt, "Hm."))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUPPORT_KIT_CACHE", str(tmp_path))


def trusted(stack):
    return {name for name, row in stack.thresholds("hybrid").table.items() if row.get("llm") is not None}


def test_a_live_llm_makes_no_call_and_has_no_threshold_until_it_is_calibrated(stack, caplog, capsys):
    mine = SupportStack(llm := Oracle(stack))
    mine.agent("hybrid").handle(load_scenarios()[0], World())
    assert (llm.calls, trusted(mine)) == (0, set()) and caplog.text.count("has no threshold yet") == 1

    found = mine.calibrate_llm()
    assert 0 < llm.calls <= int(re.search(r"takes (\d+) calls", capsys.readouterr().err)[1]) < 1.05 * llm.calls
    assert trusted(mine) == {finding.question for finding in found} and len(found) == 9


def test_what_was_paid_for_is_kept_when_the_credit_runs_out(stack):
    first, second = Oracle(stack, lasts=300), Oracle(stack)
    assert "asked no more" in SupportStack(first).calibrate_llm()[-1].note and first.calls < 320
    later = SupportStack(second)
    assert "intent" in trusted(later) and second.calls == 0
    later.calibrate_llm()
    assert second.calls == len(second.letters) - 300


def test_rubbish_ends_the_calibration_early_and_is_not_kept(stack, tmp_path):
    llm = Oracle(stack)
    llm.letters.clear()
    assert not any(finding.answers for finding in SupportStack(llm).calibrate_llm())
    assert llm.calls < 15 and not list(tmp_path.glob("answers-*"))


def test_an_llm_earns_a_threshold_only_where_it_is_measured_right(stack):
    found = SupportStack(Oracle(stack, knows=INTENT)).calibrate_llm()
    assert [finding.question for finding in found if finding.threshold is not None] == ["intent"]


def test_the_llm_is_measured_on_the_rows_that_the_small_model_is_least_sure_of(stack):
    sure = {each.row: each.confidence for each in stack.marked if each.question == "intent"}
    assert sorted(sure[row.id] for row in hardest(stack, INTENT)) == sorted(sure.values())[:130]


def test_the_small_model_is_not_credited_with_what_the_rules_settle(stack):
    assert len(stack.settled) > 100 and not stack.settled & {(each.question, each.row) for each in stack.marked}


def test_in_one_prompt_each_extract_question_gets_its_own_candidates():
    booking = Question(name="booking", kind="extract", prompt="Which booking?", pattern=r"B-\d{3}")
    room = Question(name="room", kind="extract", prompt="Which room?", pattern=r"R\d")
    example = example_of({"text": "Move B-101 to R7, not R8", "booking": "b-101", "room": "R7"}, [booking, room])
    assert [example.pose(each).values for each in (booking, room)] == [[None, "B-101"], [None, "R7", "R8"]]
    assert example.labels == {"booking": "B-101", "room": "R7"}


def promises(draw, true_accuracy, floor, sets=300):
    """How many calibration sets give a threshold, and how many give one that misses the target."""
    dice, made = np.random.default_rng(0), []
    for _ in range(sets):
        [finding] = findings("model", INTENT, draw(dice), 0.95, {"intent": floor})
        made += [] if finding.threshold is None else [true_accuracy(finding.threshold)]
    return len(made), sum(accuracy < 0.95 for accuracy in made)


def rows(confidence, right, first=0):
    pairs = enumerate(zip(confidence.tolist(), right.tolist(), strict=True), start=first)
    return [Marked("intent", "intent", True, sure, correct, str(n)) for n, (sure, correct) in pairs]


def test_the_promise_holds_behind_a_rule_that_takes_the_easy_rows():
    """The model is always right on the rule's rows. On the others it is from 80% to 100% right, as it is sure."""

    def draw(dice, behind=True):
        easy, sure = rows(dice.random(600), np.ones(600, dtype=bool)), dice.random(600)
        left_open = rows(sure, dice.random(600) < 0.8 + 0.2 * sure, first=600)
        return left_open if behind else easy + left_open

    made, broken = promises(draw, lambda t: 0.9 + 0.1 * t, floor=0.3)
    assert made > 50 and broken <= 15
    assert promises(lambda dice: draw(dice, behind=False), lambda t: 0.9 + 0.1 * t, 0.3, sets=40)[1] > 20


def test_the_promise_holds_for_a_model_that_is_worse_above_its_floor():
    """A twentieth of its answers are above the floor, and 90% right. The others are all right."""

    def draw(dice):
        sure = dice.random(2000)
        return rows(sure, (sure < 0.95) | (dice.random(2000) < 0.9))

    assert promises(draw, lambda t: 0.9, floor=0.95, sets=200)[1] <= 10
    assert promises(draw, lambda t: 0.9, floor=0.0, sets=40)[0] > 30  # so raising that to the floor would break it
