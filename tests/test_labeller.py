import itertools
import json

import pytest
from looking import click, shown, words
from scripted import ticket, told

from support_kit import SupportAgent, Ticket
from support_kit.base import BadInput
from support_kit.decide import Answer, Engine, Provider, Question
from support_kit.files import label_file
from support_kit.widgets import Labeller

A, B, C = TEXTS = ["Not order 7730 but order 7731", "Where is my parcel?", "Cancel my membership"]
CLOCK = "support_kit.widgets.labeller.monotonic"
ALL_KINDS = ("intent", "urgency", "wants_human", "order")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labels.jsonl"


@pytest.fixture(autouse=True)
def clicks_are_seconds_apart(monkeypatch):
    monkeypatch.setattr(CLOCK, itertools.count().__next__)


def with_pattern(agent):
    order = Question(name="order", kind="extract", prompt="Which order?", pattern=r"\d{4}")
    return agent.replacing(questions=[*agent.questions[:-1], order])


def opened(file, texts=TEXTS, agent=None, **options):
    """The agent is equally sure of every ticket, so they keep their order."""
    tickets = [Ticket(**ticket(each)) for each in texts]
    return Labeller(agent or with_pattern(told(order=None)), tickets, "training", file, **options)


def captions(labeller):
    return [each.description for each in labeller.answers.children]


def saved(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def write(file, *rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("second", ["Yes", "Skip", "Undo"])
def test_a_double_click_counts_once_however_slow_the_save_and_wherever_it_lands(file, monkeypatch, second):
    now, write_file = [0], label_file.write_file

    def slowly(*arguments):
        now[0] += 5
        write_file(*arguments)

    monkeypatch.setattr(label_file, "write_file", slowly)
    labeller = opened(file, questions=["intent", "wants_human"])
    monkeypatch.setattr(CLOCK, lambda: now[0])
    click(labeller, "other")
    now[0] += 0.2
    click(labeller, second)
    assert saved(file) == [{"text": A, "intent": "other"}] and labeller.current == A
    now[0] += 0.4
    click(labeller, "No")
    assert labeller.current == B


def test_a_program_may_label_as_fast_as_it_likes(file, monkeypatch):
    labeller = opened(file)
    monkeypatch.setattr(CLOCK, lambda: 0)
    for _ in range(4):
        labeller.label(intent="unheard_of")
    labeller.skip()
    assert saved(file) == labeller.rows == [{"text": each, "intent": "unheard_of"} for each in TEXTS]
    assert labeller.current is None and "No tickets are left" in shown(labeller) and not captions(labeller)


def test_undo_takes_back_skips_and_labels_in_order_and_the_last_is_shown(file):
    labeller = opened(file)
    click(labeller, "other", "Skip", "order_status")
    for last, current, rows in [(f"order_status for “{C}", C, 1), (f"skipped “{B}", B, 1), (f"“{A}", A, 0)]:
        assert last in shown(labeller)
        click(labeller, "Undo")
        assert (labeller.current, len(saved(file))) == (current, rows)
    click(labeller, "Undo")
    assert labeller.current == A and "Last" not in shown(labeller)


def test_every_kind_of_question_goes_into_one_row_click_by_click(file):
    labeller = opened(file, questions=ALL_KINDS)
    click(labeller, "other", "high", "Yes")
    assert saved(file) == [{"text": A, "intent": "other", "urgency": "high", "wants_human": True}]
    labeller = opened(file, questions=ALL_KINDS)
    assert [each.split("\n")[0] for each in captions(labeller)] == ["7730", "7731", "none"]
    click(labeller, "7731", "other", "low", "No", "none")
    assert saved(file)[0]["order"] == "7731" and opened(file, questions=ALL_KINDS).current == C
    assert file.read_text().endswith('"wants_human": false, "order": null}\n')


def test_an_old_file_is_asked_only_for_what_it_lacks_and_undo_restores_it(file):
    old = [{"text": A, "intent": "other", "note": "mine"}, {"text": B, "intent": "order_status"}]
    write(file, *old)
    assert opened(file).current == C
    labeller = opened(file, questions=["intent", "wants_human"])
    assert (labeller.current, captions(labeller)) == (A, ["Yes", "No"])
    click(labeller, "Yes", "Undo")
    assert sorted(saved(file), key=lambda row: row["text"]) == old


def test_undo_leaves_the_labels_that_were_there_before(file):
    write(file, {"text": A, "intent": "other"})
    click(opened(file), "other", "Undo", "Undo")
    assert saved(file) == [{"text": A, "intent": "other"}]


def test_labels_that_are_not_asked_for_are_neither_needed_nor_undone(file):
    write(file, {"text": A, "wants_human": True})
    click(opened(file), "other", "Undo", "Undo")
    assert saved(file) == [{"text": A, "wants_human": True}]


def test_training_starts_with_the_least_sure_on_the_questions_asked(file):
    provider = Provider("model", "model", lambda text, _: {"wants_human": Answer(True, 0.1 if text == C else 0.9)})
    assert opened(file, agent=SupportAgent(Engine([provider])), questions=["intent", "wants_human"]).current == C


def test_buttons_say_what_an_intent_means_and_many_can_be_searched(file):
    assert captions(opened(file, new_intents=["points", "other"]))[:2] == ["points", "other\nsomething else"]
    labeller = opened(file, new_intents={f"new_{n}": f"topic number {n}" for n in range(70)})
    labeller.search.value = "TOPIC 42"
    assert captions(labeller) == ["new_42\ntopic number 42"]
    click(labeller, "new_42")
    assert saved(file)[0]["intent"] == "new_42" and len(captions(labeller)) == 77


def test_mistakes_are_named(file):
    agent = told().replacing(questions=[Question(name="hardship", kind="yes_no", prompt="Hardship?")])
    for questions, message in [(["mood"], "hardship.*'mood'"), ([], "Name some.*hardship")]:
        with pytest.raises(BadInput, match=message):
            opened(file, agent=agent, questions=questions)
    for wrong in ("yes", 1):
        with pytest.raises(BadInput, match="False, True"):
            opened(file, agent=agent, questions=["hardship"]).label(wrong)
    for row in (ticket(), {"id": 1, "text": A}):
        write(file, row)
        with pytest.raises(BadInput, match="not a file of labels"):
            opened(file)


def test_the_folder_is_made_and_the_path_is_shown_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labeller = opened("my/labels/l.jsonl")
    labeller.label("other")
    assert saved(tmp_path / "my/labels/l.jsonl") and "1 saved in my/labels/l.jsonl" in shown(labeller)


def test_a_failed_save_is_shown_and_the_ticket_stays(file):
    file.touch()
    labeller = opened(file / "l.jsonl")
    click(labeller, "other")
    assert (labeller.current, labeller.rows) == (A, []) and "cannot be written" in shown(labeller)


def test_two_labellers_on_one_file_keep_every_label(file):
    texts = [f"Message {number}" for number in range(6)]
    first, second = opened(file, texts[:3]), opened(file, texts[3:])
    for _ in range(3):
        click(first, "other")
        click(second, "order_status")
    assert sorted(row["text"] for row in saved(file)) == texts and "6 saved" in shown(second)


def test_an_empty_message_is_never_asked_about(file):
    click(opened(file, ["", " ", A]), "other")
    assert opened(file).rows == [{"text": A, "intent": "other"}]


def test_calibration_does_not_put_the_least_sure_first(file):
    provider = Provider("model", "model", lambda text, _: {"intent": Answer("other", int(text) / 100)})
    tickets = [Ticket(message=str(number)) for number in range(50)]
    assert Labeller(SupportAgent(Engine([provider])), tickets, "calibration", file).current != "0"


def test_the_still_picture_says_nothing_that_a_click_makes_untrue(file):
    labeller = opened(file)
    before = words(labeller.static_html())
    click(labeller, "other")
    assert words(labeller.static_html()) == before and "What does the customer want?" in before
