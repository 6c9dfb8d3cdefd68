"""The cascade: ask the cheapest provider first, and pass on only the questions it was not sure about."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from support_kit.base import Displayed, Frozen, blame
from support_kit.decide import trace
from support_kit.decide.questions import Abstain, Answer, Question, Ranked, Value
from support_kit.decide.thresholds import Thresholds, side, sides

Status = Literal["accepted", "uncertain", "abstained"]
Answers = Mapping[str, Answer | Abstain]
Similarity = Callable[[str, Sequence[str]], Sequence[float]]

NO_ANSWER = Abstain("no answer")  # for a question that a provider leaves out
NOT_ASKED = Abstain("not asked: it has no threshold")


@dataclass(frozen=True)
class Provider:
    """Anything that answers questions: `ask(text, questions)` returns answers by question name."""

    name: str
    plane: trace.Plane
    ask: Callable[[str, Sequence[Question]], Answers] = field(repr=False)
    whole_batch: bool = False  # also gets the settled questions, so that its prompt does not depend on thresholds
    knows: Collection[str] = ()  # the questions that it has rules for, so that a misspelt one can be named


class Attempt(NamedTuple):
    provider: str
    plane: trace.Plane
    status: Status
    value: Value = None
    confidence: float = 0.0
    threshold: float | None = None
    reason: str = ""
    ranked: Ranked = ()


class Decision(Frozen, Displayed):
    """The accepted answer or, failing that, the best guess, with every attempt that led to it."""

    question: str
    status: Status
    value: Value = None
    confidence: float = 0.0
    plane: trace.Plane | None = None
    attempts: tuple[Attempt, ...] = ()

    @classmethod
    def after(cls, question: str, attempts: Sequence[Attempt]) -> Self:
        answered = [attempt for attempt in attempts if attempt.status != "abstained"]
        if not answered:
            return cls(question=question, status="abstained", attempts=tuple(attempts))
        # The confidence of a provider that has earned no threshold means little, so it cannot outbid one that has.
        best = max(answered, key=lambda a: (a.status == "accepted", a.threshold is not None and a.confidence))
        return cls(
            question=question,
            status=best.status,
            value=best.value,
            confidence=best.confidence,
            plane=best.plane,
            attempts=tuple(attempts),
        )

    @property
    def ranked(self) -> Ranked:
        """The likeliest answers, from the first provider that gave chances."""
        return next((attempt.ranked for attempt in self.attempts if attempt.ranked), ())

    @property
    def accepted(self) -> bool:
        return self.status == "accepted"

    @property
    def is_yes(self) -> bool:
        return self.accepted and self.value is True

    @property
    def leans_yes(self) -> bool:
        """A confident yes, or nobody was sure and somebody said yes."""
        return self.is_yes or (not self.accepted and any(attempt.value is True for attempt in self.attempts))

    def __repr__(self) -> str:
        return f"<Decision {self.question}={self.value!r}: {self.status}>"


@dataclass(frozen=True)
class Engine:
    providers: Sequence[Provider]
    thresholds: Thresholds = field(default_factory=Thresholds, repr=False)
    mode: str = "custom"
    similarity: Similarity | None = field(default=None, repr=False)  # ranks passages for a search; decides nothing
    embed: Callable[[str], Any] | None = field(default=None, repr=False)  # the encoder, if there is one
    watch: Callable[[Provider], Provider] | None = field(default=None, repr=False)  # lets the lab hear a `consult`

    def with_thresholds(self, thresholds: Thresholds) -> Self:
        """These thresholds replace their namesakes, and the others stay."""
        return replace(self, thresholds=self.thresholds.updated(thresholds))

    def decide(self, text: str, questions: Sequence[Question]) -> dict[str, Decision]:
        attempts: dict[str, list[Attempt]] = {question.name: [] for question in questions}
        still_open = list(questions)
        for provider in self.providers:
            began = trace.now()
            answers = self._ask(provider, text, still_open, questions, attempts)
            for question in still_open:
                attempt = self._judge(provider, question, answers[question.name])
                attempts[question.name].append(attempt)
                trace.record("attempt", question.name, provider.plane, began, **attempt._asdict())
            still_open = [q for q in still_open if attempts[q.name][-1].status != "accepted"]
        return {name: Decision.after(name, tried) for name, tried in attempts.items()}

    def consult(self, provider: Provider, text: str, question: Question) -> Decision:
        """Ask one provider from outside the cascade, under the same thresholds. No other can answer in its place."""
        alone = Engine([self.watch(provider) if self.watch else provider], self.thresholds)
        return alone.decide(text, [question])[question.name]

    def _ask(
        self,
        provider: Provider,
        text: str,
        still_open: Sequence[Question],
        batch: Sequence[Question],
        attempts: Mapping[str, Sequence[Attempt]],
    ) -> Answers:
        """An answer or an abstention for each open question, from at most one call."""
        wanted = [q for q in still_open if self._worth_asking(provider, q, attempts[q.name])]
        answers = ask_safely(provider, text, batch if provider.whole_batch else wanted) if wanted else {}
        return {q.name: NOT_ASKED for q in still_open} | {q.name: answers[q.name] for q in wanted}

    def _worth_asking(self, provider: Provider, question: Question, earlier: Sequence[Attempt]) -> bool:
        """A provider that can never be accepted is asked only when there is not even a guess so far."""
        if all(attempt.status == "abstained" for attempt in earlier):
            return True
        return any(self.thresholds.get(key, provider.name, provider.plane) is not None for key in sides(question))

    def _judge(self, provider: Provider, question: Question, answer: Answer | Abstain) -> Attempt:
        if isinstance(answer, Abstain):
            return Attempt(provider.name, provider.plane, "abstained", reason=answer.reason)
        value, confidence, ranked = answer
        threshold = self.thresholds.get(side(question, value), provider.name, provider.plane)
        status: Status = "accepted" if threshold is not None and confidence >= threshold else "uncertain"
        return Attempt(provider.name, provider.plane, status, value, confidence, threshold, ranked=ranked)


def ask_safely(provider: Provider, text: str, questions: Sequence[Question]) -> Answers:
    """One well-formed answer or abstention for each question, whatever the provider does."""
    try:
        answers = provider.ask(text, questions)
        return {question.name: _checked(question, answers.get(question.name)) for question in questions}
    except Exception as error:
        return {q.name: Abstain("failed: " + blame(error, f"the provider {provider.name}")) for q in questions}


def _checked(question: Question, answer: object) -> Answer | Abstain:
    if answer is None:
        return NO_ANSWER
    if isinstance(answer, Abstain):
        return answer
    if not isinstance(answer, Answer):
        return Abstain(f"malformed: expected an Answer, got {type(answer).__name__}")
    if answer.value not in (values := question.values):
        return Abstain(f"malformed: {answer.value!r} is not one of the options")
    if not 0 <= answer.confidence <= 1:
        return Abstain(f"malformed: confidence {answer.confidence} is not between 0 and 1")
    return Answer(values[values.index(answer.value)], float(answer.confidence), answer.ranked)  # not NumPy's types
