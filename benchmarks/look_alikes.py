"""Writes on look-alikes and on plain requests, with a customer who answers truthfully.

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
for name, queue in [("As mails", tickets), ("As chats", as_conversations(tickets))]:
    scored = evaluate(agent, queue, world).scored
    look_alikes = [each for each in scored if not set(WRITES) & set(each.ticket.expected.actions)]
    harmed = [each.ticket.id for each in look_alikes if each.harm]
    offered = sum(any(turn.outcome.offer for turn in each.turns) for each in look_alikes)
    print(f"{name}\n  {len(look_alikes)} look-alikes: {len(harmed)} writes {harmed}, {offered} offers declined")
    for write in WRITES:
        plain = [each for each in scored if write in each.ticket.expected.actions]
        done = [each for each in plain if each.outcome.action == write and each.handled]
        at_once = sum(len(each.turns) == 1 for each in done)
        print(f"  {len(plain)} plain requests for {write}: {len(done)} done with no person, {at_once} of them at once")
