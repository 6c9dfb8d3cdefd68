"""One ticket being worked on. A route reaches the store and the models only through its case, so all is traced."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from support_kit.agent.outcome import Facts
from support_kit.agent.world import Refused, Tool, World
from support_kit.decide import Decision, Engine, Question, trace

PRIORITIES = ("low", "normal", "high", "urgent")


@dataclass
class Case:
    message: str  # as it came in
    text: str  # the customer's own words
    language: str
    world: World
    engine: Engine
    tools: Mapping[str, Tool]
    customer_id: str = ""
    decisions: dict[str, Decision] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    may_write: bool = False
    transaction: ExitStack = field(default_factory=ExitStack)

    def decision(self, question: str) -> Decision:
        return self.decisions.get(question) or Decision(question=question, status="abstained")

    def decide(self, *questions: Question) -> Decision:
        """Ask the cascade, all questions in one batch. Returns the decision on the first."""
        self.decisions.update(self.engine.decide(self.text, questions))
        return self.decisions[questions[0].name]

    def rule(self, name: str, holds: object, detail: str = "") -> bool:
        """Note a verdict of code, for the trace and for whoever takes the ticket over."""
        trace.record("rule", name, verdict=bool(holds), detail=detail)
        self.evidence.append(f"{name}: {'yes' if holds else 'no'}" + (f" ({detail})" if detail else ""))
        return bool(holds)

    def call(self, tool: str, **arguments: Any) -> Any:
        """Call a tool as the signed-in customer. No message and no model can change who that is."""
        shown = {name: value for name, value in arguments.items() if not callable(value)}
        with trace.span("tool", tool, "tool", arguments=shown) as event:
            function = self.tools[tool]
            if getattr(function, "writes", False):
                if not self.may_write:
                    raise Refused("automatic writes are blocked for this ticket")
                # Stays open until the route ends: a route that fails after a write takes the write back with it.
                self.transaction.enter_context(self.world.transaction())
            event["result"] = result = function(self.world, self.customer_id, **arguments)
            return result

    @property
    def order_id(self) -> str | None:
        order = self.decision("order")
        return str(order.value) if order.accepted and order.value else None

    @property
    def priority(self) -> str:
        urgency = self.decision("urgency")
        level = PRIORITIES.index(str(urgency.value)) if urgency.accepted and urgency.value in PRIORITIES else 1
        for reason in (self.decision("churn_risk").is_yes, "injection_suspected" in self.flags):
            level = max(level, 1) + 1 if reason else level
        return PRIORITIES[min(level, len(PRIORITIES) - 1)]

    def resolve(self, action: str, **facts: Any) -> Facts:
        """End the case with an action. Facts that have no field of their own become `extra`."""
        extra = {name: str(facts.pop(name)) for name in list(facts) if name not in Facts.model_fields}
        store = self.world.settings
        return Facts(
            action=action, language=self.language, currency=store.currency, today=store.today, extra=extra, **facts
        )

    def hand_off(self, action: str, queue: str, reason: str, about: str | None = None, **facts: Any) -> Facts:
        """End the case with a ticket for a person. If none can be opened, the reply will promise nothing."""
        guesses = [f"{d.question} = {d.value} ({d.status}, {d.confidence:.2f})" for d in self.decisions.values()]
        try:
            ticket = self.call(
                "create_ticket",
                queue=queue,
                message=self.message,
                reason=reason,
                priority=self.priority,
                order_id=self.order_id,
                evidence=(*self.evidence, *guesses),
                about=about,
            )
        except Exception:
            self.flags.append("handoff_failed")
            return self.resolve(action, **facts)
        return self.resolve(action, queue=queue, handoff_id=ticket.id, **facts)
