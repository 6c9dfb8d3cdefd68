"""`bench` measures the whole agent, the small model on any labels, or the time that a ticket takes."""

import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import compress, cycle
from json import dumps
from pathlib import Path
from statistics import mean, median
from typing import Annotated, Any

import numpy as np
from cyclopts import App
from cyclopts.types import NonNegativeFloat, NonNegativeInt, NormFloat, PositiveInt

from support_kit import BadInput, SupportStack, Ticket, World, choose_threshold, load_labelled, load_scenarios
from support_kit.agent.agent import Agent
from support_kit.agent.backlog import rehearse
from support_kit.agent.ledger import Ledger
from support_kit.cli.options import Columns, Encoder, File, Json, Options, Share, columns_of, flag
from support_kit.cli.terminal import percent, say, table, warn
from support_kit.decide import Answer, rows_needed
from support_kit.evaluate import as_conversations, evaluate
from support_kit.evaluate.scoreboard import BASELINE, always_escalate
from support_kit.evaluate.scoring import what_is_scored
from support_kit.models.classifier import Classifier, Features
from support_kit.models.encoder import load_encoder
from support_kit.models.examples import rows_of
from support_kit.models.features import Reader
from support_kit.stack import CASCADES
from support_kit.text.language import language_of
from support_kit.text.messages import own_words

FOLDS = 5

Rows = list[tuple[Features, str]]  # each with its intent

bench = App(name="bench", help="Measure the agent: support, intents or speed.")


@bench.command
def support(
    file: Annotated[File, flag("labelled tickets; default: the business's test tickets")] = None,
    /,
    *,
    sealed: Annotated[bool, flag("use Cobalt Market's sealed tickets")] = False,
    chat: Annotated[bool, flag("play the tickets as chats, in which the agent may show a menu")] = False,
    min_right: Annotated[NormFloat | None, flag("exit 1 below this share right")] = None,
    max_harm: Annotated[NonNegativeInt | None, flag("exit 1 above this many harmful tickets")] = None,
    price: Annotated[NonNegativeFloat | None, flag("what a million LLM tokens cost you")] = None,
    json: Json = False,
    options: Options = Options(),
) -> int:
    """Score the whole agent on labelled tickets, beside one that always escalates."""
    options.keep_apart([], file)
    world = options.records()
    tickets = _labelled_tickets(file, sealed, options, world)
    # The recording holds only the bundled tickets, so your own get the LLM modes only when you ask for them.
    modes = options.modes if options.mode or ((file or options.folder) and not options.llm) else CASCADES
    results = {}
    with options.open_stack(modes) as stack:
        agents = {mode: options.agent(stack, mode) for mode in modes}
        if "hybrid" in agents and any(finding.threshold is None for finding in stack.llm_findings):
            agents["hybrid, LLM trusted anyway"] = trusting(agents["hybrid"])
        agents[BASELINE] = always_escalate(options.business)
        for name, agent in agents.items():
            if stack.encoder:  # or a mode would be timed on what the one before it has read
                stack.encoder.encode.cache_clear()
            report = evaluate(agent, as_conversations(tickets) if chat else tickets, world, progress=name)
            warn(*(f"{name}: {mistake}" for mistake in report.mistakes))
            if report.scored:
                figures = report.figures()
                cost = None if price is None else figures["llm_tokens"] / figures["tickets"] * price / 1000
                llm = stack.llm.name if stack.llm and figures["llm_calls"] else None
                results[name] = {"mode": name, "llm": llm, **figures, "cost_per_1000": cost}
    if json:
        say(*map(dumps, results.values()))
    else:
        say("Each ticket is played to its end, on fresh records.")
        say(*{f"LLM: {result['llm']}" for result in results.values() if result["llm"]})
        say(table(map(_in_words, results.values()), sideways=True))
    failed = [f"FAILED {mode}: {why}" for mode in modes if (why := _fails(results.get(mode), min_right, max_harm))]
    warn(*failed)
    return 1 if failed else 0


def _labelled_tickets(file: File, sealed: bool, options: Options, world: Ledger) -> list[Ticket]:
    if not file:
        tickets = options.sealed_tickets() if sealed else options.business.tickets()
    else:
        try:
            tickets = options.tickets(file, None, world)
        except BadInput:  # perhaps it has no customer column
            if not options.customer:
                raise
            tickets = options.tickets(file, options.customer, world)
    if not what_is_scored(tickets):
        fix = "Give a file with a column expected_action or intent, or use `run`."
        raise BadInput(f"{file or options.business.name}: no ticket has an expected action or intent. {fix}")
    return [ticket.replacing(customer_id=options.customer or ticket.customer_id) for ticket in tickets]


def trusting(agent: Agent) -> Agent:
    """The same agent, taking the LLM at its word on every question on which it was measured."""
    thresholds = agent.engine.thresholds
    anything = {question: {"llm": 0.0} for question, row in thresholds.table.items() if "llm" in row}
    return agent.with_thresholds(thresholds.merged(anything))


def _in_words(result: dict[str, Any]) -> dict[str, object]:
    cost = result["cost_per_1000"]
    row = {
        "": result["mode"],
        "tickets scored": result["tickets"],
        f"right {result['scores']}s": percent(result["right"]),
        "  95% interval": "-".join(map(percent, result["right_interval"] or ())),
        "handled without a person": percent(result["handled"]),
        "harmful actions": result["harmful"],
        "questions to the customer": result["questions"],
        "intent accuracy": percent(result["intent_accuracy"]),
        "order accuracy": percent(result["order_accuracy"]),
        "LLM calls": result["llm_calls"],
        "  that failed": result["llm_failures"],
        "LLM tokens": f"{'about ' if result['tokens_estimated'] else ''}{result['llm_tokens']}",
        "LLM cost per 1,000 tickets": "give --price" if cost is None else cost,
        "p50 ms": result["p50_ms"] or "not recorded",
        "p95 ms": result["p95_ms"] or "not recorded",
    }
    for plane in ("rule", "model", "llm"):
        row[f"decided by {plane}"] = result["decisions_by_plane"].get(plane, 0)
    for intent, shares in result["by_intent"].items():
        row[f"precision / recall, {intent}"] = f"{percent(shares['precision'])} / {percent(shares['recall'])}"
    for group in ("language", "tag"):
        row |= {f"right, {group} {name}": percent(shares["right"]) for name, shares in result[f"by_{group}"].items()}
    return row


def _fails(result: dict[str, Any] | None, min_right: float | None, max_harm: int | None) -> str:
    if min_right is None and max_harm is None:
        return ""
    if not result or result["unrecorded"]:
        return "some tickets could not be scored."
    if min_right is not None and (right := result["right"] or 0) < min_right:
        return f"{right:.1%} right is under --min-right {min_right:g}."
    if max_harm is not None and result["harmful"] > max_harm:
        return f"{result['harmful']} harmful is over --max-harm {max_harm}."
    return ""


@bench.command
def intents(
    *,
    train: Annotated[Path, flag("labelled messages to train and calibrate on")],
    test: Annotated[Path, flag("labelled messages to score")],
    target: Annotated[Share, flag("accuracy to guarantee; default: 0.95")] = 0.95,
    column: Columns = (),
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Score the small model on any labelled messages. The threshold comes from the training file alone."""
    reader = Reader(load_encoder(encoder))
    testing, training = _read(reader, test, column, fewest=1), _read(reader, train, column, fewest=2 * FOLDS)
    # Each fifth is held out in turn, so every row helps to calibrate, and every row trains the final model.
    fold_of, held_out = np.random.default_rng(0).permutation(len(training)) % FOLDS, []
    for fold in range(FOLDS):
        held_out += _marked(list(compress(training, fold_of != fold)), list(compress(training, fold_of == fold)))
    threshold = choose_threshold([sure for sure, _ in held_out], [right for _, right in held_out], target)

    marked = _marked(training, testing)
    accepted = [right for sure, right in marked if threshold is not None and sure >= threshold]
    result = {
        "accuracy": sum(right for _, right in marked) / len(marked),
        "coverage": len(accepted) / len(marked),
        "accepted_accuracy": sum(accepted) / len(accepted) if accepted else None,
        "target": target,
        "threshold": threshold,
        "rows_needed": rows_needed(target),
        "train_rows": len(training),
        "test_rows": len(testing),
        "labels": len({intent for _, intent in training}),
    }
    say(dumps(result) if json else table([result], sideways=True))
    if threshold is None:
        warn(f"No threshold can be shown to give {target:.0%}. That takes {rows_needed(target)} right answers.")


def _read(reader: Reader, path: Path, columns: Sequence[str], fewest: int) -> Rows:
    rows = load_labelled(path, columns_of(columns))
    if missing := [number for number, row in enumerate(rows, start=1) if "intent" not in row]:
        raise BadInput(f"{path}, labelled row {missing[0]}: has no label, intent or category.")
    if len(rows) < fewest:
        raise BadInput(f"{path}: has {len(rows)} rows, and at least {fewest} are needed.")
    features = reader.read_all([row["text"] for row in rows], f"Reading {path}")
    return list(zip(features, [row["intent"] for row in rows], strict=True))


def _marked(training: Rows, testing: Rows) -> list[tuple[float, bool]]:
    """Train on some rows. For each of the others, give the answer's confidence and whether it is right."""
    model = Classifier.fit([features for features, _ in training], [{"intent": intent} for _, intent in training])
    answers = [(Answer.from_probabilities(model.probabilities(each)["intent"]), intent) for each, intent in testing]
    return [(answer.confidence, answer.value == intent) for answer, intent in answers]


@bench.command
def speed(
    *,
    sizes: Annotated[Sequence[PositiveInt], flag("tickets in each batch", consume_multiple=1)] = (1000, 10_000),
    peer: Annotated[tuple[str, str] | None, flag("also time a script from benchmarks/", metavar="PYTHON FILE")] = None,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Time a ticket beside one encoder pass, and batches."""
    stack, world = SupportStack(encoder=encoder), World()
    if not stack.encoder:
        raise BadInput("This benchmark compares a ticket with a pass of the encoder, so it needs one.")
    agent, whole, bare = stack.agent(), [], []
    list(rehearse(agent, many_tickets(100), world))  # a running agent has read its help articles already
    # Other languages and strangers skip the encoder, and would flatter the mean.
    english = [t for t in load_scenarios() if world.find_customer(t.customer_id) and language_of(own_words(t)) == "en"]
    for ticket in english:
        with world.rehearsal():
            whole.append(_timed(agent.handle, ticket, world))
        bare.append(_timed(stack.encoder.embed, [own_words(ticket)]))
    result = {
        "tickets": len(whole),
        "ticket_ms": 1000 * mean(whole),
        "ticket_median_ms": 1000 * median(whole),
        "encoder_ms": 1000 * mean(bare),
        "encoder_passes": mean(whole) / mean(bare),
        "median_passes": median(whole) / median(bare),
    }
    if peer:
        result["peer_ms"] = _peer_ms(peer, [own_words(ticket) for ticket in english])
        result["times_faster_than_peer"] = result["peer_ms"] / result["ticket_ms"]
    for size in sizes:
        result[f"batch_{size}_seconds"] = seconds = _timed(list, rehearse(agent, many_tickets(size), world))
        result[f"batch_{size}_per_second"] = size / seconds
    say(dumps(result) if json else table([result], sideways=True))


def _timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def many_tickets(count: int) -> list[Ticket]:
    """The bundled messages as tickets. A text comes round again only after thousands, when no cache holds it."""
    texts = [row["text"] for row in rows_of("training") if "intent" in row]
    mixed = (texts[row * 7919 % len(texts)] for row in range(count))  # a prime stride mixes lengths and languages
    pairs = enumerate(zip(mixed, cycle(World().customers)))
    return [Ticket(id=str(row), customer_id=customer.id, message=text) for row, (text, customer) in pairs]


def _peer_ms(command: Sequence[str], texts: Sequence[str]) -> float:
    try:
        return float(subprocess.check_output(command, input=dumps(texts), text=True).split()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
        raise BadInput(f"The peer script gave no time in milliseconds ({error}).") from None
