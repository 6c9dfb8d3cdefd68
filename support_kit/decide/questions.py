"""A question has a type, so an answer can be checked before anyone acts on it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self, TypeVar

from support_kit.base import Frozen

Value = str | bool | None
V = TypeVar("V", bound=Value)


class Candidate(NamedTuple):
    """Something code found in the text that might be the answer, with the words around it."""

    value: str
    before: str = ""
    after: str = ""


class Question(Frozen):
    """A `choice` has unordered options and a `score` ordered ones. An `extract` picks one candidate, or none."""

    name: str
    kind: Literal["choice", "score", "yes_no", "extract"]
    prompt: str
    options: dict[str, str] = {}  # label: what it means
    candidates: tuple[Candidate, ...] = ()
    passage: str = ""  # a second text that the question is about, such as a help article
    # A long text is read in parts. Is the answer yes when any part says so, or only when all parts do?
    yes_if: Literal["whole", "any_part", "all_parts"] = "whole"
    pattern: str = ""  # for an extract: a regular expression that finds its candidates

    @property
    def values(self) -> list[Value]:
        """Every answer that the question allows."""
        if self.kind == "yes_no":
            return [False, True]
        if self.kind == "extract":
            return [None, *dict.fromkeys(candidate.value for candidate in self.candidates)]
        return list(self.options)

    def among(self, candidates: Sequence[Candidate]) -> Self:
        return self.model_copy(update={"candidates": tuple(candidates)})

    def about(self, passage: str) -> Self:
        return self.model_copy(update={"passage": passage})


def confidence_of(top: float, options: int) -> float:
    """Rescale the top probability so that a blind guess is 0 and certainty is 1, however many options there are."""
    return 1.0 if options < 2 else min(1.0, max(0.0, (options * top - 1) / (options - 1)))


class Answer(NamedTuple):
    value: Value
    confidence: float = 1.0

    @classmethod
    def from_probabilities(cls, probabilities: Mapping[V, float]) -> "Answer":
        best = max(probabilities, key=probabilities.__getitem__)
        return cls(best, confidence_of(float(probabilities[best]), len(probabilities)))


class Abstain(NamedTuple):
    """A provider's way to say "I don't know", and why."""

    reason: str
