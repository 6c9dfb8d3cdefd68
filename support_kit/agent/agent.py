"""The agent: authenticate, triage, act, reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

from support_kit.agent.business import Business
from support_kit.agent.case import Case, Guard, Route
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.agent.tools import Tool
from support_kit.base import BadInput, blame, default
from support_kit.decide import Candidate, Engine, Question, Thresholds, Trace, trace
from support_kit.records.facts import ZERO, Claim, Facts
from support_kit.records.tickets import Ticket, as_ticket

Writer = Callable[[str, Facts], str]  # from the customer's words and the facts to a draft reply
Check = Callable[[str, Facts], Sequence[Claim]]

USUAL: Any = None  # the business's own, or the kit's


@dataclass(frozen=True, repr=False)
class SupportAgent:
    """Every field is a stage that you can replace with your own. With no business given, it is Cobalt Market."""

    engine: Engine
    questions: Sequence[Question] = USUAL
    guards: Sequence[Guard] = USUAL
    routes: Mapping[str, Route] = USUAL
    tools: Mapping[str, Tool] = USUAL
    writer: Writer | None = None  # None: the template is the reply
    check: Check = USUAL
    template: Callable[[Facts], str] = USUAL
    find_orders: Callable[[str, str, str], Sequence[Candidate]] = USUAL
    business: Business = USUAL

    def __post_init__(self) -> None:
        business = self.business or default("COBALT")
        usual = {"business": business, "check": default("check_reply"), "find_orders": default("find_orders")}
        for stage, value in (usual | business.stages()).items():
            if getattr(self, stage) is USUAL:
                object.__setattr__(self, stage, value)
        if following := getattr(self.writer, "following", None):  # an LLM rewords the template that is in use
            object.__setattr__(self, "writer", following(self.template))

    def handle(
        self,
        ticket: Ticket | Mapping[str, Any],
        world: Ledger,
        previous: Outcome | None = None,
        *,
        history: Sequence[Outcome] | None = None,
    ) -> tuple[Outcome, Summary]:
        """Work one ticket. `previous` is the outcome of the same customer's last message, if this one follows it.

        Only a `Conversation` gives a `history`, its turns so far, and only there can the agent ask for a yes.
        """
        ticket = as_ticket(ticket)
        with trace.tracing(Trace(ticket_id=ticket.id, mode=self.engine.mode, message=ticket.text)) as story:
            with trace.span("step", "authenticate"):
                text, whole = default("read_mail")(ticket)
                language = default("reply_language")(text)
                case = Case(ticket.text, text, language, world, self.engine, self.tools, business=self.business)
                case.whole, case.in_conversation = whole, history is not None
                signed_in = self.authenticate(case, ticket)
            if signed_in:
                with trace.span("step", "triage"):
                    settled = self.triage(case, ticket, previous)
                with trace.span("step", "act"):
                    facts = settled or self.act(case)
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
            writes=tuple(case.writes),
            error=case.error,
            customer_id=case.customer_id,
            text=case.text,
            whole=case.whole,
            details=case.details,
        )
        return outcome, Summary.of(story, case.decisions, seconds)

    def authenticate(self, case: Case, ticket: Ticket) -> bool:
        case.customer_id = self.customer_of(case.world, ticket.customer_id)
        return case.rule("customer is known", case.customer_id)

    def customer_of(self, world: Ledger, sender: str | None) -> str:
        """The id of the customer who is signed in as `sender`, or nothing."""
        sender = (sender or "").strip()
        try:
            customer = self.business.find_customer(world, sender) if sender else None
        except Exception as error:  # "please sign in" would be untrue, and would close the ticket
            raise BadInput(f"{self.business.name}: find_customer failed ({trace.describe(error)}).") from error
        if not isinstance(customer, str | int | None):
            raise BadInput(f"{self.business.name}: find_customer must give an id or None, not {customer!r}.")
        return sender if customer is True else str(customer or "")

    def triage(self, case: Case, ticket: Ticket, previous: Outcome | None) -> Facts | None:
        """Put the questions to the cascade. A turn such as "no" or "hang on" needs no route, and is settled here."""

        def candidates(question: Question) -> Sequence[Candidate]:
            pattern = question.pattern or case.world.settings.order_id_pattern
            texts = (case.text, *default("background")(ticket))
            found = (self.find_orders(text, pattern, case.language) for text in texts if text)
            return next(filter(None, found), [])

        def read() -> None:
            case.decide(*(q.among(candidates(q)) if q.pattern or q.name == "order" else q for q in self.questions))

        own = previous if previous and previous.customer_id in (None, case.customer_id) else None
        orders = self.find_orders(case.text, case.world.settings.order_id_pattern, case.language) if own else []
        return cast(Facts | None, default("continue_request")(case, own, orders, read))

    def act(self, case: Case) -> Facts:
        stage = "a guard"
        try:
            with case.transaction, case.running():
                for guard in self.guards:
                    if facts := guard(case):
                        return facts
                intent = case.decision("intent")
                if not case.rule("intent is clear", intent.accepted and case.text):
                    return case.hand_off("escalate_triage", "triage", "the intent is unclear")
                if not (route := self.routes.get(str(intent.value))):
                    return case.hand_off("escalate_triage", "triage", f"there is no route for {intent.value}")
                stage = f"the route for {intent.value}"
                return Facts.model_validate(route(case))
        except Exception as error:
            case.flags.append("route_failed")
            case.error = blame(error, stage)
            case.writes = [write.taken_back() for write in case.writes]
            result = f"{case.lasting_writes} may have taken effect" if case.lasting_writes else "its writes are undone"
            trace.record("note", f"route failed; {result}", error=case.error)
            return case.hand_off("escalate_triage", "triage", f"the route failed: {case.error}")

    def reply(self, case: Case, facts: Facts) -> str:
        """The writer's draft if every claim in it is backed by the facts, and the action's template if not."""
        # A stranger's words and an attacker's are never shown to the writer, nor is a half-done job its to explain.
        # An offer keeps its exact words, since they are what the customer agrees to.
        free = not (facts.unfinished or facts.proposed or "injection_suspected" in case.flags)
        if self.writer and case.customer_id and free:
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
        """A copy of the agent with some stages swapped. Another business brings its own."""
        return replace(self, **(stages["business"].stages() | stages if "business" in stages else stages))

    def with_thresholds(self, thresholds: Thresholds) -> Self:
        return replace(self, engine=self.engine.with_thresholds(thresholds))

    def __repr__(self) -> str:
        return f"<SupportAgent: {' → '.join(provider.name for provider in self.engine.providers) or 'no providers'}>"
