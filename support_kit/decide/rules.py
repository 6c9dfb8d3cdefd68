"""Rules: plain functions that are certain of their answer or give none."""

from collections.abc import Callable, Mapping, Sequence

from support_kit.decide.engine import Answers, Provider
from support_kit.decide.questions import Answer, Question, Value

Rule = Callable[[str], Value]  # returns None to abstain


def rule_provider(rules: Mapping[str, Rule], name: str = "rule") -> Provider:
    """A provider from one rule per question name."""

    def ask(text: str, questions: Sequence[Question]) -> Answers:
        answers = {}
        for question in questions:
            if question.kind == "extract" and not question.candidates:
                answers[question.name] = Answer(None)  # nothing to pick from: that much is certain
            elif question.name in rules and (value := rules[question.name](text)) is not None:
                answers[question.name] = Answer(value)
        return answers

    return Provider(name, "rule", ask)
