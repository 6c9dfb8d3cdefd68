"""`support-kit calibrate`: thresholds with a guarantee, from labelled messages."""

from collections.abc import Sequence
from typing import Annotated

from support_kit import BadInput, SupportStack, Thresholds, load_labelled
from support_kit.agent.labels import labelled_rows
from support_kit.cli.options import SHARE, Columns, Json, ModelOptions, Text, columns_of, flag, keep_apart
from support_kit.models.calibrated import labelled
from support_kit.models.measuring import Finding, threshold_table
from support_kit.terminal import say, warn


def calibrate(
    file: Annotated[Text, flag(None, "labelled messages; default: the business's own")] = None,
    /,
    *,
    target: Annotated[float | None, flag("SHARE", "accuracy to guarantee, if not the usual", validator=SHARE)] = None,
    out: Annotated[Text, flag("FILE", "save the thresholds, for --thresholds")] = None,
    column: Columns = (),
    json: Json = False,
    options: ModelOptions = ModelOptions(),
) -> None:
    """Choose thresholds from labelled messages. With --llm, the LLM's too; it first says how many calls that takes."""
    keep_apart([out, options.record], [file, *options.inputs])
    with options.open_stack() as stack:
        if file:
            stack = _on_file(stack, file, column, options)
        found = stack.calibrate(target) + (stack.calibrate_llm(target) if options.llm else [])
    if out:
        Thresholds(table=threshold_table(found)).save(out)
        warn(f"Saved. Use it with --thresholds {out}")
    if json:
        say("\n".join(finding.model_dump_json() for finding in found))
        return
    _table(found)
    yours = labelled(stack.your_examples)
    say("With 95% confidence for each row, accepted answers reach the target on traffic like the calibration rows.")
    if kits := [question.name for question in stack.calibrated if question.name not in yours]:
        say(f"Those are the kit's model-written messages, not real traffic, for: {', '.join(kits)}.")


def _on_file(stack: SupportStack, file: str, columns: Sequence[str], options: ModelOptions) -> SupportStack:
    """The same models, to be calibrated on the file's rows and only for the questions that those label."""
    own = [question.name for question in stack.business.all_questions] if options.folder else []
    given = load_labelled(file, columns_of(columns), own)
    rows = labelled_rows(given, stack.business.all_questions, file, stack.business.not_labels)
    stack = SupportStack(stack.llm, encoder=options.encoder, business=stack.business.replacing(calibration=rows))
    stack.calibrated = [question for question in stack.calibrated if question.name in labelled(stack.your_examples)]
    if not stack.calibrated:
        raise BadInput(f"{file}: has no label to calibrate on. Add a column such as intent.")
    return stack


def _table(found: Sequence[Finding]) -> None:
    say(f"{'question':<21}{'by':<7}target  threshold  answers  accepted   right  missed yeses")
    for row in found:
        threshold = "never" if row.threshold is None else f"{row.threshold:.2f}"
        threshold += "" if row.threshold == row.calibrated else "*"
        right = "-" if row.accuracy is None else f"{row.accuracy:.1%}"
        missed = "" if row.missed_yeses is None else f"{row.missed_yeses} of {row.yeses}"
        counts = f"{row.answers:>9}{row.accepted:>10}{right:>8}  {missed}"
        say(f"{row.question:<21}{row.provider:<7}{row.target:>6.0%}  {threshold:<9}{counts}")
    if any(row.threshold != row.calibrated for row in found):
        say("* Held up by the floor, and tested where it stands.")
    for row in found:
        if row.note:
            say(f"{row.question} ({row.provider}): {row.note}.")
