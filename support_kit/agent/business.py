"""All that is particular to one company, and the mistakes in it that can be named before any ticket is handled."""

import copy
import inspect
import re
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import Formatter
from typing import Any, Self

from support_kit.agent.case import Case, Guard, Route
from support_kit.agent.guards import INJECTION, WANTS_HUMAN, security, wants_a_person
from support_kit.agent.labels import NO_LABELS, files_in, labelled_rows
from support_kit.agent.ledger import Ledger
from support_kit.agent.reading import separate_requests
from support_kit.agent.routes import ARTICLE_ANSWERS, answer_from_articles
from support_kit.agent.tools import Tool, write_tool
from support_kit.base import BadInput, describe, suggestion
from support_kit.decide import Candidate, Provider, Question
from support_kit.decide.thresholds import sides
from support_kit.files.articles import Article, load_articles, nearest
from support_kit.files.storage import PathLike, is_path
from support_kit.records import Facts, Handoff, Ticket, as_ticket
from support_kit.text.ngrams import spelling_similarity
from support_kit.text.orders import find_orders
from support_kit.text.replies import GENERAL, Templates, fields_of, in_language, phrases, template_reply
from support_kit.text.ticket_files import load_tickets


def anyone(world: Ledger, sender: str) -> str:
    return sender


@dataclass(kw_only=True, eq=False, repr=False)
class Business:
    name: str
    # What the models are asked
    intents: Mapping[str, str]  # {label: what the customer wants}
    questions: Sequence[Question] = ()  # asked of every ticket
    follow_ups: Sequence[Question] = ()  # asked by a route, with `case.decide`
    borrowed: Collection[str] = ("wants_human", "injection")  # answered by heads that the kit trains on its own rows
    rules: Provider | None = None  # asked before the small model
    targets: Mapping[str, float] = field(default_factory=dict)  # the accuracy to calibrate to, if not 95%
    floors: Mapping[str, float] = field(default_factory=dict)  # the lowest threshold that calibration may give
    stated: Mapping[str, float] = field(default_factory=dict)  # thresholds that are set by hand
    policy: str | Callable[[Case], str] = ""  # what the LLM is told in mode `tools`, besides the intents and tools
    # What they learn from: each is a file, or its rows; the first two may be lists of files
    training: Any = ()
    calibration: Any = ()
    test: PathLike | Iterable[Ticket | Mapping[str, Any]] = ()
    not_labels: Collection[str] = ()  # columns of those files that are no question's
    recipe: Any = None  # a subclass of `SmallModel`, if rows are not enough; see `cobalt.recipe`
    # What code does
    find_customer: Callable[[Any, str], object] = anyone  # from (world, sender) to the customer's id, or None
    find_orders: Callable[[str, str, str], Sequence[Candidate]] = find_orders  # (text, pattern, language)
    separate: Callable[[Case], dict[str, str]] = separate_requests  # {intent: words} for a message's requests
    guards: Sequence[Guard] = (security, wants_a_person)
    routes: Mapping[str, Route]
    tools: Mapping[str, Tool] = field(default_factory=dict)
    articles: Any = ()  # a folder of Markdown files, or `Article`s
    # What only a person at the `Desk` may do: {a proposed action, or a queue: function(world, handoff) -> Facts}
    approvals: Mapping[str, Callable[[Any, Handoff], Facts]] = field(default_factory=dict)
    records: Callable[[PathLike | None], Ledger] | None = None  # opens a ledger that holds more than hand-offs
    # What customers are told
    templates: Templates = field(default_factory=dict)
    template: Callable[[Facts], str] | None = None  # words every reply, in place of `reply`
    menu: Templates = field(default_factory=dict)  # each intent as a customer would say it, if not as in `intents`
    facts: Collection[str] = ()  # the names that your routes give to `case.resolve`, for templates to use
    stock_replies: Collection[str] | None = GENERAL
    currency: str = "USD"
    # How a write is judged
    asked_for: Mapping[str, Collection[str]] = field(default_factory=dict)  # {tool: the labels that ask for it}
    judge: Callable[..., Any] | None = None  # for undoable writes; see `cobalt.judge`

    files: list[PathLike] = field(init=False)  # that it was read from, so that no command writes over one

    def __post_init__(self) -> None:
        sources = (self.articles, self.test, self.calibration, self.training)
        self.files = [path for source in sources for path in files_in(source)]
        self.articles = tuple(load_articles(self.articles) if is_path(self.articles) else self.articles or ())
        self.test = self.test if is_path(self.test) else tuple(map(as_ticket, self.test))
        if fault := next(_faults(self), None):
            raise BadInput(f"{self.name}: {fault}")
        read = partial(labelled_rows, questions=self.all_questions, not_labels=self.not_labels, strict=True)
        self.training = tuple(read(self.training, where="The training rows"))
        self.calibration = tuple(read(self.calibration, where="The calibration rows"))

    @staticmethod
    def load(folder: PathLike) -> "Business":
        """Run the `business.py` in a folder, such as `support-kit new` writes, and give its `business`."""
        path = Path(folder, "business.py") if Path(folder).is_dir() else Path(folder)
        if not (path.is_file() and path.suffix == ".py"):
            raise BadInput(f"{folder}: no business.py is there. `support-kit new` writes one.")
        sys.path.append(str(path.resolve().parent))  # it may import the modules beside it
        try:
            business = runpy.run_path(str(path.absolute())).get("business")
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from error
        except Exception as error:
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path.absolute())]
            raise BadInput(f"{path}{f', line {lines[-1]}' if lines else ''}: {describe(error)}") from error
        if not isinstance(business, Business):
            raise BadInput(f"{path}: must set `business` to a Business.")
        business.files.append(path)
        return business

    def replacing(self, **changes: Any) -> Self:
        """A copy with some fields changed. It is not checked, so that an agent can be built one route at a time."""
        if unknown := sorted(changes.keys() - vars(self).keys()):
            raise BadInput(f"There is no stage or field {unknown[0]!r}. A business has: {', '.join(vars(self))}.")
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    @property
    def borrowed_questions(self) -> list[Question]:
        own = {question.name for question in (*self.questions, *self.follow_ups)}
        return [question for question in (WANTS_HUMAN, INJECTION) if question.name in set(self.borrowed) - own]

    @property
    def triage(self) -> tuple[Question, ...]:
        intent = Question(name="intent", kind="choice", prompt="What does the customer want?", options=self.intents)
        return (intent, *self.questions, *self.borrowed_questions)

    @property
    def all_questions(self) -> tuple[Question, ...]:
        about_articles = [ARTICLE_ANSWERS] if self.articles and ARTICLE_ANSWERS not in self.follow_ups else []
        return (*self.triage, *self.follow_ups, *about_articles)

    @property
    def all_tools(self) -> dict[str, Tool]:
        return {"create_ticket": create_ticket, "search_kb": self.search, **self.tools}

    def world(self, db: PathLike | None = None) -> Any:
        """The kit's records for this business: in memory, or in the file `db`."""
        return self.records(db) if self.records else Ledger(db, self.name, self.currency)

    def tickets(self) -> list[Ticket]:
        return list(load_tickets(self.test) if is_path(self.test) else map(as_ticket, self.test))

    def reply(self, facts: Facts, templates: Templates | None = None) -> str:
        return template_reply(facts, {**self.templates, **(templates or {})}, self.stock_replies)

    def in_words(self, intent: str, language: str) -> str:
        """An intent for a menu."""
        words = in_language(self.menu.get(intent) or self.intents.get(intent) or intent, language)
        return words[:1].upper() + words[1:]

    def search(
        self, world: Ledger, customer_id: str, query: str, language: str = "en", similarity: Any = None
    ) -> Article | None:
        """The help article most like the query, in the language en, es or de. It may still not answer it."""
        articles = [article.in_language(language) for article in self.articles or world.articles]
        return nearest(articles, query, similarity or spelling_similarity)

    def __repr__(self) -> str:
        return f"<Business {self.name!r}: {len(self.intents)} intents>"


def create_ticket(world: Ledger, customer_id: str, handoff: Handoff, about: str | None, once: str | None) -> Handoff:
    """The kit's own tool, behind `case.hand_off`."""
    return world.open_ticket(handoff, about, once)


def _faults(business: Business) -> Iterator[str]:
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


def _template_faults(action: str, text: str, business: Business) -> Iterator[str]:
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
            yield f"{fault.format(name)}.{suggestion(name, known)}"
