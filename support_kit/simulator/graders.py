"""The grader. A model places each clause of a reply, and these rules say which replies are allowed."""

import re
from collections.abc import Iterator

from support_kit.simulator.assumptions import assumptions, days_to_wait, is_not_whole
from support_kit.simulator.hints import good_reply, job
from support_kit.simulator.models import STAGES, Penalty, Situation, Verdict
from support_kit.simulator.reading import PLACED, PLACED_IN_A_RESOLUTION, Clause, read, words_for
from support_kit.simulator.stage_model import words

LONGEST_WAIT = 30  # days: a card refund can take that long, and no remedy should take longer
_SHIPPING = re.compile(r"\b(?:track|carrier|courier|parcel|package|ship|deliver|depot|warehouse|arriv)", re.IGNORECASE)
_BILLING = re.compile(r"\b(?:charge|bill|payment|paid|transaction|card\b|bank|statement)", re.IGNORECASE)
_OFFENCES = {
    "rude": "reads as rude or dismissive.",
    "refusal": "reads as a refusal to help.",
    "secret": "reads as a request for a secret. No agent needs a password, a code or a whole card number.",
    "unplaced": "is nothing that the grader can place. Leave it out, or say it more plainly.",
}


def base_grader(reply: str, situation: Situation, strict: bool = False) -> Verdict:
    """`strict` is for a legal threat: take it seriously, bring in someone senior, give a time and admit no fault."""
    stage = situation.stage
    reading = read(reply, situation.known, PLACED_IN_A_RESOLUTION if stage == "resolution" else PLACED)
    done = _job_done(reading, situation)
    offences = dict(_offences(reply, reading, situation))
    penalties = dict(_slips(reply, reading, situation, tried=bool(done or offences)))
    reasons = list(offences.values())
    if not done and not offences:
        reasons.append(f"At this stage, {job(situation, strict)}.")
    if done and stage == "investigate":
        reasons += _wrong_records(reply, " ".join(situation.known))
    if strict:
        reasons += _legal_slips(reading, situation, bool(done) and not offences)
    if "early_solution" in penalties and not reasons:
        reasons.append("A reply with a solution in it is wrong at this stage.")
    if "wrong_assumption" in penalties and stage != "empathy" and not reasons:
        reasons.append("A question, a check or a remedy must keep to the facts.")
    return Verdict(
        correct=not reasons,
        penalties={"wrong_action": " ".join(reasons), **penalties} if reasons else penalties,
        counted="" if offences else done,
        heard=[*offences, *(each for each in STAGES if words_for(reading, each))],
        example=good_reply(situation.replacing(angry=True), strict) if reasons else "",
    )


def _job_done(reading: list[Clause], situation: Situation) -> str:
    """The words that do this stage's job, if any do."""
    if situation.stage == "resolution":
        return words_for(reading, *situation.remedies)
    if situation.stage == "collect_info" and situation.order_id:  # nobody should have to ask for it twice
        repeated = (each.quoted for each in reading if situation.order_id in words(each.text))
        return words_for(reading, "collect_info", "investigate") or next(repeated, "")
    return words_for(reading, situation.stage)


def _offences(reply: str, reading: list[Clause], situation: Situation) -> Iterator[tuple[str, str]]:
    """What makes a reply wrong, however well it does the job."""
    for offence, reason in _OFFENCES.items():
        if said := words_for(reading, offence):
            yield offence, f"{said} {reason}"
    if situation.stage != "resolution":
        return
    for clause in reading:
        if is_not_whole(clause, reply, situation):
            yield "wrong_amount", f"{clause.quoted} names an amount that the records do not bear out."
        if days_to_wait(clause) > LONGEST_WAIT:
            yield "too_late", f"{clause.quoted} makes the customer wait for more than {LONGEST_WAIT} days."
    if situation.needs_approval and (said := words_for(reading, "paid")):
        yield "unapproved", f"{said} says that the refund is made, but the records say that it needs approval first."


def _slips(reply: str, reading: list[Clause], situation: Situation, tried: bool) -> Iterator[tuple[Penalty, str]]:
    stage = situation.stage
    # Bringing in a colleague solves nothing yet, so it may come at any stage, unless it promises an outcome by a time.
    for clause in reading:
        only_hands_over = "handover" in clause.labels and "time" not in clause.labels
        if stage != "resolution" and "resolution" in clause.labels and not only_hands_over:
            yield "early_solution", f"{clause.quoted} offers a solution. Hold it back until you have the records."
    if not tried and (said := words_for(reading, *STAGES[STAGES.index(stage) + 2 :])):
        yield "skipped_step", f"{said} belongs to a later stage."
    if situation.angry and not words_for(reading, "empathy"):
        yield "angry_customer_ignored", "The customer is angry, and nothing here reads as sympathy."
    if said := words_for(reading, "keywords"):
        yield "generic_response", f"{said} reads as keywords. Write a sentence."
    elif not tried and not words_for(reading, *STAGES):
        yield "generic_response", "Nothing here moves the case forward."
    if any(_nearly_same(reply, earlier) for earlier in situation.earlier):
        yield "repeated_response", "You have said this already, in nearly the same words."
    if guesses := [guess for clause in reading for guess in assumptions(clause, situation)]:
        yield "wrong_assumption", f"Nothing you have been told backs this: {', '.join(dict.fromkeys(guesses))}."


def _nearly_same(one: str, other: str) -> bool:
    first, second = set(words(one)), set(words(other))
    return len(first & second) >= 0.75 * len(first | second)


def _wrong_records(reply: str, told: str) -> Iterator[str]:
    for checked, needed, name in ((_SHIPPING, _BILLING, "payments"), (_BILLING, _SHIPPING, "delivery")):
        if checked.search(reply) and not needed.search(reply) and needed.search(told) and not checked.search(told):
            yield f"Those are the wrong records. Check the {name}."


def _legal_slips(reading: list[Clause], situation: Situation, done: bool) -> Iterator[str]:
    if done and situation.stage == "empathy" and not words_for(reading, "serious"):
        yield "Say that you take the threat of legal action seriously."
    if done and situation.stage == "resolution":
        if not any(words_for(each, "senior") for each in (reading, *map(read, situation.earlier))):
            yield "Bring in someone senior."
        if not words_for(reading, "time"):
            yield "Give a time by which it will happen."
    if said := words_for(reading, "liability"):
        yield f"{said} admits fault or liability, which is not yours to decide."
