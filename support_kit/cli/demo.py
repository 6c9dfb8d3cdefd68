"""`demo` shows one ticket and who decided what, or a chat."""

import os
import sys
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, Business, Conversation, Outcome, Ticket
from support_kit.agent.agent import Agent
from support_kit.agent.ledger import Ledger
from support_kit.cli.options import ONE_OF, File, Options, Text, all_but, flag
from support_kit.cli.terminal import one_line, quoted, say
from support_kit.decide import Trace, save_traces, story
from support_kit.evaluate import Scored, score_ticket
from support_kit.evaluate.mistakes import not_scored
from support_kit.records import as_ticket


def demo(
    *,
    ticket: Annotated[Text, flag("the id of one of the business's test tickets; default: the first"), ONE_OF] = None,
    message: Annotated[Text, flag("a message of your own", allow_leading_hyphen=True), ONE_OF] = None,
    chat: Annotated[bool, flag("talk to the agent; writes are rehearsed"), ONE_OF] = False,
    view: Annotated[bool, flag("write the trace as a web page and open it")] = False,
    traces: Annotated[File, flag("save the traces as JSON Lines")] = None,
    options: Annotated[Options, all_but("column")] = Options(),
) -> None:
    """Handle one ticket and show who decided what. Give --mode twice to compare two."""
    options.keep_apart([traces])
    if chat and len(options.modes) > 1:
        raise BadInput("--chat talks to one agent. Give one --mode.")
    customer, world = options.customer, options.records()
    if message is not None or (chat and (customer or options.world or not options.business.test)):
        chosen = as_ticket({"id": "message", "customer_id": customer, "message": message or ""}, "--message")
    else:
        chosen = _test_ticket(options.business, ticket, customer)
    with options.open_stack(options.modes) as stack:
        agents = [options.agent(stack, mode) for mode in options.modes]
        played = [] if chat else [score_ticket(agent, chosen, world) for agent in agents]
        stories = list(_chat(agents[0], world, chosen.customer_id)) if chat else [each.trace for each in played]
    if played:
        say(f"{chosen.id} from {chosen.customer_id or 'nobody signed in (use --customer)'}", quoted(chosen.text))
    for scored in played:
        say(*_story(scored))
    if traces:
        save_traces(stories, traces)
    if view:
        _open(story.page(stories, played))


def _test_ticket(business: Business, name: Text, customer: Text) -> Ticket:
    tickets = business.tickets()
    if not tickets:
        raise BadInput(f"{business.name} has no test tickets. Give a --message, or --chat.")
    for ticket in tickets:
        if not name or ticket.id.upper() == name.upper():
            return ticket.replacing(customer_id=customer or ticket.customer_id)
    raise BadInput(f"There is no ticket {name}. Those of {business.name} are {tickets[0].id} to {tickets[-1].id}.")


def _story(scored: Scored) -> Iterator[str]:
    yield f"\nMode {scored.trace.mode} (* marks what decided the outcome)"
    for number, (said, outcome, turn) in enumerate(scored.turns):
        if number:
            yield f"\nThe customer answers, as the ticket's label says:\n{quoted(said)}"
        for line in story.lines(turn.trace):
            if line.event.kind == "step":
                yield f"  {line.event.name} ({1000 * line.event.seconds:.1f} ms)"
            else:
                yield f"  {'*' if line.decided else ' '} {line.event.plane:<6}{one_line(str(line))}"
        flags = f", flags: {', '.join(outcome.flags)}" if outcome.flags else ""
        yield f"Action: {outcome.action} (priority {outcome.priority}, refunded {outcome.refunded}{flags})"
        yield f"Reply:  {outcome.reply}{_choices(outcome)}"
    if not scored.recorded:
        yield from not_scored(1)
    elif scored.right is not None:
        verdict = "Right" if scored.right else f"Harmful ({scored.harm})" if scored.harm else "Not right"
        yield f"{verdict}: the ticket is labelled {scored.expected}."
    elif scored.outcome.asked:
        yield "To answer the agent's questions, use --chat."
    took = "an unrecorded time" if scored.seconds is None else f"{1000 * scored.seconds:.1f} ms"
    yield f"Took {took} and {scored.llm_calls} LLM calls. Nothing was kept."


def _choices(outcome: Outcome) -> str:
    """Those that the reply does not list itself."""
    numbered = [f"{number}. {words}" for number, words in enumerate(outcome.choices.values(), start=1)]
    return "".join(f"\n{choice}" for choice in numbered if choice not in outcome.reply)


def _chat(agent: Agent, world: Ledger, customer: Text) -> Iterator[Trace]:
    say(f"You are {customer or 'not signed in (use --customer)'}, writing to {agent.business.name}.")
    say("Nothing is kept. Answer a list with a number. To leave, type quit or press Ctrl-D.")
    with world.rehearsal(), suppress(EOFError):
        talk = Conversation(agent, world, customer)
        while (message := input("You: ").strip()).lower() not in ("quit", "exit"):
            if message:
                outcome, summary = talk.say(message)
                say(f"Agent [{outcome.action}]: {outcome.reply}{_choices(outcome)}")
                yield summary.trace


def _open(html: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="trace-", suffix=".html", delete=False) as page:
        page.write(html)
    say(f"The trace is in {page.name}")
    # With no screen, Python would start a text browser and take over the terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(Path(page.name).as_uri())
