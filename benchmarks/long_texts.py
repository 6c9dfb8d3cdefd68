"""Time on the longest drafts, and on ten times as much: python benchmarks/long_texts.py"""

import time
from collections.abc import Callable

from support_kit import Facts
from support_kit.text import grounding

grounding.MAX_REPLY_CHARACTERS = 10**6  # the limits on length would refuse the larger size
REFUND = Facts(action="refund_issued", order_id="7730", amount="49.00", total="98.00")
ARTICLE = Facts(action="kb_answer", article="Standard costs $5 and takes 3 days. Express costs $15 and takes 1 day.")


CASES: dict[str, tuple[Callable[[str], object], int, list[str]]] = {
    "draft, refund": (
        lambda text: grounding.check_reply(text, REFUND),
        3_900,
        ["refund $49 total ", "$1 back, ", "7730 ", "not refunded ", "one ", "*a", "[", "a", "1", "| a ", "\n- a"],
    ),
    "draft, article": (lambda text: grounding.check_reply(text, ARTICLE), 3_900, ["$5 express ", "costs $15. "]),
}


def seconds(read: Callable[[str], object], piece: str, size: int) -> float:
    text = piece * (size // len(piece)) + "."
    began = time.process_time()
    read(text)
    return time.process_time() - began


for name, (read, size, pieces) in CASES.items():
    read("Warm up")
    for piece in pieces:
        small, large = seconds(read, piece, size), seconds(read, piece, 10 * size)
        print(
            f"{name}, {piece!r}: {size:,} characters {small:.2f} s, {10 * size:,} characters {large:.2f} s", flush=True
        )
