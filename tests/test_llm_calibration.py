"""What calibration promises, and an LLM earning its thresholds."""

import numpy as np
import pytest

from support_kit import SupportStack
from support_kit.cobalt.questions import INTENT
from support_kit.decide.llm_provider import lettered, request_for
from support_kit.llm import Completion, LLMError
from support_kit.models.examples import Example
from support_kit.models.llm_calibration import Cascade
from support_kit.models.measuring import Marked, findings, not_settled, row_of


class Oracle:
    """Right on the question it `knows`, or on all. It has no probabilities, and turns away each `busy_every`th call."""

    name, chat, structured = "oracle", True, False

    def __init__(self, stack, identity="", busy_every=0, retry_after=None, knows=None):
        self.identity, self.busy_every, self.retry_after, self.calls = identity, busy_every, retry_after, 0
        self.letters = {}
        for example in stack.calibration_examples:
            for question in (example.pose(q) for q in stack.goals.calibrated if q.name in example.labels):
                truth, right = example.labels[question.name], knows in (None, question)
                letter = next(k for k, v in lettered(question).items() if (v == truth) == right)
                self.letters[request_for(example.text, question).prompt] = letter

    def complete(self, request):
        self.calls += 1
        if self.busy_every and not self.calls % self.busy_every:
            error = LLMError("HTTP 429")
            error.busy, error.retry_after = True, self.retry_after
            raise error
        return Completion(text=self.letters[request.prompt])


def measured(stack, llm):
    other = SupportStack(llm)
    other.__dict__.update({k: getattr(stack, k) for k in ("_parts", "marked", "_by_rules", "calibration_examples")})
    return other.llm_findings


@pytest.mark.parametrize(("busy_every", "retry_after"), [(0, None), (3, 2.0), (3, None)])
def test_a_perfect_llm_earns_every_threshold_also_when_rate_limited(stack, monkeypatch, busy_every, retry_after):
    slept = []
    monkeypatch.setattr("support_kit.llm.base.time.sleep", slept.append)
    found = measured(stack, Oracle(stack, "", busy_every, retry_after))
    # The bundled set has under 59 noes to cancel_now, which no model can pass. Only a yes to it is ever acted on.
    assert len(found) >= 11 and {f.question for f in found if f.threshold is None} <= {"cancel_now.no"}
    assert set(slept) == ({retry_after or 1} if busy_every else set())


def test_an_llm_earns_a_threshold_only_where_it_is_measured_right(stack):
    found = measured(stack, Oracle(stack, knows=INTENT))
    assert [f.question for f in found if f.threshold is not None] == ["intent"]


def test_a_measurement_in_which_a_call_failed_is_not_kept(stack, tmp_path, monkeypatch):
    assert stack.findings and stack.marked
    monkeypatch.setenv("SUPPORT_KIT_CACHE", str(tmp_path))
    llms = [Oracle(stack, "same", busy_every=500, retry_after=3600), Oracle(stack, "same"), Oracle(stack, "same")]
    found = [measured(stack, llm) for llm in llms]
    assert [bool(llm.calls) for llm in llms] == [True, True, False] and found[1] == found[2]


def test_the_llm_is_measured_on_what_reaches_it_and_no_row_is_picked_by_its_label():
    def sample(labels, enough):
        examples = [Example(str(n), {"intent": label}) for n, label in enumerate(labels)]
        said = [Marked("intent", "intent", "other", n / 100, "other", row_of(e)) for n, e in enumerate(examples)]
        [finding] = findings("model", INTENT, said[1:], floors={"intent": 0.3})
        rows, added = Cascade(examples, [said[0]._replace(confidence=1)], said[1:], [finding]).sample(INTENT, enough)
        return sorted(int(row.text) for row in rows), added

    assert sample(["other"] * 100, 20) == sample(["order_status", "other"] * 50, 20) == (list(range(1, 30)), 0)
    assert sample(["other"] * 100, 40) == (list(range(1, 41)), 11)


def test_the_small_model_is_not_credited_with_what_the_rules_settle(stack):
    settled = {(each.question, each.row) for each in stack._by_rules}
    assert len(settled) > 100 and not settled & {(each.question, each.row) for each in stack.marked}


def promises(draw, true_accuracy, floor, sets=300):
    """How many calibration sets give a threshold, and how many give one that misses the target."""
    dice, made = np.random.default_rng(0), []
    for _ in range(sets):
        [finding] = findings("model", INTENT, draw(dice), floors={"intent": floor})
        made += [] if finding.threshold is None else [true_accuracy(finding.threshold)]
    return len(made), sum(accuracy < 0.95 for accuracy in made)


def rows(confidence, right, first=0):
    pairs = enumerate(zip(confidence.tolist(), right.tolist(), strict=True), start=first)
    return [Marked("intent", "intent", True, sure, correct, str(n)) for n, (sure, correct) in pairs]


def test_the_promise_holds_behind_a_rule_that_takes_the_easy_rows():
    """The model is always right on the rule's rows. On the others it is from 80% to 100% right, as it is sure."""

    def draw(dice, behind=True):
        easy, sure = rows(dice.random(600), np.ones(600, dtype=bool)), dice.random(600)
        everything = easy + rows(sure, dice.random(600) < 0.8 + 0.2 * sure, first=600)
        return not_settled(everything, [row._replace(confidence=1) for row in easy] if behind else [])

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
