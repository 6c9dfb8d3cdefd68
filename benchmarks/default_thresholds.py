"""The default thresholds on the rough inbox, and help answers by language: python benchmarks/default_thresholds.py"""

from collections import Counter

from support_kit import SupportStack, World, load_tickets
from support_kit.base import SCENARIOS
from support_kit.decide.questions import shortlist
from support_kit.models.bundled import QUESTIONS, rows_in
from support_kit.text.language import LANGUAGES
from support_kit.text.messages import own_words


def main() -> None:
    agent = SupportStack().agent()
    thresholds, counts = agent.engine.thresholds, Counter[str]()
    for ticket in load_tickets(SCENARIOS / "rough_inbox.jsonl"):
        if truth := ticket.expected.intent:
            decision = agent.engine.decide(own_words(ticket), agent.questions[:1])["intent"]
            menu, chance = shortlist(decision.ranked)
            shown = not decision.accepted and chance >= thresholds.get("menu", "model")
            counts.update(labelled=1, accepted=decision.accepted, right=decision.accepted and decision.value == truth)
            counts.update(menus=shown, on_the_menu=shown and truth in menu)
    print("Thresholds:", {name: round(thresholds.get(name, "model"), 3) for name in ("intent", "menu")})
    print("Rough inbox:", {name: int(count) for name, count in counts.items()})

    for language in LANGUAGES:
        rows = [row for row in rows_in(QUESTIONS) if (row["center"], row["language"]) == ("cobalt", language)]
        outcomes = [agent.handle({"customer_id": "C-1002", "message": row["text"]}, World())[0] for row in rows]
        sent = [(each.facts.article_id, row) for each, row in zip(outcomes, rows, strict=True) if each.facts.article_id]
        right, answerable = (
            sum(found in row["answered_by"] for found, row in sent),
            sum(bool(r["answered_by"]) for r in rows),
        )
        print(
            f"Help in {language}: {right} of {answerable} answerable questions get their article, of {len(sent)} sent"
        )


if __name__ == "__main__":
    main()
