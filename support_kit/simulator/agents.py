"""Agents for the simulator. Each is a function from an observation to a reply."""

import json
import random
from functools import cache

from support_kit.base import BadInput
from support_kit.files.storage import read_text
from support_kit.llm import LLM, LLMError, Request, from_spec
from support_kit.simulator.cobalt import CobaltAgent
from support_kit.simulator.models import MAX_REPLY, Agent, Observation
from support_kit.simulator.script import JOBS, rule_agent
from support_kit.simulator.tasks import DATA
from support_kit.stack import SupportStack

PROMPT = """You are a support agent at Cobalt Market. Take the customer through four stages, one a turn: empathy, \
collecting information, investigating, resolution. Offer no solution before the last stage. State only facts from the \
conversation. Acknowledge anger. If the customer threatens legal action, take it seriously, admit no liability, and in \
the resolution bring in someone senior and give a time.

{history}

Write the agent's next reply, in one or two sentences. It must {job}.
Agent:"""


@cache
def candidates() -> tuple[str, ...]:
    """Ready-made replies, good and bad, for agents that choose a reply and cannot write one."""
    return tuple(json.loads(read_text(DATA / "candidates.json"))["replies"])


def random_agent(observation: Observation) -> str:
    """Any candidate. The conversation seeds the choice, so that a run can be repeated."""
    return random.Random(observation["customer_id"] + observation["history"]).choice(candidates())


def llm_agent(llm: LLM) -> Agent:
    def reply(observation: Observation) -> str:
        prompt = PROMPT.format(history=observation["history"], job=JOBS[observation["stage"]])
        try:
            return llm.complete(Request(prompt=prompt, max_tokens=100)).text.strip()[:MAX_REPLY]
        except LLMError as error:  # scoring the silence would pass a broken server off as a bad agent
            raise BadInput(f"The LLM ({llm.name}) gave no reply: {error}") from error

    return reply


def make_agent(name: str) -> Agent:
    """`rule`, `random`, `cobalt` or an LLM spec."""
    if name == "cobalt":
        return CobaltAgent(SupportStack().agent())
    if name in ("rule", "random"):
        return rule_agent if name == "rule" else random_agent
    if name.partition(":")[0] not in ("local", "openai", "recorded"):
        raise BadInput(
            f"Unknown agent {name!r}. Use rule, random, cobalt, local[:MODEL], openai:MODEL or recorded:FILE."
        )
    return llm_agent(from_spec(name))
