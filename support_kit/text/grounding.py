"""The grounding check: is every fact in a reply backed by a fact of the same kind?"""

import re
from datetime import date
from decimal import Decimal

from support_kit.agent.outcome import Claim, Facts
from support_kit.text.claims import Stated, normalise, number, stated_in
from support_kit.text.deeds import CLAUSE, Deed, deeds_in
from support_kit.text.language import nearest_language

MAX_REPLY_CHARACTERS = 4000

_TOTAL = re.compile(
    r"\b(?:total|totals|cost|costs|price|worth|each|coste|precio|cada|je|\w+summe|\w*wert|gesamt\w+|kostet)\b"
)
_REFUND = re.compile(
    r"refund|\bback\b|credit|returned|reembols|reintegr|devol|devuel|erstatt|zuruck|ruckzahl|gutgeschr"
)
_SUM = re.compile(r"\b(?:in total|a total of|en total|un total de|refund total|total refund\w*)")
_ARRIVES_TODAY = re.compile(r"(?:arriv|deliver|lleg|entreg|kommt|zugestellt)[^.!?,]{0,25}\b(?:today|hoy|heute)\b")
_CARRIER = re.compile(r"\b(?:dhl|(?<!-)ups|fedex|usps|dpd|gls|hermes|evri|correos|seur|royal mail)\b")
_VOUCHER = re.compile(r"\b(?:[Cc]ode|[Cc]ódigo|\w+code):? [\"“„]?([A-Z]{4,30})\b")
_DONE = re.compile(r"\b(?:has|have|'ve|been|was|hemos|he|ha|sido|habe|haben|wurde|wurden)\b")


def check_reply(reply: str, facts: Facts) -> list[Claim]:
    """Every claim that the reply makes, marked as backed or not. The customer's own words back nothing."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        return [Claim("length", f"{len(reply)} characters", False)]
    text = normalise(reply, nearest_language(reply))
    known = _Known(facts)
    for name in known.names:  # an id of any shape is fine where it stands whole
        text = re.sub(rf"(?<![\w$€£])({re.escape(name)})(?![\w-]|[.,]\d| ?[$€£%]| (?:dol|eur|usd))", _hide, text)
    claims = [Claim("id", name, True) for name in known.names if name in reply.lower()]
    claims += [Claim(s.kind, text[s.start : s.end], known.backs(s, text)) for s in stated_in(text)]
    claims += [Claim("deed", deed.words, known.allows(deed, text)) for deed in deeds_in(text)]
    claims += [Claim("carrier", name, name in known.text) for name in _CARRIER.findall(text)]
    claims += [Claim("code", code, code.lower() in known.text) for code in _VOUCHER.findall(reply)]
    claims += [Claim("date", words, known.is_today()) for words in _ARRIVES_TODAY.findall(text)]
    return claims


def is_grounded(reply: str, facts: Facts) -> bool:
    return all(claim.backed for claim in check_reply(reply, facts))


def _hide(match: re.Match[str]) -> str:
    return "#" * len(match[0])


class _Known:
    """The facts of a case, in the form in which claims are compared with them."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        names = (facts.tracking, facts.handoff_id, facts.order_id, facts.card, facts.plan)
        self.names = [name.lower() for name in names if name]
        prose = "\n".join(filter(None, [facts.article, facts.carrier, *facts.extra.values()]))
        self.text = normalise(prose, nearest_language(prose))
        self.stated = stated_in(self.text)
        self.dates = [day for day in (facts.eta, facts.delivered_at, facts.ends_at) if day]

    def backs(self, claim: Stated, reply: str) -> bool:
        if sources := [source for source in self.stated if self._same(claim, source)]:
            return not self._swapped(claim, reply, sources)
        match claim.kind:
            case "amount":
                return self._in_our_money(claim.value[1]) and claim.value[0] in self._amounts(claim, reply)
            case "number":  # a count ("2 payments"), or an amount without its currency
                return claim.value in ("1", "2", "3") or number(claim.value) in self._amounts(claim, reply)
            case "date":
                return any(_fits(reading, day) for reading in claim.value for day in self.dates)
            case "weekday":
                return any(day.weekday() == claim.value for day in self.dates)
            case "month":
                return any(day.month == claim.value for day in self.dates)
            case "duration":
                low, high, unit = claim.value
                return unit == "day" and low == high > 0 and high in self._days_away()
            case "relative":
                return claim.value in ("tomorrow", "manana", "morgen") and 1 in self._days_away()
        return claim.kind == "ordinal"

    def allows(self, deed: Deed, reply: str) -> bool:
        facts = self.facts
        done = {
            "refund": facts.action in ("refund_issued", "already_refunded"),
            "cancel": facts.action == "subscription_cancelled" or facts.status == "cancelled",
            "deliver": facts.status == "delivered",
            "ship": facts.status in ("shipped", "delayed", "delivered"),
            "follow_up": facts.handoff_id is not None,
        }.get(deed.name, False)
        if deed.denied:  # denying what was done is as false as claiming what was not
            return not done or deed.name in ("follow_up", "ship")
        if done or (deed.name == "refund" and facts.action == "refund_needs_approval" and deed.conditional):
            return True
        # An article tells how things are done in general. That backs "we refund", but not "we have refunded".
        stem = deed.words[:5]
        in_general = stem in self.text or any(known.name == deed.name for known in deeds_in(self.text))
        clause = next((clause for clause in CLAUSE.findall(reply) if deed.words in clause), reply)
        return in_general and ((deed.words in self.text and clause.strip() in self.text) or not _DONE.search(clause))

    def is_today(self) -> bool:
        return 0 in self._days_away()

    def _days_away(self) -> list[int]:
        return [(day - self.facts.today).days for day in self.dates] if self.facts.today else []

    def _in_our_money(self, currency: str) -> bool:
        dollars = currency == "USD" and self.facts.currency in ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
        return dollars or currency in ("", self.facts.currency)

    def _amounts(self, claim: Stated, reply: str) -> list[Decimal | None]:
        """The amounts that may stand here. The nearest telling word says if it is the refund or the order's total."""
        if self.facts.amount and self.facts.total:
            reply = _SUM.sub(_hide, reply)
            cues = [(m.start(), self.facts.amount) for m in _REFUND.finditer(reply)]
            cues += [(m.start(), self.facts.total) for m in _TOTAL.finditer(reply)]
            if near := [(abs(at - claim.start), amount) for at, amount in cues if at in _clause_of(claim, reply)]:
                return [min(near)[1]]
        return [self.facts.amount, self.facts.total]

    def _same(self, claim: Stated, source: Stated) -> bool:
        if claim.kind == "number" and source.kind == "amount":
            return bool(number(claim.value) == source.value[0])
        return (claim.kind, claim.value) == (source.kind, source.value)

    def _swapped(self, claim: Stated, reply: str, sources: list[Stated]) -> bool:
        """In an article with two prices, each goes with the words that only its own sentence has."""
        rivals = [s for s in self.stated if s.kind == claim.kind in ("amount", "duration") and s not in sources]
        own, other = (
            {stem for source in group for _, stem in _stems(self.text, _clause_of(source, self.text))}
            for group in (sources, rivals)
        )
        clause = _clause_of(claim, reply)
        for stretch in (clause, range(clause.start)):  # its own clause first, and then what was said before it
            cues = [
                (at > claim.start, abs(at - claim.start), s) for at, s in _stems(reply, stretch) if s in own ^ other
            ]
            if cues:
                return min(cues)[2] in other
        return False


def _fits(reading: tuple[int | None, ...], day: date) -> bool:
    return all(part in (None, true) for part, true in zip(reading, (day.year, day.month, day.day), strict=True))


def _clause_of(claim: Stated, text: str) -> range:
    spans = (range(*match.span()) for match in CLAUSE.finditer(text))
    return next((span for span in spans if claim.start in span), range(claim.start, claim.end))


_NO_CUE = re.compile(r"day|dia|habil|werkt|tag|busin|dol|week|seman|woche")


def _stems(text: str, within: range) -> list[tuple[int, str]]:
    words = re.compile(r"[a-z]{5,}").finditer(text, within.start, within.stop)
    return [(word.start(), word[0][:5]) for word in words if not _NO_CUE.match(word[0])]
