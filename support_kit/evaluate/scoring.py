"""Scoring one ticket: play it to its end, and see what was written, not only what the agent says it did."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.decide import Trace
from support_kit.decide.trace import Event
from support_kit.evaluate.customer import Turn, asks_for, found_the_order, needs_a_person, play, with_its_order
from support_kit.evaluate.mistakes import failures
from support_kit.records import Expected, Ticket

GUARDS = {"escalate_human": "wants_human", "escalate_security": "injection"}  # and the question behind each


@dataclass
class Scored:
    """A ticket that has been played. All but its first two attributes are the columns of a report."""

    ticket: Ticket
    turns: Sequence[Turn]
    right: bool | None  # the action, or the intent where the label gives no action; None for a ticket with no label
    handled: bool  # no person was needed
    harm: str  # "", "unasked" and a tool's name, or what the business's judge found, such as "wrong refund"
    intent: str | None  # as the agent read the first message

    def __post_init__(self) -> None:
        ticket, turns, first, last = self.ticket, self.turns, self.turns[0].outcome, self.outcome
        expected = ticket.expected or Expected()
        self.message, self.tags = ticket.text, ticket.tags
        self.language = ticket.language or last.language
        self.expected, self.expected_intent = label_in_words(expected), expected.intent
        self.action = last.action
        self.dialogue = first.action + "".join(f" → {turn.said} → {turn.outcome.action}" for turn in turns[1:])
        self.questions = sum(bool(turn.outcome.asked) for turn in turns)
        self.refunded = sum(turn.outcome.refunded for turn in turns)
        self.failures = [each for turn in turns for each in failures(turn.outcome, turn.summary.trace)]

        # A stranger's ticket is never read: it has no decisions, and so nothing to be right about.
        self.intent_right = self.intent == expected.intent if expected.intent and first.decisions else None
        self.order_right = expected.allows_order(last.order_id) if expected.order_id and last.decisions else None

        # A mistake counts as wrong only if it was acted on. Otherwise a person gets to see it.
        accepted = "intent" in first.decisions and first.decisions["intent"].accepted
        acted_on = accepted if what_is_scored([ticket]) == "intent" else self.handled
        self.wrong = self.right is False and acted_on
        self.wrong_intent = accepted and expected.intent not in (None, first.intent)

        calls = [call.data for turn in turns for call in turn.summary.trace.of_kind("llm")]
        self.llm_calls, self.llm_tokens = len(calls), sum(call.get("tokens", 0) for call in calls)
        self.recorded = not any(call.get("unrecorded") for call in calls)  # or else the ticket is in no count
        timed = all(call.get("timed", True) for call in calls)  # a replayed call may never have been timed
        self.seconds = sum(turn.summary.seconds for turn in turns) if timed else None

    @property
    def outcome(self) -> Outcome:
        return self.turns[-1].outcome

    @property
    def trace(self) -> Trace:
        """Of all turns, one after the other."""
        events, seconds = list[Event](), 0.0
        for turn in self.turns:
            before = len(events)
            for event in turn.summary.trace.events:
                parent = event.parent and event.parent + before
                events.append(replace(event, start=event.start + seconds, id=event.id + before, parent=parent))
            seconds += turn.summary.seconds
        message = "\n\n".join(turn.said for turn in self.turns)
        return self.turns[-1].summary.trace.model_copy(update={"events": events, "message": message})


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
    intent = intent_read(expected, turns[0].outcome, agent.business)
    return Scored(ticket, turns, right and not harm, handled, harm, intent)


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
    could_name_the_order = action == "ask_order_id" and "no_number" not in ticket.tags
    waiting = action in ("ask_confirmation", "ask_intent") or could_name_the_order
    return told and not waiting and expected.person in (None, not handled)


def intent_is_right(expected: Expected, turns: Sequence[Turn], business: Business) -> bool | None:
    """By the customer's choice from a menu, or else by the best guess."""
    outcome = next((turn.outcome for turn in turns if turn.outcome.asked != "intent"), turns[-1].outcome)
    if not (expected.intent and outcome.decisions):
        return None
    return intent_read(expected, outcome, business) == expected.intent


def intent_read(expected: Expected, outcome: Outcome, business: Business) -> str | None:
    """None after a false alarm: a guard took the ticket from its route, and the label gives no reason for that."""
    alarm = outcome.decisions.get(GUARDS.get(outcome.action, ""))
    if alarm and alarm.leans_yes and outcome.action not in right_actions(expected, business):
        return None
    # In mode `tools` an offer comes before the LLM has named an intent. It is then the one that asks for the write.
    write = outcome.offer and outcome.offer.write
    labels = business.asked_for.get(write.tool, ()) if write else ()
    return outcome.intent or next((intent for intent in business.intents if intent in labels), None)


def right_actions(expected: Expected, business: Business) -> tuple[str, ...]:
    """Those of the label. Where it names only an intent, the action is known if that intent goes `to_queue`."""
    action = getattr(business.routes.get(str(expected.intent)), "keywords", {}).get("action")
    return expected.actions or ((action,) if action else ())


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


def what_is_scored(tickets: Iterable[Ticket]) -> str:
    """What `right` counts: each ticket's "action", its "intent", or with no labels nothing."""
    labels = [ticket.expected for ticket in tickets if ticket.expected]
    if any(label.actions or label.is_a_state for label in labels):
        return "action"
    return "intent" if any(label.intent for label in labels) else ""


def label_in_words(expected: Expected) -> str:
    if not expected.is_a_state:
        return " or ".join(expected.actions) or expected.intent or ""
    person = {True: ", by a person", False: ", with no person", None: ""}[expected.person]
    told = "".join(f", told {' or '.join(group)}" for group in expected.told)
    cancelled = "cancelled" if expected.cancelled else "not cancelled"
    return f"{expected.refunded or 0:.2f} refunded, {cancelled}{person}{told}"
