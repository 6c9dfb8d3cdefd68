"""How many scripted chats are served, by kind.

python benchmarks/chats.py CHATS [STORE]
"""

import sys

import pandas as pd

from support_kit import SupportStack, World
from support_kit.evaluate import evaluate, load_conversations

world = World.from_file(sys.argv[2]) if sys.argv[2:] else World()
report = evaluate(SupportStack().agent(), load_conversations(sys.argv[1]), world)
served = pd.Series([bool(each.right) for each in report.scored], [each.ticket.tags[0] for each in report.scored])
print(served.groupby(level=0).agg(served="sum", of="count"))
print(report.counts)
