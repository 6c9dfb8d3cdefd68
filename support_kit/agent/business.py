"""All that is particular to one company. The agent does the rest."""

import copy
import runpy
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from support_kit.agent.case import Case, Guard, Route
from support_kit.agent.checks import check_business
from support_kit.agent.guards import INJECTION, WANTS_HUMAN, security, wants_a_person
from support_kit.agent.labels import files_in, labelled_rows
from support_kit.agent.ledger import Ledger
from support_kit.agent.reading import separate_requests
from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.agent.tools import Tool
from support_kit.base import BadInput, describe
from support_kit.decide import Candidate, Provider, Question
from support_kit.files.articles import Article, load_articles, nearest
from support_kit.files.database import ReadOnly
from support_kit.files.storage import PathLike, is_path
from support_kit.records.facts import Facts
from support_kit.records.tickets import Ticket, as_ticket
from support_kit.records.writes import Handoff
from support_kit.text.ngrams import spelling_similarity
from support_kit.text.orders import find_orders
from support_kit.text.replies import GENERAL, Templates, in_language, template_reply
from support_kit.text.ticket_files import load_tickets


def anyone(world: Ledger, sender: str) -> str:
    return sender


@dataclass(kw_only=True, eq=False, repr=False)
class Business:
    """Making one checks it, so a mistake is named before any ticket is handled."""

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
    recipe: Any = None  # for a model that needs more than rows; see `cobalt.recipe`
    # What code does
    find_customer: Callable[[Any, str], object] = anyone  # from (world, sender) to the customer's id, or None
    find_candidates: Callable[[str, str, str], Sequence[Candidate]] = find_orders  # (text, pattern, language)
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
        check_business(self)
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

    def world(self, db: PathLike | None = None, read_only: bool = False) -> Any:
        """The kit's records for this business: in memory, or in the file `db`. Read only, they are a copy of it."""
        db = ReadOnly(db) if db and read_only else db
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
