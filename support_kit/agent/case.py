"""One message being worked on. A route reaches the records and the models only through its case, so all is traced."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any

from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Request, State
from support_kit.agent.tools import MEASURING, ON_WRITE, setting
from support_kit.base import BadInput, blame
from support_kit.decide import Attempt, Decision, Question, trace
from support_kit.files.cache import digest
from support_kit.records import PRIORITIES, Facts, Handoff, Offer, Ticket, Write, rank
from support_kit.text.replies import phrases

if TYPE_CHECKING:
    from support_kit.agent.agent import Agent

ASKED_IF_THERE = ("intent", "turn", "urgency", "churn_risk", "wants_human", "injection")  # a business may lack these


class Case:
    # This turn's message
    ticket = Ticket(message="")
    chat = False  # the customer is there, and can pick from a menu
    plain = False  # it is the first, and the reader has dropped or converted nothing of it
    proposing = ""  # names the thread in a file that it is from: its writes can only be proposed
    # Who has allowed a write
    may_write = False  # until a guard has ruled out an injection, only a person can
    approved_by = ""
    agreed: Offer | None = None  # the offer that the customer has just said yes to
    # How the turn ends
    draft = ""  # a reply that an LLM has already written
    error = ""

    def __init__(self, agent: "Agent", world: Ledger, request: Request, customer_id: str, state: State) -> None:
        self.agent, self.business, self.engine, self.tools = agent, agent.business, agent.engine, agent.tools
        self.world, self.customer_id, self.state = world, customer_id, state
        self.measuring = MEASURING.get()  # for a thread that a route starts, which would not know
        self.flags: list[str] = []
        self.evidence: list[str] = []
        self.parts: list[Facts] = []  # what the reply says, before the facts that end the case
        self.writes: list[Write] = []  # tried in this turn
        self.take_up(request)

    def take_up(self, request: Request) -> None:
        """A turn may serve several requests, and none of this passes from one to the next."""
        self.request = request
        self.reference: str | None = None  # the id of what it is about, for a hand-off
        self.may_write = False
        self.confirmed: Offer | None = None  # `agreed`, once `confirm` has matched it: it then covers the next write
        self.unconfirmed: Write | None = None  # the write that the gate has stopped, to ask first
        self.made: list[Write] = []  # for this request, in any turn
        self.calls = Counter[str]()  # how often each write has been called with the same arguments

    @property
    def language(self) -> str:
        return self.state.language

    @property
    def message(self) -> str:
        return self.request.message

    @property
    def text(self) -> str:
        return self.request.text

    @property
    def details(self) -> dict[str, str]:
        return self.request.details

    @property
    def decisions(self) -> dict[str, Decision]:
        return self.request.decisions

    # Deciding

    def decision(self, question: str) -> Decision:
        if question not in self.decisions and question not in ASKED_IF_THERE:
            known = [each.name for each in self.business.all_questions]
            if question not in known and (near := get_close_matches(question, known, 1, 0.7)):
                raise BadInput(f"There is no question {question!r}. Did you mean {near[0]!r}?")
        return self.decisions.get(question) or Decision(question=question, status="abstained")

    def ids_in(self, request: Request) -> list[str]:
        """The ids that a request names, such as an order's: the accepted answers to the extract questions."""
        found = [request.decisions.get(each.name) for each in self.agent.questions if each.kind == "extract"]
        return [str(decision.value) for decision in found if decision and decision.accepted and decision.value]

    def decide(self, *questions: Question) -> Decision:
        """Ask the cascade, all questions in one batch. Returns the decision on the first."""
        self.decisions.update(self.engine.decide(self.text, questions))
        return self.decisions[questions[0].name]

    def settle(self, question: str, value: str | bool, why: str) -> None:
        """Answer a question by code, in place of whatever the models said."""
        self.rule(f"{question} is {value}", True, why)
        self.decisions[question] = Decision.after(question, [Attempt("rule", "rule", "accepted", value, 1.0, 1.0, why)])

    def rule(self, name: str, holds: object, detail: str = "") -> bool:
        """Note a verdict of code, for the trace and for whoever takes the ticket over."""
        trace.record("rule", name, verdict=bool(holds), detail=detail)
        self.evidence.append(f"{name}: {'yes' if holds else 'no'}" + (f" ({detail})" if detail else ""))
        return bool(holds)

    @property
    def priority(self) -> str:
        urgency = self.decision("urgency")
        level = rank(str(urgency.value) if urgency.accepted else "normal")
        for reason in (self.decision("churn_risk").is_yes, "injection_suspected" in self.flags):
            if reason:  # each is one step up, from "normal" at least
                level = max(level, rank("normal")) + 1
        return PRIORITIES[min(level, len(PRIORITIES) - 1)]

    # Calling

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool as the signed-in customer. No message and no model can change who that is."""
        shown = {name: value for name, value in arguments.items() if not callable(value)}
        with trace.span("tool", tool, "tool", arguments=shown) as event, self.running():
            event["result"] = result = self.tools[tool](self.world, self.customer_id, **arguments)
            return result

    @contextmanager
    def running(self) -> Iterator[None]:
        """In this block every `@writes` function goes to the gate, also one that is not called by its name."""
        with setting(ON_WRITE, partial(self.agent.attempt_write, self)), setting(MEASURING, self.measuring):
            yield

    # Ending

    @property
    def known(self) -> dict[str, Any]:
        """The facts that hold for any reply."""
        return {"language": self.language, "currency": self.world.settings.currency, "today": self.world.settings.today}

    def resolve(self, action: str, /, **facts: Any) -> Facts:
        """End the case with an action. Facts that have no field of their own become `extra`."""
        extra = {name: str(facts.pop(name)) for name in list(facts) if name not in Facts.model_fields}
        unfinished = action == "escalate_triage" and bool(self.made)
        return Facts(**{"action": action, "extra": extra, "unfinished": unfinished, **self.known, **facts})

    def ask(self, detail: str, /, pattern: str | None = None, **facts: Any) -> Facts:
        """End the turn with the action `ask_<detail>`. The route runs again with the answer in `details`.

        With `choices={value: words}` the question is a closed one, and the answer is one of the values.
        """
        return self.resolve(f"ask_{detail}", asked=detail, pattern=pattern, **facts)

    @property
    def yes_or_no(self) -> dict[str, str]:
        return dict(phrases()[self.language]["yes_or_no"])

    def confirm(self, action: str, /, **facts: Any) -> Facts | None:
        """An offer in your own words, or None once the customer has said yes to it. That covers the next write."""
        shown = ", ".join(f"{name}: {value}" for name, value in facts.items())
        does = action.replace("_", " ") + (f" ({shown})" if shown else "")
        offer = self.ask("confirmation", proposed=action, does=does, choices=self.yes_or_no, today=None, **facts)
        if self.rule("the customer said yes to this offer", self.agreed and self.agreed.facts == offer):
            self.confirmed, self.agreed = self.agreed, None
            self.request.confirmed.append(offer)
            return None
        said_yes_earlier = offer in self.request.confirmed  # and its write is not made again
        return None if said_yes_earlier or self.proposing else offer

    def hand_off(
        self,
        action: str,
        queue: str,
        reason: str,
        about: str | None = None,
        proposal: Facts | Write | None = None,
        **facts: Any,
    ) -> Facts:
        """End the case with a ticket for a person, who may approve the `proposal`: the facts of an action not taken."""
        if not isinstance(proposal, Facts | Write | None):
            raise BadInput(f"A proposal is what case.resolve(...) returns, not {proposal!r}.")
        write, proposal = (proposal, proposal.facts) if isinstance(proposal, Write) else (None, proposal)
        made = ", ".join(dict.fromkeys(each.tool for each in self.made))
        guesses = [f"{d.question} = {d.value} ({d.status}, {d.confidence:.2f})" for d in self.decisions.values()]
        handoff = Handoff(
            message=self.message,
            text=self.text,
            customer_id=self.customer_id,
            queue=queue,
            priority=self.priority,
            reason=f"{reason} (after {made})" if made else reason,
            order_id=self.reference,
            evidence=(*self.evidence, *guesses),
            context=self.ticket.context,
            language=self.language,
            proposal=proposal,
            write=write,
        )
        once = digest(self.proposing, proposal.action, about or "") if self.proposing and proposal else None
        try:
            handoff = self.call("create_ticket", handoff=handoff, about=about, once=once)
        except Exception as error:
            self.error = self.error or blame(error, "the hand-off")
            self.flags.append("handoff_failed")  # and so the reply promises nothing
            return self.resolve(action, **facts)
        self.world.handed_off += 1
        return self.resolve(action, queue=queue, handoff_id=handoff.id, **facts)


Route = Callable[[Case], Facts]
Guard = Callable[[Case], Facts | None]  # ends the case, or returns None to let it go on
