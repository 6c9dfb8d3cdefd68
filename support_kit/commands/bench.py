"""`support-kit bench`: what each mode costs and gains, the small model on any file, and speed."""

import argparse
import json
import subprocess
from collections import Counter
from typing import Any

import pandas as pd

from support_kit import BadInput, SupportAgent, SupportStack, load_labelled, load_scenarios
from support_kit.commands import common
from support_kit.evaluate import evaluate, speed
from support_kit.evaluate.intents import bench_intents
from support_kit.evaluate.scoreboard import BASELINE, always_escalate
from support_kit.models.features import Reader
from support_kit.models.goals import Goals
from support_kit.stack import CASCADES
from support_kit.terminal import say
from support_kit.text.messages import own_words

TRUSTING = "hybrid, LLM trusted anyway"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    support = kinds.add_parser("support", help="the whole agent on labelled tickets; default: in every mode but tools")
    support.add_argument("file", metavar="FILE", nargs="?", help="default: the business's test tickets")
    support.add_argument("--sealed", action="store_true", help="use the sealed tickets")
    support.add_argument("--customer", metavar="ID", help="who is signed in, for a file with no customer column")
    support.add_argument("--price", type=float, metavar="AMOUNT", help="what a million LLM tokens cost you")
    common.add_agent_arguments(support, many_modes=True)
    intents = kinds.add_parser("intents", help="the small model on any labelled messages")
    intents.add_argument("--train", metavar="FILE", required=True)
    intents.add_argument("--test", metavar="FILE", required=True)
    intents.add_argument("--target", type=common.fraction, default=0.95)
    timing = kinds.add_parser("speed", help="a ticket beside one encoder pass, and a batch")
    timing.add_argument(
        "--sizes", type=int, nargs="+", default=[1000, 10_000], metavar="N", help="tickets in each batch"
    )
    timing.add_argument("--peer", nargs=2, metavar=("PYTHON", "SCRIPT"), help="also time a script from benchmarks/")
    for kind in (support, intents):
        common.add_column_argument(kind)
    for kind in (intents, timing):
        kind.add_argument("--encoder", metavar="DIR", help="a folder with model.onnx and tokenizer.json")
    for kind in (support, intents, timing):
        kind.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    {"support": _support, "intents": _intents, "speed": _speed}[args.kind](args)


def _support(args: argparse.Namespace) -> None:
    business = common.business_of(args)
    if args.sealed and args.business:
        raise BadInput("--sealed names Cobalt Market's tickets, so it does not go with --business.")
    if args.file:
        tickets = common.tickets_of(args, business)
    else:
        tickets = load_scenarios(sealed=True) if args.sealed else business.tickets()
    if not any(ticket.expected and (ticket.expected.actions or ticket.expected.intent) for ticket in tickets):
        raise BadInput(
            f"{args.file or business.name}: no ticket has an expected action or intent. "
            "Add a column expected_action or intent, or use `run`."
        )
    # The recording holds only the bundled tickets, so your own get the LLM modes only when you ask for them.
    modes = common.modes_of(args) if args.mode or ((args.file or args.business) and not args.llm) else list(CASCADES)
    world, results = common.world_of(args, business), {}
    with common.stack_of(args, business, needs_llm=modes != ["models"]) as stack:
        agents = {mode: common.agent_of(args, stack, mode) for mode in modes}
        if "hybrid" in agents and any(finding.threshold is None for finding in stack.llm_findings):
            agents[TRUSTING] = trusting(agents["hybrid"])
        for name, agent in {**agents, BASELINE: always_escalate(business)}.items():
            speed.level_the_field(stack, world)
            report = evaluate(agent, tickets, world, progress=name)
            common.warn_of_failures(Counter(scored.outcome.error for scored in report.scored))
            figures = report.figures()
            cost = None if args.price is None else figures["llm_tokens"] / figures["tickets"] * args.price / 1000
            llm = stack.llm.name if stack.llm and figures["llm_calls"] else None
            results[name] = {"mode": name, "llm": llm, **figures, "cost_per_1000": cost}
    say("\n".join(map(json.dumps, results.values())) if args.json else _tables(results))


def trusting(agent: SupportAgent) -> SupportAgent:
    """The same agent, taking the LLM at its word on every routing question."""
    routing = Goals(agent.business, agent.business.all_questions).targets
    return agent.with_thresholds(agent.engine.thresholds.merged({question: {"llm": 0.0} for question in routing}))


def _tables(results: dict[str, dict[str, Any]]) -> str:
    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.1%}"

    main = {
        name: {
            f"right {r['scores']}s": share(r["right"]),
            "  95% interval": "-".join(map(share, r["right_interval"] or ())),
            "handled without a person": share(r["handled"]),
            "harmful actions": r["harmful"],
            "intent accuracy": share(r["intent_accuracy"]),
            "order accuracy": share(r["order_accuracy"]),
            "LLM calls": r["llm_calls"],
            "  that failed": r["llm_failures"],
            "LLM tokens": f"{'about ' * r['tokens_estimated']}{r['llm_tokens']}",
            "LLM cost per 1,000 tickets": "give --price" if r["cost_per_1000"] is None else f"{r['cost_per_1000']:.2f}",
            **{f"{p} ms": "not recorded" if r[f"{p}_ms"] is None else f"{r[f'{p}_ms']:.1f}" for p in ("p50", "p95")},
            **{f"decided by {plane}": r["decisions_by_plane"].get(plane, 0) for plane in ("rule", "model", "llm")},
            **{
                f"right, {group} {key} ({row['tickets']})": share(row["right"])
                for group in ("language", "tag")
                for key, row in r[f"by_{group}"].items()
            },
        }
        for name, r in results.items()
    }
    llms = {f"LLM: {r['llm']}" for r in results.values() if r["llm"]}
    count = next(iter(results.values()))["tickets"]
    return "\n".join([f"{count} tickets, each on a fresh store.", *llms, pd.DataFrame(main).to_string()])


def _intents(args: argparse.Namespace) -> None:
    train, test = (load_labelled(path, common.columns_of(args)) for path in (args.train, args.test))
    for path, rows in ((args.train, train), (args.test, test)):
        if missing := [number for number, row in enumerate(rows, start=1) if "intent" not in row]:
            raise BadInput(f"{path}, labelled row {missing[0]}: has no label, intent or category.")
    result = bench_intents(Reader(SupportStack(encoder=args.encoder).encoder), train, test, args.target)
    if args.json:
        say(json.dumps(result))
        return
    say(f"{result['accuracy']:.1%} right on {result['test_rows']} test rows, with {result['labels']} labels.")
    if result["threshold"] is None:
        say(
            f"No threshold can be shown to give {args.target:.0%}. That takes {result['rows_needed']} right answers or "
            "more."
        )
    else:
        say(
            f"For {args.target:.0%}, the threshold is {result['threshold']:.2f}. It accepts {result['coverage']:.1%} "
            "of them"
        )
        say(f"and {result['accepted_accuracy'] or 0:.1%} of those are right.")


def _speed(args: argparse.Namespace) -> None:
    if min(args.sizes) < 1:
        raise BadInput("--sizes takes numbers of tickets, 1 or more.")
    stack = SupportStack(encoder=args.encoder)
    result = speed.ticket_speed(stack)
    if args.peer:
        texts = json.dumps([own_words(ticket) for ticket in speed.english_tickets()])
        try:
            printed = subprocess.run(args.peer, input=texts, stdout=subprocess.PIPE, text=True, check=True).stdout
            result["peer_ms"] = float(printed.split()[-1])
        except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
            raise BadInput(f"The peer script gave no time in milliseconds ({error}).") from None
        result["times_faster_than_peer"] = result["peer_ms"] / result["ticket_ms"]
    for size in args.sizes:
        result[f"batch_{size}_seconds"] = seconds = speed.batch_seconds(stack, speed.many_tickets(size))
        result[f"batch_{size}_per_second"] = size / seconds
    say(
        json.dumps(result) if args.json else "\n".join(f"{k.replace('_', ' '):<26}{v:>9.2f}" for k, v in result.items())
    )
