"""A labelled example, for training a model or for measuring one."""

from collections.abc import Mapping
from typing import NamedTuple

from support_kit.decide.questions import Candidate, Question, Value


class Example(NamedTuple):
    text: str
    labels: Mapping[str, Value]  # the right answer, by question name
    candidates: tuple[Candidate, ...] = ()
    mentioned: tuple[str, ...] = ()  # the candidates that really are what an extract question asks for
    passage: str = ""
    searched: tuple[str, ...] = ()  # all the passages from which the search picked it
    rough: bool = False  # from the rough sample, whose messages may be terse, vague or off the topic

    def pose(self, question: Question) -> Question:
        """The question as it would be asked about this example."""
        if question.kind == "extract":
            return question.among(self.candidates)
        return question.about(self.passage, self.searched) if self.passage else question
