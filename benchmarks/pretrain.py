"""Bring the models and thresholds in scenarios/trained up to date: python benchmarks/pretrain.py [--afresh | --check]

Each file is named after a digest of what it was made from. Those that still match are kept, and the rest are replaced.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from support_kit import SupportStack
from support_kit.agent.guards import INJECTION, WANTS_HUMAN
from support_kit.cobalt.unmistakable import WEIGHTS, familiar
from support_kit.files import cache
from support_kit.files.packed import pack
from support_kit.llm import LARGE_RECORDING, from_spec
from support_kit.models.bundled import Borrowed
from support_kit.models.encoder import load_encoder
from support_kit.models.trained import Trained
from support_kit.simulator.stage_model import stage_model

NOT_SHIPPED = "embeddings-"  # only training needs them


def use_everything() -> None:
    """Whatever this puts into the cache is shipped."""
    load_encoder()  # without it, the models would quietly be trained on n-grams alone
    for write in WEIGHTS:
        familiar(write)
    stage_model()
    for spec in ["recorded", *["recorded:large"] * LARGE_RECORDING.exists()]:
        SupportStack(from_spec(spec)).agent("hybrid")
    _ = SupportStack().marked  # lesson 5 and `calibrate` start from these
    borrowed = Trained(Borrowed(), [WANTS_HUMAN, INJECTION], None)
    _ = borrowed.model, borrowed.marked(borrowed.questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--afresh", action="store_true", help="keep nothing: for when the code has changed")
    how.add_argument("--check", action="store_true", help="train and write nothing; fail if a file is out of date")
    parser.add_argument("--out", type=Path, default=cache.SHIPPED, metavar="FOLDER")
    args = parser.parse_args()
    cache.SHIPPED, load = args.out, cache._shipped

    def shipped(name: str) -> cache.Arrays | None:
        arrays = None if args.afresh else load(name)
        if args.check and not arrays and not name.startswith(NOT_SHIPPED):
            sys.exit(f"{args.out} lacks {name}. Run: python benchmarks/pretrain.py")
        if arrays:
            kept.add(f"{name}.npz.xz")
        return arrays

    kept: set[str] = set()
    cache._shipped = shipped
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SUPPORT_KIT_CACHE"] = folder
        use_everything()
        made = {f"{path.name}.xz": path for path in Path(folder).glob("*.npz") if not path.name.startswith(NOT_SHIPPED)}
        args.out.mkdir(exist_ok=True)
        for name in made.keys() - kept:
            with np.load(made[name], allow_pickle=False) as arrays:
                (args.out / name).write_bytes(pack(dict(arrays)))
    for path in sorted(args.out.glob("*.npz.xz")):
        if path.name in made:
            print(f"{path.stat().st_size:>10,} {path.name}{'' if path.name in kept else ' (new)'}")
        elif args.check:
            sys.exit(f"Nothing uses {path}. Run: python benchmarks/pretrain.py")
        else:
            path.unlink()
    print(f"{sum((args.out / name).stat().st_size for name in made):>10,} bytes in all")


if __name__ == "__main__":
    main()
