"""The gate. Every write of every business passes it, in every mode, and it knows three kinds of authority."""

from collections.abc import Callable

from support_kit.agent.case import Case
from support_kit.agent.tools import Refused
from support_kit.records.facts import Facts
from support_kit.records.writes import Write

Gate = Callable[[Case, Write, bool], str]


class Unconfirmed(BaseException):
    """The turn ends in an offer. This is no `Exception`, so that a route's `except Exception` lets it through."""

    def __init__(self, write: Write) -> None:
        self.write = write


class NeedsPerson(Refused):
    """Only a person may make this write. Unless the route deals with that, it becomes a proposal at the desk."""

    def __init__(self, write: Write) -> None:
        super().__init__("automatic writes are blocked for this ticket")
        self.write = write


def gate(case: Case, write: Write, asks_first: bool) -> str:
    """The authority for a write. With none, the turn ends here."""
    if case.approved_by:
        return "a person's approval"
    if not case.may_write:
        raise NeedsPerson(write)
    if case.agreed and case.agreed.covers(write):
        case.agreed = None  # one yes, one write
        return "the customer's yes"
    if not asks_first:
        return "none needed"
    raise Unconfirmed(write)


def offer(case: Case, write: Write) -> Facts:
    """Ask the customer about a write, in words that come from its rehearsal."""
    proposed = write.tool if write.facts.action == "write_done" else write.facts.action
    return write.facts.replacing(
        action="ask_confirmation", asked="confirmation", proposed=proposed, choices=case.yes_or_no
    )
