"""The threshold lab, and how mistakes in a learner's code come to light."""

import html
import json
import re
import shlex
from dataclasses import replace

import pytest
from scripted import saying, ticket, told

from support_kit import BadInput, Question, Thresholds, Ticket, World
from support_kit.cli import main
from support_kit.course.lessons import rough_inbox
from support_kit.decide import Answer, Engine, Provider, trace
from support_kit.evaluate import Scoreboard, WhatIf, as_conversations, evaluate
from support_kit.evaluate.what_if import STOPS, Slot
from support_kit.widgets import ThresholdLab, threshold_lab

INBOX = rough_inbox()
INTENT = ("intent", "model")
TWO = [Ticket(**ticket()), Ticket(**ticket("Charged twice for 7730!"))]


def words(markup):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>|[█░]", "", markup))


@pytest.fixture(scope="module")
def whole(agent):
    return ThresholdLab(agent, INBOX, show=["intent"])


@pytest.fixture
def lab(whole):
    whole.reset()
    return whole


def test_on_the_rough_inbox_the_cheapest_intent_threshold_is_inside_the_range(lab, agent):
    costs = []
    for threshold in (lab.cheapest("intent"), 0, 1):
        lab.sliders[INTENT].value = threshold
        real = evaluate(agent.with_thresholds(lab.thresholds), INBOX)
        assert lab.counts == real.counts
        costs.append(real.cost())
    assert 0 < lab.cheapest("intent") < 1 and costs[0] < min(costs[1:])
    assert f"Cheapest: {costs[0]:,.0f} at {lab.cheapest():.2f}" in words(lab.static_html())


def test_after_a_drag_the_list_holds_every_ticket_that_differs_from_the_start(lab, agent, monkeypatch):
    for step in range(41, 91):
        lab.sliders[INTENT].value = step / 100
    before, after = (evaluate(each, INBOX).frame.action for each in (agent, agent.with_thresholds(lab.thresholds)))
    differ = [row for row in range(len(INBOX)) if before.iloc[row] != after.iloc[row]]
    assert [row for _, row in lab.changed.options] == differ and len(differ) > 20
    monkeypatch.setattr(threshold_lab, "PAGE", len(differ) - 5)
    lab._next.click()
    assert [row for _, row in lab.changed.options] == differ[-5:]
    lab.reset()
    assert not lab.changed.options


def test_the_dots_and_the_coverage_follow_the_slider(lab, agent):
    lab.sliders[INTENT].value = 0.8
    scored = evaluate(agent.with_thresholds(lab.thresholds), INBOX).scored
    right = [s.outcome.intent == s.ticket.expected.intent for s in scored if s.outcome.decisions["intent"].accepted]
    assert f"accepted: {len(right)} →" in lab._dots.value and lab._dots.value.count('"sk-dot"') == len(INBOX)
    assert f"Accepts {len(right) / len(INBOX):.0%}, of which {sum(right) / len(right):.0%}" in words(lab._figures.value)


def test_it_opens_with_the_named_sliders_and_keeps_the_rest_in_a_menu(agent):
    lab = ThresholdLab(agent, INBOX[:30], show=["injection.no"])
    assert "say no to" in lab.static_html() and "What does the customer want" not in lab.static_html()
    lab.more.value = Slot(*INTENT, "model")
    assert lab._slider_box.children[1::2] == (lab.sliders["injection.no", "model"], lab.sliders[INTENT])
    with pytest.raises(BadInput, match=r"no slider 'intnet'.*Did you mean 'intent'"):
        ThresholdLab(agent, INBOX[:2], show=["intnet"])


def test_a_dots_message_stays_text(agent):
    dots = ThresholdLab(agent, [Ticket(**ticket("<script>x</script> $x$ where is order 7731"))])._dots.value
    assert "&lt;script&gt;" in dots and "<script" not in dots and "$x$" not in dots


def test_an_agent_with_no_model_has_no_slider():
    lab = ThresholdLab(told().replacing(engine=Engine([saying("rule", "rule", intent="other")])), TWO)
    assert not lab.sliders and "no threshold to move" in lab.static_html() and lab.counts["escalated"] == 2


def test_a_trace_shows_the_decision_that_changed_under_an_engine_that_traces_nothing():
    class Silent(Engine):
        def decide(self, text, questions):
            with trace.tracing(trace.Trace()):
                return super().decide(text, questions)

    agent = told(Answer("order_status", 0.7))
    lab = ThresholdLab(agent.replacing(engine=Silent(agent.engine.providers)), TWO)
    lab.sliders[INTENT].value = 0.9
    lab.changed.value = 0
    assert re.search(r"intent = order_status 0.70 ≥ 0.50✓ accepted 0.70 < 0.90\? unsure", words(lab._trace.value))


def test_a_consulted_threshold_has_a_slider_that_starts_where_consult_does():
    sure = Question(name="sure", kind="yes_no", prompt="Is it sure?")

    def route(case):
        decision = case.engine.consult(saying(sure=Answer(True, 0.7)), case.text, sure)
        return case.resolve("order_status" if decision.is_yes else "ask_order_id")

    engine = Engine([saying("llm", "llm", intent="other")], Thresholds(defaults={"llm": 0}))
    lab = ThresholdLab(told().replacing(engine=engine, guards=[], routes={"other": route}), TWO, show=["sure.yes"])
    assert lab.sliders["sure.yes", "model"].value == 0.5
    lab.sliders["sure.yes", "model"].value = 0.8
    assert len(lab.changed.options) == 2 and "order_status → ask_order_id" in lab.changed.options[0][0]


def test_conversations_that_ask_one_question_twice_equal_a_real_run(agent):
    pairs = zip(as_conversations(INBOX[:25]), INBOX[25:], strict=False)
    talks = [first.model_copy(update={"later": (second.text,)}) for first, second in pairs]
    curve = WhatIf(agent, talks).along(Slot(*INTENT, "model"), agent.engine.thresholds)
    for stop in (0, 0.6, 0.9, 0.99, None):
        real = evaluate(agent.with_thresholds(agent.engine.thresholds.set(*INTENT, stop)), talks)
        assert curve[STOPS.index(stop)] == real.counts
    lab = ThresholdLab(agent, talks[:3])
    assert "question" in lab.prices and "questions" in lab.static_html()


def test_the_saved_command_gives_the_labs_outcomes_from_another_folder(agent, tmp_path, monkeypatch, capsys):
    (here := tmp_path / "my notes").mkdir()
    monkeypatch.chdir(here)
    lab = ThresholdLab(agent, INBOX[:40])
    lab.sliders[INTENT].value = 0.95
    lab._save_clicked()
    command = shlex.split(words(lab._status.value).partition("folder:")[2])
    monkeypatch.chdir(tmp_path)
    main([*command[3:], "--json"])
    actions = [json.loads(line)["action"] for line in capsys.readouterr().out.splitlines()]
    assert actions == [result.action for result in lab._lab.results] and lab.changed.options


def test_saving_says_when_the_agent_is_not_the_commands(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = ThresholdLab(agent.replacing(routes={}), INBOX[:10])
    lab._save_clicked()
    assert "not the command line's" in lab._status.value and "--thresholds" not in lab._status.value


def typo(*arguments, **named):
    return {}["odrer"]


ROUTE = "the route for refund_duplicate_charge"


@pytest.mark.parametrize(
    ("stage", "stages"),
    [
        (ROUTE, {"routes": {"refund_duplicate_charge": typo}}),
        (ROUTE, {"tools": {**told().tools, "lookup_order": typo}}),
        ("a guard", {"guards": [typo]}),
        ("the provider mine", {"engine": Engine([Provider("mine", "model", typo)])}),
        ("the hand-off", {"routes": {}, "tools": {"create_ticket": typo}}),
    ],
)
def test_what_raises_is_shown_with_its_place_and_its_count(stage, stages):
    agent = told().replacing(**stages)
    what = f"KeyError: 'odrer' ({stage}, in typo, line {typo.__code__.co_firstlineno + 1})"
    assert what in words(agent.handle(TWO[0], World())[0]._repr_html_())
    board = Scoreboard(TWO).add("mine", agent)
    assert board["mine"].mistakes == [f"On 2 tickets: {what}"]
    for shown in (board._repr_html_(), repr(board), ThresholdLab(agent, TWO).static_html()):
        assert f"On 2 tickets: {what}" in words(shown)


def test_one_fault_is_one_line_whatever_its_message():
    [line] = evaluate(told().replacing(guards=[lambda case: {}[case.text]]), TWO).mistakes
    assert line.startswith("On 2 tickets: KeyError")
    assert "'refnd' is not one of the options (the provider model)" in evaluate(told("refnd"), TWO).mistakes[0]


@pytest.mark.parametrize(
    ("name", "meant"),
    [(("intnet", "model"), "intent"), (("injection.ys", "model"), "injection.yes"), (("intent", "modle"), "model")],
)
def test_a_misspelt_threshold_is_reported(name, meant):
    agent = told().replacing(engine=replace(told().engine, thresholds=Thresholds().set(*name, 0.9)))
    for shown in (Scoreboard(TWO).add("mine", agent)._repr_html_(), ThresholdLab(agent, TWO).static_html()):
        assert f"Did you mean {meant!r}?" in words(shown)


def test_a_sound_agent_has_no_mistakes_and_the_board_prices_it(stack):
    board = Scoreboard(INBOX[:40]).add("hybrid", stack.agent("hybrid"))
    assert board["hybrid"].mistakes == [] and 'role="alert"' not in board._repr_html_()
    assert list(board.frame.cost) == [2000, round(board["hybrid"].cost())] and "2,000" in board._repr_html_()
