"""The share of right tickets, with and without "a label ask_order_id is met by finding the right order"."""

from support_kit import SupportStack, load_scenarios, load_tickets
from support_kit.base import SCENARIOS
from support_kit.evaluate import evaluate

agent = SupportStack().agent()
rough = load_tickets(SCENARIOS / "rough_inbox.jsonl")
for name, tickets in {"development": load_scenarios(), "rough": rough, "sealed": load_scenarios(sealed=True)}.items():
    scored = evaluate(agent, tickets).scored
    labelled = [each for each in scored if "ask_order_id" in each.ticket.expected.actions]
    unasked = [each for each in labelled if each.outcome.facts.order_id and each.action != "ask_order_id"]
    right, found = (sum(bool(each.right) for each in rows) for rows in (scored, unasked))
    print(f"{name}: {right} of {len(scored)} right, or {right - found} if only the question counts.", end=" ")
    print(f"{len(labelled)} have the label; {len(unasked)} named an order unasked, and {found} of those count.")
