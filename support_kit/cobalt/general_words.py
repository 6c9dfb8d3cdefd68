"""The model knows no store's goods or plans. It does know the words "order" and "membership"."""

import re
from collections.abc import Sequence

from support_kit.agent.case import Case
from support_kit.cobalt.which_order import which_orders
from support_kit.text.tags import tags_in, values

MOST_WORDS = 60  # of a message, in which goods are looked for
GENERAL_WORDS = {"en": ("order", "membership"), "es": ("pedido", "membresía"), "de": ("Bestellung", "Mitgliedschaft")}


def general(case: Case, text: str) -> str:
    """The text with "order" for each of the customer's own goods, and "membership" for the name of their plan."""
    order, membership = GENERAL_WORDS[case.language]
    orders, plan, today = case.call("list_orders"), case.call("get_subscription"), case.world.settings.today
    goods = [word for each in orders for item in each.items for word in re.findall(r"\w{3,}", item)]
    for word in re.findall(r"\w{3,}", text)[:MOST_WORDS]:
        if values(tags_in(word), "goods") and which_orders(word, orders, today):  # another name for one of them
            goods.append(word)
    return _replaced(_replaced(text, [plan.plan] if plan else [], membership), goods, order)


def _replaced(text: str, names: Sequence[str], word: str) -> str:
    """Each run of these names becomes the one word."""
    name = f"(?:{'|'.join(map(re.escape, names))})s?"
    return re.sub(rf"(?i)\b{name}(?:[ -]{name})*\b", word, text) if names else text
