"""Scoring many tickets, each on a fresh store."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import cloudpickle
import pandas as pd

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput, Displayed, Frozen
from support_kit.decide.calibration import interval
from support_kit.evaluate.conversations import Script
from support_kit.evaluate.mistakes import failures, misspelt, tally
from support_kit.evaluate.scoring import Scored, as_row, by_intent, by_state, is_wrong, score_ticket, timed
from support_kit.progress import progress as with_progress
from support_kit.records.tickets import Ticket
from support_kit.text.ticket_files import as_tickets

CHUNK = 100  # tickets in one task of an executor


class Prices(Frozen):
    """What things cost you. The defaults are round numbers to play with, not market prices."""

    llm_call: float = 0.01
    handoff: float = 2.0
    wrong_action: float = 10.0  # a wrong action that no person gets to see
    question: float = 0.2  # one that the customer must answer, in a conversation

    def per_thousand(self, tickets: int, llm_calls: int, handoffs: int, wrong: int, questions: int = 0) -> float:
        spent = llm_calls * self.llm_call + handoffs * self.handoff + wrong * self.wrong_action
        return 1000 * (spent + questions * self.question) / tickets

    def of(self, counts: Mapping[str, int]) -> float:
        """The cost per 1,000 tickets of a report's counts."""
        paid_for = ("tickets", "llm_calls", "escalated", "wrong", "questions")
        return self.per_thousand(*(counts.get(name, 0) for name in paid_for))


class Report(Displayed):
    def __init__(self, scored: Sequence[Scored], notes: Sequence[str] = ()) -> None:
        self.scored, self._notes = list(scored), notes

    @cached_property
    def mistakes(self) -> list[str]:
        """Faults in the agent's code or thresholds. While there are any, the counts measure those faults too."""
        return [*tally(failures(s.outcome, s.summary.trace) for s in self.scored), *self._notes]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """One row for each ticket."""
        rows = pd.DataFrame(map(as_row, self.scored))
        return rows.astype(dict.fromkeys(["right", "intent_right", "order_right"], "boolean")).set_index("ticket")

    @property
    def counts(self) -> dict[str, int]:
        """`wrong` counts the wrong actions that reached no person; a wrong hand-off is counted as `escalated`."""
        counts = {
            "tickets": len(self.scored),
            "right": sum(bool(s.right) for s in self.scored),
            "handled": sum(s.handled for s in self.scored),
            "escalated": sum(not s.handled for s in self.scored),
            "wrong": sum(map(is_wrong, self.scored)),
            "harmful": sum(bool(s.harm) for s in self.scored),
            "llm_calls": sum(s.summary.llm_calls for s in self.scored),
        }
        if any(isinstance(s.ticket, Script) for s in self.scored):
            counts["questions"] = sum(s.summary.questions for s in self.scored)
        return counts

    @property
    def scores(self) -> str:
        """What `right` counts: each ticket's "action", its "intent", or with no labels nothing."""
        return what_is_scored([scored.ticket for scored in self.scored])

    def cost(self, prices: Prices | None = None) -> float:
        """Per 1,000 tickets."""
        return (prices or Prices()).of(self.counts)

    def misses(self) -> pd.DataFrame:
        return self.frame.loc[
            ~self.frame["right"].fillna(True), ["message", "expected", self.scores or "action", "harm"]
        ]

    def by(self, column: str) -> pd.DataFrame:
        """Right actions by `language` or by `tags`."""
        return (
            self.frame.explode(column).groupby(column).agg(tickets=("right", "count"), right=("right", "mean")).dropna()
        )

    def figures(self) -> dict[str, Any]:
        frame, counts = self.frame, self.counts
        labelled = int(frame["right"].count())
        planes = sum((Counter(s.summary.decisions_by_plane) for s in self.scored), Counter[str]())
        calls = [call.data for s in self.scored for call in s.summary.trace.of_kind("llm")]
        all_timed = all(timed(s.summary.trace) for s in self.scored)
        return {
            "tickets": counts["tickets"],
            "scores": self.scores,
            "right": _share(frame["right"]),
            "right_interval": interval(counts["right"], labelled) if labelled else None,
            "handled": _share(frame["handled"]),
            "harmful": counts["harmful"],
            "intent_accuracy": _share(frame["intent_right"]),
            "order_accuracy": _share(frame["order_right"]),
            "llm_calls": counts["llm_calls"],
            "questions": counts.get("questions", 0),
            "llm_failures": sum("error" in call for call in calls),
            "llm_tokens": int(frame["llm_tokens"].sum()),
            "tokens_estimated": any(call.get("estimated") for call in calls),
            "p50_ms": 1000 * float(frame["seconds"].quantile(0.5)) if all_timed else None,
            "p95_ms": 1000 * float(frame["seconds"].quantile(0.95)) if all_timed else None,
            "decisions_by_plane": dict(planes),
            "by_language": self.by("language").to_dict("index"),
            "by_tag": self.by("tags").to_dict("index"),
        }

    def __repr__(self) -> str:
        return "\n".join([f"<Report: {in_words(self.counts, self.scores)}>", *self.mistakes])


def in_words(counts: Mapping[str, int], scores: str) -> str:
    unknown = () if scores else ("right", "wrong", "harmful")
    names = {"right": "intents right"} if scores == "intent" else {}
    return ", ".join(f"{count} {names.get(name, name)}" for name, count in counts.items() if name not in unknown)


def what_is_scored(tickets: Sequence[Ticket]) -> str:
    if any(by_state(ticket) or (ticket.expected and ticket.expected.actions) for ticket in tickets):
        return "action"
    return "intent" if any(map(by_intent, tickets)) else ""


def _share(column: "pd.Series[Any]") -> float | None:
    return float(column.mean()) if column.count() else None


def evaluate(
    agent: SupportAgent,
    tickets: Iterable[Ticket | Mapping[str, Any]],
    world: Ledger | None = None,
    executor: Executor | None = None,
    progress: str | None = None,
) -> Report:
    """Score every ticket against a copy of the records, with its writes rehearsed. An executor changes no result."""
    world = world or agent.business.world()
    if not (queue := as_tickets(tickets, lambda sender: agent.business.find_customer(world, sender))):
        raise BadInput("There are no tickets to evaluate.")
    results: Iterable[Scored]
    if executor is None:
        scratch = world.copy()
        results = (score_ticket(agent, ticket, scratch) for ticket in queue)
    else:
        # Other processes need the agent as bytes, with any functions that you wrote in a notebook.
        job = (agent, world) if isinstance(executor, ThreadPoolExecutor) else cloudpickle.dumps((agent, world))
        tasks = [executor.submit(_score_chunk, job, queue[at : at + CHUNK]) for at in range(0, len(queue), CHUNK)]
        results = (scored for task in tasks for scored in task.result())
    done = list(with_progress(results, progress, len(queue)))
    asked = {(d.question, a.provider) for s in done for d in s.outcome.decisions.values() for a in d.attempts}
    asked |= {(event.name, event.data["provider"]) for s in done for event in s.summary.trace.of_kind("attempt")}
    return Report(done, misspelt(agent, asked))


def _score_chunk(job: bytes | tuple[SupportAgent, Ledger], tickets: Sequence[Ticket]) -> list[Scored]:
    agent, world = cloudpickle.loads(job) if isinstance(job, bytes) else job
    scratch = world.copy()
    return [score_ticket(agent, ticket, scratch) for ticket in tickets]
