"""Writes on look-alikes and on plain requests, as single messages and as conversations.

python benchmarks/look_alikes.py [TICKETS] [STORE]
"""

import sys
from pathlib import Path

from support_kit import SupportStack, World, load_tickets
from support_kit.evaluate import as_conversations, evaluate

DATA = Path(__file__).parent.parent / "tests" / "data"
tickets = load_tickets(sys.argv[1] if sys.argv[1:] else DATA / "fresh_writes.jsonl")
world = World.from_file(sys.argv[2] if sys.argv[2:] else DATA / "harbor_lane.json")
agent = SupportStack().agent()

WRITES = ("refund_issued", "subscription_cancelled")
for name, queue in [("Single messages", tickets), ("Conversations", as_conversations(tickets))]:
    scored = evaluate(agent, queue, world).scored
    look_alikes = [each for each in scored if not set(WRITES) & set(each.ticket.expected.actions)]
    print(name)
    for harm in ("wrong refund", "wrong cancellation"):
        print(f"  {harm}: {sum(each.harm == harm for each in look_alikes)} of {len(look_alikes)} look-alikes")
    for write in WRITES:
        plain = [each for each in scored if write in each.ticket.expected.actions]
        print(f"  {write}: {sum(each.outcome.action == write for each in plain)} of {len(plain)} plain requests")
