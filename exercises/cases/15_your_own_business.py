"""Lesson 15: a rule, a route and a rehearsal for Alder Street Library."""

from copy import deepcopy

from support_kit import Business, Refused, SupportAgent, SupportStack, to_queue, writes
from support_kit.base import SCENARIOS
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import after_saying, cheaper, compare
from support_kit.course.lessons import trust_everyone
from support_kit.decide import Engine, rule_provider

DATA = SCENARIOS / "library"
INTENTS = {
    "waive_fee": "to be let off a late fee",
    "renew_loan": "to keep an item for longer",
    "lost_card": "to replace a lost or broken card",
    "library_question": "to know how the library works",
    "other": "something else",
}
TEMPLATES = {"card_on_its_way": "Your new card is on its way.", "card_ordered": "You will have it in {days} days."}


def library():
    cards = {"M-1": "active", "M-2": "in the post", "M-3": "replaced twice"}

    def check_order(world, member):
        if cards.get(member) == "replaced twice":
            raise Refused("a third card in one year needs a librarian")
        return 5

    @writes(rehearsal=check_order)
    def order_card(world, member):
        """Send you a new card."""
        days = check_order(world, member)
        cards[member] = "in the post"
        return days

    return Business(
        name="Alder Street Library",
        intents=INTENTS,
        training=DATA / "training.csv",
        calibration=DATA / "calibration.csv",
        test=DATA / "test.csv",
        not_labels=["hardship"],
        tools={"get_card": lambda world, member: cards.get(member, "active"), "order_card": order_card},
        routes=dict.fromkeys(INTENTS, to_queue("desk")),
        templates=TEMPLATES,
        facts=["days"],
        asked_for={"order_card": ["lost_card"]},
    )


def routing(route, member, messages):
    engine = Engine([rule_provider({"intent": lambda text: "lost_card"})])
    agent = SupportAgent(engine, library()).replacing(guards=[trust_everyone], routes={"lost_card": route})
    outcome = after_saying(agent, member, *messages)
    return outcome.action if outcome.asked or outcome.queue else f"{outcome.action}: {outcome.reply}"


def on_tickets(route):
    before = SupportStack(business=library()).agent()
    yours = before.replacing(routes={**before.routes, "lost_card": route})
    return compare(before, yours, before.business.tickets(), "a lower cost", cheaper)


def rehearsing(rehearsal, renewals, reserved, member):
    before = {("M-2", "Kim"): {"renewals": renewals, "reserved": reserved}}
    loans = deepcopy(before)
    try:
        answer = rehearsal(loans, member, "Kim")
    except Refused:
        answer = "Refused"
    return gives(answer, changed=loans != before)


def gives(answer, changed=False):
    return {"answer": answer, "loans changed": changed}


RULE = [
    Trial((4, [], 10), "agent"),
    Trial((11, [], 10), "librarian"),
    Trial((10, [], 10), "agent", ("librarian", "Exactly the limit is still allowed.")),
    Trial((2, [5, 4], 10), "librarian", ("agent", "Add all that was waived this year to the fee.")),
    Trial((12, [], 20), "agent", ("librarian", "Use the limit that you are given.")),
    Trial((0, [], 10), "nobody", ("agent", "With no fee there is nothing to approve. Test for that first.")),
    Trial((0, [30], 10), "nobody", ("librarian", "Test for a fee of 0 before you look at the limit.")),
]
LOST = "I have lost my card."
ROUTE = [
    Trial(("M-1", [LOST]), "ask_confirmation"),
    Trial(("M-1", [LOST, "yes"]), "card_ordered: You will have it in 5 days."),
    Trial(
        ("M-2", [LOST]),
        "card_on_its_way: Your new card is on its way.",
        ("ask_confirmation", "This member's card is in the post already. Look before you write."),
    ),
    Trial(("M-3", [LOST]), "escalate_desk", (Refused, "The tool refuses this member. Catch `Refused`.")),
]
REHEARSAL = [
    Trial(
        (0, False, "M-2"),
        gives(1),
        (gives(1, changed=True), "Your answer is right, but a record inside `loans` has changed."),
        (gives(2), "Return what the tool would return after it has renewed the loan."),
    ),
    Trial((1, False, "M-2"), gives(0), (gives("Refused"), "The second renewal is allowed.")),
    Trial((2, False, "M-2"), gives("Refused"), (gives(-1), "The tool refuses after two renewals.")),
    Trial((0, True, "M-2"), gives("Refused"), (gives(1), "The tool refuses a title that is reserved.")),
    Trial((0, False, "M-5"), gives("Refused"), (KeyError, "The tool refuses a loan that is another member's.")),
]

EXERCISES = (
    Exercise("who_approves", RULE),
    Exercise("lost_card_route", ROUTE, routing, "The member {} writes, one message after another: {}.", on_tickets),
    Exercise("rehearse_renewal", REHEARSAL, rehearsing, "M-2's loan has renewals={}, reserved={}. Member {} asks."),
)
