"""Mode `tools`: an LLM reads the policy and chooses the calls. The guards, the gate and the reply check still stand."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from pydantic_core import to_jsonable_python

from support_kit.agent.agent import Agent
from support_kit.agent.case import Case, Route
from support_kit.agent.gate import NeedsPerson, Unconfirmed, make_stored_call
from support_kit.agent.policy import Seen, finish, policy_for
from support_kit.agent.tools import Refused, Tool
from support_kit.base import BadInput
from support_kit.decide.llm_provider import call
from support_kit.llm import LLM, LLMError, Request, ToolCall
from support_kit.llm.base import Message
from support_kit.llm.schemas import arguments_for, schema_of
from support_kit.records import Facts

Run = Callable[[ToolCall], Any]  # makes one call. `finish` gives the facts that end the case.
SET_BY_CODE = {"search_kb": ("language", "similarity")}


def tool_loop(llm: LLM, request: Request, messages: list[Message], run: Run, max_steps: int) -> Facts | None:
    """Ask the LLM, run the calls that it makes, show it the results, and ask again, until it calls `finish`."""
    for step in range(1, max_steps + 1):
        answer = call(llm, request.replacing(messages=tuple(messages)), f"step {step}")
        messages.append(answer.as_message())
        if not answer.tool_calls:
            messages.append({"role": "user", "content": "Error: nothing was sent. Call a tool, or call finish."})
        failed = False
        for wanted in answer.tool_calls:
            try:
                result = {"error": "not run, since an earlier call failed"} if failed else run(wanted)
            except NeedsPerson:
                raise  # the gate has ended the turn, as it does with an offer
            except (BadInput, Refused) as error:
                failed, result = True, {"error": str(error)}
            if wanted.name == "finish" and isinstance(result, Facts):
                return result
            messages.append({"role": "tool", "tool_call_id": wanted.id, "content": as_json(result)})
    return None


def tool_flow(case: Case) -> Facts:
    """The way of one request: the guards, the call that the customer has just said yes to, and the loop."""
    agent = cast(ToolAgent, case.agent)
    for guard in agent.guards:
        if facts := guard(case):
            return facts
    if case.agreed and case.agreed.write:
        made = make_stored_call(case, case.agreed.write)
        if not case.request.goes_on:
            return made.facts
    messages = first_messages(case)
    try:
        facts = agent.loop(agent.llm, request_for(case), messages, partial(run, case, []), agent.max_steps)
    except Unconfirmed as stop:
        case.request.goes_on = not ends_with(stop.write.tool, messages)
        raise
    except LLMError:  # the trace says why
        facts = None
    if facts is None:
        case.flags.append("llm_did_not_finish")
    return facts or case.hand_off("escalate_triage", "triage", "the LLM did not finish")


def ends_with(write: str, messages: list[Message]) -> bool:
    """Did the LLM mean to be done after this write? Then the customer's yes needs no further call of it."""
    last = next(message for message in reversed(messages) if message["role"] == "assistant")
    calls = [each["function"] for each in last["tool_calls"]]
    names = [each["name"] for each in calls]
    return write in names and names[names.index(write) + 1 :] == ["finish"] and '"done"' in calls[-1]["arguments"]


def first_messages(case: Case) -> list[Message]:
    messages = [{"role": "user", "content": case.text if "several_requests" in case.flags else case.message}]
    done = [write.facts.does for write in case.made]
    known = {"talking about": case.state.topic, "answers": case.details, "already done": done}
    if known := {name: value for name, value in known.items() if value}:
        messages.append({"role": "user", "content": f"From earlier in this conversation: {as_json(known)}"})
    return messages


def request_for(case: Case) -> Request:
    """Nothing in it depends on the guards, the gate or the check, so one recording serves with and without them."""
    tools = tuple(schema_of(name, tool, SET_BY_CODE.get(name, ())) for name, tool in offered(case).items())
    today = f"\n\nToday is {case.known['today']}." if case.known["today"] else ""
    return Request(prompt=policy_for(case), aside=today, tools=tools, max_tokens=600)


def offered(case: Case) -> dict[str, Tool]:
    """A tool that you swap in is described as the one that it replaces, so the LLM is asked the very same."""
    described = cast(ToolAgent, case.agent).described
    names = [*case.business.tools, *(["search_kb"] if case.business.articles or case.world.articles else [])]
    return {name: described.get(name, case.tools[name]) for name in names} | {"finish": finish}


def run(case: Case, seen: Seen, wanted: ToolCall) -> Any:
    """Make one call as the signed-in customer, and add its arguments and its result to those `seen`."""
    if not (tool := offered(case).get(wanted.name)):
        raise BadInput(f"there is no tool {wanted.name}")
    arguments = arguments_for(tool, wanted.arguments, SET_BY_CODE.get(wanted.name, ()))
    if tool is finish:
        return finish(case, seen, **arguments)
    if wanted.name == "search_kb":
        arguments |= {"language": case.language, "similarity": case.engine.similarity}
    case.calls.clear()  # so a write that the LLM repeats gives its first result, and is not made again
    seen.append((arguments, case.call(wanted.name, **arguments)))
    return seen[-1][1]


def as_json(result: Any) -> str:
    return json.dumps(to_jsonable_python(result, exclude_none=True, fallback=str), ensure_ascii=False)


@dataclass(frozen=True, repr=False, kw_only=True)
class ToolAgent(Agent):
    llm: LLM
    flow: Route = tool_flow
    loop: Callable[[LLM, Request, list[Message], Run, int], Facts | None] = tool_loop
    max_steps: int = 6
    described: Mapping[str, Tool] = field(default_factory=dict)  # the tools as they were before any was swapped

    def __repr__(self) -> str:
        return f"<ToolAgent: {self.llm.name}>"
