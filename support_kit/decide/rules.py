"""Rules: plain functions that are certain of their answer or give none."""

from collections.abc import Callable, Mapping, Sequence

from support_kit.decide.engine import Answers, Provider
from support_kit.decide.questions import Answer, Candidate, Question, Value

Rule = Callable[[str], Value]  # returns None to abstain
Pick = Callable[[Candidate], bool]  # is this candidate certainly the thing asked for?


def rule_provider(rules: Mapping[str, Rule], name: str = "rule", picks: Mapping[str, Pick] | None = None) -> Provider:
    """A provider from one rule per question name. `picks` are rules for a question's only candidate."""

    def ask(text: str, questions: Sequence[Question]) -> Answers:
        answers = {}
        for question in questions:
            if question.kind == "extract" and not question.candidates:
                answers[question.name] = Answer(None)  # nothing to pick from: that much is certain
            elif picks and question.name in picks and len(question.values) == 2:
                if any(map(picks[question.name], question.candidates)):
                    answers[question.name] = Answer(question.candidates[0].value)
            elif question.name in rules and (value := rules[question.name](text)) is not None:
                answers[question.name] = Answer(value)
        return answers

    return Provider(name, "rule", ask, knows=(*rules, *(picks or ())))
