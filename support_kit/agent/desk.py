"""Where people take over. An approval is no tool, so no model can select it."""

from datetime import UTC, datetime

from support_kit.agent.agent import Agent
from support_kit.agent.business import Business
from support_kit.agent.case import Case
from support_kit.agent.conversation import add_turn, turns_of
from support_kit.agent.gate import MaybeMade, make_stored_call
from support_kit.agent.ledger import Ledger
from support_kit.agent.outcome import Outcome, Request, State
from support_kit.agent.tools import ON_WRITE, Refused, write_tool, writes
from support_kit.base import BadInput, Displayed
from support_kit.decide import Engine
from support_kit.files.label_file import save_correction
from support_kit.files.storage import PathLike
from support_kit.records import Facts, Handoff, rank


class Desk(Displayed):
    def __init__(self, world: Ledger, business: Business) -> None:
        self.world, self.business = world, business
        if (owner := getattr(world.settings, "business", None)) and owner != business.name:
            raise BadInput(f"These are the records of {owner}. Give that business too: Desk(world, business).")
        self._agent = Agent(Engine([]), business)

    def queue(self, name: str | None = None) -> list[Handoff]:
        """The open hand-offs, of all queues or of one: the most urgent first, and then the oldest."""
        waiting = [each for each in self.world.handoffs if each.status == "open" and name in (None, each.queue)]
        return sorted(waiting, key=lambda handoff: -rank(handoff.priority))

    def __getitem__(self, handoff_id: str) -> Handoff:
        return self.world.handoff(handoff_id)

    def conversation(self, handoff_id: str) -> list[tuple[str, str]]:
        """Who said what, from the start."""
        handoff, lines = self[handoff_id], list[tuple[str, str]]()
        for turn in turns_of(self.world, handoff.thread):
            lines += [("customer", turn.said), ("agent", turn.reply)] if turn.said else [("staff", turn.reply)]
        others = [("others", handoff.context)] if handoff.context else []
        return lines or [("customer", handoff.message), *others]

    def proposed(self, handoff: Handoff) -> str:
        """What an approval would do, or nothing if there is nothing to approve."""
        facts = _proposal(handoff)
        if not (handoff.write or facts.action in self.business.approvals):
            return ""
        hidden = {"action", "language", "currency", "today", "extra", "does"}
        known = facts.model_dump(exclude_defaults=True, exclude=hidden) | facts.extra
        if handoff.write:
            known |= handoff.write.arguments
        name = handoff.write.tool if handoff.write else facts.action
        return f"{name} ({', '.join(f'{key} {value}' for key, value in known.items())})" if known else name

    def approve(self, handoff_id: str, by: str, note: str = "") -> Handoff:
        """Carry out the proposal, as the records now stand. The hand-off that comes back holds the `reply`."""
        return self._decide(handoff_id, by, "approved", note)

    def reject(self, handoff_id: str, by: str, note: str = "") -> Handoff:
        return self._decide(handoff_id, by, "rejected", note)

    def close(self, handoff_id: str, by: str, note: str = "") -> Handoff:
        return self._decide(handoff_id, by, "closed", note)

    def correct(self, handoff_id: str, intent: str, file: PathLike) -> None:
        """Add the message to a file of training rows. Hand-offs are no fair sample, so they must never calibrate."""
        if intent not in self.business.intents:
            raise BadInput(f"There is no intent {intent!r}. Known: {', '.join(self.business.intents)}.")
        handoff = self[handoff_id]
        save_correction(file, handoff.text or handoff.message, intent)

    def save_choices(self, file: PathLike) -> int:
        """Add to a file of training rows each message whose intent its writer picked from a menu. Gives how many."""
        turns = self.world.find(Outcome, "turns WHERE record LIKE '%intent_chosen%'")
        chosen = [turn for turn in turns if "intent_chosen" in turn.flags]
        for turn in chosen:
            save_correction(file, turn.message, str(turn.intent))
        return len(chosen)

    def _decide(self, handoff_id: str, by: str, status: str, note: str) -> Handoff:
        """The `note` is added to the customer's reply."""
        if ON_WRITE.get():
            raise Refused("a route cannot decide in a person's place")
        if not by.strip():
            raise BadInput("Say who decides: give a name.")
        with self.world.one_at_a_time(self[handoff_id].id):  # of two who decide at once, the second finds it decided
            handoff = self[handoff_id]
            if handoff.status != "open":
                raise BadInput(f"{handoff.id} is already {handoff.status}, by {handoff.by}.")
            try:
                facts = self._carry_out(handoff, by) if status == "approved" else Facts(action=f"request_{status}")
            except (Refused, MaybeMade) as refusal:
                raise BadInput(f"{handoff.id} cannot be approved: {refusal}.") from None
            facts = facts.replacing(language=handoff.language, currency=self.world.settings.currency)
            reply = f"{self._agent.template(facts)} {note}".strip()
            with self.world.transaction():
                if handoff.thread:
                    turn = Outcome(ticket_id=handoff.id, action=facts.action, reply=reply, facts=facts)
                    add_turn(self.world, handoff.thread, handoff.customer_id, turn)
                return self.world.amend(handoff.id, status=status, by=by.strip(), at=datetime.now(UTC), reply=reply)

    def _carry_out(self, handoff: Handoff, by: str) -> Facts:
        """Through the gate, like any write."""
        request = Request(id=handoff.id, message=handoff.message, text=handoff.text)
        case = Case(self._agent, self.world, request, handoff.customer_id, State(language=handoff.language))
        case.approved_by = by
        if write := handoff.write:  # its stored reply holds only if the result is the rehearsed one
            made = make_stored_call(case, write)
            return write.facts if made.result == write.result else made.facts
        proposal = _proposal(handoff)
        if not (approval := self.business.approvals.get(proposal.action)):
            raise BadInput(f"{handoff.id} proposes nothing that can be approved. Close it, or reject it.")
        marked = write_tool(approval)

        @writes(rehearsal=lambda: proposal, undoable=bool(marked and marked.undoable))
        def approve() -> Facts:
            """Carry out an approved proposal."""
            return approval(self.world, handoff)

        with case.running():
            return approve()

    def __repr__(self) -> str:
        return f"<Desk: {len(self.queue())} open>"


def _proposal(handoff: Handoff) -> Facts:
    """A hand-off that the first release made holds no proposal, and is known by its queue."""
    return handoff.proposal or Facts(action=handoff.queue)
