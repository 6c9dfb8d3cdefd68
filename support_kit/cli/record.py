"""`support-kit record`: fill a recording through files of prompts and answers, with no connection to the LLM."""

from collections.abc import Sequence
from typing import Annotated

from support_kit import SupportStack, Ticket, load_scenarios
from support_kit.agent.ledger import Ledger
from support_kit.cli.options import (
    BusinessOptions,
    Columns,
    Customer,
    Mode,
    StoreFile,
    Text,
    at_most_one,
    flag,
    keep_apart,
)
from support_kit.evaluate import WhatIf, evaluate
from support_kit.llm.batches import BatchRecorder
from support_kit.stack import CASCADES, MODES
from support_kit.terminal import say, warn


def record(
    recording: Annotated[str, flag(None, "the file to fill, such as class.jsonl.gz")],
    /,
    *,
    model: Annotated[Text, flag("NAME", "the model that will answer; needed for a new recording")] = None,
    answers: Annotated[Text, flag("FILE", "read this output of a batch into the recording")] = None,
    prompts: Annotated[Text, flag("FILE", "write the prompts that are still missing here")] = None,
    tickets: Annotated[Text, flag("FILE", "default: the business's test tickets")] = None,
    sealed: Annotated[bool, flag(None, "add the sealed tickets")] = False,
    mode: Annotated[Sequence[Mode], flag("MODE", "default: every mode")] = (),
    no_drafts: Annotated[bool, flag(None, "ask for no replies")] = False,
    customer: Customer = None,
    world: StoreFile = None,
    column: Columns = (),
    options: BusinessOptions = BusinessOptions(),
) -> None:
    """Fill an LLM recording through files of prompts and answers."""
    at_most_one(sealed=sealed, business=options.folder)
    keep_apart([recording, prompts], [answers, tickets, world, *options.inputs])
    llm, records = BatchRecorder(recording, model), options.records(world)
    queue = options.tickets(tickets, column, customer, records) if tickets else options.business.tickets()
    queue += load_scenarios(sealed=True) if sealed else []
    stack = options.stack_with(llm)
    if answers:
        read_answers(llm, answers)
    rehearse(stack, llm, mode or MODES, queue, [] if no_drafts else queue, records)
    report_missing(llm, prompts)


def rehearse(
    stack: SupportStack,
    llm: BatchRecorder,
    modes: Sequence[str],
    tickets: Sequence[Ticket],
    to_draft: Sequence[Ticket],
    world: Ledger | None = None,
) -> None:
    """Do all that the recording is for, so that `llm` notes what it lacks."""
    misses = llm.misses
    if "hybrid" in modes:
        stack.calibrate_llm()
        WhatIf(stack.agent("hybrid"), tickets, world)  # asks all that any threshold could lead to
    if "llm" in modes:
        evaluate(stack.agent("llm"), tickets, world, progress="Mode llm")
    # A reply to a decision that is still missing would be paid for and never used.
    decided = CASCADES if llm.misses == misses else ["models"]
    for mode in [mode for mode in modes if mode in decided and to_draft]:
        evaluate(stack.agent(mode, llm_writes=True), to_draft, world, progress=f"Replies in mode {mode}")
    if "tools" in modes:
        evaluate(stack.agent("tools"), tickets, world, progress="Mode tools")


def read_answers(llm: BatchRecorder, path: str) -> None:
    added, failures = llm.read_answers(path)
    say(f"Read {added} answers into {llm.path}.")
    for cause, count in failures.most_common(5):
        warn(f"{count} prompts got no answer: {cause}")


def report_missing(llm: BatchRecorder, path: str | None) -> None:
    if path:
        llm.write_prompts(path)  # also if there are none, so that an earlier round's are not sent again
    if not llm.missing:
        say(f"No prompt is missing. Replay with --llm recorded:{llm.path}")
    elif path:
        say(f"Wrote {len(llm.missing)} prompts to {path}. Have them answered, then run this again with --answers FILE.")
    else:
        say(f"{len(llm.missing)} prompts are missing. Write them out with --prompts FILE.")
