"""The labeller: answer the agent's questions about your own tickets, one click each."""

import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import ipywidgets as ui

from support_kit.agent.agent import Agent
from support_kit.base import BadInput
from support_kit.decide.questions import Question, Value
from support_kit.display import macros
from support_kit.files.label_file import LabelFile
from support_kit.files.storage import PathLike
from support_kit.records.tickets import Ticket
from support_kit.text.language import nearest_language
from support_kit.text.messages import own_words
from support_kit.widgets.panel import Panel, button, column, on_change, pane, row

DOUBLE_CLICK = 0.5  # seconds
MANY = 10  # more answers than this get a search box


def _questions_of(agent: Agent) -> dict[str, Question]:
    """Cobalt Market's `order` and the question about an article are not labelled with one value for a message."""
    asked = (*agent.questions, *agent.business.follow_ups)
    return {q.name: q for q in asked if q.name != "article_answers" and (q.pattern or q.kind != "extract")}


def _asked_of(agent: Agent, question: Question, text: str) -> Question:
    if not question.pattern:
        return question
    return question.among(agent.business.find_candidates(text, question.pattern, nearest_language(text)))


def _captions(question: Question) -> dict[Value, str]:
    """What each answer's button says: its name, and on a second line what it means."""
    if question.kind == "yes_no":
        return {True: "Yes", False: "No"}
    if question.kind == "extract":
        around = {c.value: " ".join(f"{c.before[-20:]}{c.value}{c.after[:20]}".split()) for c in question.candidates}
        return {**{value: f"{value}\n…{words}…" for value, words in around.items()}, None: "none"}
    return {label: f"{label}\n{meaning}".strip() for label, meaning in question.options.items()}


def least_sure_first(agent: Agent, texts: Sequence[str], questions: Sequence[Question]) -> list[str]:
    def sureness(each: str) -> float:
        decisions = agent.engine.decide(each, [_asked_of(agent, question, each) for question in questions])
        return sum(decision.confidence for decision in decisions.values())

    return sorted(texts, key=sureness)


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
        if purpose not in ("training", "calibration"):
            raise BadInput(f"The purpose is 'training' or 'calibration', not {purpose!r}.")
        known, names = _questions_of(agent), [questions] if isinstance(questions, str) else questions
        if (unknown := [name for name in names if name not in known]) or not names:
            problem = f"The agent has no question {unknown[0]!r}" if unknown else "Name at least one question"
            raise BadInput(f"{problem}. Its questions are: {', '.join(known)}.")
        self._agent, self._questions = agent, {name: known[name] for name in names}
        self._labels = LabelFile(file, list(self._questions), known)
        self.file, self.purpose, self._path_as_given = self._labels.path, purpose, os.fspath(file)
        texts = [own_words(ticket) for ticket in tickets]
        if purpose == "training":
            self._queue = least_sure_first(agent, texts, list(self._questions.values()))
        else:
            self._queue = random.Random(0).sample(texts, len(texts))
        if intent := self._questions.get("intent"):
            meanings = new_intents if isinstance(new_intents, Mapping) else {}
            options = {**dict.fromkeys(new_intents, ""), **intent.options, **meanings}
            self._questions["intent"] = intent.model_copy(update={"options": options})

        self.clock: Callable[[], float] = time.monotonic
        self._deaf_until = float("-inf")
        self._buttons: dict[tuple[Value, str], Any] = {}
        self._view, self._prompt, self._last = pane(140), pane().add_class("sk-grow"), pane().add_class("sk-grow")
        self.search = on_change(ui.Text(), self._draw_answers)
        self.answers = ui.GridBox().add_class("sk-answers")
        controls = row(self._button("Skip", self.skip), self._button("Undo", self.undo), self._last)
        self.widget = column(self._view, row(self._prompt, self.search), self.answers, controls)
        self._draw()

    @property
    def rows(self) -> list[dict[str, Any]]:
        return self._labels.rows

    @property
    def current(self) -> str | None:
        return due[0] if (due := self._labels.next_among(self._queue)) else None

    @property
    def question(self) -> Question | None:
        """What is being asked about the current ticket."""
        due = self._labels.next_among(self._queue)
        return _asked_of(self._agent, self._questions[due[1]], due[0]) if due else None

    def label(self, intent: Value) -> None:
        """Answer the question being asked. An intent may be a new one; any other answer must be on offer."""
        if (current := self.current) is not None and (question := self.question):
            if question.name != "intent" and not (isinstance(intent, Value) and intent in question.values):
                raise BadInput(f"The answer to {question.name!r} is one of {question.values}, not {intent!r}.")
            self._change(partial(self._labels.add, current, question.name, intent))

    def skip(self) -> None:
        if (current := self.current) is not None:
            self._change(partial(self._labels.skip, current))

    def undo(self) -> None:
        if self._labels.steps:
            undone = self._labels.steps[-1].text
            self._queue.sort(key=lambda each: each != undone)  # after a restart, others may stand ahead of it
            self._change(self._labels.undo)

    def _change(self, change: Callable[[], object]) -> None:
        try:
            change()
        except BadInput as error:
            self._draw()
            self._last.value = macros("parts.html").note(f"Not saved. {error}", failed=True)
        else:
            self.search.value = ""
            self._draw()

    def _button(self, caption: str, action: Callable[[], object]) -> Any:
        # A second click waits in line until the first is handled, and may hit another button. So the pause is
        # shared by all the buttons, and starts when the work ends.
        def once() -> None:
            if self.clock() >= self._deaf_until:
                action()
                self._deaf_until = self.clock() + DOUBLE_CLICK

        return button(caption, once)

    def _draw(self) -> None:
        html = macros("widgets.html")
        self._view.value = html.to_label(self.purpose, len(self.rows), self._path_as_given, self.current)
        self._prompt.value = html.prompt(self.question, list(self._questions))
        self._last.value = html.last_label(self._labels.steps[-1]) if self._labels.steps else ""
        self._draw_answers()

    def _draw_answers(self) -> None:
        # The model's guess is not shown: it would pull your label towards its own.
        captions = _captions(question) if (question := self.question) else {}
        words = self.search.value.casefold().split()
        shown = [pair for pair in captions.items() if all(word in pair[1].casefold() for word in words)]
        for value, caption in shown:
            if (value, caption) not in self._buttons:
                self._buttons[value, caption] = self._button(caption, partial(self.label, value))
        self.answers.children = [self._buttons[pair] for pair in shown]
        self.search.placeholder = f"Search {len(captions)} labels"
        self.search.layout.display = None if len(captions) > MANY else "none"

    def static_html(self) -> str:
        """It says nothing of what is saved or comes next, which the first click would make untrue."""
        return str(macros("widgets.html").labeller(self.purpose, self._path_as_given, self._questions.values()))
