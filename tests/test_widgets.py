"""The cards, the chat, the desk and the viewers. The lab and the labeller have files of their own."""

import pytest
from bs4 import BeautifulSoup
from looking import buttons, click, markup, shown, words
from scripted import saying, ticket, told

from support_kit import Business, Conversation, Desk, SupportAgent, Ticket, World, load_scenarios, writes
from support_kit.decide import Answer, Engine
from support_kit.evaluate import Scoreboard, evaluate
from support_kit.models.examples import rows_of
from support_kit.widgets import CalibrationView, Chat, DeskView, Labeller, Playground, ThresholdLab, TraceViewer
from support_kit.widgets.charts import Chart

NASTY = '"><script>alert(1)</script><img src=x> {{ 7 * 7 }}'
TICKETS = load_scenarios()[:30]


def library(renewed, injection=False):
    @writes(rehearsal=lambda world, customer_id: None)
    def renew(world, customer_id):
        """Renew your loans."""
        renewed.append(customer_id)

    def route(case):
        case.call("renew")
        return case.resolve("renewed")

    stages = {"routes": {"renew": route, "other": route}, "tools": {"renew": renew}, "templates": {"renewed": "Done."}}
    business = Business(name="Elm Library", intents={"renew": "to renew", "other": "anything else"}, **stages)
    return SupportAgent(Engine([saying(intent="renew", injection=injection, wants_human=False)]), business)


def test_everything_displays_and_a_customers_text_stays_text(tmp_path):
    agent, nasty, world = told("other", None), Ticket(**ticket(NASTY)), World()
    talk = Conversation(agent, world, "C-1002")
    outcome, summary = talk.say(NASTY)
    simulator = Chat()
    simulator.send(NASTY)
    panels = [Playground(agent, message=NASTY), TraceViewer(summary.trace), DeskView(Desk(world)), simulator]
    panels += [ThresholdLab(agent, [nasty]), Labeller(agent, [nasty], "training", tmp_path / "labels")]
    cards = [nasty, summary.trace, talk, Scoreboard([nasty]).add(NASTY, agent), Chart(NASTY, NASTY)]
    for page in [*(card._repr_html_() for card in cards), *map(markup, panels)]:
        assert NASTY in words(page) and not BeautifulSoup(page, "html.parser").select("script, img")
    for card, expected in [
        (outcome, outcome.reply),
        (outcome.decisions["intent"], "intent = other"),
        (summary, "LLM calls: 0"),
        (world, "Cobalt Market"),
        (Desk(world), "HO-1001"),
        (agent.engine.thresholds.set("intent", "llm", None), "never"),
        (evaluate(agent, [nasty]), "to a person 1"),
    ]:
        assert expected in words(card._repr_html_())


def test_a_choice_is_a_button_that_answers_once_on_a_copy_of_the_store():
    world = World()
    chat = Playground(told("cancel_subscription", None), world, "C-1002", "Cancel my membership")
    yes = buttons(chat)["Yes"]
    yes.click()
    yes.click()
    assert [each.action for each in chat.talk.outcomes] == ["ask_confirmation", "subscription_cancelled"]
    assert "Yes" not in buttons(chat) and world.changes().cancellations == []
    chat.showing.value = "Records"
    assert "cancellation Cobalt Plus of C-1002" in shown(chat)
    chat.showing.value = "Trace"
    assert "the customer's yes" in shown(chat)
    click(chat, "Reset")
    assert chat.world.changes().cancellations == [] and chat.outcome is None


def test_each_customer_has_a_chat_of_their_own():
    chat = Playground(told("cancel_subscription", None), customer="C-1002", message="Cancel my membership")
    chat.customer.value = "C-1001"
    assert "Cancel my" not in shown(chat) and "Yes" not in buttons(chat)
    chat.customer.value = "C-1002"
    assert "Cancel my" in shown(chat) and "Yes" in buttons(chat)


def test_another_business_is_named_starts_with_a_customer_and_is_only_rehearsed():
    renewed = []
    chat = Playground(library(renewed), message="Renew my books")
    click(chat, "Yes")
    assert (chat.outcome.action, renewed, chat.message.placeholder) == ("renewed", [], "Write to Elm Library")
    chat.showing.value = "Records"
    assert "rehearsed" in shown(chat) and "store" not in shown(chat) + " ".join(buttons(chat))


def test_the_desk_behind_a_chat_follows_it_and_its_approval_is_rehearsed_too():
    renewed = []
    chat = Playground(library(renewed, injection=Answer(True, 0.1)))
    desk = DeskView(chat, by="Ada")
    assert "Nobody is waiting at Elm Library" in shown(desk)
    chat.send("Renew my books")
    assert "1 waiting" in shown(desk) and "injection_suspected: yes" in shown(desk)
    desk.note.value = "Enjoy them!"
    click(desk, "Approve")
    assert "Enjoy them!" in shown(chat) and "approved by Ada" in shown(desk) and renewed == []
    chat.reset()
    assert not desk.waiting.options


def test_an_approval_behind_the_playground_pays_in_its_copy_and_tells_the_customer(agent):
    world = World()
    chat = Playground(agent, world, "C-1003", "Order 6215 was charged twice. Please refund it.")
    click(DeskView(chat, by="Ada"), "Approve")
    assert "refunded $429.00" in chat.outcome.reply
    assert [refund.amount for refund in chat.world.changes().refunds] == [429] and not world.changes().refunds


def test_a_decided_handoff_stays_in_view_also_when_the_cell_is_run_again():
    world = World()
    for message in ("Something odd", "Something else"):
        told("other", None).handle(ticket(message), world)
    desk = DeskView(Desk(world))
    click(desk, "Close")
    assert "give a name" in shown(desk)
    desk.by.value = "Ada"
    click(desk, "Close", "Close")
    assert [each.status for each in world.handoffs] == ["closed", "open"] and buttons(desk)["Close"].disabled
    again = DeskView(Desk(world))
    assert [value for _, value in again.waiting.options] == ["HO-1002", "HO-1001"]
    assert "waiting" not in words(again.static_html())


def test_a_correction_is_saved_once_an_intent_is_chosen_or_else_the_desk_says_why_not(tmp_path):
    told("other", None).handle(ticket("Something odd"), world := World())
    desk = DeskView(Desk(world), corrections=tmp_path / "rows.csv")
    assert buttons(desk)["Save as a training row"].disabled
    desk.intent.value = "order_status"
    click(desk, "Save as a training row")
    assert "Name a .jsonl file" in shown(desk) and "Saved" not in shown(desk)
    desk.corrections = tmp_path / "rows.jsonl"
    click(desk, "Save as a training row")
    assert "Saved to" in shown(desk) and "order_status" in desk.corrections.read_text()


def test_a_message_that_is_refused_stays_in_the_box_with_the_reason():
    for chat in (Chat(), Playground(told())):
        chat.message.value = "word " * 10_000
        click(chat, "Send")
        assert chat.message.value and "characters" in words(chat.status.value)
        chat.send("I am sorry to hear that.")
        assert (chat.message.value, chat.status.value) == ("", "")


def test_the_viewer_opens_where_two_agents_differ(agent):
    reports = [evaluate(each, TICKETS) for each in (agent, told("other", None))]
    viewer = TraceViewer(*reports)
    assert len(viewer.ticket.options) == (reports[0].frame.action != reports[1].frame.action).sum() > 0
    assert "first difference" in shown(viewer) and "not right" in shown(viewer)
    viewer.filter.value = "all tickets"
    assert len(viewer.ticket.options) == len(TICKETS)


@pytest.mark.parametrize(("rows", "said"), [(10_000, "at 5% risk"), (48, "needs 59 rows")])
def test_a_small_calibration_set_gives_no_threshold(stack, rows, said):
    view = CalibrationView([row for row in stack.marked if row.question == "intent"])
    view.size.value = rows
    assert said in shown(view)


def test_calibration_leaves_out_what_the_model_was_trained_on(agent):
    trained_on = next(row for row in rows_of("training") if "intent" in row)
    seen = Ticket(message=trained_on["text"], expected={"intent": trained_on["intent"]})
    assert CalibrationView(agent, [seen, *TICKETS]).size.max == CalibrationView(agent, TICKETS).size.max <= len(TICKETS)
