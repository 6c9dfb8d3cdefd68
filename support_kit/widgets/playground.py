"""The playground: be a customer, and chat with the agent."""

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.agent.conversation import Conversation
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import MEASURING, setting
from support_kit.base import BadInput
from support_kit.cobalt.world import Changes, World
from support_kit.decide import Trace
from support_kit.widgets.cards import body, changes_html
from support_kit.widgets.markup import card, chip, text
from support_kit.widgets.panel import Panel, button, on_change, pane
from support_kit.widgets.waterfall import traces_html


class Playground(Panel):
    def __init__(
        self, agent: SupportAgent, world: Ledger | None = None, customer: str | None = None, message: str = ""
    ) -> None:
        """Works on a copy of the records, with writes rehearsed. A `message` is sent at once."""
        self.agent, self._original = agent, world or agent.business.world()
        self.world = self._original.copy()
        self._talks: dict[str, Conversation] = {}
        self._traces: dict[str, Trace] = {}
        known = customer and agent.business.find_customer(self.world, customer)
        if customer and not known:
            raise BadInput(f"{agent.business.name} has no customer {customer}.")
        if isinstance(self.world, World):
            customers = [*((each.id, each.id) for each in self.world.customers), ("not signed in", "")]
            self.customer = ui.Dropdown(options=customers, value=known or customers[0][1], description="You are")
        else:
            self.customer = ui.Text(customer or "", placeholder="a customer's id", description="You are")
        on_change(self.customer, self._draw)
        self.message = ui.Textarea(placeholder="Write to the store", rows=2, layout=ui.Layout(flex="1 1 auto"))
        self._account, self._chat, self._view = pane(44), pane(210), pane(300)
        send = button("Send", lambda: self.send(self.message.value), button_style="primary")
        controls = [self.customer, button("New conversation", self.restart), button("Reset the store", self.reset)]
        top = ui.HBox(controls, layout=ui.Layout(flex_flow="row wrap"))
        self.widget = ui.VBox([top, self._account, self._chat, ui.HBox([self.message, send]), self._view])
        self.send(message)

    @property
    def talk(self) -> Conversation:
        """The conversation of the customer whom you are playing. Each has their own."""
        if (me := self.customer.value) not in self._talks:
            self._talks[me] = Conversation(self.agent, self.world, me)
        return self._talks[me]

    @property
    def outcome(self) -> Outcome | None:
        return next(reversed(self.talk.outcomes), None)

    def send(self, message: str) -> None:
        problem = ""
        if message.strip():
            try:
                with setting(MEASURING, True):
                    self._traces[self.talk.thread] = self.talk.say(message)[1].trace
                self.message.value = ""
            except BadInput as error:
                problem = f"<p>{text(error)}</p>"
        self._draw(problem)

    def restart(self) -> None:
        self._talks.pop(self.customer.value, None)
        self._draw()

    def reset(self) -> None:
        self.world, self._talks, self._traces = self._original.copy(), {}, {}
        self._draw()

    def _draw(self, problem: str = "") -> None:
        self._account.value = card(text(self._about(self.customer.value)))
        # In a reversed column the browser scrolls to the newest turn by itself.
        latest = "display:flex;flex-direction:column-reverse;height:205px;overflow:auto"
        self._chat.value = card(f'<div style="{latest}"><div>{self._turns()}{problem}</div></div>')
        self._view.value = card(self._behind())

    def _turns(self) -> str:
        return body(self.talk) if self.outcome else "<p>Type a message and press Send.</p>"

    def _behind(self) -> str:
        changes = self.world.changes() if isinstance(self.world, World) else Changes([], [], self.world.handoffs)
        rehearsed = [w for outcome in self.talk.outcomes for w in outcome.writes if not w.undoable]
        story = self._traces.get(self.talk.thread)
        return (
            f"<p><b>In the store so far</b> {' '.join(chip(f'{w.tool}: {w.status}', 'tool') for w in rehearsed)}</p>"
            f"{changes_html(changes)}"
        ) + (f"<p><b>Trace of the last turn</b></p>{traces_html([story])}" if story else "")

    def _about(self, me: str) -> str:
        if not isinstance(self.world, World):
            return f"You are writing to {self.agent.business.name}. Writes are rehearsed, so nothing really changes."
        orders = [f"{o.id} ({', '.join([*o.items, o.status])})" for o in self.world.orders if o.customer_id == me]
        membership = self.world.get_subscription(me)
        return f"Your orders: {'; '.join(orders) or 'none'}. Membership: {membership.status if membership else 'none'}."

    def static_html(self) -> str:
        return self._turns() + self._behind()
