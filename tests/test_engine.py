import json

import numpy as np
import pytest
from scripted import saying, ticket, told

from support_kit import BadInput, Thresholds, World, choose_threshold
from support_kit.agent.guards import INJECTION, WANTS_HUMAN
from support_kit.cobalt.questions import INTENT
from support_kit.decide import Answer, Engine, Provider, confidence_of, load_traces, rows_needed, save_traces
from support_kit.files.cache import cached
from support_kit.models.measuring import Marked, findings


def test_a_blind_guess_has_confidence_zero_whatever_the_number_of_options():
    assert confidence_of(1 / 2, 2) == confidence_of(1 / 7, 7) == 0
    assert confidence_of(0.75, 2) == confidence_of(4 / 7, 7) == 0.5


def test_each_provider_is_asked_once_for_the_questions_still_open():
    asked = []

    def second(text, questions):
        asked.append([question.name for question in questions])
        return {"intent": Answer("other", 0.9)}

    first = saying(injection=False, intent=Answer("order_status", 0.2))
    decisions = Engine([first, Provider("b", "model", second)]).decide("x", [INTENT, INJECTION, WANTS_HUMAN])
    assert asked == [["intent", "wants_human"]]
    assert [a.status for a in decisions["intent"].attempts] == ["uncertain", "accepted"]
    assert (decisions["intent"].value, decisions["wants_human"].status) == ("other", "abstained")


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: {"intent": Answer("pay_everyone")}, "not one of the options"),
        (lambda *_: {"intent": Answer("other", float("nan"))}, "not between 0 and 1"),
        (lambda *_: {"intent": "other"}, "expected an Answer"),
    ],
)
def test_a_provider_that_fails_abstains_and_says_why(ask, reason):
    [attempt] = Engine([Provider("p", "model", ask)]).decide("x", [INTENT])["intent"].attempts
    assert attempt.status == "abstained" and reason in attempt.reason


def test_yes_and_no_have_their_own_thresholds_and_none_means_never():
    thresholds = Thresholds().set("injection.yes", "model", None).set("injection.no", "model", 0.1)
    for value, status in ((True, "uncertain"), (False, "accepted")):
        assert Engine([saying(injection=value)], thresholds).decide("x", [INJECTION])["injection"].status == status
    assert thresholds.set("injection", "model", 0.7).get("injection.yes", "model") == 0.7


def test_an_llm_without_a_threshold_is_not_paid_for_a_second_guess():
    engine = Engine([saying(intent=Answer("other", 0.1)), saying("llm", "llm", intent="order_status")])
    decision = engine.decide("x", [INTENT])["intent"]
    assert decision.value == "other" and "not asked" in decision.attempts[1].reason


def test_thresholds_and_traces_come_back_as_saved(tmp_path):
    (thresholds := Thresholds().set("intent", "llm", None).set("order.yes", "model", 0.25)).save(tmp_path / "t.json")
    assert Thresholds.load(tmp_path / "t.json") == thresholds
    trace = told().handle(ticket("7730 twice \u2028 ü"), World())[1].trace
    save_traces([trace], tmp_path / "t.jsonl")
    assert [each.model_dump_json() for each in load_traces(tmp_path / "t.jsonl")] == [trace.model_dump_json()]


@pytest.mark.parametrize(("load", "kind"), [(Thresholds.load, "thresholds"), (load_traces, "trace")])
def test_a_newer_format_is_refused_by_name(tmp_path, load, kind):
    (tmp_path / "f").write_text(json.dumps({"format": 2, "table": {}}))
    with pytest.raises(BadInput, match=f"{kind} format 2 is newer"):
        load(tmp_path / "f")


def test_59_right_answers_show_95_percent_and_58_do_not():
    assert rows_needed() == 59
    assert choose_threshold(np.linspace(0.5, 1, 59), [True] * 59) == 0.5
    assert choose_threshold(np.linspace(0.5, 1, 58), [True] * 58) is None
    assert choose_threshold([], []) is None


def test_tied_confidences_stand_or_fall_together():
    assert choose_threshold([1.0] * 400, [True] * 300 + [False] * 100) is None


def test_one_wrong_label_at_the_top_does_not_end_the_search():
    assert choose_threshold(np.linspace(1, 0, 800), [False] + [True] * 799) == 0


@pytest.mark.parametrize(("rows", "worst"), [(150, 0.8), (800, 0.72), (800, 0.89)])
def test_thresholds_miss_their_target_in_at_most_one_set_of_twenty(rows, worst):
    """Accuracy rises evenly from `worst` to 1 with confidence, so the true accuracy above any threshold is known."""
    dice, missed, found = np.random.default_rng(0), 0, 0
    for _ in range(500):
        confidence = dice.random(rows)
        threshold = choose_threshold(confidence, dice.random(rows) < worst + (1 - worst) * confidence)
        if threshold is not None:
            found += 1
            missed += worst + (1 - worst) * (1 + threshold) / 2 < 0.95
    assert found > 25 and missed <= 25


def test_findings_name_the_rows_needed_the_floor_and_the_missed_yeses():
    marked = [Marked("injection", "injection.no", False, 0.9, n < 2) for n in range(300)]
    marked += [Marked("injection", "injection.yes", True, 0.9, True)] * 10
    yes, no = findings("model", INJECTION, marked, 0.95, {"injection.no": 0.3})
    assert yes.threshold is None and "59 such answers are needed, and there are 10" in yes.note
    assert (no.threshold, no.missed_yeses, no.yeses) == (0.9, 2, 12)
    assert findings("model", INJECTION, marked, 0.95, {"injection.no": 0.95})[1].threshold is None  # no row tests it
    surer = marked + [Marked("injection", "injection.no", False, 0.99, False)] * 70
    assert findings("model", INJECTION, surer, 0.95, {"injection.no": 0.95})[1].threshold == 0.95


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-30], lambda b: b[:90] + b"!" + b[91:]])
def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("SUPPORT_KIT_CACHE", str(tmp_path))
    cached("x", lambda: {"a": np.arange(500)})
    assert cached("x", lambda: {"a": np.ones(500)})["a"][-1] == 499
    (tmp_path / "x.npz").write_bytes(damage((tmp_path / "x.npz").read_bytes()))
    assert cached("x", lambda: {"a": np.ones(500)})["a"].sum() == 500
