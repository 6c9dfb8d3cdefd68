import json
import re

import pytest
from scripted import ticket, told

from support_kit import Thresholds, Ticket, World, load_scenarios
from support_kit.decide import Answer
from support_kit.evaluate import evaluate
from support_kit.widgets import CalibrationView, Labeller, Playground, ThresholdLab, TraceViewer
from support_kit.widgets.markup import meter

NASTY = "<script>alert(1)</script> $x$ where is order 7731"
TICKETS = load_scenarios()[:40]


def test_everything_displays_and_a_customers_text_stays_text(agent, tmp_path):
    nasty = Ticket(**ticket(NASTY))
    outcome, summary = agent.replacing(writer=lambda text, facts: text).handle(nasty, World())
    pages = [each._repr_html_() for each in (nasty, outcome, summary.trace)]
    panels = [
        Playground(agent, message=NASTY),
        TraceViewer(summary.trace),
        Labeller(agent, [nasty], "training", tmp_path / "l"),
    ]
    pages += [panel._repr_mimebundle_()["text/html"] for panel in panels]
    assert all(
        "&lt;script&gt;" in page and "<script" not in page and "$x$" not in page for page in pages[:1] + pages[2:]
    )
    assert "<script" not in pages[1] and "order_status" in outcome.decisions["intent"]._repr_html_()


def test_with_its_styles_stripped_a_trace_keeps_its_bars():
    summary = told(Answer("order_status", 0.7)).handle(Ticket(**ticket()), World())[1]
    bare = re.sub(r"<style>.*?</style>|<[^>]+>", "", summary.trace._repr_html_())
    assert "███████░░░ 0.70 ≥ 0.50" in bare and re.search(r"[█░]{10} [\d.]+&nbsp;ms", bare)


def test_a_slider_changes_the_counts_lists_the_tickets_and_resets(agent):
    lab = ThresholdLab(agent, TICKETS)
    start = lab.counts
    lab.sliders["intent", "model"].value = 1.01
    assert lab.thresholds.get("intent", "model") is None
    assert lab.counts == evaluate(agent.with_thresholds(lab.thresholds), TICKETS).counts != start
    assert lab.changed.options[0][0].startswith("T-001: refund_issued → escalate_triage")
    lab.reset()
    assert (lab.counts, lab.thresholds) == (start, agent.engine.thresholds)


def test_the_lab_saves_the_sliders_that_were_not_moved_too(agent, stack, tmp_path):
    ThresholdLab(agent.with_thresholds(Thresholds(defaults={"rule": 1, "model": 0.8})), TICKETS).save(tmp_path / "t")
    assert stack.engine("models", Thresholds.load(tmp_path / "t")).thresholds.get("injection.no", "model") == 0.8


def test_the_lab_saves_thresholds_but_never_over_another_kind_of_file(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "store.json").write_text("{}")
    lab = ThresholdLab(agent, TICKETS[:2])
    lab.sliders["intent", "model"].value = 0.9
    for name in ("store.json", "../up.json", "mine.json"):
        lab.file.value = name
        lab._save_clicked()
    assert Thresholds.load("mine.json").get("intent", "model") == 0.9
    assert (tmp_path / "store.json").read_text() == "{}" and not (tmp_path.parent / "up.json").exists()


def test_each_mode_keeps_its_own_sliders(stack):
    lab = ThresholdLab({mode: stack.agent(mode) for mode in ("models", "hybrid")}, TICKETS)
    lab.sliders["intent", "model"].value = 0.9
    lab.mode.value = "hybrid"
    assert lab.sliders["intent", "model"].value == stack.thresholds().get("intent", "model")
    assert ("intent", "llm") in lab.sliders


def test_the_playground_follows_up_for_one_customer_on_a_copy_of_the_store(agent):
    world = World()
    playground = Playground(agent, world, "C-1002", "I was charged twice")
    playground.send("7730")
    assert "49.00 paid back on order 7730" in playground.static_html() and world.changes().refunds == []
    playground.send("I was charged twice")
    playground.customer.value = "C-1001"
    playground.send("5144")
    assert playground.outcome.action != "refund_issued"


def test_the_viewer_filters_to_where_two_modes_differ(stack):
    models, llm = (evaluate(stack.agent(mode), TICKETS) for mode in ("models", "llm"))
    viewer = TraceViewer(models, llm)
    viewer.filter.value = "where the actions differ"
    assert len(viewer.ticket.options) == (models.frame.action != llm.frame.action).sum() > 0


def test_a_small_calibration_set_gives_no_threshold(stack):
    view = CalibrationView([row for row in stack.marked if row.question == "intent"])
    assert "at 5% risk" in view.static_html()
    view.size.value = 48
    assert "needs 59 rows" in view.static_html()


@pytest.mark.parametrize("purpose", ["training", "calibration"])
def test_the_labeller_saves_each_click_and_carries_on(agent, tmp_path, purpose):
    file = tmp_path / "labels.jsonl"
    labeller = Labeller(agent, TICKETS, purpose, file)
    first = labeller.current
    shown = [agent.engine.decide(text, agent.questions[:1])["intent"].confidence for text in labeller._queue]
    assert (shown == sorted(shown)) == (purpose == "training")
    labeller.label("other")
    assert json.loads(file.read_bytes()) == {"text": first, "intent": "other"}
    assert Labeller(agent, TICKETS, purpose, file).current == labeller.current != first


@pytest.mark.parametrize(
    ("confidence", "said"), [(0.798, "just under 0.80"), (0.79, "0.79 &lt; 0.80"), (0.8, "0.80 ≥ 0.80")]
)
def test_a_meter_never_says_that_a_number_is_below_itself(confidence, said):
    assert meter(confidence, 0.8, "model").endswith(f" {said}</span>")
