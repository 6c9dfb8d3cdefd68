"""What an LLM has done to one ticket in mode `tools`. The action is read from that, and from what it declares."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from support_kit.agent.case import Case
from support_kit.agent.ledger import PRIORITIES, Handoff
from support_kit.agent.tools import Refused
from support_kit.cobalt.judge import ABOUT_AN_ORDER
from support_kit.cobalt.store import Order, Payment, Subscription
from support_kit.cobalt.world import Refund
from support_kit.decide import trace
from support_kit.files.articles import Article
from support_kit.records.facts import ZERO, Facts

QUEUES = ("security", "human", "triage", "returns", "technical", "support", "billing")
QUEUE_OF = {f"escalate_{queue}": queue for queue in QUEUES[:-1]} | {"refund_needs_approval": "billing"}
IN_CONVERSATION = ("ask_confirmation", "declined", "small_talk")
PLAIN = ("ask_order_id", "order_not_found", "no_subscription_found")


def finish(work: "Work", customer_id: str, action: str, reply: str, order_id: str = "", article_id: str = "") -> None:
    """End the ticket with one of the policy's actions, and send the reply. Name the order or the article, if any."""
    if work.stumbled:
        raise Refused("an earlier call of this step failed; read its error first")
    if not reply.strip():
        raise Refused("the reply is empty")
    if lacking := work.lacks(action, order_id, article_id):
        raise Refused(f"{action} {lacking}")
    trace.record("note", f"the LLM declares {action}", "llm")
    work.action, work.reply, work.order_id, work.article_id = action, reply.strip(), order_id, article_id


@dataclass
class Work:
    case: Case
    stumbled: bool = False  # a call of this step has failed
    # What it did
    refunds: list[Refund] = field(default_factory=list)
    ended: Subscription | None = None
    handoff: Handoff | None = None
    orders: set[str] = field(default_factory=set)  # those whose records it has seen
    articles: dict[str, str] = field(default_factory=dict)
    # What it declared
    action: str = ""
    reply: str = ""
    order_id: str = ""
    article_id: str = ""

    def do(self, tool: str, arguments: dict[str, Any]) -> Any:
        """Call a tool as the signed-in customer, and note what came of it."""
        case = self.case
        if tool == "finish":
            return finish(self, case.customer_id, **arguments)
        if tool == "create_ticket":
            if arguments["queue"] not in QUEUES or arguments.get("priority", "normal") not in PRIORITIES:
                raise Refused(f"the queues are {', '.join(QUEUES)}; the priorities are {', '.join(PRIORITIES)}")
            self.handoff = handoff = case.call(tool, message=case.message, **arguments)
            case.world.amend(handoff.id, text=case.text, language=case.language)
            return {"reference": handoff.id}
        if tool == "search_kb":
            arguments = {**arguments, "similarity": case.engine.similarity}
        with case.transaction:  # a write commits at once: the database is not held while the LLM thinks
            result = case.call(tool, **arguments)
        match result:
            case Order(id=order) | Refund(order_id=order) | [Payment(order_id=order), *_]:
                self.orders.add(order.lower())
                self.refunds += [result] if isinstance(result, Refund) and result.amount else []
            case Subscription() if tool == "cancel_subscription":
                self.ended = result
            case Article():
                self.articles[result.id] = result.body
        return result

    def lacks(self, action: str, order_id: str, article_id: str) -> str:
        """Why the action would be an untrue account of the work. Whether it was the right thing to do is not asked."""
        if action in QUEUE_OF and not (self.handoff and self.handoff.queue == QUEUE_OF[action]):
            return f"needs a ticket in the queue {QUEUE_OF[action]}"
        if action in ABOUT_AN_ORDER and order_id.lower() not in self.orders:
            return "needs the order_id of an order that you have read"
        if (action == "refund_issued" and not self.refunds) or (action == "subscription_cancelled" and not self.ended):
            return "has not happened"
        if action == "kb_answer" and article_id not in self.articles:
            return "needs the article_id of an article that you have found"
        known = (*QUEUE_OF, *ABOUT_AN_ORDER, *PLAIN, "subscription_cancelled", "kb_answer")
        allowed = action in known or (action in IN_CONVERSATION and self.case.in_conversation)
        return "" if allowed else "is not an action of the policy"

    @property
    def refunded(self) -> Decimal:
        return sum((refund.amount for refund in self.refunds), ZERO)

    def facts(self) -> Facts:
        """A write is the action, whatever was declared. A ticket that the LLM did not finish goes to a person."""
        case, ticket = self.case, {"queue": self.handoff.queue, "handoff_id": self.handoff.id} if self.handoff else {}
        if not self.action:
            case.flags.append("llm_did_not_finish")
            last = case.hand_off("escalate_triage", "triage", "the LLM did not finish")
            if not (self.refunds or self.ended):
                return last
            ticket = last.model_dump(include={"queue", "handoff_id"})
        if self.refunds:
            return case.resolve("refund_issued", order_id=self.refunds[0].order_id, amount=self.refunded, **ticket)
        if self.ended:
            return case.resolve("subscription_cancelled", plan=self.ended.plan, ends_at=self.ended.renews_at, **ticket)
        named = {"order_id": self.order_id or None, "article_id": self.article_id or None}
        if self.action == "ask_confirmation":
            named["proposed"] = "refund_issued" if self.order_id else "subscription_cancelled"
        return case.resolve(self.action, article=self.articles.get(self.article_id), **named, **ticket)
