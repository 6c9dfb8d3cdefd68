"""Two chats. In the playground you are the customer, and in the simulator's you are the support agent."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as ui

from support_kit import BadInput, Conversation, Outcome, World
from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.agent.tools import MEASURING, setting
from support_kit.decide import Trace
from support_kit.files.storage import PathLike
from support_kit.simulator import STAGES, TASKS, SupportEnv, Task, load_task, rewards
from support_kit.simulator.models import Grader
from support_kit.widgets.panel import Panel, button, column, on_change, row


class ChatWindow(Panel):
    def __init__(self, placeholder: str, *controls: Any) -> None:
        super().__init__()
        self.message = ui.Text(placeholder=placeholder).add_class("sk-grow").add_class("sk-composer")
        self._send = button("Send", lambda: self.send(self.message.value), button_style="primary")
        self.message.on_msg(lambda _box, content, _buffers: content.get("event") == "submit" and self._send.click())
        self.choices = row().add_class("sk-choices")
        window = ui.VBox([self.view.add_class("sk-grow"), self.status, self.choices]).add_class("sk-window")
        self.widget = column(row(*controls), window, row(self.message, self._send))

    def send(self, message: str) -> None:
        with self.changing():
            if message.strip():  # a stray Enter should not cost a turn
                self._take_turn(message)
                self.message.value = ""

    def _take_turn(self, message: str) -> None:
        raise NotImplementedError


class Playground(ChatWindow):
    def __init__(self, agent: Agent, world: Ledger | None = None, customer: str | None = None, message: str = ""):
        """Works on a copy of the records, with writes rehearsed. A `message` is sent at once."""
        self.agent, self._original = agent, world or agent.business.world()
        self.followers: list[Callable[[], object]] = []  # called whenever the chat is drawn
        self.customer = on_change(_customer_box(agent, self._original, customer), self.refresh)
        self.showing = on_change(ui.ToggleButtons(options=["Chat", "Trace", "Records"]), self.refresh)
        buttons = button("New chat", self.restart), button("Reset", self.reset)
        super().__init__(f"Write to {agent.business.name}", self.customer, self.showing, *buttons)
        self.reset()
        self.send(message)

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

    def restart(self) -> None:
        del self._talks[self.customer.value]
        self.refresh()

    def reset(self) -> None:
        """Put the records back as they were, and forget every conversation."""
        self.world = self._original.copy()
        self._talks: dict[str, Conversation] = {}
        self._traces: dict[Conversation, Trace] = {}
        self.refresh()

    def refresh(self) -> None:
        me, outcome, orders, membership = self.customer.value, self.outcome, [], None
        if isinstance(self.world, World):
            orders = [order for order in self.world.orders if order.customer_id == me]
            membership = self.world.get_subscription(me)
        self.show(orders=orders, membership=membership, trace=self._traces.get(self.talk))
        choices = outcome.choices.values() if outcome else ()
        self.choices.children = [button(words, partial(self._choose, words, outcome)) for words in choices]
        for follower in self.followers:
            follower()

    def _take_turn(self, message: str) -> None:
        with setting(MEASURING, True):
            self._traces[self.talk] = self.talk.say(message)[1].trace

    def _choose(self, words: str, asked_in: Outcome | None) -> None:
        """A button answers its own question only, so a double click cannot say yes to the next offer."""
        if self.outcome == asked_in:
            self.send(words)


def _customer_box(agent: Agent, world: Ledger, customer: str | None) -> Any:
    """A store lists its customers. For another business you type one, and start as the first whom it knows."""
    me = agent.customer_of(world, customer)
    if customer and not me:
        raise BadInput(f"{agent.business.name} has no customer {customer}.")
    if isinstance(world, World):
        options = [*((each.id, each.id) for each in world.customers), ("not signed in", "")]
        return ui.Dropdown(options=options, value=me or options[0][1], description="You are")
    senders = [customer] if customer else [*(ticket.customer_id for ticket in agent.business.tickets()), "guest"]
    known = next((sender for sender in senders if agent.customer_of(world, sender)), "")
    return ui.Text(known, description="You are", continuous_update=False)


class Chat(ChatWindow):
    def __init__(self, task: Task | PathLike = "easy", seed: int = 0, grader: Grader | None = None) -> None:
        first = load_task(task)
        self._tasks = {each.name: each for each in (*map(load_task, TASKS), first)}
        self._grader, self._seed = grader, seed
        options = [(f"{name}: {each.title}", name) for name, each in self._tasks.items()]
        self.task = on_change(ui.Dropdown(options=options, value=first.name).add_class("sk-grow"), self.restart)
        buttons = button("Start again", self.restart), button("New customer", self.next_customer)
        super().__init__("Your reply to the customer", self.task, *buttons)
        self.restart()

    def restart(self) -> None:
        self.env = SupportEnv(self._tasks[self.task.value], self._grader)
        self._opening, _ = self.env.reset(seed=self._seed)
        self.refresh()

    def next_customer(self) -> None:
        self._seed += 1
        self.restart()

    def refresh(self) -> None:
        self.show(first_mood=self._opening["mood"], stages=STAGES, rules=rewards)
        self.message.disabled = self._send.disabled = self.env.episode.over

    def _take_turn(self, message: str) -> None:
        self.env.step(message)
