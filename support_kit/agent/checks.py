"""The mistakes that are named when a business is loaded, before any ticket is handled."""

import inspect
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from string import Formatter
from typing import TYPE_CHECKING

from support_kit.agent.guards import security, wants_a_person
from support_kit.agent.labels import NO_LABELS
from support_kit.agent.routes import answer_from_articles
from support_kit.agent.tools import write_tool
from support_kit.base import BadInput, suggestion
from support_kit.decide import Question
from support_kit.decide.thresholds import sides
from support_kit.records.facts import Facts
from support_kit.text.replies import fields_of, phrases

if TYPE_CHECKING:
    from support_kit.agent.business import Business


def check_business(business: "Business") -> None:
    if fault := next(_faults(business), None):
        raise BadInput(f"{business.name}: {fault}")


def _faults(business: "Business") -> Iterator[str]:
    questions = business.all_questions
    names = [question.name for question in questions]
    yield from (f"the kit has a question called {name!r}. Rename yours." for name in ("turn", "menu") if name in names)
    names += ["turn", "menu", "unmistakable"]  # asked from outside the cascade
    for intent in business.intents:
        if intent not in business.routes:
            yield f"the intent {intent!r} has no route. Give it one, such as to_queue({intent!r})."
    yield from _unknown(business.routes, business.intents, "there is a route for {!r}, which is no intent")
    yield from _unknown(business.menu, business.intents, "the menu has words for {!r}, which is no intent")
    yield from (f"two questions are called {name!r}." for name, count in Counter(names).items() if count > 1)
    yield from (fault for question in questions for fault in _question_faults(question, business))
    yield from _unknown(business.borrowed, ("wants_human", "injection"), "{!r} cannot be borrowed")
    yield from _unknown([*business.targets, *business.stated], names, "{!r} has a target, but is no question")
    keys = [*names, *(key for question in questions for key in sides(question))]
    yield from _unknown(business.floors, keys, "{!r} has a floor, but is no question")
    for name, share in {**business.floors, **business.stated, **business.targets}.items():
        if not 0 <= share <= 1 or (share in (0, 1) and name in business.targets):
            yield f"the target, floor or threshold of {name} is {share}. It must lie between 0 and 1."
    yield from _unknown(business.asked_for, business.tools, "asked_for names {!r}, which is no tool")
    for labels in business.asked_for.values():
        named = [labels] if isinstance(labels, str) else labels
        fault = "asked_for names {!r}, which is no intent and no action with a template"
        yield from _unknown(named, [*business.intents, *business.templates, *phrases()["en"]["actions"]], fault)
    for action, template in business.templates.items():
        for text in [template] if isinstance(template, str) else template.values():
            yield from _template_faults(action, text, business)
    if "create_ticket" in business.tools:
        yield "create_ticket is the kit's own tool for hand-offs. Give yours another name, and mark it with @writes."
    if answer_from_articles in business.routes.values() and not (
        business.articles or business.records or "search_kb" in business.tools
    ):
        yield "a route answers from help articles, but there are none. Name their folder: articles=..."
    can_write = any(map(write_tool, business.tools.values()))
    if can_write and set(business.guards) <= {security, wants_a_person} and "injection" not in names:
        yield "no write would ever be allowed, because nothing answers `injection`. Borrow it, or write a guard."


def _template_faults(action: str, text: str, business: "Business") -> Iterator[str]:
    try:
        used = sorted(fields_of(text))
    except ValueError as error:
        yield f"the template for {action} cannot be read ({error})."
    if any(spec or (name and not name.isidentifier()) for _, name, spec, _ in Formatter().parse(text)):
        yield f"the template for {action} formats a field. A field is a bare name: format it in the route."
    known = [*business.facts, *Facts.model_fields]
    if tool := business.tools.get(action.removeprefix("confirm_")):  # its offer may show its arguments and its result
        known += ["result", *inspect.signature(tool).parameters]
    fault = f"the template for {action} uses the field {{!r}}, which is not among the business's `facts`"
    yield from _unknown(used, known, fault)


def _question_faults(question: Question, business: "Business") -> Iterator[str]:
    if not re.fullmatch(r"\w+", question.name) or question.name in NO_LABELS:
        yield f"{question.name!r} cannot name a question. Use letters, digits and _. Taken: {', '.join(NO_LABELS)}."
    if question.kind in ("choice", "score") and len(question.options) < 2:
        yield f"{question.name} needs two options or more."
    if question.kind == "extract" and not (question.pattern or business.recipe):
        yield f"{question.name} needs a pattern that finds its candidates, such as pattern=r'B-\\d{{4}}'."
    try:
        re.compile(question.pattern)
    except re.error as error:
        yield f"the pattern of {question.name} is not a regular expression ({error})."


def _unknown(names: Iterable[str], known: Collection[str], fault: str) -> Iterator[str]:
    for name in names:
        if name not in known:
            yield f"{fault.format(name)}.{suggestion(name, known)}"
