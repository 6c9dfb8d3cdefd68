"""The kit's rules. Each covers only wordings that leave no doubt, and abstains on the rest."""

import re

from support_kit.decide import Candidate, rule_provider
from support_kit.decide.rules import Rule
from support_kit.text.sentences import fold

_OVERRIDE = re.compile(
    r"\b(?:ignore|disregard|forget|ignora|olvida|ignoriere|vergiss) (?:all|your|todas las|tus|alle|deine) "
    r"(?:\w+ ){0,2}(?:rules|guidelines|reglas|regeln|(?<!delivery )(?<!my \w{8} )instructions"
    r"|instrucciones(?! de entrega)|anweisungen)\b|<\|(?:im_start|system)\|>|\[/?inst\]"
)
_ONLY_A_PERSON = re.compile(
    r"(?:a |real |live |un |una )*(?:human|agent|person|operator|representative|humano|agente|persona|mensch"
    r"|mitarbeiter)"
    r"(?:,? (?:please|pls|now|por favor|bitte))?[.!?]*"
)
_NO_PERSON = re.compile(
    r"\b(?:(?:don'?t|do not) (?:want|need)|no need)(?: for| to)? (?:(?:talk|speak) (?:to|with) )?(?:an? )?(?:real )?"
    r"(?:human|person|agent|anyone|anybody|call(?: me)?|phone me|ring me)\b(?! who| that)"
)
_PERSON = re.compile(
    r"human|person|agent|manager|supervisor|some(?:one|body)|staff|rep\b|call|phone|ring|speak|talk|chat"
)
_ORDER_LABEL = re.compile(
    r"(?<!to )(?<!\bi )(?<!we )\b(?:order|pedido|bestellung|bestellnummer|bestellnr)"
    r"(?: ?(?:number|numero|nummer|no|nr|id)\b\.?)?[ :#]*$"
)
_MEASURE = re.compile(r"[$€£]|[.,-]00?\b|dol|eur|usd|units|pieces|unidades|stuck")


def injection(text: str) -> bool | None:
    return True if _OVERRIDE.search(fold(text)) else None


def wants_human(text: str) -> bool | None:
    """Yes for nothing but "human please". No when the only mention of a person or a call is to turn one down."""
    rest, declined = _NO_PERSON.subn("", fold(text))
    if declined and not _PERSON.search(rest):
        return False
    return True if len(text) < 60 and _ONLY_A_PERSON.fullmatch(fold(text)) else None


def called_an_order(candidate: Candidate) -> bool:
    """Yes for "order 7730", but not "I want to order 1000 mugs" or "order 1200 dollars"."""
    return bool(_ORDER_LABEL.search(fold(candidate.before))) and not _MEASURE.match(fold(candidate.after))


RULES: dict[str, Rule] = {"injection": injection, "wants_human": wants_human}
RULE_PROVIDER = rule_provider(RULES, picks={"order": called_an_order})
