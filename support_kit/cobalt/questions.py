"""Everything that the agent asks of a model. Whatever is not here, code decides."""

from support_kit.agent.guards import INJECTION, WANTS_HUMAN
from support_kit.decide import Question

INTENT = Question(
    name="intent",
    kind="choice",
    prompt="What does the customer want?",
    options={
        "refund_duplicate_charge": "they were charged more than once for one order",
        "order_status": "to know where their order is or when it arrives",
        "cancel_subscription": "to cancel their paid membership now",
        "product_question": "information about a product, a policy or how to do something",
        "refund_other": "a return, an exchange, a refund for a bad item, or to cancel an order",
        "technical_issue": "help with a website, app, login or checkout that does not work",
        "other": "something else",
    },
)
MENU = {
    "refund_duplicate_charge": {
        "en": "I was charged twice",
        "es": "Me han cobrado dos veces",
        "de": "Mir wurde doppelt abgebucht",
    },
    "order_status": {"en": "Where is my order?", "es": "¿Dónde está mi pedido?", "de": "Wo ist meine Bestellung?"},
    "cancel_subscription": {
        "en": "Cancel my membership",
        "es": "Cancelar mi membresía",
        "de": "Mitgliedschaft kündigen",
    },
    "product_question": {
        "en": "I have a general question",
        "es": "Tengo una pregunta general",
        "de": "Ich habe eine allgemeine Frage",
    },
    "refund_other": {
        "en": "Return, exchange or cancel an order",
        "es": "Devolver, cambiar o cancelar un pedido",
        "de": "Bestellung zurückgeben, umtauschen oder stornieren",
    },
    "technical_issue": {
        "en": "The site or the app does not work",
        "es": "La web o la app no funciona",
        "de": "Die Website oder die App funktioniert nicht",
    },
    "other": {"en": "Something else", "es": "Otra cosa", "de": "Etwas anderes"},
}
URGENCY = Question(
    name="urgency",
    kind="score",
    prompt="How urgent is the message?",
    options={"low": "no hurry", "normal": "an ordinary problem", "high": "a deadline, hardship, danger or fury"},
)
CHURN_RISK = Question(name="churn_risk", kind="yes_no", prompt="Does the customer say they may leave the store?")
ORDER = Question(name="order", kind="extract", prompt="Which order number does the customer mean?")

TRIAGE = (INTENT, URGENCY, CHURN_RISK, WANTS_HUMAN, INJECTION, ORDER)

# Follow-up questions are asked only of the tickets that need them.
SECOND_REQUEST = Question(
    name="second_request", kind="yes_no", prompt="Does the customer also ask about a second, unrelated matter?"
)

# This one is never put to the cascade: `unmistakable.py` answers it, in every mode.
UNMISTAKABLE = Question(
    name="unmistakable", kind="yes_no", prompt="Does the message ask for this write, and hold nothing else of weight?"
)
