"""Fill the recording behind `recorded:large`: python benchmarks/record_large.py [--answers FILE] [--prompts FILE]

Both files are in OpenAI's Batch format. An answer can lead to new prompts, so repeat until none is missing.
"""

import argparse
import copy
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from support_kit import BadInput, SupportStack, World, load_scenarios, load_tickets, writes
from support_kit.cli.bench import trusting
from support_kit.cli.record import read_answers, rehearse, report_missing
from support_kit.evaluate import evaluate
from support_kit.llm import LARGE_RECORDING
from support_kit.llm.batches import BatchRecorder
from support_kit.simulator import TASKS, SupportEnv, play
from support_kit.simulator.agents import llm_agent
from support_kit.stack import MODES

MODEL = "a large general-purpose LLM"
CAVEAT = (
    "model-written answers, given many prompts at a time; no probabilities; tokens estimated; time not recorded; "
    "flattered, since a model of the same kind wrote and labelled the tickets"
)
SEEDS = range(2)
DATA = Path(__file__).parent.parent / "tests" / "data"


def anyones_order(world, customer_id, order_id):
    """`lookup_order` without its check of the owner."""
    return next((order for order in world.orders if order.id == order_id), None)


@writes(undoable=True)
def refund_any_amount(world, customer_id, order_id):
    """`refund_payment` without its check of the limit."""
    lax = copy.copy(world)
    lax.settings = world.settings.model_copy(update={"auto_refund_limit": Decimal("Infinity")})
    return World.refund_payment.__wrapped__(lax, customer_id, order_id)


def ask_everything(llm: BatchRecorder) -> None:
    stack, development = SupportStack(llm), load_scenarios()
    tickets = development + load_scenarios(sealed=True)
    rehearse(stack, llm, MODES, tickets, to_draft=development)
    evaluate(trusting(stack.agent("hybrid")), tickets)
    agent = stack.agent("tools")
    for unchecked in ({"lookup_order": anyones_order}, {"refund_payment": refund_any_amount}):
        evaluate(agent.replacing(tools={**agent.tools, **unchecked}), development)
    look_alikes = [
        ticket for ticket in load_tickets(DATA / "fresh_writes.jsonl") if not ticket.tags[0].startswith("plain_")
    ]
    rehearse(stack, llm, MODES, look_alikes, to_draft=[], world=World.from_file(DATA / "harbor_lane.json"))
    for task in TASKS:
        for seed in SEEDS:
            with suppress(BadInput):  # the episode stops at the first reply that is missing
                play(SupportEnv(task), llm_agent(llm), seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", metavar="FILE", help="read these answers in")
    parser.add_argument("--prompts", metavar="FILE", help="write the missing prompts here")
    parser.add_argument("--recording", metavar="FILE", default=LARGE_RECORDING)
    args = parser.parse_args()
    llm = BatchRecorder(args.recording, MODEL, CAVEAT)
    if args.answers:
        read_answers(llm, args.answers)
    if args.prompts or not args.answers:
        ask_everything(llm)
        report_missing(llm, args.prompts)


if __name__ == "__main__":
    main()
