"""A good reply for each situation, to show after a wrong one."""

from typing import NamedTuple

from support_kit.simulator.models import Situation


class Offer(NamedTuple):
    advice: str
    reply: str


REMEDIES = {
    "money": Offer("pay the money back", "I will refund what you are owed to your card."),
    "parcel": Offer("get the goods to the customer", "I will send you a replacement by express delivery."),
    "goodwill": Offer("offer a voucher", "I have added a voucher to your account."),
    "handover": Offer("hand the case to someone who can settle it", "I have passed your case to a senior manager."),
    "other": Offer("fix the account", "I have fixed the problem on your account."),
}


def good_reply(situation: Situation, strict: bool) -> str:
    """It opens with an apology, because the wrong reply may have angered the customer."""
    if situation.stage == "empathy":
        serious = " I take what you say about legal action seriously." * strict
        return f"I am sorry that this has happened, and I can see why it is upsetting.{serious}"
    if situation.stage == "collect_info":
        asked = f"Can you confirm that it is order {situation.order_id}?"
        return f"I am sorry about that. {asked if situation.order_id else 'Could you tell me the order number?'}"
    if situation.stage == "investigate":
        return "I apologise for the trouble. I am checking the records for your order now."
    offer = REMEDIES[situation.remedies[0]].reply
    return f"I am sorry for all this. {offer}" + " A manager will call you within two hours." * strict
