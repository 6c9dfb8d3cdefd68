"""What would the whole agent do at other thresholds?

The real agent handles each ticket, on answers that the models give only once. A ticket is run again only if one of
its answers would now be judged differently, or if a threshold that it met goes to or from "never".
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.decide import Abstain, Answer, Engine, Provider, Question, Thresholds, trace
from support_kit.decide.engine import Answers, ask_safely
from support_kit.decide.thresholds import side, sides
from support_kit.evaluate.mistakes import misspelt
from support_kit.evaluate.report import count, faults, to_score
from support_kit.evaluate.scoring import Scored, score_ticket, what_is_scored
from support_kit.progress import progress
from support_kit.records import Ticket

STOPS = (*(step / 100 for step in range(101)), None)  # where a slider can stand
# Between them, these lead to every route that any provider guesses at, and to the menu.
EXTREMES = [
    Thresholds(defaults={"rule": 1, "model": model, "llm": llm}) for model, llm in [(0, 0), (None, 0), (None, None)]
]


class Memory:
    """`engine` is a copy that asks no model the same thing twice, and that notes each answer in `said`."""

    def __init__(self, engine: Engine) -> None:
        self.said: list[tuple[Provider, Question, Answer | Abstain]] = []
        self._cascade = engine.providers
        self._calls: dict[object, tuple[Answers, list[trace.Event]]] = {}
        providers = [self._listening(provider) for provider in engine.providers]
        self.engine = replace(engine, providers=providers, watch=self._listening)

    def _listening(self, provider: Provider) -> Provider:
        # A route may make a provider from what it has just found out. That one is asked afresh, unless it is paid for.
        remembered = provider in self._cascade or provider.plane == "llm"

        def ask(text: str, questions: Sequence[Question]) -> Answers:
            answers = self._recall(provider, text, questions) if remembered else ask_safely(provider, text, questions)
            self.said += [(provider, question, answers[question.name]) for question in questions]
            return answers

        return replace(provider, ask=ask)

    def _recall(self, provider: Provider, text: str, questions: Sequence[Question]) -> Answers:
        if provider.plane == "llm" and not provider.whole_batch and len(questions) > 1:  # it makes a call for each
            return {question.name: self._recall(provider, text, [question])[question.name] for question in questions}
        key = (provider.name, text, *(question.model_dump_json() for question in questions))
        if key not in self._calls:
            with trace.tracing([]) as events:
                answers = ask_safely(provider, text, questions)
            self._calls[key] = answers, [event for event in events if event.kind == "llm"]
        answers, llm_calls = self._calls[key]
        for call in llm_calls:  # a real run would make them again, so they count again
            with trace.span("llm", call.name, "llm", **call.data):
                trace.add_replayed_time(call.seconds)
        return answers


class Slot(NamedTuple):
    """One threshold: a question, or one side of it, and a provider."""

    question: str
    provider: str
    plane: str


class Run(NamedTuple):
    scored: Scored
    heard: list[tuple[Slot, Answer]]
    met: dict[Slot, float | None]  # each threshold that could have mattered, as it stood

    def holds(self, limits: Mapping[Slot, float | None]) -> bool:
        """Would the ticket go the same way with these thresholds?"""
        for slot, now in limits.items():
            was = self.met.get(slot, now)
            if was == now:
                continue
            if was is None or now is None:  # "never" also decides who is asked
                return False
            for judged_by, answer in self.heard:
                if judged_by == slot and (answer.confidence >= was) != (answer.confidence >= now):
                    return False
        return True


class WhatIf:
    def __init__(
        self, agent: Agent, tickets: Iterable[Ticket | Mapping[str, Any]], world: Ledger | None = None
    ) -> None:
        """Replies come from the templates here: thresholds change what is done, not how it is worded."""
        self.agent, self.start = agent.replacing(writer=None), agent.engine.thresholds
        self._world = (world or agent.business.world()).copy()
        self.tickets = to_score(agent, tickets, self._world)
        self.scores = what_is_scored(self.tickets)
        self.questions: dict[Slot, Question] = {}  # of each slot whose provider has answered it
        self._memory = Memory(agent.engine)
        self._limits: dict[Slot, float | None] = {}  # where every threshold stands that any run has met
        self._known: list[list[Run]] = [[] for _ in self.tickets]  # every run so far
        # For each ticket, the run that holds at the latest thresholds.
        self.runs = [self._run(row, self.start) for row in progress(range(len(self.tickets)), "Asking")]
        self.first_results, self.first_counts = self.results, count(self.results)
        for thresholds in progress([*EXTREMES, self.start], "Trying other thresholds"):
            self._move_to(thresholds)

    @property
    def slots(self) -> list[Slot]:
        """Those that can slide, in the order of the cascade. A rule is certain, so it has none."""
        places = {provider.name: place for place, provider in enumerate(self.agent.engine.providers)}
        sliding = [slot for slot in self.questions if slot.plane != "rule"]
        return sorted(sliding, key=lambda slot: places.get(slot.provider, len(places)))

    def at(self, thresholds: Thresholds) -> dict[str, int]:
        """The counts that a real run of `agent.with_thresholds(thresholds)` would give."""
        self._move_to(self.start.updated(thresholds))
        return count(self.results)

    def along(self, slot: Slot, thresholds: Thresholds) -> list[dict[str, int]]:
        """The counts at each of `STOPS` for one slot, with the others as they are. Its moves are then look-ups."""
        return [self.at(thresholds.set(slot.question, slot.provider, stop)) for stop in STOPS]

    def replay(self, row: int, thresholds: Thresholds) -> Scored:
        """One ticket in full, with its trace. Here `thresholds` stand alone, in place of the agent's."""
        self._memory.said.clear()
        agent = replace(self.agent, engine=replace(self._memory.engine, thresholds=thresholds))
        return score_ticket(agent, self.tickets[row], self._world)

    @property
    def results(self) -> list[Scored]:
        return [run.scored for run in self.runs]

    @property
    def mistakes(self) -> list[str]:
        asked = [(slot.question.partition(".")[0], slot.provider) for slot in self._limits]
        return faults(self.results) + misspelt(self.agent, asked)

    def _move_to(self, thresholds: Thresholds) -> None:
        before, self._limits = self._limits, {slot: thresholds.get(*slot) for slot in self._limits}
        moved = {slot: limit for slot, limit in self._limits.items() if limit != before[slot]}
        for row, now in enumerate(self.runs):
            if not now.holds(moved):
                known = (run for run in self._known[row] if run.holds(moved) and run.holds(self._limits))
                self.runs[row] = next(known, None) or self._run(row, thresholds)

    def _run(self, row: int, thresholds: Thresholds) -> Run:
        run = Run(self.replay(row, thresholds), heard=[], met={})
        run.scored.turns = ()  # thousands of traces would fill the memory, and `replay` gives any of them again
        for provider, question, answer in self._memory.said:
            for each in (provider, *self.agent.engine.providers):  # whether the others are asked depends on theirs
                slots = [Slot(name, each.name, each.plane) for name in sides(question)]
                run.met.update({slot: thresholds.get(*slot) for slot in slots})
            if isinstance(answer, Answer):
                self.questions |= {Slot(name, provider.name, provider.plane): question for name in sides(question)}
                run.heard.append((Slot(side(question, answer.value), provider.name, provider.plane), answer))
        self._limits |= run.met
        self._known[row].append(run)
        return run
