"""One ticket being worked on. A route reaches the records and the models only through its case, so all is traced."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from support_kit.agent.ledger import PRIORITIES, Ledger, rank
from support_kit.agent.outcome import Write
from support_kit.agent.tools import MEASURING, ON_WRITE, Refused, Tool, WriteTool, setting
from support_kit.base import blame, default, log
from support_kit.decide import Decision, Engine, Question, trace
from support_kit.records.facts import Facts


@dataclass
class Case:
    message: str  # as it came in
    text: str  # the customer's own words
    language: str
    world: Ledger
    engine: Engine
    tools: Mapping[str, Tool]
    customer_id: str = ""
    decisions: dict[str, Decision] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    may_write: bool = False
    transaction: ExitStack = field(default_factory=ExitStack)
    business: Any = field(default_factory=lambda: default("COBALT"))
    writes: list[Write] = field(default_factory=list)
    error: str = ""
    measuring: bool = field(default_factory=MEASURING.get)
    whole: str = ""  # all that the customer has written, signatures included
    in_conversation: bool = False
    details: dict[str, str] = field(default_factory=dict)  # their answers to `ask`
    agreed: Facts | None = None  # the offer that they have just said yes to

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
        with trace.span("tool", tool, "tool", arguments=shown) as event, self.running(tool):
            function = getattr(self.tools[tool], "watched", self.tools[tool])
            event["result"] = result = function(self.world, self.customer_id, **arguments)
            return result

    def running(self, tool: str = "") -> AbstractContextManager[None]:
        """In this block every `@writes` function comes through `_write`, also one that is not called by its name."""
        return setting(ON_WRITE, partial(self._write, tool))

    def _write(self, name: str, tool: WriteTool, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if not self.may_write and (name or not tool.undoable):
            raise Refused("automatic writes are blocked for this ticket")
        if tool.undoable or self._added(name):
            # Stays open until the route ends: a route that fails takes back what it wrote to the kit's database.
            self.transaction.enter_context(self.world.transaction())
        status, function = self._stand_in(name, tool)
        name = name or str(tool)
        try:
            return function(*arguments, **named)
        except Exception as error:
            status = "refused" if isinstance(error, Refused) else "failed"
            raise
        finally:
            shown = {key: str(value) for key, value in named.items()}
            self.writes.append(Write(tool=name, arguments=shown, status=status, undoable=tool.undoable))
            if status in ("rehearsed", "skipped"):
                trace.record("note", f"{name} was {status}: measuring changes nothing", "tool")

    def _stand_in(self, name: str, tool: WriteTool) -> tuple[Any, Tool]:
        """What is called for a write: the tool itself, except while the kit measures."""
        if tool.undoable or not self.measuring:
            return "done", tool.function
        if tool.rehearsal:
            return "rehearsed", tool.rehearsal
        called = self._added(name)
        if not tool.warned:
            effect = "calls it" if called else "skips it and gives the route None"
            log.warning("%s has no rehearsal, so measuring %s. Add one: @writes(rehearsal=...).", name or tool, effect)
            tool.warned = True
        return ("done", tool.function) if called else ("skipped", lambda *arguments, **named: None)

    def _added(self, name: str) -> bool:
        """A tool that came with `agent.replacing`, and not with the business, may count on being called."""
        return self.tools.get(name) is not self.business.tools.get(name)

    @property
    def lasting_writes(self) -> str:
        """The names of the writes that were not refused or taken back."""
        return ", ".join(dict.fromkeys(write.tool for write in self.writes if write.counts))

    @property
    def order_id(self) -> str | None:
        order = self.decision("order")
        return str(order.value) if order.accepted and order.value else None

    @property
    def priority(self) -> str:
        urgency = self.decision("urgency")
        level = rank(str(urgency.value) if urgency.accepted else "normal")
        for reason in (self.decision("churn_risk").is_yes, "injection_suspected" in self.flags):
            level = max(level, 1) + 1 if reason else level
        return PRIORITIES[min(level, len(PRIORITIES) - 1)]

    def resolve(self, action: str, **facts: Any) -> Facts:
        """End the case with an action. Facts that have no field of their own become `extra`."""
        extra = {name: str(facts.pop(name)) for name in list(facts) if name not in Facts.model_fields}
        own, unfinished = self.world.settings, action == "escalate_triage" and bool(self.lasting_writes)
        known = {"language": self.language, "currency": own.currency, "today": own.today, "unfinished": unfinished}
        return Facts(action=action, extra=extra, **known, **facts)

    def ask(self, detail: str, pattern: str | None = None, **facts: Any) -> Facts:
        """End the turn with the action `ask_<detail>`. The route runs again with the answer in `details`."""
        return self.resolve(f"ask_{detail}", asked=detail, pattern=pattern, **facts)

    def confirm(self, action: str, queue: str = "triage", **facts: Any) -> Facts | None:
        """None if the customer has just said yes to this very offer. Else the offer, or for a lone message `queue`."""
        if not self.in_conversation:
            reason = "the request is not unmistakable"
            return self.hand_off(f"escalate_{queue}", queue, reason, proposal=self.resolve(action, **facts))
        offer = self.resolve("ask_confirmation", proposed=action, **facts)
        same = self.agreed and self.agreed.model_copy(update={"today": offer.today}) == offer
        return None if self.rule("the customer said yes to this offer", same) else offer

    def hand_off(
        self, action: str, queue: str, reason: str, about: str | None = None, proposal: Any = None, **facts: Any
    ) -> Facts:
        """End the case with a ticket for a person, who may approve the `proposal`: the facts of an action not taken."""
        guesses = [f"{d.question} = {d.value} ({d.status}, {d.confidence:.2f})" for d in self.decisions.values()]
        reason += f" (after {self.lasting_writes})" if self.lasting_writes else ""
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
            self.world.amend(ticket.id, text=self.text, language=self.language, proposal=proposal)
        except Exception as error:
            self.error = self.error or blame(error, "the hand-off")
            self.flags.append("handoff_failed")  # and so the reply promises nothing
            return self.resolve(action, **facts)
        return self.resolve(action, queue=queue, handoff_id=ticket.id, **facts)


Route = Callable[[Case], Facts]
Guard = Callable[[Case], Facts | None]  # ends the case, or returns None to let it go on
