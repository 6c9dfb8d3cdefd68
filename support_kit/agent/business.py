"""All that is particular to one company. The agent does the rest."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from support_kit.agent.case import Guard, Route
from support_kit.agent.guards import INJECTION, WANTS_HUMAN, security, wants_a_person
from support_kit.agent.ledger import Handoff, Ledger
from support_kit.agent.routes import ARTICLE_ANSWERS
from support_kit.agent.tools import Tool
from support_kit.base import default
from support_kit.decide import Provider, Question
from support_kit.files.articles import load_articles, nearest
from support_kit.files.storage import PathLike, is_path
from support_kit.records.facts import Facts
from support_kit.records.tickets import Ticket, as_ticket

Templates = Mapping[str, str | Mapping[str, str]]  # for each action, one text or {language: text}

# The kit's replies that mention no store, order or refund.
GENERAL = (
    *("ask_login", "kb_answer", "escalate_human", "escalate_security", "escalate_triage"),
    *("ask_confirmation", "declined", "small_talk", "request_rejected", "request_closed"),
)


def anyone(world: Ledger, sender: str) -> str:
    return sender


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
    # What they learn from: each is a file, or its rows
    training: Any = ()
    calibration: Any = ()
    test: PathLike | Iterable[Ticket | Mapping[str, Any]] = ()
    not_labels: Collection[str] = ()  # columns of those files that are no question's
    recipe: Any = None  # a `models.recipe.Recipe`, for a model that needs more than rows
    # What code does
    find_customer: Callable[[Any, str], object] = anyone  # from (world, sender) to the customer's id, or None
    guards: Sequence[Guard] = (security, wants_a_person)
    routes: Mapping[str, Route]
    tools: Mapping[str, Tool] = field(default_factory=dict)
    articles: Any = ()  # a folder of Markdown files, or `Article`s
    # What only a person at the `Desk` may do: {a proposed action, or a queue: function(world, handoff) -> Facts}
    approvals: Mapping[str, Callable[[Any, Handoff], Facts]] = field(default_factory=dict)
    records: Callable[[PathLike | None], Ledger] | None = None  # opens a ledger that holds more than hand-offs
    # What customers are told
    templates: Templates = field(default_factory=dict)
    facts: Collection[str] = ()  # the names that your routes give to `case.resolve`, for templates to use
    stock_replies: Collection[str] | None = GENERAL
    currency: str = "USD"
    repeats: Mapping[str, str] = field(default_factory=dict)  # what a write's action is called when a file is rerun
    # How a write is judged
    asked_for: Mapping[str, Collection[str]] = field(default_factory=dict)  # {tool: the labels that ask for it}
    judge: Callable[[Any], Callable[..., tuple[str, bool]]] | None = None  # for undoable writes; see `cobalt.judge`

    def __post_init__(self) -> None:
        load = partial(object.__setattr__, self)
        load("articles", tuple(load_articles(self.articles) if is_path(self.articles) else self.articles or ()))
        load("test", self.test if is_path(self.test) else tuple(map(as_ticket, self.test)))
        default("check_business")(self)
        for split in ("training", "calibration"):
            load(split, tuple(default("rows_for")(self, getattr(self, split), f"The {split} rows")))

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

    def stages(self) -> dict[str, Any]:
        """This business's part of a `SupportAgent`."""
        tools = {"create_ticket": Ledger.create_ticket, "search_kb": self.search, **self.tools}
        stages = {"questions": self.triage, "guards": self.guards, "routes": dict(self.routes)}
        return {**stages, "tools": tools, "template": self.reply}

    def world(self, db: PathLike | None = None) -> Any:
        """The records that the kit keeps for this business: in memory, or in the file `db`."""
        return self.records(db) if self.records else Ledger(db, self.name, self.currency)

    def tickets(self) -> list[Ticket]:
        return list(default("load_tickets")(self.test) if is_path(self.test) else map(as_ticket, self.test))

    def reply(self, facts: Facts, templates: Templates | None = None) -> str:
        return str(default("template_reply")(facts, {**self.templates, **(templates or {})}, self.stock_replies))

    def search(self, world: Ledger, customer_id: str, query: str, language: str = "en", similarity: Any = None) -> Any:
        articles = [article.in_language(language) for article in self.articles]
        return nearest(articles, query, similarity or default("spelling_similarity"))

    def __repr__(self) -> str:
        return f"<Business {self.name!r}: {len(self.intents)} intents>"
