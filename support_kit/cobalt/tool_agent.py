"""Mode `tools`: the LLM reads the policy and chooses the calls itself. No guard, route or check stands in its way."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Summary
from support_kit.agent.tools import Tool
from support_kit.base import BadInput
from support_kit.cobalt.policy import policy
from support_kit.cobalt.work import Work, finish
from support_kit.decide import Trace, trace
from support_kit.decide.llm_provider import call
from support_kit.llm import LLM, LLMError, Request, ToolCall
from support_kit.llm.schemas import arguments_for, schema_of
from support_kit.records.facts import ZERO
from support_kit.records.tickets import Ticket, as_ticket
from support_kit.stack import SupportAgent
from support_kit.text.language import reply_language

Message = dict[str, Any]

SET_BY_CODE = ("customer_id", "message", "evidence", "about", "similarity")
MAX_CALLS = 10  # in one step


@dataclass(frozen=True, repr=False)
class ToolAgent(SupportAgent):
    llm: LLM = field(kw_only=True)
    policy: Callable[[Case], str] = policy  # the system prompt
    max_steps: int = 6

    def handle(
        self,
        ticket: Ticket | Mapping[str, Any],
        world: Ledger,
        previous: Outcome | None = None,
        *,
        history: Sequence[Outcome] | None = None,
    ) -> tuple[Outcome, Summary]:
        ticket = as_ticket(ticket)
        case = Case(ticket.text, ticket.text, reply_language(ticket.text), world, self.engine, self.tools)
        case.business, case.may_write, case.in_conversation = self.business, True, history is not None
        work = Work(case)
        with trace.tracing(Trace(ticket_id=ticket.id, mode=self.engine.mode, message=ticket.text)) as story:
            if self.authenticate(case, ticket):
                follows = [previous] if previous and previous.customer_id == case.customer_id else []
                self.loop(work, _transcript(history or follows, case))
            facts = work.facts() if case.customer_id else case.resolve("ask_login")
            story.action, story.reply = facts.action, work.reply or self.template(facts)
            seconds = trace.now()
        outcome = Outcome(
            **story.model_dump(include={"ticket_id", "action", "reply", "message"}),
            **facts.model_dump(include={"order_id", "queue", "language"}),
            priority=work.handoff.priority if work.handoff else "normal",
            refunded=work.refunded or ZERO,
            flags=tuple(case.flags),
            facts=facts,
            writes=tuple(case.writes),
            customer_id=case.customer_id,
            text=case.text,
        )
        return outcome, Summary.of(story, {}, seconds)

    def loop(self, work: Work, messages: list[Message]) -> None:
        """Ask the LLM, run the calls that it makes, show it the results, and ask again, until it calls `finish`."""
        prompt = self.policy(work.case)
        schemas = tuple(schema_of(name, tool, SET_BY_CODE) for name, tool in self.offered.items())
        for step in range(1, self.max_steps + 1):
            request = Request(prompt=prompt, messages=tuple(messages), tools=schemas, max_tokens=600)
            try:
                answer = call(self.llm, request, f"step {step}")
            except LLMError:
                return  # the trace says why, and the ticket goes to a person
            calls = answer.tool_calls[:MAX_CALLS]
            made = [{"id": c.id, "type": "function", "function": c.model_dump(exclude={"id"})} for c in calls]
            messages.append({"role": "assistant", "content": answer.text} | ({"tool_calls": made} if made else {}))
            if not calls:
                messages.append({"role": "user", "content": "Error: nothing was sent. Call a tool, or call finish."})
            work.stumbled = False
            for each in calls:
                messages.append({"role": "tool", "tool_call_id": each.id, "content": self.run(each, work)})
                if work.action:
                    return

    def run(self, wanted: ToolCall, work: Work) -> str:
        """One call's result as JSON. Whatever goes wrong goes back to the LLM as an error."""
        try:
            if wanted.name not in self.offered:
                raise BadInput(f"there is no tool {wanted.name}")
            arguments = arguments_for(self.offered[wanted.name], wanted.arguments, SET_BY_CODE)
            result = to_jsonable_python(work.do(wanted.name, arguments), exclude_none=True, fallback=str)
        except Exception as error:
            trace.record("note", f"the call of {wanted.name} goes back", "tool", error=trace.describe(error))
            work.stumbled, result = True, {"error": str(error)}
        return json.dumps(result, ensure_ascii=False)

    @property
    def offered(self) -> dict[str, Tool]:
        """A tool that you swap in is described as the one that it replaces, so the LLM is asked the very same."""
        return {name: self.business.tools.get(name, tool) for name, tool in self.tools.items()} | {"finish": finish}

    def __repr__(self) -> str:
        return f"<ToolAgent: {self.llm.name}>"


def _transcript(earlier: Sequence[Outcome], case: Case) -> list[Message]:
    messages = []
    for turn in earlier:
        said = turn.said or turn.message
        messages += [{"role": "user", "content": said}] * bool(said) + [{"role": "assistant", "content": turn.reply}]
    return [*messages, {"role": "user", "content": case.message}]
