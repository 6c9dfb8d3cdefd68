"""The playground: be a customer."""

from typing import Any

import ipywidgets as ui

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import MEASURING, setting
from support_kit.base import BadInput
from support_kit.cobalt.world import Changes, World
from support_kit.widgets.cards import body, changes_html
from support_kit.widgets.markup import card, quote, text
from support_kit.widgets.panel import Panel, button, on_change, pane
from support_kit.widgets.waterfall import traces_html


class Playground(Panel):
    def __init__(
        self, agent: SupportAgent, world: Ledger | None = None, customer: str | None = None, message: str = ""
    ) -> None:
        """Works on a copy of the records, with writes rehearsed. A `message` is sent at once."""
        self.agent, self._original = agent, world or agent.business.world()
        self.world = self._original.copy()
        self.outcome: Outcome | None = None
        self._result = "<p>Type a message and press Send.</p>"
        known = customer and agent.business.find_customer(self.world, customer)
        if customer and not known:
            raise BadInput(f"{agent.business.name} has no customer {customer}.")
        if isinstance(self.world, World):
            customers = [*((each.id, each.id) for each in self.world.customers), ("not signed in", "")]
            self.customer = ui.Dropdown(options=customers, value=known or customers[0][1], description="You are")
        else:
            self.customer = ui.Text(customer or "", placeholder="a customer's id", description="You are")
        on_change(self.customer, self._switch)
        self.message = ui.Textarea(placeholder="Write to the store", rows=2, layout=ui.Layout(flex="1 1 auto"))
        self._account, self._view = pane(44), pane(430)
        send = button("Send", lambda: self.send(self.message.value), button_style="primary")
        top = ui.HBox([self.customer, button("Reset the store", self.reset)])
        self.widget = ui.VBox([top, self._account, ui.HBox([self.message, send]), self._view])
        self.send(message)

    def send(self, message: str) -> None:
        if message.strip():
            before: tuple[list[Any], ...] = self._changes()
            try:
                ticket = {"customer_id": self.customer.value, "message": message}
                with setting(MEASURING, True):
                    self.outcome, summary = self.agent.handle(ticket, self.world, previous=self.outcome)
            except BadInput as error:
                self._result = f"<p>{text(error)}</p>"
            else:
                self.message.value = ""
                after: tuple[list[Any], ...] = self._changes()
                new = Changes(*(now[len(old) :] for old, now in zip(before, after, strict=True)))
                self._result = (
                    f"<p>You wrote:</p>{quote(message)}{body(self.outcome)}"
                    f"<p><b>In the store</b></p>{changes_html(new)}"
                    f"<details><summary><b>Trace</b></summary>{traces_html([summary.trace])}</details>"
                )
        self._draw()

    def reset(self) -> None:
        self.world = self._original.copy()
        self._result = "<p>The store is as it was at the start.</p>"
        self._switch()

    def _switch(self) -> None:
        self.outcome = None  # a follow-up belongs to one customer
        self._draw()

    def _changes(self) -> Changes:
        return self.world.changes() if isinstance(self.world, World) else Changes([], [], self.world.handoffs)

    def _draw(self) -> None:
        self._account.value = card(text(self._about(self.customer.value)))
        self._view.value = card(self._result)

    def _about(self, me: str) -> str:
        if not isinstance(self.world, World):
            return f"You are writing to {self.agent.business.name}. Writes are rehearsed, so nothing really changes."
        orders = [f"{o.id} ({', '.join([*o.items, o.status])})" for o in self.world.orders if o.customer_id == me]
        membership = self.world.get_subscription(me)
        return f"Your orders: {'; '.join(orders) or 'none'}. Membership: {membership.status if membership else 'none'}."

    def static_html(self) -> str:
        return self._result
