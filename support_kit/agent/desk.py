"""Where people take over. An approval is no tool, so no model can select it."""

from collections.abc import Callable
from datetime import UTC, datetime

from support_kit.agent.business import Business
from support_kit.agent.conversation import add_turn, turns_of
from support_kit.agent.ledger import Handoff, Ledger, rank
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import Refused
from support_kit.base import BadInput, Displayed, default
from support_kit.files.storage import PathLike
from support_kit.records.facts import Facts


class Desk(Displayed):
    def __init__(self, world: Ledger, business: Business | None = None) -> None:
        self.world, self.business = world, business or default("COBALT")
        if (owner := getattr(world.settings, "business", None)) and owner != self.business.name:
            raise BadInput(f"These are the records of {owner}. Give that business too: Desk(world, business).")

    def queue(self, name: str | None = None) -> list[Handoff]:
        """The open hand-offs, of all queues or of one: the most urgent first, and then the oldest."""
        waiting = [each for each in self.world.handoffs if each.status == "open" and name in (None, each.queue)]
        return sorted(waiting, key=lambda handoff: -rank(handoff.priority))

    def __getitem__(self, handoff_id: str) -> Handoff:
        if not (found := [each for each in self.world.handoffs if each.id == handoff_id.strip().upper()]):
            raise BadInput(f"There is no hand-off {handoff_id}.")
        return found[0]

    def conversation(self, handoff_id: str) -> list[tuple[str, str]]:
        """Who said what, from the start."""
        handoff, lines = self[handoff_id], list[tuple[str, str]]()
        for _, _, turn in turns_of(self.world, handoff.thread):
            lines += [("customer", turn.said), ("agent", turn.reply)] if turn.said else [("staff", turn.reply)]
        return lines or [("customer", handoff.message)]

    def approval(self, handoff: Handoff) -> Callable[[Ledger, Handoff], Facts] | None:
        return self.business.approvals.get(handoff.proposal.action if handoff.proposal else handoff.queue)

    def approve(self, handoff_id: str, by: str) -> Handoff:
        """Carry out the proposal, as the records now stand. The hand-off that comes back holds the `reply`."""
        return self._decide(handoff_id, by, "approved")

    def reject(self, handoff_id: str, by: str, note: str = "") -> Handoff:
        """The `note` is added to the customer's reply."""
        return self._decide(handoff_id, by, "rejected", note)

    def close(self, handoff_id: str, by: str, note: str = "") -> Handoff:
        return self._decide(handoff_id, by, "closed", note)

    def correct(self, handoff_id: str, intent: str, file: PathLike) -> None:
        """Add the message to a file of training rows. Hand-offs are no fair sample, so they must never calibrate."""
        if intent not in self.business.intents:
            raise BadInput(f"There is no intent {intent!r}. Known: {', '.join(self.business.intents)}.")
        handoff = self[handoff_id]
        default("save_correction")(file, handoff.text or handoff.message, intent)

    def _decide(self, handoff_id: str, by: str, status: str, note: str = "") -> Handoff:
        if not by.strip():
            raise BadInput("Say who decides: give a name.")
        with self.world.transaction():  # of two people who approve at once, the second finds it decided
            handoff = self[handoff_id]
            if handoff.status != "open":
                raise BadInput(f"{handoff.id} is already {handoff.status}, by {handoff.by}.")
            facts = self._carry_out(handoff) if status == "approved" else Facts(action=f"request_{status}")
            facts = facts.model_copy(update={"language": handoff.language, "currency": self.world.settings.currency})
            reply = f"{self.business.reply(facts)} {note}".strip()
            self.world.amend(handoff.id, status=status, by=by.strip(), at=datetime.now(UTC), reply=reply)
            if handoff.thread:
                turn = Outcome(ticket_id=handoff.id, action=facts.action, reply=reply, facts=facts)
                add_turn(self.world, handoff.thread, handoff.customer_id, turn)
            return self[handoff_id]

    def _carry_out(self, handoff: Handoff) -> Facts:
        if not (approval := self.approval(handoff)):
            raise BadInput(f"{handoff.id} proposes nothing that can be approved. Close it, or reject it.")
        try:
            return approval(self.world, handoff)
        except Refused as refusal:
            raise BadInput(f"{handoff.id} cannot be approved: {refusal}.") from None

    def __repr__(self) -> str:
        return f"<Desk: {len(self.queue())} open>"
