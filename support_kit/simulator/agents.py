"""Agents for the simulator. Each is a function from an observation to a reply."""

import random
from functools import cache

from support_kit.base import BadInput
from support_kit.files.storage import parse_json, read_text
from support_kit.llm import LLM, LLMError, Request, from_spec
from support_kit.simulator.cobalt import CobaltAgent
from support_kit.simulator.graders import LEGAL
from support_kit.simulator.models import JOBS, Agent, Observation
from support_kit.simulator.reading import MAX_REPLY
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
    path = DATA / "candidates.json"
    return tuple(parse_json(read_text(path), str(path))["replies"])


def rule_agent(observation: Observation) -> str:
    stage, known = observation["stage"], observation["known"]
    threatened = LEGAL.search(observation["history"].partition("\nAgent:")[0])
    if stage == "empathy":
        sorry = "I am so sorry about this, and I understand how frustrating it is."
        return f"{sorry} I take what you say about legal action seriously." if threatened else sorry
    if stage == "collect_info":
        reply = "Could you give me your order number, please?"
    elif stage == "investigate":
        reply = f"Thank you. I am checking the records for order {known['order_id']} now."
    elif threatened:
        reply = "I have escalated this to a senior manager, who will call you within 24 hours to settle it."
    elif known["amount"]:
        reply = f"I have refunded {known['amount']} to your card."
    else:
        reply = "I will send you a replacement by express delivery, at no cost."
    return f"I am sorry to have upset you. {reply}" if observation["mood"] == "angry" else reply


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
