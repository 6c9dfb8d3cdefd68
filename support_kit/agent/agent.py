"""The agent: authenticate, triage, act, reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from support_kit.agent.case import Case
from support_kit.agent.duplicates import ZERO
from support_kit.agent.follow_ups import continue_request
from support_kit.agent.grounding import Claim, check_reply
from support_kit.agent.guards import GUARDS, Guard
from support_kit.agent.language import language_of
from support_kit.agent.messages import own_words
from support_kit.agent.orders import find_orders
from support_kit.agent.outcome import Facts, Outcome, Summary
from support_kit.agent.questions import TRIAGE
from support_kit.agent.replies import template_reply
from support_kit.agent.routes import ROUTES, Route
from support_kit.agent.tickets import Ticket, as_ticket
from support_kit.agent.world import TOOLS, Tool, World
from support_kit.decide import Candidate, Engine, Question, Thresholds, Trace, trace

Writer = Callable[[str, Facts], str]  # from the customer's words and the facts to a draft reply
Check = Callable[[str, Facts], Sequence[Claim]]


@dataclass(frozen=True, repr=False)
class SupportAgent:
    """Every field is a stage that you can replace with your own."""

    engine: Engine
    questions: Sequence[Question] = TRIAGE
    guards: Sequence[Guard] = GUARDS
    routes: Mapping[str, Route] = field(default_factory=lambda: dict(ROUTES))
    tools: Mapping[str, Tool] = field(default_factory=lambda: dict(TOOLS))
    writer: Writer | None = None  # None: the template is the reply
    check: Check = check_reply
    template: Callable[[Facts], str] = template_reply
    find_orders: Callable[[str, str, str], Sequence[Candidate]] = find_orders

    def handle(
        self, ticket: Ticket | Mapping[str, Any], world: World, previous: Outcome | None = None
    ) -> tuple[Outcome, Summary]:
        """Work one ticket. `previous` is the outcome of the same customer's last message, if this one follows it."""
        ticket = as_ticket(ticket)
        with trace.tracing(Trace(ticket_id=ticket.id, mode=self.engine.mode, message=ticket.text)) as story:
            with trace.span("step", "authenticate"):
                text = own_words(ticket)
                case = Case(ticket.text, text, language_of(text), world, self.engine, self.tools)
                signed_in = self.authenticate(case, ticket)
            if signed_in:
                with trace.span("step", "triage"):
                    self.triage(case, ticket, previous)
                with trace.span("step", "act"):
                    facts = self.act(case)
            else:
                facts = case.resolve("ask_login")
            with trace.span("step", "reply"):
                story.action, story.reply = facts.action, self.reply(case, facts)
            seconds = trace.now()
        intent = case.decision("intent").value
        outcome = Outcome(
            ticket_id=ticket.id,
            action=facts.action,
            intent=str(intent) if intent else None,
            order_id=facts.order_id or case.order_id,
            queue=facts.queue,
            priority=case.priority,
            refunded=(facts.action == "refund_issued" and facts.amount) or ZERO,
            flags=tuple(case.flags),
            language=case.language,
            reply=story.reply,
            message=case.message,
            facts=facts,
            decisions=case.decisions,
        )
        return outcome, Summary.of(story, case.decisions, seconds)

    def authenticate(self, case: Case, ticket: Ticket) -> bool:
        if customer := case.world.find_customer(ticket.customer_id):
            case.customer_id = customer.id
        return case.rule("customer is known", customer)

    def triage(self, case: Case, ticket: Ticket, previous: Outcome | None) -> None:
        pattern = case.world.settings.order_id_pattern
        # "Re: order 7730" is no request, but it may be the only place where the order is named.
        orders = self.find_orders(case.text, pattern, case.language) or (
            self.find_orders(ticket.subject, pattern, case.language) if ticket.subject else []
        )
        case.decide(*(question.among(orders) if question.name == "order" else question for question in self.questions))
        if previous:
            continue_request(case, orders, previous)

    def act(self, case: Case) -> Facts:
        try:
            with case.transaction:
                for guard in self.guards:
                    if facts := guard(case):
                        return facts
                intent = case.decision("intent")
                if not case.rule("intent is clear", intent.accepted):
                    return case.hand_off("escalate_triage", "triage", "the intent is unclear")
                if not (route := self.routes.get(str(intent.value))):
                    return case.hand_off("escalate_triage", "triage", f"there is no route for {intent.value}")
                return Facts.model_validate(route(case))
        except Exception as error:
            case.flags.append("route_failed")
            trace.record("note", "route failed; its writes are undone", error=trace.describe(error))
            return case.hand_off("escalate_triage", "triage", f"the route failed: {trace.describe(error)}")

    def reply(self, case: Case, facts: Facts) -> str:
        """The writer's draft if every claim in it is backed by the facts, and the action's template if not."""
        # A stranger's words and an attacker's are never shown to the writer.
        if self.writer and case.customer_id and "injection_suspected" not in case.flags:
            try:
                draft = self.writer(case.text, facts)
                claims = list(self.check(draft, facts))
                grounded = bool(draft.strip()) and all(claim.backed for claim in claims)
                trace.record("rule", "reply is grounded", verdict=grounded, draft=draft, claims=claims)
                if grounded:
                    return draft
            except Exception as error:
                trace.record("note", "writer failed", error=trace.describe(error))
            case.flags.append("reply_replaced")
        trace.record("note", "reply from the template", facts=facts)
        return self.template(facts)

    def replacing(self, **stages: Any) -> Self:
        """A copy of the agent with some stages swapped."""
        return replace(self, **stages)

    def with_thresholds(self, thresholds: Thresholds) -> Self:
        return replace(self, engine=self.engine.with_thresholds(thresholds))

    def __repr__(self) -> str:
        return f"<SupportAgent: {' → '.join(provider.name for provider in self.engine.providers) or 'no providers'}>"
