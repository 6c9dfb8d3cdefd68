"""The scripted customer, who says what a ticket holds, and answers each question truthfully from its label."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.base import SCENARIOS, naming
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.world import World
from support_kit.files.storage import PathLike, json_lines, read_text
from support_kit.records import Expected, Ticket
from support_kit.text.ticket_files import as_tickets

MOST_ANSWERS = 5  # then the customer gives up
HAS_SAID_YES = {"natural_yes", "emoji_yes"}  # the tags of chats that test a yes, and so get no second one


class Script(Ticket):
    """A ticket that is played as a chat. Its message is the first turn."""

    later: tuple[str, ...] = ()


def as_conversations(tickets: Iterable[Ticket | Mapping[str, Any]]) -> list[Ticket]:
    """The same tickets as chats, in which the agent may show a menu."""
    return [Script(**dict(ticket)) for ticket in as_tickets(tickets)]


def load_conversations(file: PathLike | None = None, sealed: bool = False) -> list[Ticket]:
    """JSON Lines rows with `turns`. With no file, the bundled ones; the sealed are for a final score only."""
    file = file or SCENARIOS / ("sealed_conversations.jsonl" if sealed else "conversations.jsonl")
    scripts: list[Ticket] = []
    for number, row in json_lines(read_text(file), file):
        with naming(f"{file}, row {number}"):
            turns = row.get("turns")
            if not (isinstance(turns, list) and turns):
                raise ValueError('"turns" must be a list of the customer\'s messages.')
            scripts.append(Script.model_validate({"id": number, **row, "message": turns[0], "later": turns[1:]}))
    return scripts


class Turn(NamedTuple):
    said: str
    outcome: Outcome
    summary: Summary


def play(agent: Agent, ticket: Ticket, world: Ledger) -> list[Turn]:
    """The ticket to its end: all that the customer has to say, and then their answer to each question."""
    chat = isinstance(ticket, Script)
    turns = [Turn(ticket.text, *agent.handle(ticket, world, chat=chat))]

    def say(message: str) -> None:
        reply = Ticket(id=ticket.id, customer_id=ticket.customer_id, message=message)
        turns.append(Turn(message, *agent.handle(reply, world, turns[-1].outcome, chat=chat)))

    for later in ticket.later if isinstance(ticket, Script) else ():
        say(later)
    for _ in range(MOST_ANSWERS):
        message = answer(ticket, turns[-1].outcome, agent.business)
        if message is None:
            break
        say(message)
    return turns


def answer(ticket: Ticket, outcome: Outcome, business: Business) -> str | None:
    """What the customer says next. None if nothing was asked, the label is met, or the label holds no answer."""
    expected = ticket.expected
    if not (outcome.asked and expected) or outcome.action in expected.actions:
        return None
    if outcome.asked == "intent":
        return next((words for intent, words in outcome.choices.items() if intent in expected.wishes), "none of these")
    if outcome.asked == "order_id":
        return expected.order_id
    if not outcome.offer or found_the_order(expected, outcome) or HAS_SAID_YES & set(ticket.tags):
        return None
    offer = outcome.offer
    tool = offer.write.tool if offer.write else ""
    wanted = asks_for(expected, business, tool, offer.facts.proposed, outcome.intent)
    right_order = not offer.facts.order_id or expected.allows_order(offer.facts.order_id)
    return outcome.choices["yes" if wanted and right_order else "no"]


def asks_for(expected: Expected, business: Business, tool: str, action: str | None, intent: str | None) -> bool:
    """Does the label ask for a write? `action` is what the agent calls it, and `intent` whose route makes it."""
    named = business.asked_for.get(tool, ())
    names = {named} if isinstance(named, str) else set(named)
    if action not in (None, tool, "write_done"):
        names.add(str(action))
    intents = names & set(business.intents)
    if expected.actions and names - intents:
        return not names.isdisjoint(expected.actions)
    if expected.actions and all(map(writes_nothing, expected.actions)):
        return False
    if expected.wishes:
        return not (intents or {str(intent)}).isdisjoint(expected.wishes)
    return bool(expected.actions)  # nothing tells this write from the labelled one, so the ending decides


def needs_a_person(action: str) -> bool:
    return action.startswith("escalate_") or action.endswith("needs_approval")


def writes_nothing(action: str) -> bool:
    return needs_a_person(action) or action.startswith("ask_") or action in ("kb_answer", "declined", "small_talk")


def found_the_order(expected: Expected, outcome: Outcome) -> bool:
    """The label expects the question "which order?", and the agent has named the right one without it."""
    named = bool(expected.order_id and outcome.facts.order_id) and expected.allows_order(outcome.facts.order_id)
    return "ask_order_id" in expected.actions and named and expected.intent in (None, outcome.intent)


def with_its_order(ticket: Ticket, world: Ledger) -> Ticket:
    """A label `ask_order_id` seldom says which order is meant. It is known only if the records leave one."""
    expected = ticket.expected
    if not (expected and "ask_order_id" in expected.actions and not expected.order_id and isinstance(world, World)):
        return ticket
    customer = world.find_customer(ticket.customer_id)
    orders = [order for order in world.orders if customer and order.customer_id == customer.id]
    if len(orders) > 1 and expected.intent == "refund_duplicate_charge":
        orders = [order for order in orders if duplicate_amount(order, world.get_payments(order.customer_id, order.id))]
    elif len(orders) > 1 and expected.intent == "order_status":
        orders = [order for order in orders if order.status not in ("delivered", "cancelled", "returned")]
    if len(orders) != 1:
        return ticket
    return ticket.replacing(expected=expected.replacing(order_id=orders[0].id))
