"""`support-kit calibrate`: thresholds with a guarantee, from labelled messages."""

from collections.abc import Sequence
from typing import Annotated

from support_kit import BadInput, Thresholds, load_labelled
from support_kit.cli.options import SHARE, Columns, Json, ModelOptions, Text, columns_of, flag, keep_apart
from support_kit.models.measuring import Finding, mark, threshold_table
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
    business = options.business
    own = [question.name for question in business.all_questions] if options.folder else []
    rows = load_labelled(file, columns_of(column), own) if file else []
    with options.open_stack() as stack:
        stack = stack.calibrated_on(stack.check_rows(rows, file or ""))
        found = stack.calibrate(target)
        if not found:
            raise BadInput(f"{file or business.name}: has no label to calibrate on. Add a column such as intent.")
        if options.llm:
            found += stack.calibrate_llm(target)
        rules = [] if file else mark(stack.rule_provider, stack.all_questions, stack.calibration_examples)
    if out:
        Thresholds(table=threshold_table(found)).save(out)
        warn(f"Saved. Use it with --thresholds {out}")
    if json:
        say("\n".join(finding.model_dump_json() for finding in found))
        return
    _table(found)
    if rules:
        say(f"The rules gave {len(rules)} answers, of which {sum(row.correct for row in rules)} were right.")
    source = "model-written messages like these, not real traffic"
    if file or options.folder:
        source = f"traffic like {file or f'the calibration rows of {business.name}'}"
    say(f"With 95% confidence for each row, accepted answers reach the target on {source}.")
    if not file and (borrowed := " and ".join(question.name for question in business.borrowed_questions)):
        say(f"Unless your rows label them, {borrowed} rest on the kit's model-written messages.")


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
