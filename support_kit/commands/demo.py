"""`support-kit demo`: one ticket and who decided what, or a chat."""

import argparse
import os
import sys
import tempfile
import textwrap
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from support_kit import BadInput, Business, Conversation, Outcome, Summary, SupportAgent, Ticket
from support_kit.agent.ledger import Ledger
from support_kit.commands.common import add_agent_arguments, agent_of, business_of, modes_of, stack_of, world_of
from support_kit.decide import Trace, save_traces
from support_kit.decide.trace import Event
from support_kit.records.tickets import as_ticket
from support_kit.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--ticket", metavar="ID", help="one of the business's test tickets; default: the first")
    which.add_argument("--message", metavar="TEXT", help="a message of your own")
    which.add_argument("--chat", action="store_true", help="talk to the agent; writes are rehearsed")
    parser.add_argument("--customer", metavar="ID", help="who is signed in, such as C-1002")
    parser.add_argument("--view", action="store_true", help="write the trace as a web page and open it")
    parser.add_argument("--traces", metavar="FILE", help="save the traces as JSON Lines")
    add_agent_arguments(parser, many_modes=True)


def run(args: argparse.Namespace) -> None:
    business = business_of(args)
    ticket, world, modes = _ticket(args, business), world_of(args, business), modes_of(args)
    if args.chat and len(modes) > 1:
        raise BadInput("--chat talks to one agent. Give one --mode.")
    with stack_of(args, business, needs_llm=modes != ["models"]) as stack:
        agents = [agent_of(args, stack, mode) for mode in modes]
        traces = list(_chat(agents[0], world, ticket.customer_id) if args.chat else _handle(agents, world, ticket))
    if args.traces:
        save_traces(traces, args.traces)
    if args.view:
        _view(traces)


def _handle(agents: Sequence[SupportAgent], world: Ledger, ticket: Ticket) -> Iterator[Trace]:
    say(f"{ticket.id} from {ticket.customer_id or 'nobody signed in (use --customer)'}")
    say(textwrap.indent(ticket.text, "  | ", lambda _: True))
    for agent in agents:
        with world.rehearsal():
            outcome, summary = agent.handle(ticket, world)
        say("\n".join(_story(outcome, summary)))
        yield summary.trace


def _chat(agent: SupportAgent, world: Ledger, customer: str | None) -> Iterator[Trace]:
    say(f"You are {customer or 'not signed in (use --customer)'}, writing to {agent.business.name}.")
    say("Nothing is kept. To leave, type quit or press Ctrl-D.")
    with world.rehearsal(), suppress(EOFError):
        talk = Conversation(agent, world, customer)
        while (message := input("You:   ").strip()).lower() not in ("quit", "exit"):
            if message:
                outcome, summary = talk.say(message)
                say(f"Agent: {outcome.reply} [{outcome.action}]")
                yield summary.trace


def _ticket(args: argparse.Namespace, business: Business) -> Ticket:
    if args.chat and (args.customer or args.world or not business.tickets()):
        return Ticket(customer_id=args.customer, message="")
    if args.message is not None:
        return as_ticket({"id": "message", "customer_id": args.customer, "message": args.message}, "--message")
    if not (tickets := {ticket.id.upper(): ticket for ticket in business.tickets()}):
        raise BadInput(f"{business.name} has no test tickets. Give a --message.")
    first, last = next(iter(tickets)), next(reversed(tickets))
    if not (ticket := tickets.get((args.ticket or first).upper())):
        raise BadInput(f"There is no ticket {args.ticket}. Those of {business.name} are {first} to {last}.")
    return ticket.model_copy(update={"customer_id": args.customer}) if args.customer else ticket


def _story(outcome: Outcome, summary: Summary) -> Iterator[str]:
    yield f"\nMode {summary.trace.mode}"
    for event in summary.trace.events:
        if event.kind == "step":
            yield f"  {event.name} ({1000 * event.seconds:.1f} ms)"
        elif event.data.get("reason") != "no answer":
            yield f"    {event.plane:<6}{_line(event)}"
    flags = f", flags: {', '.join(outcome.flags)}" if outcome.flags else ""
    yield f"Action: {outcome.action} (priority {outcome.priority}, refunded {outcome.refunded}{flags})"
    yield f"Reply:  {outcome.reply}"
    untimed = any(call.data.get("timed") is False for call in summary.trace.of_kind("llm"))
    yield f"Took {1000 * summary.seconds:.1f} ms and {summary.llm_calls} LLM calls{' (time not recorded)' * untimed}."


def _line(event: Event) -> str:
    data = event.data
    failure = f" FAILED: {data['error']}" if "error" in data else ""
    match event.kind:
        case "attempt" if data["status"] == "abstained":
            return f"{event.name}: abstained ({data['reason']})"
        case "attempt":
            needs = "never accepted" if data["threshold"] is None else f"needs {data['threshold']:.2f}"
            return f"{event.name} = {data['value']}: {data['status']} (confidence {data['confidence']:.2f}, {needs})"
        case "rule":
            unbacked = ", ".join(claim.text for claim in data.get("claims", ()) if not claim.backed)
            detail = data.get("detail") or (unbacked and f"not backed: {unbacked}")
            return f"{event.name}? {'yes' if data['verdict'] else 'no'}" + (f" ({detail})" if detail else "")
        case "tool":
            arguments = ", ".join(f"{name}={value!r}" for name, value in data["arguments"].items())
            return f"{event.name}({textwrap.shorten(arguments, 70)}){failure}"
        case "llm":
            time = f"{1000 * event.seconds:.0f} ms" if data.get("timed", True) else "time not recorded"
            return f"call for {event.name}: {data['model']}, {time}{failure}"
    return event.name + failure


def _view(traces: Sequence[Trace]) -> None:
    from support_kit.widgets.waterfall import traces_page

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="trace-", suffix=".html", delete=False) as page:
        page.write(traces_page(traces))
    say(f"The trace is in {page.name}")
    # With no screen, Python would start a text browser and take over the terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(Path(page.name).as_uri())
