"""`support-kit bench support`: what each mode costs and gains, and a check for CI."""

from collections.abc import Sequence
from contextlib import suppress
from json import dumps
from typing import Annotated, Any

from cyclopts.validators import Number

from support_kit import BadInput, Ticket
from support_kit.agent.agent import Agent
from support_kit.cli.options import AgentOptions, Columns, Json, Text, flag, keep_apart
from support_kit.evaluate import as_conversations, evaluate
from support_kit.evaluate.scoreboard import BASELINE, always_escalate
from support_kit.evaluate.scoring import what_is_scored
from support_kit.stack import CASCADES
from support_kit.terminal import say, warn

TRUSTING = "hybrid, LLM trusted anyway"
UP_TO_ONE, NOT_NEGATIVE = Number(gte=0, lte=1), Number(gte=0)


def support(
    file: Annotated[Text, flag(None, "labelled tickets; default: the business's test tickets")] = None,
    /,
    *,
    sealed: Annotated[bool, flag(None, "use Cobalt Market's sealed tickets")] = False,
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
            if stack.encoder:  # or a mode would be timed on what the one before it has read
                stack.encoder.encode.cache_clear()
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
        tickets = options.sealed_tickets() if sealed else options.business.tickets()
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
    anything = {question: {"llm": 0.0} for question, row in thresholds.table.items() if "llm" in row}
    return agent.with_thresholds(thresholds.merged(anything))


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
