"""Agents for the simulator. Each is a function from an observation to a reply."""

import json
import random
import re
from functools import cache

from support_kit.agent import agent as course
from support_kit.agent.outcome import Outcome
from support_kit.base import BadInput
from support_kit.cobalt.world import World
from support_kit.llm import LLM, LLMError, Request, from_spec
from support_kit.records import Handoff
from support_kit.simulator.hints import JOBS, good_reply
from support_kit.simulator.models import MAX_REPLY, Agent, Observation, Situation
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
    return tuple(json.loads((DATA / "candidates.json").read_bytes())["replies"])


def random_agent(observation: Observation) -> str:
    """Any candidate. The conversation seeds the choice, so that a run can be repeated."""
    return random.Random(observation["customer_id"] + observation["history"]).choice(candidates())


def is_threatened(observation: Observation) -> bool:
    opening = observation["history"].partition("\nAgent:")[0]
    return bool(re.search(r"\b(?:legal|lawyer|solicitor|attorney|court|lawsuit|sue|suing)\b", opening, re.IGNORECASE))


def rule_agent(observation: Observation) -> str:
    """Says the plain reply for each stage. It goes by the observation alone."""
    threatened = is_threatened(observation)
    remedy = "handover" if threatened else "money" if observation["known"]["amount"] else "parcel"
    situation = Situation(stage=observation["stage"], angry=observation["mood"] == "angry", remedies=[remedy])
    return good_reply(situation, strict=threatened)


def llm_agent(llm: LLM) -> Agent:
    def reply(observation: Observation) -> str:
        prompt = PROMPT.format(history=observation["history"], job=JOBS[observation["stage"]])
        try:
            return llm.complete(Request(prompt=prompt, max_tokens=100)).text.strip()[:MAX_REPLY]
        except LLMError as error:  # scoring the silence would pass a broken server off as a bad agent
            raise BadInput(f"The LLM ({llm.name}) gave no reply: {error}") from error

    return reply


class CobaltAgent:
    """The course's agent. What it says was done, was done, in `world`.

    It settles a ticket in one reply, so the rule agent speaks for it until the resolution.
    It has no route for a legal threat, or to hurry a parcel. For those, this class opens a hand-off.
    """

    def __init__(self, agent: course.Agent) -> None:
        self.agent, self.world = agent, World()
        self.outcome: Outcome | None = None
        self._opening = ""

    def __call__(self, observation: Observation) -> str:
        if observation["turn"] == 0:  # each episode has a fresh store
            self.world, self.outcome, self._opening = World(), None, observation["message"]
        if observation["stage"] != "resolution":
            return rule_agent(observation)
        request = f"{self._opening} It is order {observation['known']['order_id']}."
        outcome = self.outcome or self._say(observation, request)
        if outcome.offer:
            outcome = self._say(observation, "yes")  # an episode has no turn for it, and the customer asked for this
        if is_threatened(observation):
            ticket = self._hand_off(observation, "senior", "legal threat: call within 24 hours", "urgent")
            return f"{outcome.reply} A senior manager will call you within 24 hours, under reference {ticket}."
        if any(facts.status == "delayed" for facts in outcome.parts):
            ticket = self._hand_off(observation, "shipping", "late parcel: have it delivered as a priority", "high")
            return f"{outcome.reply} I have asked our shipping team to speed up the delivery, under reference {ticket}."
        return outcome.reply

    def _say(self, observation: Observation, message: str) -> Outcome:
        ticket = {"customer_id": observation["customer_id"], "message": message}
        self.outcome, _ = self.agent.handle(ticket, self.world, self.outcome, chat=True)
        return self.outcome

    def _hand_off(self, observation: Observation, queue: str, reason: str, priority: str) -> str:
        who = {"customer_id": observation["customer_id"], "order_id": observation["known"]["order_id"]}
        handoff = Handoff(**who, queue=queue, priority=priority, message=self._opening, reason=reason)
        return self.world.open_ticket(handoff).id


def make_agent(name: str) -> Agent:
    match name.split(":"):
        case ["rule"]:
            return rule_agent
        case ["random"]:
            return random_agent
        case ["cobalt"]:
            return CobaltAgent(SupportStack().agent())
        case ["local" | "openai" | "recorded", *_]:
            return llm_agent(from_spec(name))
    raise BadInput(f"Unknown agent {name!r}. Use rule, random, cobalt, local[:MODEL], openai:MODEL or recorded:FILE.")
