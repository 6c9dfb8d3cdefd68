"""The threshold lab, and how mistakes in a learner's code come to light."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from looking import click, markup, parts, shown, words
from scripted import saying, ticket, told

from support_kit import BadInput, Thresholds, Ticket, World
from support_kit.base import SCENARIOS
from support_kit.decide import Answer, Engine, Provider
from support_kit.evaluate import Prices, Scoreboard, as_conversations, evaluate
from support_kit.evaluate.what_if import Slot
from support_kit.text.ticket_files import load_tickets
from support_kit.widgets import ThresholdLab, threshold_lab

INBOX = load_tickets(SCENARIOS / "rough_inbox.jsonl")[:60]
INTENT = ("intent", "model")
TWO = [Ticket(**ticket()), Ticket(**ticket("Charged twice for 7730!"))]


@pytest.fixture(scope="module")
def whole(agent):
    return ThresholdLab(agent, INBOX, prices=Prices(handoff=3), show=["intent"])


@pytest.fixture
def lab(whole):
    click(whole, "Reset")
    return whole


def test_the_figures_and_the_cheapest_threshold_are_those_of_real_runs(lab, agent):
    costs = []
    for threshold in (lab.cheapest("intent"), 0, 1.01):
        lab.sliders[INTENT].value = threshold
        real = evaluate(agent.with_thresholds(lab.thresholds), INBOX)
        costs.append(real.cost(Prices(handoff=3)))
        assert lab.counts == real.counts and f"cost per 1,000 {costs[-1]:,.0f}" in shown(lab)
    assert lab.thresholds.get(*INTENT) is None and costs[0] < min(costs[1:])
    assert f"Cheapest: {costs[0]:,.0f} at {lab.cheapest():.2f}" in shown(lab)


def test_the_list_holds_every_changed_ticket_with_its_right_action(lab, agent, monkeypatch):
    lab.sliders[INTENT].value = 0.99
    before, after = (evaluate(each, INBOX).frame for each in (agent, agent.with_thresholds(lab.thresholds)))
    differ = [row for row in range(len(INBOX)) if before.dialogue.iloc[row] != after.dialogue.iloc[row]]
    assert [row for _, row in lab.changed.options] == differ and len(differ) > 3
    assert all(f"the right action: {after.expected.iloc[row]}" in label for label, row in lab.changed.options)
    lab.changed.value = differ[0]
    assert "first difference intent = " in shown(lab) and "now escalate_triage" in shown(lab)
    monkeypatch.setattr(threshold_lab, "PAGE", len(differ) - 1)
    lab.sliders[INTENT].value = 0.990001
    click(lab, "Next 500")
    assert [row for _, row in lab.changed.options] == differ[-1:]


def test_reset_puts_back_the_sliders_and_the_prices(lab, agent):
    start = shown(lab)
    lab.sliders[INTENT].value, lab.prices["handoff"].value = 0.99, 7
    assert shown(lab) != start
    click(lab, "Reset")
    assert (shown(lab), lab.thresholds, lab.prices["handoff"].value) == (start, agent.engine.thresholds, 3)


def test_wrong_intents_are_told_from_wrong_actions(lab, agent):
    lab.sliders[INTENT].value = 0.3
    report = evaluate(agent.with_thresholds(lab.thresholds), INBOX)
    accepted = sum(each.turns[0].outcome.decisions["intent"].accepted for each in report.scored)
    intents, actions = report.counts["wrong_intents"], report.counts["wrong"]
    assert f"{accepted} accepted, {intents} wrong" in shown(lab) and intents != actions
    assert f"wrong actions {actions} " in shown(lab) and f"Wrong intents accepted: {intents}." in shown(lab)


def test_a_ticket_with_no_intent_label_is_never_drawn_as_a_wrong_intent():
    labels = [{"intent": "order_status", "action": "order_status"}, {"action": "escalate_human"}]
    tickets = [Ticket(**ticket(expected=label)) for label in labels]
    assert "2 accepted, 0 wrong → ● right intent ● no label" in shown(ThresholdLab(told("order_status"), tickets))
    assert "1 accepted, 1 wrong → ● right ending" in shown(ThresholdLab(told("order_status"), tickets[1:]))


def test_it_opens_with_the_named_sliders_and_keeps_the_rest_in_a_menu():
    lab = ThresholdLab(told(), TWO, show=["injection.no"])
    assert "say no to" in shown(lab) and lab.sliders[INTENT] not in parts(lab.widget)
    lab.more.value = Slot(*INTENT, "model")
    assert {lab.sliders["injection.no", "model"], lab.sliders[INTENT]} <= set(parts(lab.widget))
    for name, hint in [("intnet", "Did you mean 'intent'"), ("menu", "as_conversations")]:
        with pytest.raises(BadInput, match=f"no slider '{name}'.*{hint}"):
            ThresholdLab(told(), TWO, show=[name])


def test_the_menu_has_a_slider_and_the_list_shows_what_the_customer_chose():
    unsure = Answer.from_probabilities({"other": 0.45, "order_status": 0.4, "refund_other": 0.15})
    label = {"intent": "order_status", "action": "order_status"}
    lab = ThresholdLab(told(unsure), as_conversations([Ticket(**ticket(expected=label))]), show="menu")
    assert (lab.counts["questions"], lab.counts["right"]) == (1, 1)
    lab.sliders["menu", "model"].value = 1.01
    assert (lab.counts["questions"], lab.counts["escalated"]) == (0, 1)
    chosen = told().business.in_words("order_status", "en")
    assert f"was ask_intent → {chosen} → order_status" in lab.changed.options[0][0]


def test_an_agent_with_no_model_has_no_slider():
    lab = ThresholdLab(told().replacing(engine=Engine([saying("rule", "rule", intent="other")])), TWO)
    assert not lab.sliders and "no threshold to move" in shown(lab) and "no labels" in shown(lab)


def test_each_mode_keeps_its_own_sliders_and_llm_calls_get_a_tile(stack):
    lab = ThresholdLab({mode: stack.agent(mode) for mode in ("models", "llm")}, stack.business.tickets()[:3])
    lab.sliders[INTENT].value = 0.97
    assert "LLM calls" not in shown(lab)
    lab.mode.value = "llm"
    assert ("intent", "llm") in lab.sliders and f"LLM calls {lab.counts['llm_calls']}" in shown(lab)
    lab.mode.value = "models"
    assert lab.sliders[INTENT].value == lab.thresholds.get(*INTENT) == 0.97


def test_the_lines_that_save_prints_run_by_themselves_from_another_folder(lab, tmp_path, monkeypatch):
    (here := tmp_path / "Ada's <notes>").mkdir()
    monkeypatch.chdir(here)
    lab.sliders[INTENT].value = 0.95
    click(lab, "Save these thresholds")
    monkeypatch.chdir(tmp_path)
    exec(BeautifulSoup(markup(lab), "html.parser").select_one(".sk-command").get_text(), names := {})
    assert names["thresholds"].get(*INTENT) == 0.95
    assert names["thresholds"].table["injection.no"]["model"] == lab.sliders["injection.no", "model"].value


def test_save_never_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = ThresholdLab(told(), TWO)
    click(lab, "Save these thresholds")
    lab.sliders[INTENT].value = 0.9
    click(lab, "Save these thresholds")
    assert [Thresholds.load(file).get(*INTENT) for file in sorted(tmp_path.iterdir())] == [0.5, 0.9]
    assert "Saved as my_thresholds_2.json" in shown(lab)


def typo(*arguments, **named):
    return {}["odrer"]


ROUTE = "the route for refund_duplicate_charge"


@pytest.mark.parametrize(
    ("stage", "stages"),
    [
        (ROUTE, {"routes": {"refund_duplicate_charge": typo}}),
        (ROUTE, {"tools": {**told().tools, "lookup_order": typo}}),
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
    for page in (board._repr_html_(), repr(board), ThresholdLab(agent, TWO).static_html()):
        assert f"On 2 tickets: {what}" in words(page)


@pytest.mark.parametrize(
    ("name", "meant"),
    [(("intnet", "model"), "intent"), (("injection.ys", "model"), "injection.yes"), (("intent", "modle"), "model")],
)
def test_a_misspelt_threshold_is_reported(name, meant):
    agent = told().replacing(engine=replace(told().engine, thresholds=Thresholds().set(*name, 0.9)))
    for page in (Scoreboard(TWO).add("mine", agent)._repr_html_(), ThresholdLab(agent, TWO).static_html()):
        assert f"Did you mean {meant!r}?" in words(page)


def test_a_sound_agent_has_no_mistakes_and_the_board_prices_it(stack):
    board = Scoreboard(INBOX[:40]).add("hybrid", stack.agent("hybrid"))
    assert board["hybrid"].mistakes == [] and 'role="alert"' not in board._repr_html_()
    assert f"{board['hybrid'].cost():,.0f} {board.frame.gap_closed['hybrid']:.0%}" in words(board._repr_html_())


def test_a_save_that_fails_says_why(monkeypatch):
    def refuse(self, path):
        raise BadInput("The disk is full.")

    monkeypatch.setattr(Thresholds, "save", refuse)
    lab = ThresholdLab(told(), TWO)
    click(lab, "Save these thresholds")
    assert "The disk is full." in shown(lab) and "Saved as" not in shown(lab)
