"""The rough inbox as chats, beside the best single threshold; and help answers: python benchmarks/rough_inbox.py"""

from support_kit import SupportStack, load_tickets
from support_kit.base import SCENARIOS
from support_kit.evaluate import Prices, WhatIf, as_conversations, evaluate
from support_kit.evaluate.what_if import STOPS, Slot
from support_kit.models.examples import QUESTIONS, rows_in
from support_kit.text.language import LANGUAGES

agent, chats = SupportStack().agent(), as_conversations(load_tickets(SCENARIOS / "rough_inbox.jsonl"))
thresholds, report = agent.engine.thresholds, evaluate(agent, chats)
print("Thresholds:", {name: round(thresholds.get(name, "model"), 2) for name in ("intent", "menu")})

firsts = [(each.turns[0].outcome, each.ticket.expected.intent) for each in report.scored]
read = [(outcome.decisions.get("intent"), truth) for outcome, truth in firsts]
accepted = [decision.value == truth for decision, truth in read if decision and decision.accepted]
menus = [truth in outcome.choices for outcome, truth in firsts if outcome.asked == "intent"]
print(f"Accepted intents that are right: {sum(accepted)} of {len(accepted)}")
print(f"Menus that hold the true intent: {sum(menus)} of {len(menus)}")

no_menu = thresholds.set("menu", "model", None)
lab = WhatIf(agent.with_thresholds(no_menu), chats)
costs = [Prices().of(counts) for counts in lab.along(Slot("intent", "model", "model"), no_menu)]
best = min(costs)
print(f"Cost: {report.cost():,.0f}. With no menu it is at best {best:,.0f}, at {STOPS[costs.index(best)]}.")

for language in LANGUAGES:
    rows = [row for row in rows_in(QUESTIONS) if (row["center"], row["language"]) == ("cobalt", language)]
    scored = evaluate(agent, [{"customer_id": "C-1002", "message": row["text"]} for row in rows]).scored
    sent = [(each.outcome.facts.article_id, row["answered_by"]) for each, row in zip(scored, rows, strict=True)]
    right, answerable = sum(found in wanted for found, wanted in sent), sum(bool(wanted) for _, wanted in sent)
    answers = sum(bool(found) for found, _ in sent)
    print(f"Help in {language}: {right} of {answerable} answerable questions get their article, of {answers} sent")
