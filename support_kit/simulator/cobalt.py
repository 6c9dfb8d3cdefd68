"""The course's agent in the simulator. What it says was done, was done, in `world`."""

from support_kit.agent.conversation import Conversation
from support_kit.agent.outcome import Outcome
from support_kit.cobalt.world import World
from support_kit.simulator.graders import LEGAL
from support_kit.simulator.models import Observation
from support_kit.stack import SupportAgent


class CobaltAgent:
    """The agent settles a ticket in one reply. This spreads its work over the four stages."""

    def __init__(self, agent: SupportAgent) -> None:
        self.agent, self.world = agent, World()
        self.outcome: Outcome | None = None
        self.talk = Conversation(agent, self.world, None)
        self._opening = self._details = ""

    def __call__(self, observation: Observation) -> str:
        if observation["turn"] == 0:
            self.world, self.outcome = World(), None  # each episode has a fresh store
            self._opening, self._details = observation["message"], ""
            self.talk = Conversation(self.agent, self.world, observation["customer_id"])
            self._say(self._opening)
        stage, sorry = observation["stage"], "I am sorry about this, and I understand why you are unhappy."
        if stage == "empathy":
            return f"{sorry} I take your mention of legal action seriously." if LEGAL.search(self._opening) else sorry
        if stage == "collect_info":
            reply = "Could you tell me the order number?"
        elif stage == "investigate":
            self._details = self._details or observation["message"]
            reply = "Thank you. I am looking up that order in our records."
        else:
            reply = self._resolve(observation)
        return f"I am sorry to have upset you. {reply}" if observation["mood"] == "angry" else reply

    def _say(self, message: str) -> Outcome:
        self.outcome, _ = self.talk.say(message)
        return self.outcome

    def _resolve(self, observation: Observation) -> str:
        outcome = self.outcome
        if outcome is None or outcome.action == "ask_order_id":
            outcome = self._say(self._details)
        if outcome.action == "ask_confirmation":
            outcome = self._say("yes")  # the episode has no turn for it, and its customer has asked for just this
        if LEGAL.search(self._opening):
            ticket = self._hand_off(observation, "senior", "legal threat: call within 24 hours", "urgent")
            return f"{outcome.reply} A senior manager will call you within 24 hours, under reference {ticket}."
        if outcome.facts.status == "delayed":
            ticket = self._hand_off(observation, "shipping", "late parcel: have it delivered as a priority", "high")
            return f"{outcome.reply} I have asked our shipping team to speed up the delivery, under reference {ticket}."
        return outcome.reply

    def _hand_off(self, observation: Observation, queue: str, reason: str, priority: str) -> str:
        message, order_id = f"{self._opening}\n\n{self._details}", observation["known"]["order_id"] or None
        return self.world.create_ticket(observation["customer_id"], queue, message, reason, priority, order_id).id
