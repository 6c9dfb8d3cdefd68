"""Lesson 12: counting failures, finding the change that caused them, and allowing for a judge's mistakes."""

import re
from dataclasses import replace

from support_kit import load_scenarios
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import cheaper, compare
from support_kit.course.lessons import agent_after, course_tickets, rough_inbox
from support_kit.decide import rule_provider
from support_kit.evaluate import evaluate

RULES = {  # a pattern, and the intent that it gives
    "(charged|billed) twice": "refund_duplicate_charge",
    "refund|money back": "refund_other",
    "broken|cracked|chipped": "refund_other",
    "order": "order_status",
    "tracking": "order_status",
    "crash": "technical_issue",
    "paid|card ending": "refund_duplicate_charge",
    "gift card": "product_question",
}


def first_rule(text, patterns):
    return next((pattern for pattern in patterns if re.search(pattern, text, re.IGNORECASE)), None)


def agent_with(patterns):
    agent = agent_after(7)
    rules = rule_provider({"intent": lambda text: RULES.get(first_rule(text, patterns))}, "new rules")
    return agent.replacing(engine=replace(agent.engine, providers=[rules, *agent.engine.providers]))


def on_tickets(rules_to_drop):
    """The rules are chosen on other tickets than those that are scored."""
    scored = course_tickets()
    others = [each for each in [*load_scenarios(), *rough_inbox()] if each not in scored]
    fired = [each for each in others if first_rule(each.text, RULES)]
    old, new = (evaluate(agent_with(patterns), fired).scored for patterns in ([], RULES))
    rows = [(first_rule(one.ticket.text, RULES), one.right, other.right) for one, other in zip(old, new, strict=True)]
    dropped = rules_to_drop(rows)
    yours = agent_with([pattern for pattern in RULES if pattern not in dropped])
    met, figures = compare(agent_with(RULES), yours, scored, "a lower cost", cheaper)
    return met, {"You drop": "\n".join(f"{pattern} → {RULES[pattern]}" for pattern in dropped), **figures}


NOTES = ["late", "rude", "rude", "wrong order", "rude", "wrong order"]
FIRST = [
    Trial((NOTES, 0.4), ["rude"], (["late", "rude"], "Begin with the most common."), ([], "Take at least one kind.")),
    Trial((NOTES, 0.8), ["rude", "wrong order"], (["rude"], "Keep the kind that takes the count past the share.")),
    Trial((NOTES, 0.5), ["rude"], (["rude", "wrong order"], "Reaching the share exactly is enough.")),
    Trial(([], 0.5), [], *[(slip, "With no failures, the list is empty.") for slip in (None, ZeroDivisionError)]),
]
BROKE, FIXED, WRONG, RIGHT = (True, False), (False, True), (False, False), (True, True)
DROP = [
    Trial(([("a", *BROKE)],), ["a"]),
    Trial(([("a", *FIXED)],), []),
    Trial(([("a", *BROKE), ("a", *FIXED), ("a", *FIXED)],), [], (["a"], "Subtract the tickets that the rule fixed.")),
    Trial(([("a", *BROKE), ("a", *FIXED)],), [], (["a"], "A rule that fixes as many as it breaks may stay.")),
    Trial(([("a", *WRONG)],), [], (["a"], "This ticket was wrong before the rule came, so the rule did not break it.")),
    Trial(([("a", *BROKE), ("a", *RIGHT)],), ["a"], ([], "A ticket that was right already is not a fix.")),
    Trial(([("a", *BROKE), ("b", *FIXED)],), ["a"], ([], "Count for each rule by itself.")),
    Trial(([("b", *BROKE), ("a", *BROKE)],), ["a", "b"], (["b", "a"], "Sort the list.")),
]
PERFECT = [(True, True), (False, False)]
KIND = [(True, True)] * 2 + [(False, True), (False, False)]
HARSH = [(True, True)] * 3 + [(True, False), (False, False)]
RATES = [
    Trial((PERFECT, 0.7), 0.7),
    Trial((KIND, 0.8), 0.6, (0.8, "This judge passes half of the bad replies. Allow for that.")),
    Trial((HARSH, 0.6), 0.8, (0.6, "This judge fails a quarter of the good replies. Allow for that.")),
    Trial((HARSH, 0.9), 1.0, (1.2, "A share cannot be above 1.")),
    Trial((KIND, 0.4), 0.0, (-0.2, "A share cannot be below 0.")),
    Trial(([(True, True), (False, True)], 0.9), None, (ZeroDivisionError, "This judge passes everything.")),
]

EXERCISES = (
    Exercise("fix_first", FIRST),
    Exercise("rules_to_drop", DROP, goal=on_tickets),
    Exercise("true_share", RATES),
)
