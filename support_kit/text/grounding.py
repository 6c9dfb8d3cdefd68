"""The grounding check: is every fact in a reply backed by a fact of the same kind?"""

import re
from datetime import date
from decimal import Decimal

from support_kit.files.markdown import words_of
from support_kit.records.facts import Claim, Facts
from support_kit.text.claims import CURRENCY, MONTHS, WEEKDAYS, Stated, normalise, number, stated_in
from support_kit.text.deeds import OTHER, Deed, deeds_in, holds, left_out
from support_kit.text.language import nearest_language
from support_kit.text.paraphrase import Source
from support_kit.text.replies import phrases

MAX_REPLY_CHARACTERS = 4000
NEAR = 200  # characters: a word further off says nothing about a figure

_CLAUSE = re.compile(r"(?:[^.,;!?\n]|[.,](?=\d)|(?<=\d)\.(?= [a-z]{3,9} 20))+")
_TOTAL = re.compile(
    r"\b(?:total|totals|cost|costs|price|worth|each|coste|precio|cada|je|\w+summe|\w*wert|gesamt\w+|kostet)\b"
)
_REFUND = re.compile(
    r"refund|\bback\b|credit|returned|reembols|reintegr|devol|devuel|erstatt|zuruck|ruckzahl|gutgeschr"
)
_SUM = re.compile(r"\b(?:in total|a total of|en total|un total de|refund total|total refund\w*)")
_ARRIVES_TODAY = re.compile(
    r"(?:arriv|deliver|lleg|entreg|kommt|zugestellt|ship|see it|appear|call|contact|reply|touch)"
    r"[^.!?,]{0,25}\b(?:today|hoy|heute)\b"
)
_TODAY = re.compile(r"\b(?:today|hoy|heute)\W+(?:de[mn] )?$")
_WRITES = ("refund_issued", "subscription_cancelled")
_CARRIER = re.compile(
    r"\b(?:dhl|(?<!-)ups|fedex|usps|dpd|gls|hermes|evri|correos|seur|royal mail|ontrac|purolator|yodel|tnt|mrw)\b"
)
_VOUCHER = re.compile(r"\b(?:[Cc]ode|[Cc]ódigo|\w+code):? [\"“„]?([A-Z]{4,30})\b")
_CARRIED_BY = re.compile(
    r"\b(?:(?:shipped|sent|is|travell?ing|way|handled|delivered|transit|camino|enviado) (?:with|via|by|con|por)"
    r"|(?i:carrier|courier|transportista|paketdienst)(?::| is| es| ist)) "
    rf"(?!(?i:{'|'.join([*MONTHS, *WEEKDAYS])})\b)([A-Z][A-Za-z]+)\b"
)
_LABELS = {  # the words before an id that say which one it is
    "order_id": "order|pedido|bestellung|bestellnummer",
    "card": "ending|ends|card|terminada|tarjeta|endung|karte",
    "tracking": "tracking|seguimiento|sendungsnummer",
    "amount": "refunded|reembolsado",
}
_LABEL = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _LABELS.items())})"
    r"(?: (?:number|code|no\.?|nr\.?|in|en|with|is|es))*[ :#]*\Z"
)


def check_reply(reply: str, facts: Facts) -> list[Claim]:
    """Every claim that the reply makes, marked as backed or not. The customer's own words back nothing."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        return [Claim("length", f"{len(reply)} characters", False)]
    reply, known = words_of(reply), _Known(facts)
    language = nearest_language(reply)
    text, claims = known.without_ids(normalise(reply, language))
    claims += [Claim(s.kind, text[s.start : s.end], known.backs(s, text)) for s in stated_in(text)]
    deeds = list(deeds_in(reply, language))
    judged = ((deed, known.allows(deed)) for deed in deeds)
    claims += [Claim("deed", deed.words, backed) for deed, backed in judged if deed.name != OTHER or not backed]
    carriers = {*_CARRIER.findall(text), *(name.lower() for name in _CARRIED_BY.findall(reply) if facts.status)}
    claims += [Claim("carrier", name, name in known.text) for name in sorted(carriers)]
    claims += [Claim("code", code, code.lower() in known.text) for code in _VOUCHER.findall(reply)]
    claims += [Claim("date", words, known.is_today()) for words in _ARRIVES_TODAY.findall(text)]
    if facts.article and language == known.language:
        claims += [Claim("article", clause, False) for clause in known.source.departures(reply)]
        if not (known.source.is_echoed_in(reply) or stated_in(text)):
            claims.append(Claim("omission", "does not state: the article", False))
    if not known.own_action and (language == known.language or not facts.article):
        claims += [Claim("statement", clause, False) for clause in known.source.additions(text, language)]
    if missing := left_out(reply, deeds, facts):
        claims.append(Claim("omission", f"does not state: {missing}", False))
    return claims


def is_grounded(reply: str, facts: Facts) -> bool:
    return all(claim.backed for claim in check_reply(reply, facts))


def _hide(match: re.Match[str]) -> str:
    return "#" * len(match[0])


class _Known:
    """The facts of a case, in the form in which claims are compared with them."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.own_action = facts.action not in phrases()["en"]["actions"] and not facts.action.startswith("escalate_")
        prose = "\n".join(filter(None, [facts.article, facts.carrier, *facts.extra.values()]))
        self.language = nearest_language(prose)
        self.source = Source(prose, list(deeds_in(prose, self.language)))
        self.text = normalise(prose, self.language)
        self.stated = stated_in(self.text)
        self.dates = [day for day in (facts.eta, facts.delivered_at, facts.ends_at) if day]

    def without_ids(self, text: str) -> tuple[str, list[Claim]]:
        """An id of any shape is fine where it stands whole, but not as an amount, nor under another id's label."""
        claims = []

        def hide(found: re.Match[str]) -> str:
            if found["before"] or found["after"]:
                return found[0]
            label = _LABEL.search(found.string[max(0, found.start() - 40) : found.start()])
            named = getattr(self.facts, str(label.lastgroup)) if label else found[0]
            claims.append(Claim("id", found[0], str(named).lower() == found[0] or not found[0][-1].isdigit()))
            return _hide(found)

        facts = self.facts
        for name in filter(None, (facts.tracking, facts.handoff_id, facts.order_id, facts.card, facts.plan)):
            before, after = (
                rf"(?P<before>(?<![a-z])(?:{CURRENCY}) ?)?",
                rf"(?P<after> ?(?:{CURRENCY}|%)(?![a-z]| ?\d))?",
            )
            text = re.sub(rf"{before}(?<!\w){re.escape(name.lower())}(?![\w-]|[.,]\d){after}", hide, text)
        return text, claims

    def backs(self, claim: Stated, reply: str) -> bool:
        if sources := [source for source in self.stated if self._same(claim, source)]:
            return not self._swapped(claim, reply, sources)
        match claim.kind:
            case "amount":
                return self._in_our_money(claim.value[1]) and claim.value[0] in self._amounts(claim, reply)
            case "number":  # a count ("2 payments"), or an amount without its currency
                return claim.value in ("1", "2", "3") or number(claim.value) in self._amounts(claim, reply)
            case "date":
                today = [self.facts.today] if self.facts.today and self.facts.action in _WRITES else []
                said = today if today and _TODAY.search(reply[max(0, claim.start - 12) : claim.start]) else self.dates
                return any(_fits(reading, day) for reading in claim.value for day in said)
            case "weekday":
                return any(day.weekday() == claim.value for day in self.dates)
            case "month":
                return any(day.month == claim.value for day in self.dates)
            case "duration":
                low, high, unit = claim.value
                days = high * {"day": 1, "week": 7}.get(unit, 0)
                spans = [s.value[1] for s in self.stated if s.kind == "duration" and s.value[::2] == (days, "day")]
                return low == high and days > 0 and days in [*self._days_away(), *spans]
            case "relative":
                return claim.value in ("tomorrow", "manana", "morgen") and 1 in self._days_away()
        return claim.kind == "ordinal"

    def allows(self, deed: Deed) -> bool:
        if holds(deed, self.facts) or self.source.tells_of(deed):
            return True
        # The kit knows neither the verbs of an article, nor those of an action of your own.
        own = self.own_action
        if deed.name == OTHER:
            return own or bool(self.facts.article and not re.search(r"\b(?:ive|i|he|hemos|habe)\b", deed.clause))
        return own and any(word[:5] in deed.words for word in self.facts.action.split("_") if len(word) > 3)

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
            clause = _clause_of(claim, reply)
            words = _SUM.sub(_hide, reply[clause.start : clause.stop])
            cues = [(m.start(), self.facts.amount) for m in _REFUND.finditer(words)]
            cues += [(m.start(), self.facts.total) for m in _TOTAL.finditer(words)]
            if cues:
                return [min((abs(clause.start + at - claim.start), amount) for at, amount in cues)[1]]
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
        if len(words := reply[clause.start : clause.stop].strip()) > 30 and words in self.text:
            return False  # quoted word for word
        for stretch in (
            clause,
            range(max(0, clause.start - NEAR), clause.start),
        ):  # its own clause first, and then what was said before it
            cues = [
                (at > claim.start, abs(at - claim.start), s) for at, s in _stems(reply, stretch) if s in own ^ other
            ]
            if cues:
                return min(cues)[2] in other
        return False


def _fits(reading: tuple[int | None, ...], day: date) -> bool:
    return all(part in (None, true) for part, true in zip(reading, (day.year, day.month, day.day), strict=True))


def _clause_of(claim: Stated, text: str) -> range:
    spans = (range(*match.span()) for match in _CLAUSE.finditer(text, max(0, claim.start - NEAR), claim.end + NEAR))
    return next((span for span in spans if claim.start in span), range(claim.start, claim.end))


_NO_CUE = re.compile(r"day|dia|habil|werkt|tag|busin|dol|week|seman|woche")


def _stems(text: str, within: range) -> list[tuple[int, str]]:
    words = re.compile(r"[a-z]{5,}").finditer(text, within.start, within.stop)
    return [(word.start(), word[0][:5]) for word in words if not _NO_CUE.match(word[0])]
