"""Everything the models said about one ticket, so that it can be handled again without them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from support_kit.decide import Abstain, Answer, Engine, Provider, Question, Trace, trace
from support_kit.decide.engine import NO_ANSWER, Answers, Similarity, ask_safely

Key = tuple[str, str, str, object, str]


class Said(NamedTuple):
    provider: Provider
    question: Question
    answer: Answer | Abstain
    llm_calls: list[trace.Event]


class Memory:
    def __init__(self, engine: Engine) -> None:
        self.said: dict[Key, Said] = {}
        self._scores: dict[tuple[str, int], Sequence[float]] = {}
        self.engine = replace(
            engine,
            providers=list(map(self._remembering, engine.providers)),
            watch=self._remembering,
            similarity=engine.similarity and partial(self._similarity, engine.similarity),
        )

    def _remembering(self, provider: Provider) -> Provider:
        return replace(provider, ask=partial(self._replay, provider))

    def _replay(self, provider: Provider, text: str, questions: Sequence[Question]) -> Answers:
        keys = {q.name: (provider.name, text, q.name, q.candidates, q.passage) for q in questions}
        new = [question for question in questions if keys[question.name] not in self.said]
        # An LLM that makes a call for each question is asked them one by one, to learn what each costs.
        separately = provider.plane == "llm" and not provider.whole_batch
        for batch in filter(None, [[question] for question in new] if separately else [new]):
            with trace.tracing(Trace()) as story:
                answers = ask_safely(provider, text, batch)
            for question in batch:
                calls = story.of_kind("llm") if question is batch[0] else []
                self.said[keys[question.name]] = Said(provider, question, answers[question.name], calls)
        for call in (call for key in keys.values() for call in self.said[key].llm_calls):
            with trace.span("llm", call.name, "llm", **call.data):
                trace.add_replayed_time(call.seconds)
        return {name: self.said[key].answer for name, key in keys.items() if self.said[key].answer is not NO_ANSWER}

    def _similarity(self, similarity: Similarity, text: str, passages: Sequence[str]) -> Sequence[float]:
        if (key := (text, hash(tuple(passages)))) not in self._scores:
            self._scores[key] = similarity(text, passages)
        return self._scores[key]
