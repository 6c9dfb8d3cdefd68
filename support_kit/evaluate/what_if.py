"""What would the whole agent do at other thresholds?

The models are asked once. After that a ticket's outcome depends only on which of their answers are accepted, so each
pattern of acceptances is worked out once, by the real agent, and then looked up.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.agent.tickets import Ticket
from support_kit.base import BadInput
from support_kit.decide import Answer, Provider, Question, Thresholds
from support_kit.decide.engine import Answers
from support_kit.decide.questions import Value
from support_kit.decide.thresholds import side, sides
from support_kit.evaluate.conversations import Script
from support_kit.evaluate.memory import Memory
from support_kit.evaluate.scoring import Scored, is_wrong, score_ticket
from support_kit.progress import progress
from support_kit.text.ticket_files import as_tickets

COUNTED = ("right", "handled", "escalated", "wrong", "harmful", "llm_calls", "questions")


class Slot(NamedTuple):
    """One threshold: a question, or one side of it, and a provider."""

    question: str
    provider: str
    plane: str


class Result(NamedTuple):
    action: str
    right: bool
    handled: bool
    escalated: bool
    wrong: bool
    harmful: bool
    llm_calls: int
    questions: int = 0


class WhatIf:
    results: list[Result]  # for each ticket, at the latest thresholds
    _current: NDArray[np.int8]
    _counts: NDArray[np.int_]
    _surprised: bool

    def __init__(
        self, agent: SupportAgent, tickets: Iterable[Ticket | Mapping[str, Any]], world: Ledger | None = None
    ) -> None:
        """Replies come from the templates here: thresholds change what is done, not how it is worded."""
        self.agent = agent.replacing(writer=None)
        self._world = (world or agent.business.world()).copy()
        self.tickets = as_tickets(tickets, lambda sender: agent.business.find_customer(self._world, sender))
        if not self.tickets:
            raise BadInput("There are no tickets to try thresholds on.")
        self.conversations = any(isinstance(ticket, Script) for ticket in self.tickets)
        self._memories = [Memory(agent.engine) for _ in self.tickets]
        rows = range(len(self.tickets))
        for row in progress(rows, "Asking the models"):
            self._scout(row)
        self._index()
        self.at(agent.engine.thresholds)
        for row in progress(rows, "Trying each threshold"):
            self._look_ahead(row, agent.engine.thresholds)

    def at(self, thresholds: Thresholds) -> dict[str, int]:
        """The counts that a real run at these thresholds would give. `results` then holds each ticket's."""
        limits = self._limits(thresholds)
        patterns = self._patterns(limits, slice(None))
        for row in np.flatnonzero((patterns != self._current).any(axis=1) | self._irregular).tolist():
            self.results[row] = result = self._result(row, patterns[row], thresholds)
            self._counts[row] = result[1:]
        self._current = patterns
        if self._surprised:  # a route asked a question that scouting had not reached
            self._index()
            return self.at(thresholds)
        counts = dict(zip(COUNTED, self._counts.sum(axis=0).tolist(), strict=True))
        if not self.conversations:
            del counts["questions"]
        return {"tickets": len(self.tickets), **counts}

    def replay(self, row: int, thresholds: Thresholds) -> Scored:
        """One ticket in full, with its trace."""
        engine = self._memories[row].engine.with_thresholds(thresholds)
        return score_ticket(self.agent.replacing(engine=engine), self.tickets[row], self._world)

    def answers(self, question: str, provider: str) -> list[tuple[Ticket, Answer]]:
        return [
            (ticket, said.answer)
            for ticket, memory in zip(self.tickets, self._memories, strict=True)
            for said in memory.said.values()
            if (said.question.name, said.provider.name) == (question, provider) and isinstance(said.answer, Answer)
        ]

    def _scout(self, row: int) -> None:
        """Walk the route of every intent that any provider guesses, and ask all providers all that comes up."""
        memory = self._memories[row]
        guesses: list[Value] = []
        walked = 0

        def ask(text: str, questions: Sequence[Question]) -> Answers:
            heard = [provider.ask(text, questions) for provider in memory.engine.providers]
            forced = {q.name: Answer(False) for q in questions if q.kind == "yes_no"}  # no guard ends the walk
            for question in questions:
                values = [answer.value for each in heard if isinstance(answer := each.get(question.name), Answer)]
                if question.name == "intent":
                    guesses[:] = values = list(dict.fromkeys(values))
                    values = values[walked:]
                if values:
                    forced.setdefault(question.name, Answer(values[0]))
            return forced

        engine = replace(memory.engine, providers=[Provider("scout", "rule", ask)], thresholds=Thresholds())
        while not walked or walked < len(guesses):
            score_ticket(self.agent.replacing(engine=engine), self.tickets[row], self._world)
            walked += 1

    def _index(self) -> None:
        """Lay the remembered confidences out as a table of tickets by slots."""
        heard = [said for memory in self._memories for said in memory.said.values()]
        asked = {(said.provider.name, said.provider.plane, said.question.name): said.question for said in heard}
        places = {provider.name: place for place, provider in enumerate(self.agent.engine.providers)}
        in_order = sorted(asked, key=lambda each: places.get(each[0], len(places)))
        self.slots = [Slot(key, *each[:2]) for each in in_order for key in sides(asked[each])]
        column = {slot[:2]: place for place, slot in enumerate(self.slots)}
        self._confidence = np.full((len(self.tickets), len(self.slots)), np.nan)
        self._irregular = np.zeros(len(self.tickets), dtype=bool)  # asked one question twice: always run afresh
        for row, memory in enumerate(self._memories):
            for provider, question, answer, _ in memory.said.values():
                if isinstance(answer, Answer):
                    place = column[side(question, answer.value), provider.name]
                    self._irregular[row] |= not np.isnan(self._confidence[row, place])
                    self._confidence[row, place] = answer.confidence
        # "Never" differs from "not reached" only where another provider answers the same question.
        names = np.array([slot.question.partition(".")[0] for slot in self.slots], dtype=str)
        owners = np.array([slot.provider for slot in self.slots], dtype=str)
        rivals = (names[:, None] == names) & (owners[:, None] != owners)
        self._shared = ~np.isnan(self._confidence) @ rivals
        self._before = np.triu(rivals).astype(np.float32)  # [i, j]: if slot i is accepted, slot j is never reached
        self._known: list[dict[bytes, Result]] = [{} for _ in self.tickets]
        self._current = np.full((len(self.tickets), len(self.slots) + 1), -1, dtype=np.int8)
        self._counts = np.zeros((len(self.tickets), len(COUNTED)), dtype=int)
        self.results = [Result("", False, False, False, False, False, 0)] * len(self.tickets)
        self._surprised = False

    def _limits(self, thresholds: Thresholds) -> NDArray[np.float64]:
        return np.array([thresholds.get(*slot) for slot in self.slots], dtype=float)  # None becomes NaN

    def _patterns(self, limits: NDArray[np.float64], rows: slice) -> NDArray[np.int8]:
        """For each ticket and slot: 1 accepted, 2 never, else 0. A last column keeps a table without slots usable."""
        accepted = self._confidence[rows] >= limits
        reached = accepted.astype(np.float32) @ self._before == 0
        codes = (accepted + 2 * (np.isnan(limits) & self._shared[rows]).astype(np.int8)) * reached
        patterns = np.zeros((len(codes), len(limits) + 1), dtype=np.int8)
        patterns[:, :-1] = codes
        return patterns

    def _result(self, row: int, pattern: NDArray[np.int8], thresholds: Thresholds) -> Result:
        key = pattern.tobytes()
        if key not in self._known[row] or self._irregular[row]:
            heard = len(self._memories[row].said)
            s = self.replay(row, thresholds)
            self._surprised |= len(self._memories[row].said) > heard
            verdicts = (bool(s.right), s.handled, not s.handled, is_wrong(s), bool(s.harm))
            self._known[row][key] = Result(s.outcome.action, *verdicts, s.summary.llm_calls, s.summary.questions)
        return self._known[row][key]

    def _look_ahead(self, row: int, thresholds: Thresholds) -> None:
        """Work out what happens when any one slider passes this ticket, so that a first move is quick too."""
        limits = self._limits(thresholds)
        for place, confidence in enumerate(self._confidence[row].tolist()):
            slot = self.slots[place]
            if slot.plane == "rule" or math.isnan(confidence):
                continue
            other_side = 0.0 if not confidence >= limits[place] else 1.0 if confidence < 1 else None
            moved = limits.copy()
            moved[place] = np.nan if other_side is None else other_side
            pattern = self._patterns(moved, slice(row, row + 1))[0]
            self._result(row, pattern, thresholds.set(slot.question, slot.provider, other_side))
