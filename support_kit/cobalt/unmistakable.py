"""Before a refund with no yes: is the request unmistakable?

No list of bad wordings can be long enough, so this asks the opposite question. Is *all* of the message something that
plain requests are known to say? Three numbers answer it:

- `strange`: in the worst sentence, how many pairs of neighbouring words no plain request has ever held. "Refund my
  order" has none. "Refund my mother's order" has two, and nobody had to think of mothers.
- `telling`: how many of its phrases only look-alikes have held, such as "store credit" or "already refunded".
- `doubt`: a classifier's lean towards the look-alikes. It catches familiar words that add up to another wish.

Together they give the chance that the request is plain. The threshold `unmistakable` says how sure is sure enough.
One short word can turn a request round, so a negation that no plain request has held in those words ends the test.
"""

import math
import re
from collections import Counter
from decimal import Decimal
from functools import cache
from typing import Any, cast

from support_kit.agent.case import Case
from support_kit.base import SCENARIOS
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.questions import UNMISTAKABLE
from support_kit.decide import Answer, Provider
from support_kit.decide.engine import Answers
from support_kit.files.cache import Arrays, cached, digest, remembered
from support_kit.models.classifier import Classifier
from support_kit.models.examples import files_of, rows_in, rows_of
from support_kit.models.features import Reader
from support_kit.models.glossary import GLOSSARY
from support_kit.models.small_model import VERSION
from support_kit.records import ZERO
from support_kit.text.answers import listed
from support_kit.text.language import UNKNOWN, language_of
from support_kit.text.sentences import fold, sentences

TRAINING, CALIBRATION = SCENARIOS / "writes" / "training.jsonl", SCENARIOS / "writes" / "calibration.jsonl"
INTENT = "refund_duplicate_charge"
# A head start, and what each unit of the three numbers takes from it.
# `benchmarks/unmistakable.py` fits them, on calibration messages that the classifier has not seen.
WEIGHTS = (2.86, 2.42, 1.38, 0.74)

_PLAIN = re.compile(r"(?:[^\W_]|[\s.,!?¿¡:;'’#$€£-])*")
_LOOSE_HYPHEN = re.compile(r"(?<!\w)-\w|\w-(?!\w)")  # how some help desks strike words out
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_WORD = re.compile(r"[^\W\d_]+|0[0.,]*")


def refund_needs_a_yes(case: Case, order_id: str) -> bool:
    """The records prove the debt, so this is the one write that may need no yes. In any doubt, it does."""
    raw, world = case.message, cast(Any, case.world)
    order = world.lookup_order(case.customer_id, order_id)
    if not (order and case.rule("the message is plain text", case.plain and is_plain(raw))):
        return True
    payments = world.get_payments(case.customer_id, order_id)
    amounts = {order.total, duplicate_amount(order, payments), *(payment.amount for payment in payments)}
    amounts.add(sum((payment.amount for payment in payments), ZERO))
    rest, named = re.subn(rf"(?i)(?<!\w){re.escape(order.id)}(?!\w)", " ", raw)
    odd = [number for number in _NUMBER.findall(rest) if Decimal(number.replace(",", ".")) not in amounts]
    return not (
        case.rule("it names the order", named)
        and case.rule("every other number is an amount in the records", not odd, ", ".join(odd))
        and unmistakable(case)
    )


def is_plain(text: str) -> bool:
    """Letters, digits and ordinary punctuation. Anything else may be markup, which can strike a request out."""
    return bool(_PLAIN.fullmatch(text)) and not _LOOSE_HYPHEN.search(text)


def unmistakable(case: Case) -> bool:
    """The raw message is read, all of it, and no LLM can vouch for it."""
    provider = Provider("model", "model", _ask)
    decision = case.decisions[UNMISTAKABLE.name] = case.engine.consult(provider, case.message, UNMISTAKABLE)
    unknown = ", ".join([*sorted(negations(case.message) - familiar().seen), *familiar().strange(case.message)])
    return case.rule("the request is unmistakable", decision.is_yes, unknown and f"not seen before: {unknown}")


def _ask(text: str, questions: object) -> Answers:
    plain = chance(text)
    return {UNMISTAKABLE.name: Answer.from_probabilities({False: 1 - plain, True: plain})}


def chance(text: str) -> float:
    if language_of(text) == UNKNOWN or negations(text) - familiar().seen:
        return 0.0
    start, *costs = WEIGHTS
    score = start - sum(cost * measure for cost, measure in zip(costs, familiar().measures(text), strict=True))
    return 1 / (1 + math.exp(-score))


def pairs(sentence: str, size: int = 2) -> list[str]:
    """Each word with its neighbour. The start and the end count as words, and all numbers are one."""
    words = ["0" if word[0] == "0" else word for word in _WORD.findall(fold(sentence).replace("'", ""))]
    words = ["^", *words, "$"] if words else []
    return [" ".join(words[at : at + size]) for at in range(len(words) - size + 1)]


def phrases(text: str) -> set[str]:
    return {phrase for sentence in sentences(text) for size in (2, 3) for phrase in pairs(sentence, size)}


def negations(text: str) -> set[str]:
    """Each negation with the two words after it: "no quiero cancelar"."""
    return {phrase for each in sentences(text) for phrase in pairs(each, 3) if phrase.split()[0] in listed("negation")}


def taught() -> tuple[list[str], list[str], list[str]]:
    """Plain requests, their look-alikes, and a sample of other requests: harmless words alone ask for nothing."""
    rows, others = rows_in(TRAINING), []
    plain = [row["text"] for row in rows if row["kind"] == "plain"]
    look_alikes = [row["text"] for row in rows if row["kind"] != "plain"]
    for number, row in enumerate(rows_of("training")):  # the messages that teach the intents
        if row.get("intent") == INTENT and not (row["injection"] or row["wants_human"]):
            plain.append(row["text"])
        elif row.get("intent") not in (None, INTENT) and len(row["text"]) < 90 and number % 6 == 0:
            others.append(row["text"])
    return plain, look_alikes, others


class Familiar:
    """What those messages have taught. It is kept in the cache, so the first refund does not wait for it."""

    def __init__(self) -> None:
        self.spelling = Reader(with_glossary=True).spelling
        key = digest(str(VERSION), *(path.read_bytes() for path in (GLOSSARY, TRAINING, *files_of("training"))))
        seen, telling = remembered(f"phrases-{key}", self._count)
        self.seen, self.in_look_alikes = set(seen), Counter[str](telling)
        self.classifier = Classifier.from_arrays(cached(f"unmistakable-{key}", self._fit))

    def _count(self) -> tuple[list[str], Counter[str]]:
        plain, look_alikes, _ = taught()
        seen = {phrase for text in plain for phrase in phrases(text)}
        return sorted(seen), Counter(phrase for text in look_alikes for phrase in sorted(phrases(text) - seen))

    def _fit(self) -> Arrays:
        plain, look_alikes, others = taught()
        texts = plain + look_alikes + others
        labels = [{"look_alike": number >= len(plain)} for number in range(len(texts))]
        return Classifier.fit(list(map(self.spelling, texts)), labels, balanced=["look_alike"]).to_arrays()

    def strange(self, text: str) -> list[str]:
        unseen = ([pair for pair in pairs(sentence) if pair not in self.seen] for sentence in sentences(text))
        return max(unseen, key=len, default=[])

    def measures(self, text: str) -> tuple[float, float, float]:
        telling = math.fsum(math.log1p(self.in_look_alikes[phrase]) for phrase in phrases(text))
        odds = self.classifier.probabilities(self.spelling(text))["look_alike"]
        return math.log1p(len(self.strange(text))), math.log1p(telling), math.log(odds[True] / odds[False])


familiar = cache(Familiar)
