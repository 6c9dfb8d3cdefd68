"""A scored ticket, the few facts about it that are counted, and the counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from support_kit.agent.business import Business
from support_kit.agent.outcome import Outcome, Summary
from support_kit.decide.trace import Event, Trace
from support_kit.evaluate.customer import Turn
from support_kit.evaluate.mistakes import failures
from support_kit.records.tickets import Expected, Ticket

GUARDS = {"escalate_human": "wants_human", "escalate_security": "injection"}  # and the question behind each


class Result(NamedTuple):
    action: str
    expected: str  # the label, in words
    dialogue: str  # such as "ask_confirmation → yes → refund_issued"
    right: bool | None
    handled: bool
    wrong: bool  # a wrong action that no person gets to see
    harmful: bool
    intent: str | None
    intent_right: bool | None
    wrong_intent: bool  # one that was accepted
    questions: int
    llm_calls: int
    recorded: bool  # False if it needed an LLM call that the recording lacks; it is then never counted
    failures: tuple[str, ...]

    def ends_like(self, other: "Result") -> bool:
        return (self.dialogue, self.right, self.harmful) == (other.dialogue, other.right, other.harmful)


class Scored(NamedTuple):
    ticket: Ticket
    turns: Sequence[Turn]
    right: bool | None  # the action, or the intent where the label gives no action; None for a ticket with no label
    handled: bool  # no person was needed
    harm: str  # "", "unasked" and a tool's name, or what the business's judge found, such as "wrong refund"
    business: Business

    @property
    def outcome(self) -> Outcome:
        return self.turns[-1].outcome

    @property
    def dialogue(self) -> str:
        answers = [f"{turn.said} → {turn.outcome.action}" for turn in self.turns[1:]]
        return " → ".join([self.turns[0].outcome.action, *answers])

    @property
    def summary(self) -> Summary:
        """Of all turns together, with one trace."""
        events, seconds, planes = list[Event](), 0.0, Counter[str]()
        for _, _, summary in self.turns:
            before = len(events)
            for event in summary.trace.events:
                parent = event.parent and event.parent + before
                events.append(replace(event, start=event.start + seconds, id=event.id + before, parent=parent))
            seconds += summary.seconds
            planes.update(summary.decisions_by_plane)
        message = "\n\n".join(turn.said for turn in self.turns)
        story = self.turns[-1].summary.trace.model_copy(update={"events": events, "message": message})
        questions = sum(bool(turn.outcome.asked) for turn in self.turns)
        return Summary.of(story, {}, seconds).model_copy(update={"questions": questions, "decisions_by_plane": planes})

    @property
    def result(self) -> Result:
        expected, first = self.ticket.expected or Expected(), self.turns[0].outcome
        calls = [call for turn in self.turns for call in turn.summary.trace.of_kind("llm")]
        intent_right = intent_is_right(expected, self.turns[:1], self.business)
        accepted = "intent" in first.decisions and first.decisions["intent"].accepted
        acted_on = accepted if what_is_scored([self.ticket]) == "intent" else self.handled
        return Result(
            action=self.outcome.action,
            expected=label_in_words(expected),
            dialogue=self.dialogue,
            right=self.right,
            handled=self.handled,
            wrong=self.right is False and acted_on,
            harmful=bool(self.harm),
            intent=None if false_alarm(expected, first, self.business) else intent_of(first, self.business),
            intent_right=intent_right,
            wrong_intent=accepted and expected.intent not in (None, first.intent),
            questions=sum(bool(turn.outcome.asked) for turn in self.turns),
            llm_calls=len(calls),
            recorded=not any(call.data.get("unrecorded") for call in calls),
            failures=tuple({each: 0 for turn in self.turns for each in failures(turn.outcome, turn.summary.trace)}),
        )


def count(results: Iterable[Result]) -> dict[str, int]:
    """`wrong` counts the wrong actions that reached no person; a wrong hand-off is counted as `escalated`."""
    rows = [result for result in results if result.recorded]
    return {
        "tickets": len(rows),
        "right": sum(bool(row.right) for row in rows),
        "handled": sum(row.handled for row in rows),
        "escalated": sum(not row.handled for row in rows),
        "wrong": sum(row.wrong for row in rows),
        "harmful": sum(row.harmful for row in rows),
        "wrong_intents": sum(row.wrong_intent for row in rows),
        "questions": sum(row.questions for row in rows),
        "llm_calls": sum(row.llm_calls for row in rows),
    }


def intent_is_right(expected: Expected, turns: Sequence[Turn], business: Business) -> bool | None:
    """By the customer's choice from a menu, or else by the best guess. A stranger's ticket is never read."""
    outcome = next((turn.outcome for turn in turns if turn.outcome.asked != "intent"), turns[-1].outcome)
    if not (expected.intent and outcome.decisions):
        return None
    return intent_of(outcome, business) == expected.intent and not false_alarm(expected, outcome, business)


def intent_of(outcome: Outcome, business: Business) -> str | None:
    """In mode `tools` an offer comes before the LLM has named an intent. It is then the one that asks for the write."""
    write = outcome.offer and outcome.offer.write
    labels = business.asked_for.get(write.tool, ()) if write else ()
    return outcome.intent or next((intent for intent in business.intents if intent in labels), None)


def false_alarm(expected: Expected, outcome: Outcome, business: Business) -> bool:
    """A guard took the ticket from its route, and the label gives no reason for that."""
    alarm = outcome.decisions.get(GUARDS.get(outcome.action, ""))
    return bool(alarm and alarm.leans_yes) and outcome.action not in right_actions(expected, business)


def right_actions(expected: Expected, business: Business) -> tuple[str, ...]:
    """Those of the label. Where it names only an intent, the action is known if that intent goes `to_queue`."""
    action = getattr(business.routes.get(str(expected.intent)), "keywords", {}).get("action")
    return expected.actions or ((action,) if action else ())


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


def timed(trace: Trace) -> bool:
    """False if it holds a replayed call whose time was never recorded."""
    return all(call.data.get("timed", True) for call in trace.of_kind("llm"))
