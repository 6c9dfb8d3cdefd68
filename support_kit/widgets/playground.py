"""The playground: be a customer, and chat with the agent."""

from collections.abc import Callable
from functools import partial

import ipywidgets as ui

from support_kit.agent.agent import Agent
from support_kit.agent.conversation import Conversation
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import MEASURING, setting
from support_kit.base import BadInput
from support_kit.cobalt.world import World
from support_kit.decide import Trace
from support_kit.decide.story import side_by_side
from support_kit.display import draw, macros
from support_kit.widgets.panel import Panel, button, column, composer, on_change, pane, row


class Playground(Panel):
    def __init__(self, agent: Agent, world: Ledger | None = None, customer: str | None = None, message: str = ""):
        """Works on a copy of the records, with writes rehearsed. A `message` is sent at once."""
        self.agent, self._original = agent, world or agent.business.world()
        self.world = self._original.copy()
        self.followers: list[Callable[[], object]] = []  # called after each change to `world`
        self._talks: dict[str, Conversation] = {}
        self._traces: dict[str, Trace] = {}
        me = agent.customer_of(self.world, customer)
        if customer and not me:
            raise BadInput(f"{agent.business.name} has no customer {customer}.")
        if isinstance(self.world, World):
            customers = [*((each.id, each.id) for each in self.world.customers), ("not signed in", "")]
            self.customer = ui.Dropdown(options=customers, value=me or customers[0][1], description="You are")
        else:
            self.customer = ui.Text(customer or self._somebody(), description="You are", continuous_update=False)
        on_change(self.customer, self.refresh)
        self.showing = on_change(ui.ToggleButtons(options=["Chat", "Trace", "Records"]), self.refresh)
        self.message, send = composer(f"Write to {agent.business.name}", self.send)
        self._view, self.choices = pane().add_class("sk-grow"), row().add_class("sk-choices")
        top = row(self.customer, self.showing, button("New chat", self.restart), button("Reset", self.reset))
        middle = ui.VBox([self._view, self.choices]).add_class("sk-window")
        self.widget = column(top, middle, row(self.message, send))
        self.send(message)

    def _somebody(self) -> str:
        """A customer whom the business knows: one from its test tickets, or else a guest."""
        senders = [*(ticket.customer_id or "" for ticket in self.agent.business.tickets()), "guest"]
        return next((sender for sender in senders if self.agent.customer_of(self.world, sender)), "")

    @property
    def talk(self) -> Conversation:
        """The conversation of the customer whom you are playing. Each has their own."""
        me = self.customer.value
        if me not in self._talks:
            self._talks[me] = Conversation(self.agent, self.world, me)
        return self._talks[me]

    @property
    def outcome(self) -> Outcome | None:
        return next(reversed(self.talk.outcomes), None)

    def send(self, message: str) -> None:
        try:
            if message.strip():
                with setting(MEASURING, True):
                    self._traces[self.talk.thread] = self.talk.say(message)[1].trace
                self.message.value = ""
        except BadInput as error:
            self.refresh(str(error))
        else:
            self._changed()

    def restart(self) -> None:
        self._talks.pop(self.customer.value, None)
        self.refresh()

    def reset(self) -> None:
        """Put the records back as they were, and forget every conversation."""
        self.world, self._talks, self._traces = self._original.copy(), {}, {}
        self._changed()

    def _changed(self) -> None:
        self.refresh()
        for follower in self.followers:
            follower()

    def refresh(self, problem: str = "") -> None:
        trace, outcome = self._traces.get(self.talk.thread), self.outcome
        if self.showing.value == "Chat" or problem:
            self._view.value = self.static_html(problem)
        elif self.showing.value == "Trace":
            self._view.value = side_by_side([trace]) if trace else macros("parts.html").note("Send a message first.")
        else:
            self._view.value = macros("chat.html").records(draw(self.world), self.talk.outcomes)
        choices = outcome.choices.values() if outcome else ()
        self.choices.children = [button(words, partial(self._choose, words, outcome)) for words in choices]

    def _choose(self, words: str, asked_in: Outcome | None) -> None:
        """A button answers its own question only, so a double click cannot say yes to the next offer."""
        if self.outcome == asked_in:
            self.send(words)

    def static_html(self, problem: str = "") -> str:
        me, orders, membership = self.customer.value, [], None
        if isinstance(self.world, World):
            orders = [order for order in self.world.orders if order.customer_id == me]
            membership = self.world.get_subscription(me)
        return str(macros("chat.html").customer(self.agent.business, orders, membership, self.talk.outcomes, problem))
