"""The course's agent in the simulator. What it says was done, was done, in `world`."""

from support_kit.agent.agent import Agent
from support_kit.agent.outcome import Outcome
from support_kit.cobalt.world import World
from support_kit.records.writes import Handoff
from support_kit.simulator.models import Observation
from support_kit.simulator.script import is_threatened, rule_agent


class CobaltAgent:
    """The agent settles a ticket in one reply, so the rule agent speaks for it until the resolution.

    The agent has no route for a legal threat, or to hurry a parcel. For those, this class opens a hand-off.
    """

    def __init__(self, agent: Agent) -> None:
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
