"""A question has a type, so an answer can be checked before anyone acts on it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self, TypeVar

from pydantic import Field

from support_kit.base import Frozen

Value = str | bool | None
V = TypeVar("V", bound=Value)
Ranked = tuple[tuple[Value, float], ...]  # the likeliest answers with their chances, the best first

MENU_SIZE = 3  # a longer menu is a form to fill in
SLIM_CHANCE = 0.02  # a third choice that is less likely than this is only clutter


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
    searched: tuple[str, ...] = Field(default=(), repr=False)  # all the passages from which a search picked it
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
        return self.replacing(candidates=tuple(candidates))

    def about(self, passage: str, searched: tuple[str, ...] = ()) -> Self:
        return self.replacing(passage=passage, searched=searched)


def confidence_of(top: float, options: int) -> float:
    """Rescale the top probability so that a blind guess is 0 and certainty is 1, however many options there are."""
    if options < 2:
        return 1.0
    stretched = (options * top - 1) / (options - 1)
    return min(1.0, max(0.0, stretched))


class Answer(NamedTuple):
    value: Value
    confidence: float = 1.0
    ranked: Ranked = ()

    @classmethod
    def from_probabilities(cls, probabilities: Mapping[V, float]) -> "Answer":
        best = sorted(probabilities, key=probabilities.__getitem__, reverse=True)[:MENU_SIZE]
        ranked = tuple((value, float(probabilities[value])) for value in best)
        return cls(best[0], confidence_of(ranked[0][1], len(probabilities)), ranked)


def shortlist(ranked: Ranked) -> tuple[list[Value], float]:
    """The two or three answers for a menu, and the chance that the right one is among them."""
    kept = [*ranked[:2], *(pair for pair in ranked[2:] if pair[1] >= SLIM_CHANCE)]
    return [value for value, _ in kept], min(1.0, sum(chance for _, chance in kept))


class Abstain(NamedTuple):
    """A provider's way to say "I don't know", and why."""

    reason: str
