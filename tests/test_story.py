"""What a trace says of itself, in the terminal and as HTML."""

import pytest
from bs4 import BeautifulSoup
from looking import words
from scripted import ticket, told

from support_kit import Ticket, World
from support_kit.decide import Answer, Trace, story
from support_kit.decide.trace import Event
from support_kit.evaluate import score_ticket


def traced(agent, message="Order 7730 was charged twice"):
    return agent.handle(ticket(message), World())[1].trace


def deciding(trace):
    return [line.text for line in story.lines(trace) if line.decided]


def test_a_refund_is_told_in_a_few_lines_with_the_gate_before_the_write(agent):
    trace = traced(agent)
    few = deciding(trace)
    assert few[-2:] == ["refund_payment has authority? yes", "refund_payment(order_id=7730)"]
    assert "intent = refund_duplicate_charge" in few and "customer is known? yes" not in few
    assert len(few) < len(story.lines(trace)) / 3


def test_the_check_that_ended_a_ticket_is_among_the_few():
    assert "asks for a person? yes" in deciding(traced(told(wants_human=True)))
    assert "intent is clear? no" in deciding(traced(told(Answer("other", 0.1))))
    assert deciding(told().handle(ticket(customer=None), World())[1].trace) == ["customer is known? no"]


@pytest.mark.parametrize(
    ("confidence", "said"),
    [(0.498, "unsure, just under 0.50"), (0.49, "unsure, 0.49 < 0.50"), (0.5, "accepted, 0.50 ≥ 0.50")],
)
def test_no_line_says_that_a_number_is_below_itself(confidence, said):
    assert f"intent = other ({said})" in map(str, story.lines(traced(told(Answer("other", confidence)))))


def test_the_first_difference_is_marked_and_not_what_follows_from_it():
    sure = traced(told(Answer("order_status", 0.9), urgency="low"))
    unsure = traced(told(Answer("order_status", 0.2), urgency="high"))
    marked = story.first_difference([story.lines(sure), story.lines(unsure)])
    assert [line.event.name for line in marked] == ["intent", "intent"]
    assert story.first_difference([story.lines(sure), story.lines(sure)]) == []
    guarded = traced(told("order_status", wants_human=True))
    assert story.first_difference([story.lines(sure), story.lines(guarded)])[0].event.name == "wants_human"


def test_an_answer_that_nothing_used_is_not_the_first_difference():
    message = "The app crashes on order 7730. Also, please cancel my membership."
    one = traced(told("technical_issue", Answer("7730", 0.2)), message)
    other = traced(told("technical_issue", "7730", second_request=True), message)
    assert story.first_difference([story.lines(one), story.lines(other)])[0].event.name == "second_request"


def test_the_time_axis_leaves_start_up_out_and_keeps_a_slow_llm_or_tool():
    events = [
        Event("step", "authenticate", "rule", 0, 3, {}),
        Event("llm", "triage", "llm", 3, 2, {}),
        Event("tool", "look", "tool", 5, 1, {}),
    ]
    assert [(line.start, line.end) for line in story.lines(Trace(events=events))] == [(0, 0), (0, 2), (2, 3)]


def test_in_the_tool_loop_every_step_is_among_the_few():
    events = [Event(kind, kind, kind, start, 1, {}) for start, kind in enumerate(["llm", "tool"] * 2)]
    assert [len(deciding(Trace(mode=mode, events=events))) for mode in ("tools", "hybrid")] == [4, 1]


def test_a_chats_traces_follow_one_another_also_when_a_message_is_repeated():
    page = BeautifulSoup(story.page([traced(told(), "Yes"), traced(told(), "Yes")]), "html.parser")
    assert [len(each.select(".sk-trace")) for each in page.select(".sk-columns")] == [1, 1]


def test_the_page_says_which_was_right_and_what_the_customer_answered():
    labelled = Ticket(**ticket("Cancel my membership", expected={"action": "subscription_cancelled"}))
    played = [score_ticket(told(intent, None), labelled, World()) for intent in ("cancel_subscription", "other")]
    page = story.page([each.trace for each in played], played)
    left, right = (words(str(side)) for side in BeautifulSoup(page, "html.parser").select(".sk-trace"))
    assert "✓ right" in left and f"{played[0].turns[0].outcome.reply} Yes" in left
    assert "not right" in right and "first difference" in right
    assert "The right action: subscription_cancelled" in words(page)
