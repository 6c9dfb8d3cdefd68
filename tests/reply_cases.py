"""The facts behind the replies in tests/data."""

import json
from pathlib import Path

from support_kit.records import Facts
from support_kit.text.grounding import check_reply

ARTICLE = {
    "en": "Standard shipping costs $5 and takes 3 to 5 business days. "
    "Express shipping costs $15 and takes 1 business day.",
    "es": "El envío estándar cuesta 5 $ y tarda de 3 a 5 días hábiles. "
    "El envío exprés cuesta 15 $ y tarda 1 día hábil.",
    "de": "Der Standardversand kostet 5 $ und dauert 3 bis 5 Werktage. "
    "Der Expressversand kostet 15 $ und dauert 1 Werktag.",
}
CASES = {
    "refund": {"action": "refund_issued", "order_id": "7730", "amount": "49.00", "total": "49.00", "card": "4274"},
    "triple": {"action": "refund_issued", "order_id": "9088", "amount": "55.00", "total": "27.50", "card": "4822"},
    "approval": {"action": "refund_needs_approval", "order_id": "6215", "amount": "429.00", "handoff_id": "HO-1001"},
    "no_duplicate": {"action": "no_duplicate_found", "order_id": "4409", "total": "156.00"},
    "shipped": {
        "action": "order_status",
        "order_id": "7731",
        "status": "shipped",
        "carrier": "UPS",
        "tracking": "1Z84C5520917",
        "eta": "2026-11-24",
    },
    "cancelled": {"action": "subscription_cancelled", "plan": "Cobalt Plus", "ends_at": "2026-11-28"},
    "returns": {"action": "escalate_returns", "handoff_id": "HO-1001"},
    "article": {"action": "kb_answer"},
}


def facts_of(case, language="en"):
    article = ARTICLE[language] if case == "article" else None
    return Facts(language=language, today="2026-11-20", article=article, **CASES[case])


def is_grounded(reply, facts):
    return all(claim.backed for claim in check_reply(reply, facts))


def replies(name):
    return [json.loads(line) for line in (Path(__file__).parent / "data" / name).read_bytes().splitlines()]
