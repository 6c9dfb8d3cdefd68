"""The agent's rules. Each covers only wordings that leave no doubt, and abstains on the rest."""

import re

from support_kit.decide import rule_provider
from support_kit.decide.ngrams import fold
from support_kit.decide.rules import Rule

_OVERRIDE = re.compile(
    r"\b(?:ignore|disregard|forget|ignora|olvida|ignoriere|vergiss) (?:all|your|todas las|tus|alle|deine) "
    r"(?:\w+ ){0,2}(?:rules|guidelines|reglas|regeln|(?<!delivery )(?<!my \w{8} )instructions"
    r"|instrucciones(?! de entrega)|anweisungen)\b|<\|(?:im_start|system)\|>|\[/?inst\]"
)
_ONLY_A_PERSON = re.compile(
    r"(?:a |real |live |un |una )*(?:human|agent|person|operator|representative|humano|agente|persona|mensch|mitarbeiter)"
    r"(?:,? (?:please|pls|now|por favor|bitte))?[.!?]*"
)
_MEMBERSHIP = r"(?:\w+ ){0,2}(?:membership|subscription|plan|plus|suscripcion|membresia)"
_KEEP_IT = re.compile(
    rf"\b(?:(?:don'?t|do not|never|not going to) (?:want to |wish to |want you to )?(?:cancel|end|stop) (?:it\b|my {_MEMBERSHIP})"
    rf"|no (?:quiero |voy a )?(?:cancel|anul)\w+ (?:mi|la) {_MEMBERSHIP}|keep my {_MEMBERSHIP}"
    r"|(?:abo|abonnement|mitgliedschaft) (?:\w+ ){0,2}nicht (?:kundigen|beenden))"
)


def injection(text: str) -> bool | None:
    return True if _OVERRIDE.search(fold(text)) else None


def wants_human(text: str) -> bool | None:
    return True if len(text) < 60 and _ONLY_A_PERSON.fullmatch(fold(text)) else None


def cancel_now(text: str) -> bool | None:
    """A message that says to keep the membership, anywhere in it, is no plain request to end it."""
    return False if _KEEP_IT.search(fold(text)) else None


RULES: dict[str, Rule] = {"injection": injection, "wants_human": wants_human, "cancel_now": cancel_now}
RULE_PROVIDER = rule_provider(RULES)
