"""Before a write: is the request unmistakable?"""

from support_kit.agent.case import Case
from support_kit.text.wording import plain_cancellation, withdrawn


def unmistakable(case: Case, write: str) -> bool:
    holds = plain_cancellation(case.whole, case.language) if write == "cancel" else not withdrawn(case.whole)
    return case.rule("the request is unmistakable", holds)
