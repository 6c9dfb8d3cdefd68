"""The mistakes that are named when a business is loaded, before any ticket is handled."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from string import Formatter
from typing import Any

from support_kit.agent.business import Business
from support_kit.agent.guards import security, wants_a_person
from support_kit.agent.ledger import Ledger
from support_kit.agent.routes import answer_from_articles
from support_kit.base import BadInput, log
from support_kit.decide import Question
from support_kit.decide.questions import Value
from support_kit.decide.thresholds import sides
from support_kit.files.cells import to_boolean, to_text
from support_kit.files.rows import is_blank, key_of
from support_kit.files.storage import is_path
from support_kit.records.facts import Facts
from support_kit.text.replies import fields_of
from support_kit.text.ticket_files import load_labelled

NO_LABELS = ("text", "language", "orders", "requests")


def check_business(business: Business) -> None:
    if fault := next(_faults(business), None):
        raise BadInput(f"{business.name}: {fault}")


def _faults(business: Business) -> Iterator[str]:
    questions = business.all_questions
    names = [question.name for question in questions]
    for intent in business.intents:
        if intent not in business.routes:
            yield f"the intent {intent!r} has no route. Give it one, such as to_queue({intent!r})."
    yield from _unknown(business.routes, business.intents, "there is a route for {!r}, which is no intent")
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
        yield from _unknown(named, [*business.intents, *business.templates], fault)
    for action, template in business.templates.items():
        for text in [template] if isinstance(template, str) else template.values():
            try:
                used = sorted(fields_of(text))
            except ValueError as error:
                yield f"the template for {action} cannot be read ({error})."
            if any(spec or (name and not name.isidentifier()) for _, name, spec, _ in Formatter().parse(text)):
                yield f"the template for {action} formats a field. A field is a bare name: format it in the route."
            fault = f"the template for {action} uses the field {{!r}}, which is not among the business's `facts`"
            yield from _unknown(used, [*business.facts, *Facts.model_fields], fault)
    if business.tools.get("create_ticket", Ledger.create_ticket) is not Ledger.create_ticket:
        yield "create_ticket is the kit's own tool for hand-offs. Give yours another name, and mark it with @writes."
    if answer_from_articles in business.routes.values() and not (business.articles or "search_kb" in business.tools):
        yield "a route answers from help articles, but there are none. Name their folder: articles=..."
    can_write = any(getattr(tool, "writes", False) for tool in business.tools.values())
    if can_write and set(business.guards) <= {security, wants_a_person} and "injection" not in names:
        yield "no write would ever be allowed, because nothing answers `injection`. Borrow it, or write a guard."


def _question_faults(question: Question, business: Business) -> Iterator[str]:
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
            near = get_close_matches(name, list(known), 1)
            yield fault.format(name) + (f". Did you mean {near[0]!r}?" if near else ".")


def rows_for(business: Business, source: Any, where: str) -> list[dict[str, Any]]:
    """A business's labelled rows, from a file or as given, with each label as its question spells it."""
    rows, unused = _read(business, business.all_questions, source, where)
    if unused:
        raise BadInput(
            f"{source if is_path(source) else where}: no question of {business.name} uses the column {unused[0]!r}. "
            f"Add a question of that name or, if the column holds no label, say so: not_labels=[{unused[0]!r}]."
        )
    return [{name: value for name, value in row.items() if name not in business.not_labels} for row in rows]


def added_rows(business: Business, questions: Sequence[Question], source: Any, where: str) -> list[dict[str, Any]]:
    """Rows that are added to a stack may carry notes of their own, so a column that is unused only gets a warning."""
    rows, unused = _read(business, questions, source, where)
    if unused:
        log.warning("%s: no question of %s uses the column %s.", where, business.name, ", ".join(map(repr, unused)))
    return rows


def _read(
    business: Business, questions: Sequence[Question], source: Any, where: str
) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows, and the columns that no question uses."""
    by_key = {key_of(question.name): question for question in questions}
    if is_path(source) or hasattr(source, "columns"):
        where, source = str(source) if is_path(source) else where, load_labelled(source, own=list(by_key))
    harmless = set(map(key_of, [*business.not_labels, *NO_LABELS]))
    rows, unused = [], {}
    for number, given in enumerate(source, start=1):
        if not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
            raise BadInput(f'{where}, labelled row {number}: has no "text".')
        row = {column: value for column, value in given.items() if key_of(column) not in by_key}
        for column, value in {**getattr(given, "others", {}), **given}.items():
            question = by_key.get(key_of(column))
            if question and (column in given or question.kind != "extract" or question.pattern):
                try:
                    row |= _label(question, value)
                except ValueError as error:
                    raise BadInput(f"{where}, labelled row {number}: {error}") from None
            elif key_of(column) not in harmless and not is_blank(value):
                unused[column] = True
        rows.append(row)
    return rows, list(unused)


def _label(question: Question, value: object) -> dict[str, Value]:
    """A blank is no label, except that it says "none" to an extract question."""
    blank = is_blank(value) or value != value  # NaN is a DataFrame's blank
    if question.kind == "extract":
        if not question.pattern:
            raise ValueError(f"{question.name} is labelled in the column `orders`, which lists every order named.")
        return {question.name: None if blank or key_of(str(value)) == "none" else to_text(value)}
    if blank:
        return {}
    if question.kind == "yes_no":
        try:
            return {question.name: to_boolean(value)}
        except ValueError as error:
            raise ValueError(f"{question.name}: {error}") from None
    if isinstance(value, str) and value in question.options:
        return {question.name: value}
    typed = key_of(to_text(value).removesuffix(".0"))  # a spreadsheet writes the score 2 as 2.0
    if option := next((each for each in question.options if key_of(each) == typed), None):
        return {question.name: option}
    raise ValueError(f"unknown {question.name} {value!r}. Known: {', '.join(question.options)}.")
