"""`support-kit record`: fill a recording through files of prompts and answers, with no connection to the LLM."""

from collections.abc import Sequence
from typing import Annotated

from support_kit import SupportStack, Ticket
from support_kit.agent.ledger import Ledger
from support_kit.cli.options import BusinessOptions, Columns, Customer, Mode, StoreFile, Text, flag, keep_apart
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
    keep_apart([recording, prompts], [answers, tickets, world, *options.inputs])
    llm, records = BatchRecorder(recording, model), options.records(world)
    queue = options.tickets(tickets, column, customer, records) if tickets else options.business.tickets()
    queue += options.sealed_tickets() if sealed else []
    stack = options.stack_with(llm)
    if answers:
        added, failures = llm.read_answers(answers)
        say(f"Read {added} answers into {recording}.")
        for cause, count in failures.most_common(5):
            warn(f"{count} prompts got no answer: {cause}")
    _ask_everything(stack, llm, mode or MODES, queue, records, drafts=not no_drafts)
    if prompts:
        llm.write_prompts(prompts)  # also if there are none, so that an earlier round's are not sent again
    if llm.missing:
        step = f"Have {prompts} answered, then add --answers FILE" if prompts else "Write them out with --prompts FILE"
        say(f"{len(llm.missing)} prompts are missing. {step}.")
    else:
        say(f"No prompt is missing. Replay with --llm recorded:{recording}")


def _ask_everything(
    stack: SupportStack, llm: BatchRecorder, modes: Sequence[str], tickets: list[Ticket], world: Ledger, drafts: bool
) -> None:
    """Do all that the recording is for, so that `llm` notes what it lacks."""
    if "hybrid" in modes:
        WhatIf(stack.agent("hybrid"), tickets, world)  # calibrates, and asks all that any threshold could lead to
    if "llm" in modes:
        evaluate(stack.agent("llm"), tickets, world, progress="Mode llm")
    # A reply to a decision that is still missing would be paid for and never used.
    decided = ["models"] if llm.missing else CASCADES
    for mode in [mode for mode in modes if drafts and mode in decided]:
        evaluate(stack.agent(mode, llm_writes=True), tickets, world, progress=f"Replies in mode {mode}")
    if "tools" in modes:
        evaluate(stack.agent("tools"), tickets, world, progress="Mode tools")
