"""Template replies. They are dull, and they are true, because they hold nothing but the facts."""

import json
import re
from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from string import Formatter
from typing import Any

from support_kit.base import SCENARIOS, log
from support_kit.files.values import SYMBOLS
from support_kit.records import Facts

Templates = Mapping[str, str | Mapping[str, str]]  # for each action, one text or {language: text}

# The kit's replies that mention no store, order or refund.
GENERAL = (
    *("ask_login", "kb_answer", "escalate_human", "escalate_security", "escalate_triage", "escalate_support"),
    *("declined", "small_talk", "request_rejected", "request_closed"),
)


@cache
def phrases() -> dict[str, Any]:
    found: dict[str, Any] = json.loads((SCENARIOS / "replies.json").read_bytes())
    return found


def template_reply(facts: Facts, templates: Templates | None = None, stock: Collection[str] | None = None) -> str:
    """The action's sentences, less those whose facts are unknown, and then the choices if there are any.

    `templates` adds replies for your own actions. `stock` names the kit's replies that may be used; by default, all.
    """
    if facts.form == "verbatim":  # in mode `tools`, a reply that has no template and has passed the check
        return facts.wording
    values = {name: spelled(value, facts) for name, value in facts if value is not None} | facts.extra
    name = f"confirm_{facts.proposed}" if facts.action == "ask_confirmation" else facts.action
    reply = None if facts.unfinished or facts.form else _own_reply(name, facts, templates or {}, values)
    reply = reply or _stock_reply(name, facts, stock, values)
    if facts.proposed:
        return reply
    return "\n".join([reply, *(f"{number}. {words}" for number, words in enumerate(facts.choices.values(), start=1))])


def _own_reply(name: str, facts: Facts, templates: Templates, values: dict[str, str]) -> str | None:
    if name not in templates:
        return None
    text = in_language(templates[name], facts.language)
    if lacking := fields_of(text) - values.keys():
        log.warning("The template for %s needs %s, which the route did not give.", name, ", ".join(sorted(lacking)))
        return None
    return text.format_map(values)


def _stock_reply(name: str, facts: Facts, stock: Collection[str] | None, values: dict[str, str]) -> str:
    words = phrases()[facts.language]
    if facts.status:
        values["status"] = words["statuses"].get(facts.status, facts.status.replace("_", " "))
    values["asked"] = str(facts.asked).replace("_", " ")
    stocked = words["actions"].get(name) if stock is None or name in stock else None
    sentences = words["turns"].get("unfinished" if facts.unfinished else f"{name}.{facts.form}") or stocked
    sentences = sentences or words["turns"].get(facts.action) or words["turns"].get(_kind_of(facts))
    if not sentences:
        if stock is not None and not facts.handoff_id:
            log.warning("There is no template for %s, so the customer is told only that the message has arrived.", name)
        sentences = words["other_action"]
    if facts.handoff_id:
        sentences = [*sentences, words["follow_up"].get(facts.queue, words["follow_up"]["support"])]
    elif facts.action.startswith("escalate_") or facts.action.endswith("needs_approval"):
        sentences = [*sentences, words["no_follow_up"]]
    return " ".join(filter(None, (_fullest(sentence, values) for sentence in sentences)))


def _kind_of(facts: Facts) -> str:
    """For an action that has no words of its own."""
    if facts.asked:
        return "ask_choice" if facts.choices else "ask_detail"
    return "write_done" if facts.does else ""


def _fullest(sentence: str | list[str], values: dict[str, str]) -> str | None:
    """A list holds one sentence in several forms, the fullest first."""
    forms = [sentence] if isinstance(sentence, str) else sentence
    return next((form.format_map(values) for form in forms if fields_of(form) <= values.keys()), None)


def in_language(text: str | Mapping[str, str], language: str) -> str:
    """The first language serves for those that are missing."""
    return text if isinstance(text, str) else text.get(language) or next(iter(text.values()))


@cache
def fields_of(sentence: str) -> frozenset[str]:
    return frozenset(re.split(r"[.[]", name)[0] for _, name, _, _ in Formatter().parse(sentence) if name is not None)


def spelled(value: object, facts: Facts) -> str:
    """Money and dates as the reply's language writes them."""
    words = phrases()[facts.language]
    if isinstance(value, Decimal):
        symbol = SYMBOLS.get(facts.currency)
        if facts.language == "en":
            return f"{symbol}{value:.2f}" if symbol else f"{value:.2f} {facts.currency}"
        return f"{value:.2f}".replace(".", ",") + f" {symbol or facts.currency}"
    if isinstance(value, date):
        return str(words["date"].format(day=value.day, month=words["months"][value.month - 1], year=value.year))
    return str(value)
