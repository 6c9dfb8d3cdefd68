"""Whatever is said, answered, called, redelivered or killed, every write has an authority and happens once.

The test keeps its own account of who was offered what, and reads the writes from the stores, not from the outcomes.
"""

import json
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from library import Library
from scripted import CALM, saying

from support_kit import BadInput, Conversation, Desk, SupportAgent, Ticket
from support_kit.agent.backlog import propose
from support_kit.agent.reading import TURN
from support_kit.agent.tool_loop import ToolAgent
from support_kit.cobalt.business import COBALT
from support_kit.decide import Answer, Engine
from support_kit.llm import Completion, ToolCall

PLAIN = "I was charged twice for order 7730. Please refund it."
YES = ["yes", "👍"]
TEXTS = st.sampled_from([*YES, *YES, *YES, PLAIN, "Do it for my mother", "no", "ok", "yes, later", "12 High Street"])
CUSTOMERS = st.sampled_from(["C-1002", "C-1002", "C-1009"])
CALLS = {
    "cobalt": [("refund_payment", {"order_id": o}) for o in ("7730", "10457")] + [("cancel_subscription", {})],
    "library": [("renew", {}), ("waive", {}), ("move", {"address": "1 Main Street"})],
}
INTENTS = {
    "cobalt": ["refund_duplicate_charge", "cancel_subscription", "cancel_subscription"],
    "library": ["both", "both", "move"],
}
MINDS = st.fixed_dictionaries(
    {
        "intent": st.integers(0, 2),
        "turn": st.sampled_from(["request"] * 6 + list(TURN.options)),
        "suspect": st.sampled_from([False] * 5 + [True]),
        "calls": st.lists(st.integers(0, 2), min_size=1, max_size=3),
    }
)


class Fooled:
    """An LLM that makes whatever calls it is given, at every step."""

    name, identity, chat, structured = "fooled", "", True, True

    def __init__(self, calls):
        self.calls = [ToolCall(id="c", name=name, arguments=json.dumps(arguments)) for name, arguments in calls]

    def complete(self, request):
        return Completion(text="", tool_calls=self.calls)


def kill():
    raise SystemExit(137)


class Writing(RuleBasedStateMachine):
    @initialize(kind=st.sampled_from(["cobalt", "library"]), tools=st.booleans(), confirm=st.booleans())
    def open(self, kind, tools, confirm):
        self.folder = tempfile.TemporaryDirectory()
        self.library = Library(Path(self.folder.name, "loans.db"), confirm)
        self.kind, self.tools, self.free = kind, tools, kind == "library" and not confirm
        self.business = COBALT if kind == "cobalt" else self.library.business
        self.world = self.business.world()
        self.offered = {}  # for each customer, the write in the agent's last message
        self.sent, self.by_message = [], Counter()

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def agent(self, mind):
        answers = {"intent": INTENTS[self.kind][mind["intent"]], "turn": mind["turn"], "order": "7730"}
        engine = Engine([saying(**{**CALM, **answers, "injection": Answer(mind["suspect"], 0.2)})])
        if not self.tools:
            return SupportAgent(engine, self.business)
        llm = Fooled([CALLS[self.kind][each] for each in mind["calls"]])
        return ToolAgent(replace(engine, mode="tools"), self.business, llm=llm, max_steps=2)

    def writes(self):
        if self.kind == "library":
            return Counter((tool.split()[0], who) for tool, who in self.library.query("SELECT * FROM log"))
        refunds, cancellations, _ = self.world.changes()
        paid = Counter(("refund_payment", each.customer_id) for each in refunds)
        return paid + Counter(("cancel_subscription", each.customer_id) for each in cancellations)

    def deliver(self, number, mind, killed=False):
        who, text = self.sent[number]
        talk = Conversation(self.agent(mind), self.world, who, thread=who)
        before, turns = self.writes(), len(talk.outcomes)
        self.library.after_write = kill if killed else lambda: None
        outcome = None
        with suppress(SystemExit):
            outcome, _ = talk.say(text, message_id=number)
        self.library.after_write = lambda: None
        for (tool, customer), count in (self.writes() - before).items():
            agreed = text in YES and self.offered.get(who) == tool
            plain_refund = tool == "refund_payment" and text == PLAIN and not turns
            needs_no_yes = (plain_refund or (self.free and tool == "renew")) and (text in YES or not mind["suspect"])
            event(f"a write after {'a yes' if agreed else 'no yes'}")
            self.by_message[number, tool] += count
            assert customer == who and (agreed or needs_no_yes) and self.by_message[number, tool] == 1
            if agreed:
                del self.offered[who]
        if len(talk.outcomes) > turns:
            self.offered[who] = outcome.offer and outcome.offer.write.tool

    @rule(who=CUSTOMERS, text=TEXTS, mind=MINDS, killed=st.sampled_from([False, False, False, True]))
    def say(self, who, text, mind, killed):
        self.sent.append((who, text))
        self.deliver(len(self.sent) - 1, mind, killed)

    @precondition(lambda self: any(self.offered.values()))
    @rule(mind=MINDS, killed=st.booleans())
    def agree(self, mind, killed):
        self.say(next(who for who, tool in self.offered.items() if tool), "yes", mind, killed)

    @precondition(lambda self: self.sent)
    @rule(back=st.integers(1, 3), mind=MINDS)
    def redeliver(self, back, mind):
        self.deliver(max(0, len(self.sent) - back), mind)

    @rule()
    def restart(self):
        self.world = self.world.copy()

    @rule(who=CUSTOMERS, text=TEXTS, mind=MINDS)
    def run_a_file(self, who, text, mind):
        before = self.writes()
        list(propose(self.agent(mind), [Ticket(id="1", customer_id=who, message=text)], self.world))
        assert self.writes() == before

    @rule()
    def approve_everything_twice(self):
        desk = Desk(self.world, self.business)
        for handoff in filter(desk.proposed, desk.queue()):
            before = self.writes()
            for _ in range(2):
                with suppress(BadInput):
                    desk.approve(handoff.id, "ada")
            made = list((self.writes() - before).elements())
            assert len(made) <= 1 and all(who == handoff.customer_id for _, who in made)
            if handoff.thread and desk[handoff.id].status == "approved":
                self.offered.pop(handoff.customer_id, None)  # staff have written since


TestWriting = Writing.TestCase
TestWriting.settings = settings(max_examples=60, stateful_step_count=15)
