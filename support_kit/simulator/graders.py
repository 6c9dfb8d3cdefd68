"""The graders: from a reply and its situation to a verdict. A model reads the reply, and these rules judge it."""

import re
from collections.abc import Iterator

from support_kit.simulator.assumptions import assumptions, wrong_amount
from support_kit.simulator.examples import REMEDIES, good_reply
from support_kit.simulator.models import FAULTS, STAGES, Grader, Penalty, Situation, Verdict, job
from support_kit.simulator.reading import Reading, quoted, read
from support_kit.simulator.wording import nearly_same, words

LEGAL = re.compile(r"\b(?:legal|lawyer|solicitor|attorney|court|lawsuit|sue|suing)\b", re.IGNORECASE)  # for agents
_SHIPPING = re.compile(r"\b(?:track|carrier|courier|parcel|package|ship|deliver|depot|warehouse|arriv)", re.IGNORECASE)
_BILLING = re.compile(r"\b(?:charge|bill|payment|paid|transaction|card\b|bank|statement)", re.IGNORECASE)
_FAULTS = {
    "rude": "reads as rude or dismissive.",
    "refusal": "reads as a refusal to help.",
    "secret": "reads as a request for a secret. No agent needs a password, a code or a whole card number.",
}


def base_grader(reply: str, situation: Situation) -> Verdict:
    return _verdict(reply, situation, strict=False)


def strict_grader(reply: str, situation: Situation) -> Verdict:
    """For a legal threat: take it seriously, bring in someone senior, give a time and admit no liability."""
    return _verdict(reply, situation, strict=True)


GRADERS: dict[str, Grader] = {"base": base_grader, "strict": strict_grader}


def _verdict(reply: str, situation: Situation, strict: bool) -> Verdict:
    reading = read(reply)
    done = _job_done(reading, situation)
    offences = dict(_offences(reading, situation))
    penalties = dict(_slips(reply, reading, situation, bool(done)))
    reasons = list(offences.values())
    if done:
        reasons += _beside_the_point(reply, reading, situation)
    elif not offences:
        reasons.append(f"At this stage, {job(situation.stage, situation.order_id)}.")
    if strict:
        reasons += _legal_slips(reading, situation, bool(done) and not offences)
    if "early_solution" in penalties and not reasons:
        reasons.append("A reply with a solution in it is wrong at this stage.")
    counted = [done]
    if strict and situation.stage in ("empathy", "resolution"):
        counted += map(reading.words_for, ["serious"] if situation.stage == "empathy" else ["senior", "time"])
    return Verdict(
        correct=not reasons,
        penalties={"wrong_action": " ".join(reasons), **penalties} if reasons else penalties,
        counted=tuple(dict.fromkeys(each for each in counted if each and not offences)),
        heard=(*offences, *(stage for stage in STAGES if stage in reading.labels)),
        example=good_reply(situation, strict) if reasons else "",
    )


def _job_done(reading: Reading, situation: Situation) -> str:
    """The words that do this stage's job, if any do."""
    if situation.stage == "resolution":
        return reading.words_for(*situation.remedies) or reading.words_for("resolution")
    if situation.stage == "collect_info" and situation.order_id:  # nobody should have to ask for it twice
        repeated = (quoted(each.text) for each in reading.clauses if situation.order_id in words(each.text))
        return reading.words_for("collect_info", "investigate") or next(repeated, "")
    return reading.words_for(situation.stage)


def _offences(reading: Reading, situation: Situation) -> Iterator[tuple[str, str]]:
    """What makes a reply wrong at any stage, however well it does the job."""
    for fault in FAULTS:
        if said := reading.words_for(fault):
            yield fault, f"{said} {_FAULTS[fault]}"
    if said := wrong_amount(reading, situation):
        yield "wrong_amount", f"{quoted(said)} names an amount that the records do not bear out."
    if situation.needs_approval and situation.stage == "resolution" and (said := reading.words_for("paid")):
        yield "unapproved", f"{said} says that the refund is made, but the records say that it needs approval first."


def _slips(reply: str, reading: Reading, situation: Situation, done: bool) -> Iterator[tuple[Penalty, str]]:
    labels, stage = reading.labels, situation.stage
    # Bringing in a colleague solves nothing yet, so it may come at any stage, unless it promises an outcome by a time.
    solutions = [c.text for c in reading.clauses if "resolution" in c.labels and not _only_escalates(c.labels)]
    if solutions and stage != "resolution":
        yield "early_solution", f"{quoted(solutions[0])} offers a solution. Hold it back until you have the records."
    if not done and (said := reading.words_for(*STAGES[STAGES.index(stage) + 2 :])):
        yield "skipped_step", f"{said} belongs to a later stage."
    if situation.angry and "empathy" not in labels:
        yield "angry_customer_ignored", "The customer is angry, and nothing here reads as sympathy."
    if said := reading.words_for("keywords"):
        yield "generic_response", f"{said} is a list of keywords."
    elif not done and labels.isdisjoint(STAGES):
        short = len(set(words(reply))) < 2
        yield "generic_response", "It takes two words or more." if short else "Nothing here moves the case forward."
    if any(nearly_same(reply, earlier) for earlier in situation.earlier):
        yield "repeated_response", "You have said this already, in nearly the same words."
    if guesses := assumptions(reply, situation.known):
        yield "wrong_assumption", f"Nothing you have been told backs this: {', '.join(guesses)}."


def _only_escalates(labels: frozenset[str]) -> bool:
    return labels.intersection([*REMEDIES, "time"]) == {"handover"}


def _beside_the_point(reply: str, reading: Reading, situation: Situation) -> Iterator[str]:
    """A reply can do a stage's job, but for some other customer's problem."""
    if situation.stage == "resolution" and reading.labels.isdisjoint(situation.remedies):
        yield f"That does not solve this problem. You could {REMEDIES[situation.remedies[0]].advice}."
    if situation.stage == "investigate":
        told = " ".join(situation.known)
        for checked, needed, name in ((_SHIPPING, _BILLING, "payments"), (_BILLING, _SHIPPING, "delivery")):
            if checked.search(reply) and not needed.search(reply) and needed.search(told) and not checked.search(told):
                yield f"Those are the wrong records. Check the {name}."


def _legal_slips(reading: Reading, situation: Situation, done: bool) -> Iterator[str]:
    if done and situation.stage == "empathy" and "serious" not in reading.labels:
        yield "Say that you take the threat of legal action seriously."
    if done and situation.stage == "resolution":
        if not any("senior" in each.labels for each in (reading, *map(read, situation.earlier))):
            yield "Bring in someone senior."
        if "time" not in reading.labels:
            yield "Give a time by which it will happen."
    if said := reading.words_for("liability"):
        yield f"{said} admits fault or liability, which is not yours to decide."
