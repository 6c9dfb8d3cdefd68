"""What is made once, for an agent to use afterwards: `calibrate` makes thresholds, and `record` an LLM's answers."""

from collections.abc import Sequence
from json import dumps
from pathlib import Path
from typing import Annotated

from support_kit import BadInput, SupportStack, Thresholds, Ticket, load_labelled
from support_kit.agent.labels import labelled_rows
from support_kit.agent.ledger import Ledger
from support_kit.cli.options import File, Json, Options, Share, Text, all_but, columns_of, flag, only
from support_kit.cli.terminal import say, table, warn
from support_kit.evaluate import WhatIf, evaluate
from support_kit.llm.batches import BatchRecorder
from support_kit.models.measuring import threshold_table
from support_kit.stack import CASCADES, MODES


def calibrate(
    file: Annotated[File, flag("labelled messages; default: the business's own")] = None,
    /,
    *,
    target: Annotated[Share | None, flag("accuracy to guarantee, if not the usual")] = None,
    out: Annotated[File, flag("save the thresholds, for --thresholds")] = None,
    json: Json = False,
    options: Annotated[Options, only("folder", "column", "llm", "record", "stack", "encoder")] = Options(),
) -> None:
    """Choose thresholds from labelled messages. With --llm, the LLM's too; it first says how many calls that takes."""
    options.keep_apart([out], file)
    with options.open_stack() as stack:
        if file:
            stack = _on_file(stack, file, options)
        found = stack.calibrate(target) + (stack.calibrate_llm(target) if options.llm else [])
    if out:
        Thresholds(table=threshold_table(found)).save(out)
        warn(f"Saved. Use it with --thresholds {out}")
    if json:
        say(*(dumps(finding.model_dump()) for finding in found))
        return
    never = {"threshold": "never"}
    say(table(each.model_dump(exclude={"note"}) | (never if each.threshold is None else {}) for each in found))
    say(*(f"{finding.question} ({finding.provider}): {finding.note}." for finding in found if finding.note))
    say("`calibrated` is what the threshold would be without its floor.")
    say("With 95% confidence for each row, accepted answers reach the target on traffic like the calibration rows.")
    if kits := [question.name for question in stack.calibrated if question.name not in stack.labelled]:
        say(f"Those are the kit's model-written messages, not real traffic, for: {', '.join(kits)}.")


def _on_file(stack: SupportStack, file: Path, options: Options) -> SupportStack:
    """The same models, to be calibrated on the file's rows and only for the questions that those label."""
    own = [question.name for question in stack.business.all_questions] if options.folder else []
    given = load_labelled(file, columns_of(options.column), own)
    rows = labelled_rows(given, stack.business.all_questions, str(file), stack.business.not_labels)
    stack = SupportStack(stack.llm, encoder=options.encoder, business=stack.business.replacing(calibration=rows))
    stack.calibrated = [question for question in stack.calibrated if question.name in stack.labelled]
    if not stack.calibrated:
        raise BadInput(f"{file}: has no label to calibrate on. Add a column such as intent.")
    return stack


def record(
    recording: Annotated[Path, flag("the file to fill, such as class.jsonl.gz")],
    /,
    *,
    model: Annotated[Text, flag("the model that will answer; needed for a new recording")] = None,
    answers: Annotated[File, flag("read this output of a batch into the recording")] = None,
    prompts: Annotated[File, flag("write the prompts that are still missing here")] = None,
    tickets: Annotated[File, flag("default: the business's test tickets")] = None,
    sealed: Annotated[bool, flag("add the sealed tickets")] = False,
    options: Annotated[Options, all_but("llm", "record", "thresholds", "plugin")] = Options(),
) -> None:
    """Fill an LLM recording through files of prompts and answers. It is for every mode, unless you give --mode."""
    options.keep_apart([recording, prompts], answers, tickets)
    llm, world = BatchRecorder(recording, model), options.records()
    queue = options.tickets(tickets, options.customer, world) if tickets else options.business.tickets()
    queue += options.sealed_tickets() if sealed else []
    stack = options.stack_with(llm)
    if answers:
        added, failures = llm.read_answers(answers)
        say(f"Read {added} answers into {recording}.")
        warn(*(f"{count} prompts got no answer: {cause}" for cause, count in failures.most_common(5)))
    _ask_everything(stack, llm, options.mode or MODES, queue, world, drafts=not options.no_drafts)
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
        stack.calibrate_llm()
        WhatIf(stack.agent("hybrid"), tickets, world)  # asks all that any threshold could lead to
    if "llm" in modes:
        evaluate(stack.agent("llm"), tickets, world, progress="Mode llm")
    # A reply to a decision that is still missing would be paid for and never used.
    decided = ["models"] if llm.missing else CASCADES
    for mode in [mode for mode in modes if drafts and mode in decided]:
        evaluate(stack.agent(mode, llm_writes=True), tickets, world, progress=f"Replies in mode {mode}")
    if "tools" in modes:
        evaluate(stack.agent("tools"), tickets, world, progress="Mode tools")
