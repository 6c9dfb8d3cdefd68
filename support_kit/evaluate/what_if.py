"""What would the whole agent do at other thresholds?

The real agent handles each ticket, on answers that the models give only once. A run stays true until a threshold
crosses one of the confidences that it met, or goes to or from "never". Only then is that ticket run again.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.decide import Answer, Question, Thresholds
from support_kit.decide.thresholds import side, sides
from support_kit.evaluate.memory import Memory
from support_kit.evaluate.mistakes import misspelt, not_scored, tally
from support_kit.evaluate.report import to_score
from support_kit.evaluate.results import Result, Scored, count, what_is_scored
from support_kit.evaluate.scoring import score_ticket
from support_kit.progress import progress
from support_kit.records.tickets import Ticket

STOPS = (*(step / 100 for step in range(101)), None)  # where a slider can stand
NEVER = 2.0  # as a number that no confidence reaches
# Between them, these lead to every route that any provider guesses at, and to the menu.
EXTREMES = [
    Thresholds(defaults={"rule": 1, "model": model, "llm": llm}) for model, llm in [(0, 0), (None, 0), (None, None)]
]


class Slot(NamedTuple):
    """One threshold: a question, or one side of it, and a provider."""

    question: str
    provider: str
    plane: str


class Run(NamedTuple):
    result: Result
    heard: list[tuple[Slot, Answer]]
    ranges: dict[Slot, tuple[float, float]]  # the run is true while each threshold is above one end and up to the other

    def holds(self, limits: Mapping[Slot, float]) -> bool:
        for slot, limit in limits.items():
            low, high = self.ranges.get(slot, (-math.inf, math.inf))
            if not low < limit <= high:
                return False
        return True


class Dot(NamedTuple):
    row: int
    answer: Answer
    right: bool | None


class WhatIf:
    results: list[Result]  # for each ticket, at the latest thresholds

    def __init__(
        self, agent: Agent, tickets: Iterable[Ticket | Mapping[str, Any]], world: Ledger | None = None
    ) -> None:
        """Replies come from the templates here: thresholds change what is done, not how it is worded."""
        self.agent = agent.replacing(writer=None)
        self._world = (world or agent.business.world()).copy()
        self.tickets = to_score(agent, tickets, self._world)
        self.questions: dict[Slot, Question] = {}  # of each slot whose provider has answered its question
        self._limits: dict[Slot, float] = {}  # where every threshold stands that any run has met
        self._consulted: set[Slot] = set()
        self._memories = [Memory(agent.engine) for _ in self.tickets]
        self._runs: list[list[Run]] = [[] for _ in self.tickets]
        self._now = [self._run(row, agent.engine.thresholds) for row in progress(range(len(self.tickets)), "Asking")]
        for thresholds in progress([*EXTREMES, agent.engine.thresholds], "Trying other thresholds"):
            self._move_to(thresholds)

    @property
    def slots(self) -> list[Slot]:
        places = {provider.name: place for place, provider in enumerate(self.agent.engine.providers)}
        return sorted(self.questions, key=lambda slot: places.get(slot.provider, len(places)))

    def at(self, thresholds: Thresholds) -> dict[str, int]:
        """The counts that a real run of `agent.with_thresholds(thresholds)` would give."""
        self._move_to(self._in_force(thresholds))
        return count(self.results)

    def along(self, slot: Slot, thresholds: Thresholds) -> list[dict[str, int]]:
        """The counts at each of `STOPS` for one slot, with the others as they are. Its moves are then look-ups."""
        return [self.at(thresholds.set(slot.question, slot.provider, stop)) for stop in STOPS]

    def dots(self, slot: Slot, thresholds: Thresholds) -> list[Dot]:
        """Each ticket that reaches the slot, by confidence. Only an intent has a label; else the ending is judged."""
        self.at(thresholds.set(slot.question, slot.provider, 0))
        dots, by_intent = [], self.judges_intents(slot)
        for row, (ticket, run) in enumerate(zip(self.tickets, self._now, strict=True)):
            answers = [answer for each, answer in run.heard if each == slot]
            if answers and by_intent:
                label = ticket.expected and ticket.expected.intent
                dots.append(Dot(row, answers[0], answers[0].value == label if label else None))
            elif answers:
                least_sure = min(answers, key=lambda answer: answer.confidence)  # the first to be turned down
                dots.append(Dot(row, least_sure, run.result.right if what_is_scored([ticket]) == "action" else None))
        self.at(thresholds)
        return sorted(dots, key=lambda dot: dot.answer.confidence)

    def judges_intents(self, slot: Slot) -> bool:
        return slot.question == "intent" and any(each.expected and each.expected.intent for each in self.tickets)

    def threshold(self, slot: Slot, thresholds: Thresholds) -> float | None:
        """What is in force for a slot. `Engine.consult` has defaults of its own."""
        if slot in self._consulted and slot.plane not in thresholds.defaults:
            thresholds = thresholds.model_copy(update={"defaults": Thresholds().defaults})
        return thresholds.get(*slot)

    def heard(self, row: int) -> list[tuple[Slot, Answer]]:
        """Each answer about one ticket at the latest thresholds, with the slot that judges it."""
        return self._now[row].heard

    @property
    def mistakes(self) -> list[str]:
        """As a report's, at the latest thresholds."""
        asked = [(slot.question.partition(".")[0], slot.provider) for slot in self._limits]
        unrecorded = not_scored(sum(not result.recorded for result in self.results))
        return [*unrecorded, *tally(result.failures for result in self.results), *misspelt(self.agent, asked)]

    def replay(self, row: int, thresholds: Thresholds) -> Scored:
        """One ticket in full, with its trace."""
        return self._score(row, self._in_force(thresholds))

    def _in_force(self, thresholds: Thresholds) -> Thresholds:
        return self.agent.engine.with_thresholds(thresholds).thresholds

    def _limit(self, slot: Slot, thresholds: Thresholds) -> float:
        threshold = self.threshold(slot, thresholds)
        return NEVER if threshold is None else threshold

    def _move_to(self, thresholds: Thresholds) -> None:
        before, self._limits = self._limits, {slot: self._limit(slot, thresholds) for slot in self._limits}
        moved = {slot: limit for slot, limit in self._limits.items() if limit != before[slot]}
        for row, now in enumerate(self._now):
            if not now.holds(moved):
                known = (run for run in self._runs[row] if run.holds(moved) and run.holds(self._limits))
                self._now[row] = next(known, None) or self._run(row, thresholds)
        self.results = [run.result for run in self._now]

    def _score(self, row: int, thresholds: Thresholds) -> Scored:
        self._memories[row].said.clear()
        agent = replace(self.agent, engine=replace(self._memories[row].engine, thresholds=thresholds))
        return score_ticket(agent, self.tickets[row], self._world)

    def _run(self, row: int, thresholds: Thresholds) -> Run:
        result, cascade = self._score(row, thresholds).result, self.agent.engine.providers
        heard, met = [], set()
        for provider, question, answer in self._memories[row].said:
            own = [Slot(name, provider.name, provider.plane) for name in sides(question)]
            if provider in cascade:  # whether the others are asked depends on their thresholds
                met |= {Slot(name, each.name, each.plane) for name in sides(question) for each in cascade}
            else:
                met.update(own)
                self._consulted.update(own)
            if isinstance(answer, Answer):
                self.questions |= dict.fromkeys(own, question)
                heard.append((Slot(side(question, answer.value), provider.name, provider.plane), answer))
        self._limits |= {slot: self._limit(slot, thresholds) for slot in met - self._limits.keys()}
        ranges = {slot: (1.0, NEVER) if self._limits[slot] == NEVER else (-1.0, 1.0) for slot in met}
        for slot, answer in heard:
            low, high = ranges[slot]
            accepted = answer.confidence >= self._limits[slot]
            ranges[slot] = (low, min(high, answer.confidence)) if accepted else (max(low, answer.confidence), high)
        self._runs[row].append(Run(result, heard, ranges))
        return self._runs[row][-1]
