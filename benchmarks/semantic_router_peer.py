"""The peer's side of `support-kit bench speed --peer PYTHON benchmarks/semantic_router_peer.py`.

PYTHON is an environment with semantic-router 1.x, transformers and torch. Texts come on standard input as a JSON list,
and the mean milliseconds for one query are printed. The router gets 50 of the kit's training messages for each intent.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

from semantic_router import IndexedRouter, Route
from semantic_router.encoders import HuggingFaceEncoder

examples = defaultdict(list)
for line in (Path(__file__).parents[1] / "scenarios/training/american.jsonl").read_bytes().splitlines():
    row = json.loads(line)
    examples[row["intent"]].append(row["text"])

encoder = HuggingFaceEncoder(name="sentence-transformers/all-MiniLM-L6-v2", device="cpu")
routes = [Route(name=intent, utterances=texts[:50]) for intent, texts in examples.items()]
router = IndexedRouter(encoder=encoder, routes=routes)
texts = json.load(sys.stdin)
for text in texts[:10]:
    router(text)
began = time.perf_counter()
for text in texts:
    router(text)
print(1000 * (time.perf_counter() - began) / len(texts))
