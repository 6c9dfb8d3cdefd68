"""The agent: authenticate, triage, act, reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self
from uuid import uuid4

from support_kit.agent.business import Business
from support_kit.agent.case import Case, Guard, Route
from support_kit.agent.flow import flow, menu
from support_kit.agent.gate import Gate, attempt_write, gate, offer
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Request, Summary
from support_kit.agent.reading import kind_of_turn, read, state_after
from support_kit.agent.tools import Tool
from support_kit.agent.turns import take_turn
from support_kit.base import BadInput, describe
from support_kit.decide import Candidate, Engine, Question, Thresholds, Trace, trace
from support_kit.files.cache import digest
from support_kit.records import ZERO, Claim, Facts, Ticket, Write, as_ticket
from support_kit.text.answers import is_yes
from support_kit.text.grounding import check_reply
from support_kit.text.messages import own_words

Writer = Callable[[str, Facts], str]  # from the customer's words and the facts to a draft reply
Check = Callable[[str, Facts], Sequence[Claim]]


@dataclass(frozen=True, repr=False)
class Agent:
    """Every field is a stage that you can replace with your own."""

    engine: Engine
    business: Business
    writer: Writer | None = None  # None: the template is the reply
    check: Check = check_reply
    case: type[Case] = Case
    flow: Route = flow
    menu: Guard = menu
    gate: Gate = gate
    offer: Callable[[Case, Write], Facts] = offer
    is_yes: Callable[[str, str], bool] = is_yes  # from the customer's answer and the words of the offer
    attempt_write: Tool = attempt_write  # gets every write of a case, and takes it to the gate

    def handle(
        self,
        ticket: Ticket | Mapping[str, Any],
        world: Ledger,
        previous: Outcome | None = None,
        *,
        chat: bool = False,
        proposing: str = "",
    ) -> tuple[Outcome, Summary]:
        """Take one turn. `previous` is the outcome of the same customer's last message, if this one follows it.

        In a `chat` an unsure intent gets a menu. `proposing` names a thread from a file, whose writes go to the desk.
        """
        ticket = as_ticket(ticket)
        story = Trace(ticket_id=ticket.id, mode=self.engine.mode, message=ticket.text)
        with trace.tracing(story.events):
            with trace.span("step", "authenticate"):
                case = self._case(ticket, world, previous)
                case.chat, case.proposing = chat, proposing
                signed_in = case.rule("customer is known", case.customer_id)
            if signed_in:
                with trace.span("step", "triage"):
                    kind = kind_of_turn(case)
                with trace.span("step", "act"):
                    take_turn(case, kind)
            else:
                case.parts.append(case.resolve("ask_login"))
            with trace.span("step", "reply"):
                story.action, story.reply = case.parts[-1].action, self.reply(case)
            seconds = trace.now()
        return _outcome(ticket, case, story.reply), Summary.of(story, case.decisions, seconds)

    def customer_of(self, world: Ledger, sender: str | None) -> str:
        """The id of the customer who is signed in as `sender`, or nothing."""
        sender = (sender or "").strip()
        try:
            customer = self.business.find_customer(world, sender) if sender else None
        except Exception as error:  # "please sign in" would be untrue, and would close the ticket
            raise BadInput(f"{self.business.name}: find_customer failed ({describe(error)}).") from error
        if not isinstance(customer, str | int | None):
            raise BadInput(f"{self.business.name}: find_customer must give an id or None, not {customer!r}.")
        return sender if customer is True else str(customer or "")

    def _case(self, ticket: Ticket, world: Ledger, previous: Outcome | None) -> Case:
        customer_id = self.customer_of(world, ticket.customer_id)
        state = state_after(previous, customer_id)
        as_read = read(ticket, state)
        words = own_words(as_read)
        # A ticket that comes again under its id is the same request, so its writes are not made twice.
        name = digest(ticket.id, customer_id, ticket.text, str(state.turn)) if ticket.id else uuid4().hex
        request = Request(id=name, turn=state.turn, message=ticket.text, text=words, said=words)
        case = self.case(self, world, request, customer_id, state)
        case.ticket, case.plain = as_read, ticket.plain and state.turn == 1
        return case

    def reply(self, case: Case) -> str:
        """An LLM's draft if every claim in it is backed by the facts, and the templates' words if not."""
        facts, wording = case.parts[-1], " ".join(map(self.template, case.parts))
        if (case.draft or self.writer) and _may_be_reworded(case):
            facts = facts.replacing(wording=wording)
            try:
                draft = self.writer(case.text, facts) if self.writer and not case.draft else case.draft
                if self.is_grounded(draft, facts):
                    return draft
            except Exception as error:
                trace.record("note", "writer failed", error=describe(error))
            case.flags.append("reply_replaced")
        trace.record("note", "reply from the template", facts=facts)
        return wording

    def is_grounded(self, draft: str, facts: Facts) -> bool:
        claims = list(self.check(draft, facts))
        grounded = bool(draft.strip()) and all(claim.backed for claim in claims)
        trace.record("rule", "reply is grounded", verdict=grounded, draft=draft, claims=claims)
        return grounded

    # The stages that belong to the business

    @property
    def questions(self) -> Sequence[Question]:
        return self.business.triage

    @property
    def guards(self) -> Sequence[Guard]:
        return self.business.guards

    @property
    def routes(self) -> Mapping[str, Route]:
        return self.business.routes

    @property
    def tools(self) -> Mapping[str, Tool]:
        return self.business.all_tools

    @property
    def find_orders(self) -> Callable[[str, str, str], Sequence[Candidate]]:
        return self.business.find_orders

    @property
    def template(self) -> Callable[..., str]:
        return self.business.template or self.business.reply

    def replacing(self, **stages: Any) -> Self:
        """A copy of the agent with some stages swapped: its own, or any field of its business."""
        own = {field.name: stages.pop(field.name) for field in fields(self) if field.name in stages}
        if "questions" in stages:
            stages["borrowed"] = ()
            for intent in [question for question in stages["questions"] if question.name == "intent"]:
                stages["intents"] = intent.options
            stages["questions"] = [question for question in stages["questions"] if question.name != "intent"]
        if stages:
            own["business"] = own.get("business", self.business).replacing(**stages)
        return replace(self, **own)

    def with_thresholds(self, thresholds: Thresholds) -> Self:
        """A copy in which these thresholds replace their namesakes. The others stay."""
        return replace(self, engine=self.engine.with_thresholds(thresholds))

    def __repr__(self) -> str:
        return f"<SupportAgent: {' → '.join(provider.name for provider in self.engine.providers) or 'no providers'}>"


def _may_be_reworded(case: Case) -> bool:
    """A stranger's words and an attacker's are never shown to the writer, nor is a half-done job its to explain.

    An offer and a list of choices keep their exact words, since those are what the customer answers.
    """
    facts = case.parts[-1]
    exact = len(case.parts) > 1 or facts.unfinished or facts.proposed or facts.choices
    return bool(case.customer_id) and not exact and "injection_suspected" not in case.flags


def _outcome(ticket: Ticket, case: Case, reply: str) -> Outcome:
    intent, last = case.request.intent, case.parts[-1]
    return Outcome(
        ticket_id=ticket.id,
        action=last.action,
        intent=str(intent.value) if intent.value else None,
        confidence=round(intent.confidence, 4) if intent.value else None,
        order_id=last.order_id or case.reference,
        queue=next((facts.queue for facts in reversed(case.parts) if facts.queue), None),
        priority=case.priority,
        refunded=sum((facts.amount or ZERO for facts in case.parts if facts.action == "refund_issued"), ZERO),
        proposed=last.proposed,
        flags=tuple(dict.fromkeys(case.flags)),
        language=last.language,
        reply=reply,
        facts=last,
        parts=tuple(case.parts),
        message=case.message,
        said=ticket.text,
        decisions=case.decisions,
        writes=tuple(case.writes),
        error=case.error,
        customer_id=case.customer_id,
        state=case.state,
    )
