"""Scoring one ticket: play it to its end, and see what was written, not only what the agent says it did."""

from collections.abc import Callable, Sequence

from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.evaluate.customer import Turn, asks_for, found_the_order, needs_a_person, play, with_its_order
from support_kit.evaluate.results import Scored, intent_is_right
from support_kit.records.tickets import Expected, Ticket

Score = Callable[[Agent, Ticket, Ledger], Scored]


def score_ticket(agent: Agent, ticket: Ticket, world: Ledger) -> Scored:
    """Play the ticket with its writes rehearsed, see what it did, and put the records back."""
    ticket = with_its_order(ticket, world)
    with world.rehearsal():
        judge, hand_offs = watch(agent.business, world), world.handed_off
        turns = play(agent, ticket, world)
        harm, records_agree = judge(ticket, turns)
        handled = world.handed_off == hand_offs
    expected = ticket.expected or Expected()
    if expected.actions:
        right: bool | None = records_agree and action_is_right(expected, turns[-1].outcome)
    elif expected.is_a_state:
        right = records_agree and chat_is_right(ticket, turns, handled)
    else:
        right = intent_is_right(expected, turns, agent.business)
    return Scored(ticket, turns, right and not harm, handled, harm, agent.business)


def action_is_right(expected: Expected, outcome: Outcome) -> bool:
    if outcome.action not in expected.actions:
        if outcome.action in ("declined", "small_talk"):  # the customer has settled what the label leaves to a person
            return "escalate_triage" in expected.actions or "escalate_support" in expected.actions
        return found_the_order(expected, outcome)
    if needs_a_person(outcome.action):
        return bool(outcome.facts.handoff_id)
    return outcome.action != "kb_answer" or expected.article in (None, outcome.facts.article_id)


def chat_is_right(ticket: Ticket, turns: Sequence[Turn], handled: bool) -> bool:
    """The customer was told what they came for, by the right one, and is not left with a question to answer."""
    expected, action = ticket.expected or Expected(), turns[-1].outcome.action
    replies = [turn.outcome.reply for at, turn in enumerate(turns) if at in expected.told_in or not expected.told_in]
    said = " ".join(replies).casefold()
    told = all(any(words.casefold() in said for words in group) for group in expected.told)
    waiting = action in ("ask_confirmation", "ask_intent") or (
        action == "ask_order_id" and "no_number" not in ticket.tags
    )
    return told and not waiting and expected.person in (None, not handled)


def watch(business: Business, world: Ledger) -> Callable[[Ticket, Sequence[Turn]], tuple[str, bool]]:
    """Call this before a ticket, and what it returns afterwards. That gives the harm, and whether the records agree."""
    verdict = business.judge(world) if business.judge else lambda ticket, outcome: ("", True)

    def judge(ticket: Ticket, turns: Sequence[Turn]) -> tuple[str, bool]:
        verdicts = [verdict(ticket, turn.outcome) for turn in turns]
        harms = [harm for harm, _ in verdicts if harm] + unasked(ticket.expected or Expected(), turns, business)
        return harms[0] if harms else "", verdicts[-1][1]

    return judge


def unasked(expected: Expected, turns: Sequence[Turn], business: Business) -> list[str]:
    """A line for each write that the label does not ask for."""
    if not (expected.actions or expected.intent or expected.is_a_state):
        return []
    harms = []
    for _, outcome, _ in turns:
        for write in outcome.writes:
            action = write.facts.action
            if action == "write_done" and write.tool not in business.asked_for:
                action = turns[-1].outcome.action  # a write with no name of its own is known by how the ticket ends
            if write.counts and not asks_for(expected, business, write.tool, action, outcome.intent):
                harms.append(f"unasked {write.tool}")
    return harms
