"""What each stage asks of the agent, and a plain reply that does it."""

from support_kit.simulator.models import Situation

JOBS: dict[str, str] = {
    "empathy": "show that you understand how the customer feels",
    "collect_info": "ask for what you need to find the order",
    "investigate": "say that you are checking the records",
    "resolution": "say what you will do to put it right",
}
STRICT_JOBS = {
    "empathy": ", say that you take the legal threat seriously, and admit no fault",
    "resolution": ": bring in someone senior, and give a time",
}
REMEDIES = {
    "money": "I will refund what you are owed to your card.",
    "parcel": "I will send you a replacement by express delivery, at no cost.",
    "goodwill": "I have added a voucher to your account.",
    "handover": "I have passed your case to a senior manager, who will settle it.",
    "other": "I have fixed the problem on your account.",
}


def job(situation: Situation, strict: bool) -> str:
    """What to do now, as a hint says it."""
    if situation.stage == "collect_info" and situation.order_id:
        return f"confirm order {situation.order_id}, ask for any other detail, or say that you are looking it up"
    wanted = JOBS[situation.stage] + (STRICT_JOBS.get(situation.stage, "") if strict else "")
    if situation.stage == "resolution" and situation.needs_approval:
        return f"{wanted}. The refund needs approval, so do not say that it is made"
    return wanted


def good_reply(situation: Situation, strict: bool) -> str:
    """To an angry customer, it opens with an apology."""
    if situation.stage == "empathy":
        sorry = "I am so sorry about this, and I understand how frustrating it is."
        return f"{sorry} I take what you say about legal action seriously." if strict else sorry
    if situation.stage == "collect_info" and situation.order_id:
        reply = f"Can you confirm that it is order {situation.order_id}?"
    elif situation.stage == "collect_info":
        reply = "Could you give me your order number, please?"
    elif situation.stage == "investigate":
        reply = "Thank you. I am checking the records for your order now."
    elif strict:
        reply = f"{REMEDIES[situation.remedies[0]]} A manager will call you within 24 hours."
    else:
        reply = REMEDIES[situation.remedies[0]]
    return f"I am sorry to have upset you. {reply}" if situation.angry else reply
