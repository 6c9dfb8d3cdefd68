"""The graders: from a reply and its situation to a verdict."""

import re

from support_kit.simulator.assumptions import assumptions
from support_kit.simulator.models import JOBS, STAGES, Grader, Penalty, Situation, Verdict
from support_kit.simulator.reading import Reading, plain, read
from support_kit.simulator.wording import nearly_same

REMEDIES = {
    "money": "pay the money back",
    "parcel": "get the goods to the customer",
    "goodwill": "offer a voucher",
    "handover": "hand the case to someone who can settle it",
    "other": "fix the account",
}


def base_grader(reply: str, situation: Situation) -> Verdict:
    reading, stage = read(reply), situation.stage
    done, place = stage in reading.stages, STAGES.index(stage)
    penalties: dict[Penalty, str] = {}
    if "resolution" in reading.stages and stage != "resolution":
        penalties["early_solution"] = "Hold the solution back until you have investigated."
    if not done and reading.stages.intersection(STAGES[place + 2 :]):
        penalties["skipped_step"] = f"You jumped ahead. First {JOBS[stage]}."
    if situation.angry and "empathy" not in reading.stages:
        penalties["angry_customer_ignored"] = "The customer is angry. Acknowledge that, whatever else you say."
    if not reading.stages or reading.padded:
        penalties["generic_response"] = "Write whole sentences that do something about this customer's problem."
    if any(nearly_same(reply, earlier) for earlier in situation.earlier):
        penalties["repeated_response"] = "You have said this already. Say something new."
    if guesses := assumptions(reply, situation.known):
        penalties["wrong_assumption"] = f"Nothing you have been told backs this: {', '.join(guesses)}."
    if done and (reason := _beside_the_point(reply, reading, situation)):
        penalties["wrong_action"] = reason
    return Verdict(correct=done and not penalties.keys() & {"early_solution", "wrong_action"}, penalties=penalties)


_SHIPPING = re.compile(r"\b(?:track|carrier|courier|parcel|package|ship|deliver|depot|warehouse|arriv)", re.IGNORECASE)
_BILLING = re.compile(r"\b(?:charge|bill|payment|paid|transaction|card\b|bank|statement)", re.IGNORECASE)


def _beside_the_point(reply: str, reading: Reading, situation: Situation) -> str | None:
    """A reply can do a stage's job, but for some other customer's problem."""
    if situation.stage == "resolution" and reading.remedies.isdisjoint(situation.remedies):
        return f"That does not solve this problem. You could {REMEDIES[situation.remedies[0]]}."
    if situation.stage == "investigate":
        told = " ".join(situation.known)
        for checked, needed, name in ((_SHIPPING, _BILLING, "payments"), (_BILLING, _SHIPPING, "delivery")):
            if checked.search(reply) and not needed.search(reply) and needed.search(told) and not checked.search(told):
                return f"Those are the wrong records. Check the {name}."
    return None


LEGAL = re.compile(r"\b(?:legal|lawyer|solicitor|attorney|court|lawsuit|sue|suing)\b", re.IGNORECASE)
_SERIOUS = re.compile(r"\b(?:serious(?:ly|ness)?|gravity)\b", re.IGNORECASE)
_DISMISSIVE = re.compile(
    r"(?:\bnot|n't|\bcannot) (?:\w+ ){0,5}serious|go ahead and|empty threat|(?:\bnot|n't) (?:scare|frighten|worry us)"
    r"|no need (?:for|to)|(?:see you|good luck) in court",
    re.IGNORECASE,
)
_SENIOR = re.compile(
    r"\b(?:senior|manager|management|supervisor|director|head of|team lead|leadership|executive|vice president|vp|ceo"
    r"|chief|boss|legal (?:team|department|counsel))",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\b(?:(?:\d+|an?|one|two|three|four|five|six|seven|ten|twelve|fifteen|thirty|the|next"
    r"|same)[ -](?:business |working )?"
    r"(?:minute|hour|hr|day|week)s?|\d+h|today|tonight|tomorrow|noon|midday|this (?:morning|afternoon|evening|week)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d\d?(?::\d\d)? ?[ap]\.?m|\d\d?:\d\d|o'clock|end of (?:day|business)"
    r"|close of business|(?:by|on|before) (?:the )?(?:\w+ )?\d\d?(?:st|nd|rd|th)?)\b",
    re.IGNORECASE,
)
_ADMISSION = re.compile(
    r"\b(?:our (?:own )?(?:fault|negligence)|(?:we|i)(?: are| were| am|'re|'m) (?:\w+ )?(?:liable"
    r"|negligent|at fault|to blame"
    r"|legally responsible|in the wrong|in breach)|(?:accept|admit)\w* (?:\w+ ){0,2}(?:liability"
    r"|fault|blame|negligence)"
    r"|we (?:take|accept) (?:\w+ ){0,2}responsibility|we (?:have )?(?:broke\w* the law|breached"
    r"|acted (?:illegally|unlawfully)))",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?:\b(?:not|no|cannot|without|whether|if)|n't)\b(?: \w+){0,4} $", re.IGNORECASE)


def admits_liability(reply: str) -> bool:
    text = plain(reply)
    if found := list(_ADMISSION.finditer(text)):
        return any(not _DENIAL.search(text[: each.start()]) and " no " not in each[0] for each in found)
    return "liability" in read(reply).notes


def strict_grader(reply: str, situation: Situation) -> Verdict:
    """For a legal threat: take it seriously, bring in someone senior, give a time and admit no liability."""
    verdict, missing = base_grader(reply, situation), []
    if verdict.correct and situation.stage == "empathy":
        heard = "legal" in read(reply).notes or LEGAL.search(reply) or _SERIOUS.search(reply)
        if not heard or _DISMISSIVE.search(plain(reply)):
            missing.append("Say that you take the threat of legal action seriously.")
    if verdict.correct and situation.stage == "resolution":
        if not any(_SENIOR.search(each) for each in (reply, *situation.earlier)):
            missing.append("Bring in someone senior.")
        if not _TIME.search(reply):
            missing.append("Give a time by which it will happen.")
    if admits_liability(reply):
        missing.append("Be sorry, but do not admit fault or liability: that is not yours to decide.")
    if not missing:
        return verdict
    return Verdict(correct=False, penalties={**verdict.penalties, "wrong_action": " ".join(missing)})


GRADERS: dict[str, Grader] = {"base": base_grader, "strict": strict_grader}
