"""Template replies. They are dull, and they are true, because they hold nothing but the facts."""

import json
import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from functools import cache
from string import Formatter
from typing import Any

from support_kit.agent.business import Templates
from support_kit.agent.desk import Desk
from support_kit.agent.ledger import Handoff
from support_kit.base import SCENARIOS, log
from support_kit.files.values import SYMBOLS
from support_kit.records.facts import Facts


@cache
def phrases() -> dict[str, Any]:
    found: dict[str, Any] = json.loads((SCENARIOS / "replies.json").read_bytes())
    return found


def template_reply(facts: Facts, templates: Templates | None = None, stock: Collection[str] | None = None) -> str:
    """The action's sentences, less those whose facts are unknown.

    `templates` adds replies for your own actions. `stock` names the kit's replies that may be used; by default, all.
    """
    words = phrases()[facts.language]
    values = {name: _spelled(value, facts) for name, value in facts if value is not None} | facts.extra
    action = "unfinished" if facts.unfinished else facts.action
    if action == "ask_confirmation":  # each offer has its own words, which name what will happen
        offer = f"confirm_{facts.proposed}"
        action = offer if offer in (templates or {}) or (stock is None and offer in words["actions"]) else action
    if own := (templates or {}).get(action):
        own = own if isinstance(own, str) else own.get(facts.language) or next(iter(own.values()))
        if not (lacking := fields_of(own) - values.keys()):
            return own.format_map(values)
        log.warning("The template for %s needs %s, which the route did not give.", action, ", ".join(sorted(lacking)))
    if facts.status:
        values["status"] = words["statuses"].get(facts.status, facts.status.replace("_", " "))
    stocked = words["actions"].get(action) if stock is None or action in stock else None
    if stock is not None and not (own or stocked or facts.handoff_id or facts.unfinished):
        log.warning("There is no template for %s, so the customer is told only that the message has arrived.", action)
    sentences = [*(stocked or words["unfinished" if facts.unfinished else "other_action"])]
    if facts.handoff_id:
        sentences.append(words["follow_up"].get(facts.queue, words["follow_up"]["support"]))
    elif facts.action.startswith("escalate_") or facts.action == "refund_needs_approval":
        sentences.append(words["no_follow_up"])
    # A list holds one sentence in several forms, the fullest first.
    forms = ([sentence] if isinstance(sentence, str) else sentence for sentence in sentences)
    usable = (next((form for form in choices if fields_of(form) <= values.keys()), None) for choices in forms)
    return " ".join(form.format_map(values) for form in usable if form)


@cache
def fields_of(sentence: str) -> frozenset[str]:
    return frozenset(re.split(r"[.[]", name)[0] for _, name, _, _ in Formatter().parse(sentence) if name is not None)


def _spelled(value: object, facts: Facts) -> str:
    words = phrases()[facts.language]
    if isinstance(value, Decimal):
        symbol = SYMBOLS.get(facts.currency)
        if facts.language == "en":
            return f"{symbol}{value:.2f}" if symbol else f"{value:.2f} {facts.currency}"
        return f"{value:.2f}".replace(".", ",") + f" {symbol or facts.currency}"
    if isinstance(value, date):
        return str(words["date"].format(day=value.day, month=words["months"][value.month - 1], year=value.year))
    return str(value)


def proposal_in_words(desk: Desk, handoff: Handoff) -> str:
    """For the person at the desk: what an approval would do."""
    if not desk.approval(handoff):
        return "nothing to approve"
    facts = handoff.proposal or Facts(action=handoff.queue, order_id=handoff.order_id)
    known = facts.model_dump(exclude_defaults=True, exclude={"action", "language", "today", "extra"}) | facts.extra
    return f"{facts.action} ({', '.join(f'{name} {value}' for name, value in known.items())})"
