"""Bring the models and thresholds in scenarios/trained up to date: python benchmarks/pretrain.py

Each file is named after a digest of what it was made from. Those that still match are kept, and the rest are replaced.
A change of code changes no name. After one, say what to make again, such as: --afresh marked findings
"""

import argparse
import shutil
import sys
from pathlib import Path

from support_kit import Business, SupportStack, to_queue
from support_kit.base import cache_folder
from support_kit.cobalt.unmistakable import familiar
from support_kit.files import cache
from support_kit.llm import LARGE_RECORDING, from_spec
from support_kit.models.encoder import load_encoder
from support_kit.simulator.stage_model import stage_model
from support_kit.text.language import everyday_words


def use_everything() -> None:
    """Whatever this takes from the cache is shipped."""
    if load_encoder() is None:
        sys.exit("The shipped models need the encoder. Unset SUPPORT_KIT_ENCODER.")
    everyday_words()
    for spec in ["recorded", *["recorded:large"] * LARGE_RECORDING.exists()]:
        SupportStack(from_spec(spec)).agent("hybrid")
    _ = SupportStack().marked  # the lesson on calibration starts from these, and so does `calibrate`
    queues = {"one": to_queue("one"), "other": to_queue("other")}
    borrower = SupportStack(business=Business(name="Any", intents=dict.fromkeys(queues, ""), routes=queues))
    _ = borrower.model_provider, borrower.marked
    SupportStack(encoder=False).turn_provider, familiar(), stage_model()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--afresh", nargs="*", metavar="KIND", help="make these kinds of file again; default: all")
    parser.add_argument("--check", action="store_true", help="train and write nothing; fail if a file is out of date")
    args = parser.parse_args()
    stale = () if args.afresh is None else tuple(args.afresh or [""])
    used, load = set[str](), cache.load

    def noting(path: Path) -> cache.Arrays:
        if not path.name.startswith("embeddings-") and path.name not in used:  # only training needs those
            used.add(path.name)
            if path.name.startswith(stale):
                (cache.SHIPPED / path.name).unlink(missing_ok=True)
                (cache_folder() / path.name).unlink(missing_ok=True)
            if args.check and not (cache.SHIPPED / path.name).exists():
                sys.exit(f"{cache.SHIPPED} lacks {path.name}. Run: python benchmarks/pretrain.py")
        return load(path)

    cache.load = noting
    use_everything()
    for path in [path for path in cache.SHIPPED.iterdir() if path.name not in used]:
        if args.check:
            sys.exit(f"Nothing uses {path}. Run: python benchmarks/pretrain.py")
        path.unlink()
    for path in sorted(cache.SHIPPED / name for name in used):
        if is_new := not path.exists():
            shutil.copyfile(cache_folder() / path.name, path)
        print(f"{path.stat().st_size:>10,} {path.name}{' (new)' if is_new else ''}")
    print(f"{sum(path.stat().st_size for path in cache.SHIPPED.iterdir()):>10,} bytes in all")


if __name__ == "__main__":
    main()
