"""`support-kit bench`: what each mode costs and gains, the small model on any file, and speed."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from json import dumps
from typing import Annotated, Any

from cyclopts import App, validators

from support_kit import BadInput, SupportStack, Ticket, load_labelled, load_scenarios
from support_kit.agent.agent import Agent
from support_kit.cli.options import (
    SHARE,
    AgentOptions,
    Columns,
    Encoder,
    Json,
    Sealed,
    Text,
    at_most_one,
    columns_of,
    flag,
    keep_apart,
)
from support_kit.evaluate import as_conversations, evaluate
from support_kit.evaluate.intents import bench_intents
from support_kit.evaluate.results import what_is_scored
from support_kit.evaluate.scoreboard import BASELINE, always_escalate
from support_kit.evaluate.speed import batch_seconds, english_tickets, level_the_field, many_tickets, ticket_speed
from support_kit.models.features import Reader
from support_kit.stack import CASCADES
from support_kit.terminal import say, warn
from support_kit.text.messages import own_words

TRUSTING = "hybrid, LLM trusted anyway"
UP_TO_ONE, NOT_NEGATIVE = validators.Number(gte=0, lte=1), validators.Number(gte=0)

bench = App(name="bench", help="Measure the agent: support, intents or speed.")


@bench.command
def support(
    file: Annotated[Text, flag(None, "labelled tickets; default: the business's test tickets")] = None,
    /,
    *,
    sealed: Sealed = False,
    chat: Annotated[bool, flag(None, "play the tickets as chats, in which the agent may show a menu")] = False,
    customer: Annotated[Text, flag("ID", "sign every ticket in as this customer")] = None,
    min_right: Annotated[float | None, flag("SHARE", "exit 1 below this share right", validator=UP_TO_ONE)] = None,
    max_harm: Annotated[int | None, flag("N", "exit 1 above this many harmful tickets", validator=NOT_NEGATIVE)] = None,
    price: Annotated[float | None, flag("AMOUNT", "what a million LLM tokens cost you", validator=NOT_NEGATIVE)] = None,
    column: Columns = (),
    json: Json = False,
    options: AgentOptions = AgentOptions(),
) -> int:
    """Score the whole agent on labelled tickets, beside one that always escalates."""
    at_most_one(sealed=sealed, business=options.folder)
    keep_apart([options.record], [file, *options.inputs])
    tickets, world = _labelled(file, sealed, column, customer, options), options.records(options.world)
    # The recording holds only the bundled tickets, so your own get the LLM modes only when you ask for them.
    modes = options.modes if options.mode or ((file or options.folder) and not options.llm) else list(CASCADES)
    results = {}
    with options.open_stack(modes) as stack:
        agents = {mode: options.agent(stack, mode) for mode in modes}
        if "hybrid" in agents and any(finding.threshold is None for finding in stack.llm_findings):
            agents[TRUSTING] = trusting(agents["hybrid"])
        for name, agent in {**agents, BASELINE: always_escalate(options.business)}.items():
            level_the_field(stack, world)
            report = evaluate(agent, as_conversations(tickets) if chat else tickets, world, progress=name)
            for line in report.mistakes:
                warn(f"{name}: {line}")
            if report.scored:
                figures = report.figures()
                cost = None if price is None else figures["llm_tokens"] / figures["tickets"] * price / 1000
                llm = stack.llm.name if stack.llm and figures["llm_calls"] else None
                results[name] = {"mode": name, "llm": llm, **figures, "cost_per_1000": cost}
    say("\n".join(map(dumps, results.values())) if json else _table(results))
    failed = [f"{mode}: {why}" for mode in modes if (why := _fails(results.get(mode), min_right, max_harm))]
    for line in failed:
        warn(f"FAILED {line}")
    return 1 if failed else 0


def _labelled(file: Text, sealed: bool, columns: Sequence[str], customer: Text, options: AgentOptions) -> list[Ticket]:
    tickets, world = [], options.records(options.world)
    if not file:
        tickets = load_scenarios(sealed=True) if sealed else options.business.tickets()
    elif customer:
        with suppress(BadInput):  # for a file with no customer column, which is read below
            tickets = options.tickets(file, columns, None, world)
    if file and not tickets:
        tickets = options.tickets(file, columns, customer, world)
    if not what_is_scored(tickets):
        fix = "Give a file with a column expected_action or intent, or use `run`."
        raise BadInput(f"{file or options.business.name}: no ticket has an expected action or intent. {fix}")
    return [ticket.model_copy(update={"customer_id": customer}) for ticket in tickets] if customer else tickets


def trusting(agent: Agent) -> Agent:
    """The same agent, taking the LLM at its word on every question on which it was measured."""
    thresholds = agent.engine.thresholds
    return agent.with_thresholds(
        thresholds.merged({q: {"llm": 0.0} for q, row in thresholds.table.items() if "llm" in row})
    )


def _fails(result: dict[str, Any] | None, min_right: float | None, max_harm: int | None) -> str:
    if min_right is None and max_harm is None:
        return ""
    if not result or result["unrecorded"]:
        return "some tickets could not be scored."
    if min_right is not None and (result["right"] or 0) < min_right:
        return f"{_share(result['right'])} right is under --min-right {min_right:g}."
    if max_harm is not None and result["harmful"] > max_harm:
        return f"{result['harmful']} harmful is over --max-harm {max_harm}."
    return ""


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _column(result: dict[str, Any]) -> dict[str, object]:
    cost = result["cost_per_1000"]
    column = {
        "tickets scored": result["tickets"],
        f"right {result['scores']}s": _share(result["right"]),
        "  95% interval": "-".join(map(_share, result["right_interval"] or ())),
        "handled without a person": _share(result["handled"]),
        "harmful actions": result["harmful"],
        "questions to the customer": result["questions"],
        "intent accuracy": _share(result["intent_accuracy"]),
        "order accuracy": _share(result["order_accuracy"]),
        "LLM calls": result["llm_calls"],
        "  that failed": result["llm_failures"],
        "LLM tokens": f"{'about ' if result['tokens_estimated'] else ''}{result['llm_tokens']}",
        "LLM cost per 1,000 tickets": "give --price" if cost is None else f"{cost:.2f}",
    }
    for name in ("p50", "p95"):
        column[f"{name} ms"] = "not recorded" if result[f"{name}_ms"] is None else f"{result[f'{name}_ms']:.1f}"
    for plane in ("rule", "model", "llm"):
        column[f"decided by {plane}"] = result["decisions_by_plane"].get(plane, 0)
    for intent, row in result["by_intent"].items():
        column[f"precision / recall, {intent}"] = f"{_share(row['precision'])} / {_share(row['recall'])}"
    for group in ("language", "tag"):
        column |= {f"right, {group} {key}": _share(row["right"]) for key, row in result[f"by_{group}"].items()}
    return column


def _table(results: dict[str, dict[str, Any]]) -> str:
    import pandas as pd

    llms = {f"LLM: {result['llm']}" for result in results.values() if result["llm"]}
    table = pd.DataFrame({name: _column(result) for name, result in results.items()}).fillna("-")
    return "\n".join(["Each ticket is played to its end, on fresh records.", *llms, table.to_string()])


@bench.command
def intents(
    *,
    train: Annotated[str, flag("FILE", "labelled messages to train and calibrate on")],
    test: Annotated[str, flag("FILE", "labelled messages to score")],
    target: Annotated[float, flag("SHARE", "accuracy to guarantee; default: 0.95", validator=SHARE)] = 0.95,
    column: Columns = (),
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Score the small model on any labelled messages."""
    training, testing = (load_labelled(path, columns_of(column)) for path in (train, test))
    for path, rows in ((train, training), (test, testing)):
        if missing := [number for number, row in enumerate(rows, start=1) if "intent" not in row]:
            raise BadInput(f"{path}, labelled row {missing[0]}: has no label, intent or category.")
    result = bench_intents(Reader(SupportStack(encoder=encoder).encoder), training, testing, target)
    if json:
        say(dumps(result))
        return
    say(f"{result['accuracy']:.1%} right on {result['test_rows']} test rows, with {result['labels']} labels.")
    if result["threshold"] is None:
        say(f"No threshold can be shown to give {target:.0%}. That takes {result['rows_needed']} right answers.")
    else:
        say(f"For {target:.0%}, the threshold is {result['threshold']:.2f}.")
        say(
            f"It accepts {result['coverage']:.1%} of them, and {_share(result['accepted_accuracy'])} of those are right."
        )


@bench.command
def speed(
    *,
    sizes: Annotated[Sequence[int], flag("N...", "tickets in each batch", consume_multiple=1)] = (1000, 10_000),
    peer: Annotated[tuple[str, str] | None, flag("PYTHON SCRIPT", "also time a script from benchmarks/")] = None,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Time a ticket beside one encoder pass, and batches."""
    if min(sizes) < 1:
        raise BadInput("--sizes takes numbers of tickets, 1 or more.")
    stack = SupportStack(encoder=encoder)
    result = ticket_speed(stack)
    if peer:
        texts = dumps([own_words(ticket) for ticket in english_tickets()])
        try:
            printed = subprocess.run(peer, input=texts, stdout=subprocess.PIPE, text=True, check=True).stdout
            result["peer_ms"] = float(printed.split()[-1])
        except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
            raise BadInput(f"The peer script gave no time in milliseconds ({error}).") from None
        result["times_faster_than_peer"] = result["peer_ms"] / result["ticket_ms"]
    for size in sizes:
        result[f"batch_{size}_seconds"] = seconds = batch_seconds(stack, many_tickets(size))
        result[f"batch_{size}_per_second"] = size / seconds
    say(dumps(result) if json else "\n".join(f"{k.replace('_', ' '):<26}{v:>9.2f}" for k, v in result.items()))
