"""The course's running scoreboard: the same tickets, and one row for each version of the agent."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.base import Displayed
from support_kit.cobalt.business import COBALT
from support_kit.decide import Engine
from support_kit.evaluate.customer import as_conversations, needs_a_person
from support_kit.evaluate.report import Prices, Report, Score, count, evaluate
from support_kit.evaluate.scoring import right_actions, score_ticket
from support_kit.records import Ticket

if TYPE_CHECKING:
    import pandas as pd

BASELINE, PERFECT = "always escalate", "a perfect agent"


def always_escalate(business: Business = COBALT) -> Agent:
    """With no provider, nothing is ever decided, and every signed-in customer goes to a person."""
    return Agent(Engine([], mode=BASELINE), business)


def perfect(tickets: Sequence[Ticket], business: Business) -> dict[str, int]:
    """The counts of an agent that is always right, asks nothing, and hands off only where the label says so."""
    labels, escalated = [ticket.expected for ticket in tickets if ticket.expected], 0
    for label in labels:
        actions = right_actions(label, business)
        if label.person or (actions and all(map(needs_a_person, actions))):
            escalated += 1
    handled = len(tickets) - escalated
    return count([]) | {"tickets": len(tickets), "right": len(labels), "handled": handled, "escalated": escalated}


class Scoreboard(Displayed):
    def __init__(
        self,
        tickets: Sequence[Ticket] | None = None,
        world: Ledger | None = None,
        business: Business = COBALT,
        prices: Prices | None = None,
        score: Score = score_ticket,
    ) -> None:
        self.tickets = business.tickets() if tickets is None else tickets
        self.world, self.business = world or business.world(), business
        self.prices, self.score = prices or Prices(), score
        self.reports: dict[str, Report] = {}
        self.promises: dict[str, str] = {}
        self.add(BASELINE, always_escalate(business))

    def add(self, name: str, agent: Agent, conversations: bool = False, promise: str = "") -> Self:
        """Score the agent on the tickets as mails, or as chats. Using a name again replaces its row."""
        tickets = as_conversations(self.tickets) if conversations else self.tickets
        self.reports[name], self.promises[name] = evaluate(agent, tickets, self.world, score=self.score), promise
        return self

    def __getitem__(self, name: str) -> Report:
        return self.reports[name]

    @property
    def frame(self) -> "pd.DataFrame":
        """`gap_closed` is how far a row's cost has come from always escalating (0) to a perfect agent's (1)."""
        import pandas as pd

        counts = {name: report.counts for name, report in self.reports.items()}
        counts[PERFECT] = perfect([scored.ticket for scored in self[BASELINE].scored], self.business)
        rows = pd.DataFrame(counts.values(), index=list(counts)).drop(columns="wrong_intents")
        cost = pd.Series({name: self.prices.of(each) for name, each in counts.items()})
        gap = (cost[BASELINE] - cost[PERFECT]) or math.nan
        rows["cost"] = cost.round().astype("Int64")
        rows["gap_closed"] = ((cost[BASELINE] - cost) / gap).where(rows["tickets"] == len(self.tickets))
        if any(self.promises.values()):
            rows["promise"] = [self.promises.get(name, "") for name in counts]
        return rows

    @property
    def mistakes(self) -> list[str]:
        return [f"{name}: {line}" for name, report in self.reports.items() for line in report.mistakes]

    def __repr__(self) -> str:
        return "\n".join([self.frame.to_string(formatters={"gap_closed": "{:.0%}".format}), *self.mistakes])
