"""The gate. Every write of every business passes it, in every mode, and it knows three kinds of authority."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from support_kit.agent.case import Case
from support_kit.agent.ledger import Ledger
from support_kit.agent.tools import MEASURING, ON_WRITE, Refused, Tool, WriteTool, setting, write_tool
from support_kit.decide import trace
from support_kit.files.cache import digest
from support_kit.records import Facts, Handoff, Write

Gate = Callable[[Case, Write, bool], str]
Given = tuple[Any, ...]
Named = dict[str, Any]


class Unconfirmed(BaseException):
    """The turn ends in an offer. This is no `Exception`, so that a route's `except Exception` lets it through."""

    def __init__(self, write: Write) -> None:
        self.write = write


class NeedsPerson(Refused):
    """Only a person may make this write. Unless the route deals with that, it becomes a proposal at the desk."""

    def __init__(self, write: Write) -> None:
        super().__init__("automatic writes are blocked for this ticket")
        self.write = write


class MaybeMade(Exception):
    """The write was started before, and nobody knows how it ended."""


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


# A write's way from the call to the records: look it up, rehearse it, ask the gate, make it, and note it


def attempt_write(case: Case, tool: WriteTool, given: Given, named: Named) -> Any:
    """What a call of a `@writes` function does while a case runs, whether or not it came by `case.call`."""
    arguments = _arguments(case, tool, given, named)
    write = Write(tool=_name(case, tool), arguments=_plain(arguments), undoable=tool.undoable)
    key = _key(case, write)
    confirmed, case.confirmed = case.confirmed, None
    try:
        asks_first = _asks_first(case, tool, arguments)
        # In the kit's database, nothing can change between the rehearsal and the write.
        with case.world.transaction() if tool.undoable else nullcontext():
            if earlier := case.world.noted(key):
                return _again(case, tool, earlier)
            result = rehearse(case.world, tool, given, named)
            write = _with_result(case, tool, write, result)
            if case.proposing:
                case.writes.append(write)
                return result
            if confirmed:  # its words named no write, so it covers this one
                case.agreed = confirmed.replacing(write=write)
            write = write.replacing(authority=case.agent.gate(case, write, asks_first))
            case.rule(f"{write.tool} has authority", True, write.authority)
            return _make(case, tool, write, key, partial(tool.function, *given, **named), result)
    except Unconfirmed as stop:
        case.rule(f"{write.tool} has authority", False, "the customer is asked first")
        case.unconfirmed = stop.write  # even a bare `except` cannot swallow the offer
        raise
    except Refused:
        case.writes.append(write.replacing(status="refused"))
        raise


def rehearse(world: Ledger, tool: WriteTool, given: Given, named: Named) -> Any:
    """What the tool would give, with nothing changed. One that has no rehearsal gives None."""
    if tool.undoable:
        with world.db.transaction(keep=False), setting(ON_WRITE, None), setting(MEASURING, True):
            return tool.function(*given, **named)
    with setting(ON_WRITE, partial(rehearse, world)):
        return tool.rehearsal(*given, **named)


def _make(case: Case, tool: WriteTool, write: Write, key: str, call: Tool, rehearsed: Any) -> Any:
    if case.measuring and not tool.undoable:
        trace.record("note", f"{write.tool} was rehearsed: measuring changes nothing", "tool")
        _note(case, key, write.replacing(status="rehearsed"))
        return rehearsed
    alarm = None if tool.undoable else _start(case, write, key)
    try:
        with setting(ON_WRITE, None):
            result = call()
    except Refused:
        case.world.note(key, None, alarm)
        raise
    except Exception:
        if alarm:
            _note(case, key, write.replacing(status="failed"), alarm)
        raise
    _note(case, key, _with_result(case, tool, write, result).replacing(status="done"), alarm)
    return result


def _start(case: Case, write: Write, key: str) -> str:
    """A write elsewhere is noted as failed, and handed to a person, before it starts. Only its end takes that back."""
    reason = f"a write was started and has not ended; see whether it took effect: {write.facts.does}"
    with case.world.transaction():
        if case.world.noted(key):
            raise MaybeMade(f"{write.tool} is already being made")
        case.world.note(key, write.replacing(status="failed"))
        alarm = Handoff(customer_id=case.customer_id, queue="triage", message=case.message, reason=reason)
        return case.world.open_ticket(alarm, about=key).id


def _note(case: Case, key: str, write: Write, alarm: str | None = None) -> None:
    case.writes.append(write)
    case.made.append(write)
    case.world.note(key, write, alarm)


def _again(case: Case, tool: WriteTool, earlier: Write) -> Any:
    """A route runs again after each yes. A write that its request has already made gives its result once more."""
    case.made.append(earlier)
    if earlier.status == "failed":
        raise MaybeMade(f"{earlier.tool} was started before, and is never repeated")
    trace.record("note", f"{earlier.tool} was made earlier, and is not repeated", "tool")
    return _as_annotated(tool.function, "return", earlier.result)


def _key(case: Case, write: Write) -> str:
    """The same in every run of a request's route, and different for a second call with the same arguments."""
    call = json.dumps([case.request.id, write.tool, write.arguments], sort_keys=True)
    case.calls[call] += 1
    return digest(call, str(case.calls[call]))


def _asks_first(case: Case, tool: WriteTool, arguments: Named) -> bool:
    if case.approved_by or case.proposing:
        return False
    if case.request.implied:
        return True
    return bool(tool.confirm(case, **arguments) if callable(tool.confirm) else tool.confirm)


def _name(case: Case, tool: WriteTool) -> str:
    names = [name for name, each in case.tools.items() if write_tool(each) is tool]
    return names[0] if names else getattr(tool.function, "__name__", "a write")


def _arguments(case: Case, tool: WriteTool, given: Given, named: Named) -> Named:
    """The call's arguments by name, less the world and the customer."""
    positional = inspect.signature(tool.function).bind_partial(*given).arguments
    arguments = {**positional, **named}
    if not (given and isinstance(given[0], Ledger)):
        return arguments
    (_, world), (_, customer), *rest = arguments.items()
    if world is not case.world or customer != case.customer_id:
        raise Refused("a write is made for the signed-in customer, in the case's own records")
    return dict(rest)


def _with_result(case: Case, tool: WriteTool, write: Write, result: Any) -> Write:
    """A tool with no `reports` is put in words by its docstring, or else by its name."""
    plain = _plain(result)
    does = (inspect.getdoc(tool.function) or write.tool.replace("_", " ")).split("\n\n")[0].rstrip(".")
    if write.arguments:
        does += f" ({', '.join(f'{name}: {value}' for name, value in write.arguments.items())})"
    if tool.reports:
        facts = tool.reports(result)
    else:
        known = {"result": plain, **(plain if isinstance(plain, Mapping) else {}), **write.arguments}
        facts = Facts(action="write_done", extra={name: str(value) for name, value in known.items()})
    facts = facts.replacing(**case.known, does=" ".join(does.split()))
    return write.replacing(result=plain, facts=facts)


def _plain(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str)


def make_stored_call(case: Case, write: Write) -> Write:
    """Call the tool as an offer or a proposal names it, and give the write as it was made."""
    if not write_tool(tool := case.tools.get(write.tool)):
        raise Refused(f"{case.business.name} has no write tool {write.tool}. Is a plugin missing?")
    case.call(write.tool, **{name: _as_annotated(tool, name, value) for name, value in write.arguments.items()})
    return case.made[-1]


def _as_annotated(function: Tool | None, name: str, value: Any) -> Any:
    """A stored argument or result as the type that the function names for it, and otherwise as JSON holds it."""
    with suppress(KeyError, NameError, TypeError, ValueError):
        return TypeAdapter(get_type_hints(function)[name]).validate_python(value)
    return value
