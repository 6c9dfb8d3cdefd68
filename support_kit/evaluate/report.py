"""Scoring many tickets: the counts, their price, and the report."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cloudpickle

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput, Displayed, Frozen
from support_kit.decide.calibration import interval
from support_kit.evaluate.mistakes import misspelt, misspelt_actions, not_scored, tally
from support_kit.evaluate.scoring import Scored, score_ticket, what_is_scored
from support_kit.progress import progress as with_progress
from support_kit.records import Ticket
from support_kit.text.ticket_files import as_tickets

if TYPE_CHECKING:
    import pandas as pd

Score = Callable[[Agent, Ticket, Ledger], Scored]
CHUNK = 100  # tickets in one task of an executor


def count(played: Iterable[Scored]) -> dict[str, int]:
    """`wrong` counts the wrong actions that reached no person; a wrong hand-off is counted as `escalated`."""
    rows = [scored for scored in played if scored.recorded]
    return {
        "tickets": len(rows),
        "right": sum(bool(row.right) for row in rows),
        "handled": sum(row.handled for row in rows),
        "escalated": sum(not row.handled for row in rows),
        "wrong": sum(row.wrong for row in rows),
        "harmful": sum(bool(row.harm) for row in rows),
        "wrong_intents": sum(row.wrong_intent for row in rows),
        "questions": sum(row.questions for row in rows),
        "llm_calls": sum(row.llm_calls for row in rows),
    }


def in_words(counts: Mapping[str, int], scores: str) -> str:
    left_out = ("wrong_intents",) if scores else ("wrong_intents", "right", "wrong", "harmful")
    names = {"right": "intents right"} if scores == "intent" else {}
    return ", ".join(f"{number} {names.get(name, name)}" for name, number in counts.items() if name not in left_out)


def faults(played: Sequence[Scored]) -> list[str]:
    """A line for the tickets that could not be scored, and one for each failure in the others."""
    counted = [scored.failures for scored in played if scored.recorded]
    return not_scored(len(played) - len(counted)) + tally(counted)


class Prices(Frozen):
    """What things cost you. The defaults are round numbers to play with, not market prices."""

    llm_call: float = 0.01
    handoff: float = 2.0
    wrong_action: float = 10.0  # a wrong action that no person gets to see
    question: float = 0.2  # one that the customer must answer

    def of(self, counts: Mapping[str, int]) -> float:
        """The cost per 1,000 tickets of a report's counts."""
        spent = counts["escalated"] * self.handoff + counts["wrong"] * self.wrong_action
        spent += counts["questions"] * self.question + counts["llm_calls"] * self.llm_call
        return 1000 * spent / counts["tickets"] if counts["tickets"] else math.nan


class Report(Displayed):
    def __init__(self, played: Sequence[Scored], notes: Sequence[str] = ()) -> None:
        self.scored = [scored for scored in played if scored.recorded]
        self.unrecorded = [scored.ticket for scored in played if not scored.recorded]
        self.counts = count(played)
        self.scores = what_is_scored(scored.ticket for scored in played)
        self.mistakes = [*faults(played), *notes]  # while there are any, the counts measure them too

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """One row for each ticket."""
        import pandas as pd

        if not self.scored:
            raise BadInput(self.mistakes[0])
        rows = pd.DataFrame(map(vars, self.scored)).assign(ticket=[scored.ticket.id for scored in self.scored])
        kinds = {"right": "boolean", "intent_right": "boolean", "order_right": "boolean", "seconds": "float"}
        return rows.drop(columns="turns").astype(kinds).set_index("ticket")

    def cost(self, prices: Prices | None = None) -> float:
        """Per 1,000 tickets."""
        return (prices or Prices()).of(self.counts)

    def misses(self) -> "pd.DataFrame":
        columns = ["message", "expected", self.scores or "action", "dialogue", "harm"]
        return self.frame.loc[~self.frame["right"].fillna(True), columns]

    def by(self, column: str) -> "pd.DataFrame":
        """Right actions by `language` or by `tags`."""
        groups = self.frame.explode(column).groupby(column)
        return groups.agg(tickets=("right", "count"), right=("right", "mean")).dropna()

    def intents(self) -> "pd.DataFrame":
        """Precision: of the tickets read as an intent, the share that have it. Recall: the other way round."""
        read = self.frame.dropna(subset="intent_right")
        labelled = read.groupby("expected_intent").agg(tickets=("right", "size"), recall=("intent_right", "mean"))
        guessed = read.groupby("intent").agg(precision=("intent_right", "mean"))
        table = guessed.join(labelled, how="outer").astype(float).fillna({"tickets": 0}).astype({"tickets": int})
        return table.rename_axis("intent")[["tickets", "precision", "recall"]]

    def figures(self) -> dict[str, Any]:
        frame, counts = self.frame, self.counts
        labelled = int(frame["right"].count())
        summaries = [turn.summary for scored in self.scored for turn in scored.turns]
        calls = [call.data for summary in summaries for call in summary.trace.of_kind("llm")]
        all_timed = frame["seconds"].notna().all()
        return {
            "tickets": counts["tickets"],
            "unrecorded": len(self.unrecorded),
            "scores": self.scores,
            "right": _share(frame["right"]),
            "right_interval": interval(counts["right"], labelled) if labelled else None,
            "handled": _share(frame["handled"]),
            "harmful": counts["harmful"],
            "intent_accuracy": _share(frame["intent_right"]),
            "order_accuracy": _share(frame["order_right"]),
            "llm_calls": counts["llm_calls"],
            "questions": counts["questions"],
            "llm_failures": sum("error" in call for call in calls),
            "llm_tokens": int(frame["llm_tokens"].sum()),
            "tokens_estimated": any(call.get("estimated") for call in calls),
            "p50_ms": 1000 * float(frame["seconds"].quantile(0.5)) if all_timed else None,
            "p95_ms": 1000 * float(frame["seconds"].quantile(0.95)) if all_timed else None,
            "decisions_by_plane": dict(sum((Counter(each.decisions_by_plane) for each in summaries), Counter[str]())),
            "by_language": self.by("language").to_dict("index"),
            "by_tag": self.by("tags").to_dict("index"),
            "by_intent": self.intents().replace({math.nan: None}).to_dict("index"),
        }

    def __repr__(self) -> str:
        return "\n".join([f"<Report: {in_words(self.counts, self.scores)}>", *self.mistakes])


def _share(column: "pd.Series[Any]") -> float | None:
    return float(column.mean()) if column.count() else None


def evaluate(
    agent: Agent,
    tickets: Iterable[Ticket | Mapping[str, Any]],
    world: Ledger | None = None,
    executor: Executor | None = None,
    progress: str | None = None,
    score: Score = score_ticket,
) -> Report:
    """Score every ticket against a copy of the records, with its writes rehearsed. An executor changes no result."""
    world = world or agent.business.world()
    queue = to_score(agent, tickets, world)
    if executor is None:
        scratch = world.copy()
        results = (score(agent, ticket, scratch) for ticket in queue)
    else:
        # Other processes need the agent as bytes, with any functions that you wrote in a notebook.
        job = (score, agent, world)
        sent = job if isinstance(executor, ThreadPoolExecutor) else cloudpickle.dumps(job)
        tasks = [executor.submit(_score_chunk, sent, queue[at : at + CHUNK]) for at in range(0, len(queue), CHUNK)]
        results = (scored for task in tasks for scored in task.result())
    played = list(with_progress(results, progress, len(queue)))
    turns = [turn for scored in played for turn in scored.turns]
    asked = {(event.name, event.data["provider"]) for turn in turns for event in turn.summary.trace.of_kind("attempt")}
    labelled = {action for ticket in queue if ticket.expected for action in ticket.expected.actions}
    return Report(played, misspelt(agent, asked) + misspelt_actions(agent, (t.outcome.action for t in turns), labelled))


def to_score(agent: Agent, tickets: Iterable[Ticket | Mapping[str, Any]], world: Ledger) -> list[Ticket]:
    """A stranger is only asked to sign in, so a set of strangers would score as all handled and harmless."""
    queue = as_tickets(tickets, lambda sender: agent.business.find_customer(world, sender))
    if not queue:
        raise BadInput("There are no tickets to evaluate.")
    meant = all(ticket.expected and "ask_login" in ticket.expected.actions for ticket in queue)
    if not (meant or any(agent.customer_of(world, ticket.customer_id) for ticket in queue)):
        raise BadInput(
            f"Nobody is signed in on any of these tickets: {agent.business.name} does not know the sender "
            f"{queue[0].customer_id!r}. Give the tickets a customer_id that it knows, or name one with --customer."
        )
    return queue


def _score_chunk(job: bytes | tuple[Score, Agent, Ledger], tickets: Sequence[Ticket]) -> list[Scored]:
    score, agent, world = cloudpickle.loads(job) if isinstance(job, bytes) else job
    scratch = world.copy()
    return [score(agent, ticket, scratch) for ticket in tickets]
