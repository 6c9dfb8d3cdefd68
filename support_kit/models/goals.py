"""What a business asks of each threshold, and the findings that follow from marked answers."""

from collections.abc import Callable, Sequence
from typing import Any

from support_kit.agent.business import Business
from support_kit.agent.guards import GUARD_FLOORS
from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.decide import Question
from support_kit.decide.thresholds import sides
from support_kit.files.cache import digest, remembered
from support_kit.models.measuring import Finding, Marked, findings

TARGET = 0.95
TARGETS = {ARTICLE_ANSWERS.name: 0.9}  # a wrong article is beside the point, but it is never false
FLOORS = {"intent": 0.4, **GUARD_FLOORS}  # without one, a message unlike any in the calibration set would sail through
FLOOR = 0.3


class Goals:
    def __init__(self, business: Business, questions: Sequence[Question]) -> None:
        self.stated = dict(business.stated)
        self.calibrated = [question for question in questions if question.name not in self.stated]
        targets = {**TARGETS, **business.targets}
        self.targets = {question.name: targets.get(question.name, TARGET) for question in self.calibrated}
        self.floors = {
            key: business.floors.get(key, business.floors.get(question.name, FLOORS.get(key, FLOOR)))
            for question in self.calibrated
            for key in sides(question)
        }

    def findings(self, provider: str, marked: Sequence[Marked], target: float | None = None) -> list[Finding]:
        """At `target`, or else at each question's own."""
        found = []
        for question in self.calibrated:
            found += findings(provider, question, marked, target or self.targets[question.name], floors=self.floors)
        return found

    def kept_findings(self, key: str, measure: Callable[[], tuple[list[Finding], bool]]) -> list[Finding]:
        """From the cache if `key` has been measured before. `measure` gives findings, and whether to keep them."""

        def find() -> list[dict[str, Any]]:
            found, keep = measure()
            if not keep:
                raise _NotKept(found)  # a server that is down or busy today should not be distrusted for ever
            return [finding.model_dump() for finding in found]

        try:
            rows = remembered(f"certified-{digest(key, repr((self.targets, self.floors)))}", find)
        except _NotKept as unkept:
            rows = unkept.args[0]
        return [Finding.model_validate(row) for row in rows]


class _NotKept(Exception):
    pass
