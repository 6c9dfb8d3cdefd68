"""`support-kit calibrate`: thresholds with a guarantee, from labelled messages."""

import argparse
import json
from collections.abc import Sequence

from support_kit import BadInput, Thresholds, load_labelled
from support_kit.commands import common
from support_kit.models.measuring import Finding, mark, threshold_table
from support_kit.terminal import say, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="labelled messages; default: the business's own")
    parser.add_argument("--target", type=common.fraction, help="accuracy to guarantee; default: each question's own")
    parser.add_argument("--out", metavar="FILE", help="save the thresholds, for --thresholds")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each threshold")
    common.add_column_argument(parser)
    common.add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    business = common.business_of(args)
    own = [question.name for question in business.all_questions] if args.business else []
    rows = load_labelled(args.file, common.columns_of(args), own) if args.file else []
    with common.stack_of(args, business) as stack:
        learned = {row["text"] for row in (*business.training, *stack.additions.training)}
        unseen = [row for row in stack.check_rows(rows, args.file) if row["text"] not in learned]
        if rows and not unseen:
            raise BadInput(f"{args.file}: the model was trained on these very rows. Calibrate on others.")
        if len(unseen) < len(rows):
            warn(f"Left out, because the model was trained on them: {len(rows) - len(unseen)} of {len(rows)} rows.")
        stack = stack.calibrated_on(unseen)
        found = stack.calibrate(args.target)
        if not found:
            raise BadInput(f"{args.file}: has no label to calibrate on. Add a column such as intent.")
        rules = mark(stack.rule_provider, stack.all_questions, stack.calibration_examples) if not rows else []
    if args.json:
        say("\n".join(json.dumps(finding.model_dump()) for finding in found))
    else:
        _table(found)
        if rules:
            say(f"The rules gave {len(rules)} answers, of which {sum(row.correct for row in rules)} were right.")
        source = f"traffic like {args.file}" if args.file else "model-written messages like these, not real traffic"
        if args.business and not args.file:
            source = f"traffic like the calibration rows of {business.name}"
        say(f"With 95% confidence for each row, accepted answers reach the target on {source}.")
        if not args.file and (borrowed := " and ".join(question.name for question in business.borrowed_questions)):
            say(f"Unless your rows label them, {borrowed} rest on the kit's model-written messages.")
    if args.out:
        Thresholds(table=threshold_table(found)).save(args.out)
        warn(f"Saved. Use it with --thresholds {args.out}")


def _table(found: Sequence[Finding]) -> None:
    say(f"{'question':<21}{'by':<7}target  threshold  answers  accepted   right  missed yeses")
    for f in found:
        threshold = "never" if f.threshold is None else f"{f.threshold:.2f}" + "*" * (f.threshold != f.calibrated)
        right = "-" if f.accuracy is None else f"{f.accuracy:.1%}"
        missed = "" if f.missed_yeses is None else f"{f.missed_yeses} of {f.yeses}"
        say(
            f"{f.question:<21}{f.provider:<7}{f.target:>6.0%}  {threshold:<9}{f.answers:>9}{f.accepted:>10}{right:>8}  "
            f"{missed}"
        )
    if any(f.threshold != f.calibrated for f in found):
        say("* Held up by the floor, and tested where it stands.")
    for f in found:
        if f.note:
            say(f"{f.question} ({f.provider}): {f.note}.")
