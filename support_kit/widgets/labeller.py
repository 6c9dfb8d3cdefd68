"""The labeller: answer the agent's questions about your own tickets, one click each."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from time import monotonic
from typing import Any, Literal, NamedTuple

import ipywidgets as ui

from support_kit import BadInput, Question, Ticket
from support_kit.agent.agent import Agent
from support_kit.decide.questions import Value
from support_kit.display import draw, said
from support_kit.files.label_file import LabelFile
from support_kit.files.storage import PathLike
from support_kit.text.language import nearest_language
from support_kit.text.messages import own_words
from support_kit.widgets.panel import Panel, button, column, on_change, one_line, row

DOUBLE_CLICK = 0.5  # seconds
MANY = 10  # more answers than this get a search box


class Step(NamedTuple):
    text: str
    question: str = ""  # none: the ticket was skipped
    value: Value = None

    def __str__(self) -> str:
        done = f"{self.question} = {said(self.value)} for" if self.question else "skipped"
        return f"{done} “{one_line(self.text, 50)}”"


class Labeller(Panel):
    def __init__(
        self,
        agent: Agent,
        tickets: Sequence[Ticket],
        purpose: Literal["training", "calibration"],
        file: PathLike,
        new_intents: Sequence[str] | Mapping[str, str] = (),
        questions: Sequence[str] = ("intent",),
    ) -> None:
        """Training gets the least sure tickets first, calibration a random order. Each click is saved to `file`."""
        super().__init__(height=160)
        if purpose not in ("training", "calibration"):
            raise BadInput(f"The purpose is 'training' or 'calibration', not {purpose!r}.")
        known, names = _questions_of(agent), [questions] if isinstance(questions, str) else questions
        if not names or not set(names) <= set(known):
            raise BadInput(f"Name some of the agent's questions, which are {', '.join(known)}. You gave {names}.")
        self._agent, self._labels = agent, LabelFile(file, known)
        self.file, self.purpose, self.questions = self._labels.path, purpose, {name: known[name] for name in names}
        texts = [text for text in map(own_words, tickets) if text.strip()]
        if purpose == "training":
            self._queue = sorted(texts, key=self._sureness)
        else:
            self._queue = random.Random(0).sample(texts, len(texts))
        if intent := self.questions.get("intent"):
            meanings = new_intents if isinstance(new_intents, Mapping) else {}
            options = {**dict.fromkeys(new_intents, ""), **intent.options, **meanings}
            self.questions["intent"] = intent.replacing(options=options)
        self._steps: list[Step] = []

        self._deaf_until = float("-inf")
        self._answer_button = cache(lambda value, caption: self._button(caption, partial(self.label, value)))
        self.search = on_change(ui.Text().add_class("sk-grow"), self.refresh)
        self.answers = ui.GridBox().add_class("sk-answers")
        controls = row(self._button("Skip", self.skip), self._button("Undo", self.undo), self.status)
        self.widget = column(self.view, row(self.search), self.answers, controls)
        self.refresh()

    @property
    def rows(self) -> list[dict[str, Any]]:
        return self._labels.rows

    def label(self, intent: Value) -> None:
        """Answer the question being asked. An intent may be a new one; any other answer must be on offer."""
        if not (self.current and (question := self.question)):
            return
        if question.name != "intent" and not (isinstance(intent, Value) and intent in question.values):
            raise BadInput(f"The answer to {question.name!r} is one of {question.values}, not {intent!r}.")
        with self.changing():
            self._labels.add(self.current, question.name, intent)
            self._steps.append(Step(self.current, question.name, intent))
            self.search.value = ""

    def skip(self) -> None:
        if self.current:
            self._steps.append(Step(self.current))
            self.refresh()

    def undo(self) -> None:
        with self.changing():
            if self._steps and self._steps[-1].question:
                self._labels.take_back(*self._steps[-1])
            del self._steps[-1:]

    def refresh(self) -> None:
        """The model's guess is not shown: it would pull your label towards its own."""
        self.current, self.question = self._next()
        self.show()
        self.tell(f"Last: {self._steps[-1]}" if self._steps else "")
        captions, words = _captions(self.question) if self.question else {}, self.search.value.casefold().split()
        found = [value for value in captions if all(word in captions[value].casefold() for word in words)]
        self.answers.children = [self._answer_button(value, captions[value]) for value in found]
        self.search.placeholder = f"Search {len(captions)} labels"
        self.search.layout.display = None if len(captions) > MANY else "none"

    def static_html(self) -> str:
        """It says nothing of what is saved or comes next, which the first click would make untrue."""
        return draw(self, still=True)

    def _next(self) -> tuple[str | None, Question | None]:
        """The first text that was not skipped and lacks a label, and the question to ask about it."""
        labelled = {(each["text"], name) for each in self.rows for name in each}
        for text in self._queue:
            for name, question in self.questions.items():
                if (text, name) not in labelled and Step(text) not in self._steps:
                    return text, self._about(text, question)
        return None, None

    def _about(self, text: str, question: Question) -> Question:
        if not question.pattern:
            return question
        return question.among(self._agent.business.find_orders(text, question.pattern, nearest_language(text)))

    def _sureness(self, text: str) -> float:
        decisions = self._agent.engine.decide(text, [self._about(text, each) for each in self.questions.values()])
        return sum(decision.confidence for decision in decisions.values())

    def _button(self, caption: str, action: Callable[[], object]) -> Any:
        # A second click waits in line until the first is handled, and may hit another button. So the pause is
        # shared by all the buttons, and starts when the work ends.
        def once() -> None:
            if monotonic() >= self._deaf_until:
                action()
                self._deaf_until = monotonic() + DOUBLE_CLICK

        return button(caption, once)


def _questions_of(agent: Agent) -> dict[str, Question]:
    """Cobalt Market's `order` and the question about an article are not labelled with one value for a message."""
    asked = (*agent.questions, *agent.business.follow_ups)
    return {q.name: q for q in asked if q.name != "article_answers" and (q.pattern or q.kind != "extract")}


def _captions(question: Question) -> dict[Value, str]:
    """What each answer's button says: its name, and on a second line what it means."""
    if question.kind == "yes_no":
        return {True: "Yes", False: "No"}
    if question.kind == "extract":
        around = {c.value: " ".join(f"{c.before[-20:]}{c.value}{c.after[:20]}".split()) for c in question.candidates}
        return {**{value: f"{value}\n…{words}…" for value, words in around.items()}, None: "none"}
    return {label: f"{label}\n{meaning}".strip() for label, meaning in question.options.items()}
