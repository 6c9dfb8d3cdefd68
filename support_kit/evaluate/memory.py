"""Everything that the models said about one ticket, so that it can be handled again without them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from support_kit.decide import Abstain, Answer, Engine, Provider, Question, Trace, trace
from support_kit.decide.engine import Answers, Similarity, ask_safely


class Said(NamedTuple):
    provider: Provider
    question: Question
    answer: Answer | Abstain


class Memory:
    def __init__(self, engine: Engine) -> None:
        self.said: list[Said] = []  # since it was last emptied
        self._calls: dict[object, tuple[Answers, list[trace.Event]]] = {}
        self.engine = replace(
            engine,
            providers=[replace(each, ask=partial(self._ask, self._recall, each)) for each in engine.providers],
            watch=self._consulted,
            embed=engine.embed and cache(engine.embed),
            similarity=engine.similarity and _remembering(engine.similarity),
        )

    def _consulted(self, provider: Provider) -> Provider:
        """A route may make a provider from what it has just found out, so only one that is paid for is remembered."""
        return replace(
            provider, ask=partial(self._ask, self._recall if provider.plane == "llm" else ask_safely, provider)
        )

    def _ask(
        self, how: Callable[..., Answers], provider: Provider, text: str, questions: Sequence[Question]
    ) -> Answers:
        answers = how(provider, text, questions)
        self.said += [Said(provider, question, answers[question.name]) for question in questions]
        return answers

    def _recall(self, provider: Provider, text: str, questions: Sequence[Question]) -> Answers:
        if provider.plane == "llm" and not provider.whole_batch and len(questions) > 1:  # it makes a call for each
            return {question.name: self._recall(provider, text, [question])[question.name] for question in questions}
        key = (provider.name, text, *((each.name, each.candidates, each.passage, *each.options) for each in questions))
        if key not in self._calls:
            with trace.tracing(Trace()) as story:
                self._calls[key] = ask_safely(provider, text, questions), story.of_kind("llm")
        answers, llm_calls = self._calls[key]
        for call in llm_calls:
            with trace.span("llm", call.name, "llm", **call.data):
                trace.add_replayed_time(call.seconds)
        return answers


def _remembering(similarity: Similarity) -> Similarity:
    remembered = cache(similarity)
    return lambda text, passages: remembered(text, tuple(passages))
