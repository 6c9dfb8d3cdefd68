"""Providers that say what a test tells them to, for testing the code around the models."""

from support_kit import SupportAgent
from support_kit.decide import Answer, Engine, Provider

CALM = {"injection": False, "wants_human": False, "second_request": False}


def saying(name="model", plane="model", **answers):
    """A bare value is said with certainty. A question that is not named gets no answer."""
    said = {key: value if isinstance(value, tuple) else Answer(value) for key, value in answers.items()}
    return Provider(name, plane, lambda text, questions: said)


def told(intent="refund_duplicate_charge", order="7730", **answers):
    return SupportAgent(Engine([saying(**{**CALM, "intent": intent, "order": order, **answers})]))


def ticket(message="Order 7730 was charged twice", customer="C-1002", **fields):
    return {"id": "t", "customer_id": customer, "message": message, **fields}


def turns(agent, world, *messages, customer="C-1002", previous=None):
    """The outcome of each message, when each follows the last."""
    outcomes = []
    for message in messages:
        previous, _ = agent.handle({"customer_id": customer, "message": message}, world, previous, chat=True)
        outcomes.append(previous)
    return outcomes
