"""The course's running scoreboard: the same tickets, and one row for each version of the agent."""

from collections.abc import Sequence
from typing import Self

import pandas as pd

from support_kit.agent.agent import SupportAgent
from support_kit.agent.business import Business
from support_kit.agent.ledger import Ledger
from support_kit.base import Displayed, default
from support_kit.decide import Engine
from support_kit.evaluate.conversations import as_conversations
from support_kit.evaluate.report import Report, evaluate
from support_kit.records.tickets import Ticket

BASELINE = "always escalate"


def always_escalate(business: Business | None = None) -> SupportAgent:
    """With no provider, nothing is ever decided, and every signed-in customer goes to a person."""
    return SupportAgent(Engine([], mode=BASELINE), business=business or default("COBALT"))


class Scoreboard(Displayed):
    def __init__(
        self, tickets: Sequence[Ticket] | None = None, world: Ledger | None = None, business: Business | None = None
    ) -> None:
        baseline = always_escalate(business)
        self.tickets = baseline.business.tickets() if tickets is None else tickets
        self.world = world or baseline.business.world()
        self.reports: dict[str, Report] = {}
        self.add(BASELINE, baseline)

    def add(self, name: str, agent: SupportAgent, conversations: bool = False) -> Self:
        """Score the agent. Using a name again replaces its row. In `conversations`, customers answer its offers."""
        tickets = as_conversations(self.tickets) if conversations else self.tickets
        self.reports[name] = evaluate(agent, tickets, self.world)
        return self

    def __getitem__(self, name: str) -> Report:
        return self.reports[name]

    @property
    def frame(self) -> pd.DataFrame:
        rows = pd.DataFrame([report.counts for report in self.reports.values()], index=list(self.reports))
        return rows.fillna(0).astype(int).assign(cost=[round(report.cost()) for report in self.reports.values()])

    def __repr__(self) -> str:
        mistakes = [f"{name}: {line}" for name, report in self.reports.items() for line in report.mistakes]
        return "\n".join([self.frame.to_string(), *mistakes])
