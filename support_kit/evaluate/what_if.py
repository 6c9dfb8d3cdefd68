"""What would the whole agent do at other thresholds?

The models are asked once. After that a ticket's outcome depends only on which of their answers are accepted, so each
pattern of acceptances is worked out once, by the real agent, and then looked up.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.agent.agent import SupportAgent
from support_kit.agent.ledger import Ledger
from support_kit.base import BadInput
from support_kit.decide import Answer, Provider, Question, Thresholds
from support_kit.decide.engine import Answers
from support_kit.decide.questions import Value
from support_kit.decide.thresholds import side, sides
from support_kit.evaluate.conversations import Script
from support_kit.evaluate.memory import Memory, Said
from support_kit.evaluate.mistakes import failures, misspelt, tally
from support_kit.evaluate.scoring import Scored, is_wrong, score_ticket
from support_kit.progress import progress
from support_kit.records.tickets import Ticket
from support_kit.text.ticket_files import as_tickets

COUNTED = ("right", "handled", "escalated", "wrong", "harmful", "llm_calls", "questions")
STOPS = (*(step / 100 for step in range(101)), None)  # where a slider can stand
FEW = 1000  # up to this many tickets, every slot is tried at the start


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
    failures: tuple[str, ...] = ()

    def ends_like(self, other: "Result") -> bool:
        return self is other or (self[:6], self.questions) == (other[:6], other.questions)


class WhatIf:
    results: list[Result]  # for each ticket, at the latest thresholds
    _current: NDArray[np.int16]
    _counts: NDArray[np.int_]
    _limits: NDArray[np.float64] | None
    _surprised: set[int]  # tickets for which a route asked something that scouting had not reached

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
        for row in progress(range(len(self.tickets)), "Asking the models"):
            self._scout(row)
        self.slots: list[Slot] = []
        self._known: list[dict[bytes, Result]] = []
        self._index()
        if len(self.tickets) <= FEW:
            for slot in progress([slot for slot in self.slots if slot.plane != "rule"], "Trying each threshold"):
                self.along(slot, agent.engine.thresholds)
        self.at(agent.engine.thresholds)

    def at(self, thresholds: Thresholds) -> dict[str, int]:
        """The counts that a real run at these thresholds would give. `results` then holds each ticket's."""
        limits = np.array([self.threshold(slot, thresholds) for slot in self.slots], dtype=float)  # None becomes NaN
        rows = self._touched(limits)
        patterns = self._patterns(limits, rows)
        changed = (patterns != self._current[rows]).any(axis=1)
        rows, patterns = rows[changed], patterns[changed]
        for row, pattern in zip(rows.tolist(), patterns, strict=True):
            self.results[row] = self._result(row, pattern.tobytes(), thresholds)
        if len(rows):
            self._counts[rows] = [self.results[row][1 : 1 + len(COUNTED)] for row in rows.tolist()]
        self._current[rows], self._limits = patterns, limits
        if self._surprised:
            self._index()
            return self.at(thresholds)
        counts = dict(zip(COUNTED, self._counts.sum(axis=0).tolist(), strict=True))
        if not self.conversations:
            del counts["questions"]
        return {"tickets": len(self.tickets), **counts}

    def along(self, slot: Slot, thresholds: Thresholds) -> list[dict[str, int]]:
        """The counts at each of `STOPS` for one slot, with the others as they are. Its moves are then look-ups."""
        return [self.at(thresholds.set(slot.question, slot.provider, stop)) for stop in STOPS]

    def threshold(self, slot: Slot, thresholds: Thresholds) -> float | None:
        """What is in force for a slot. `Engine.consult` has defaults of its own."""
        if slot in self._consulted and slot.plane not in thresholds.defaults:
            thresholds = thresholds.model_copy(update={"defaults": Thresholds().defaults})
        return thresholds.get(*slot)

    def heard(self, row: int) -> list[tuple[Slot, Answer]]:
        """Each answer that was given about one ticket, with the slot that judges it."""
        said = self._memories[row].said.values()
        return [(_slot(each, each.answer), each.answer) for each in said if isinstance(each.answer, Answer)]

    def accepted(self, slot: Slot) -> list[int]:
        """The tickets that reached this slot and passed it, at the latest thresholds."""
        return np.flatnonzero(self._current[:, self.slots.index(slot)] // 2).tolist()

    @property
    def mistakes(self) -> list[str]:
        """As a report's, at the latest thresholds."""
        return [*tally(result.failures for result in self.results), *self._misspelt]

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
        """Lay the remembered confidences out by ticket and slot. A conversation may have several in one slot."""
        providers = self.agent.engine.providers
        asked = {
            Slot(key, said.provider.name, said.provider.plane): said
            for memory in self._memories
            for said in memory.said.values()
            for key in sides(said.question)
        }
        places = {provider.name: place for place, provider in enumerate(providers)}
        slots = sorted(asked, key=lambda slot: places.get(slot.provider, len(places)))
        self.questions = {slot: said.question for slot, said in asked.items()}
        self._consulted = {slot for slot, said in asked.items() if said.provider not in providers}
        self._misspelt = misspelt(self.agent, [(said.question.name, slot.provider) for slot, said in asked.items()])
        kept = self._known if slots == self.slots else []
        self._known = [kept[row] if kept and row not in self._surprised else {} for row in range(len(self.tickets))]
        self.slots, self._surprised = slots, set()

        column = {slot: place for place, slot in enumerate(slots)}
        cells: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        self._several = np.zeros((len(self.tickets), 1), dtype=bool)  # one question was put about several texts
        for row, memory in enumerate(self._memories):
            self._several[row] = len({(key[0], key[2]) for key in memory.said}) < len(memory.said)
            for slot, answer in self.heard(row):
                cells[row, column[slot]].append(answer.confidence)
        self._confidence = np.full((max(map(len, cells.values()), default=1), len(self.tickets), len(slots)), np.nan)
        for (row, place), confidences in cells.items():
            self._confidence[: len(confidences), row, place] = confidences
        # "Never" differs from "not reached" only where another provider answers the same question.
        names = np.array([slot.question.partition(".")[0] for slot in slots], dtype=str)
        owners = np.array([slot.provider for slot in slots], dtype=str)
        rivals = (names[:, None] == names) & (owners[:, None] != owners)
        self._shared = ~np.isnan(self._confidence[0]) @ rivals
        self._before = np.triu(rivals).astype(np.float32)  # [i, j]: if slot i is accepted, slot j is never reached
        self._limits = None
        self._current = np.full((len(self.tickets), len(slots) + 1), -1, dtype=np.int16)
        self._counts = np.zeros((len(self.tickets), len(COUNTED)), dtype=int)
        self.results = [Result("", False, False, False, False, False, 0)] * len(self.tickets)

    def _touched(self, limits: NDArray[np.float64]) -> NDArray[np.intp]:
        """The tickets with an answer that a threshold has passed since the last time."""
        if self._limits is None or (np.isnan(limits) != np.isnan(self._limits)).any():
            return np.arange(len(self.tickets))
        moved = np.abs(limits - self._limits) > 0
        confidence = self._confidence[:, :, moved]
        return np.flatnonzero(((confidence >= limits[moved]) != (confidence >= self._limits[moved])).any(axis=(0, 2)))

    def _patterns(self, limits: NDArray[np.float64], rows: NDArray[np.intp]) -> NDArray[np.int16]:
        """For each ticket and slot: 2 for each answer accepted, or 1 for never. A last column is for an empty table."""
        accepted = (self._confidence[:, rows] >= limits).sum(axis=0)
        reached = (accepted.astype(np.float32) @ self._before == 0) | self._several[rows]
        patterns = np.zeros((len(rows), len(limits) + 1), dtype=np.int16)
        patterns[:, :-1] = (2 * accepted + (np.isnan(limits) & self._shared[rows])) * reached
        return patterns

    def _result(self, row: int, pattern: bytes, thresholds: Thresholds) -> Result:
        if pattern not in self._known[row]:
            heard = len(self._memories[row].said)
            s = self.replay(row, thresholds)
            if len(self._memories[row].said) > heard:
                self._surprised.add(row)
            verdicts = (bool(s.right), s.handled, not s.handled, is_wrong(s), bool(s.harm))
            spent, failed = (s.summary.llm_calls, s.summary.questions), failures(s.outcome, s.summary.trace)
            self._known[row][pattern] = Result(s.outcome.action, *verdicts, *spent, failed)
        return self._known[row][pattern]


def _slot(said: Said, answer: Answer) -> Slot:
    return Slot(side(said.question, answer.value), said.provider.name, said.provider.plane)
