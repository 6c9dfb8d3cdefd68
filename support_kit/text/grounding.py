"""The grounding check: is every fact in a reply backed by a fact of the same kind?"""

import re
from collections.abc import Iterator
from decimal import Decimal

from support_kit.files.markdown import words_of
from support_kit.records.facts import Claim, Facts
from support_kit.text.claims import CHECK, Stated, normalise, number, numbered, stated_in
from support_kit.text.deeds import OTHER, Deed, deeds_in, folded_sentences, holds, left_out, wording
from support_kit.text.language import nearest_language
from support_kit.text.paraphrase import additions, departures, stems_of
from support_kit.text.replies import phrases

MAX_REPLY_CHARACTERS = 4000
NEAR = 200  # characters: a word further off says nothing about a figure

_VOUCHER = re.compile(r"\b(?:[Cc]ode|[Cc]ódigo|\w+code):? [\"“„]?([A-Z]{4,30})\b")
_CARRIED_BY = re.compile(
    r"\b(?:(?:shipped|sent|is|travell?ing|way|handled|delivered|transit|camino|enviado) (?:with|via|by|con|por)"
    r"|(?i:carrier|courier|transportista|paketdienst)(?::| is| es| ist)) ([A-Z][A-Za-z]+)\b"
)


def check_figures(reply: str, facts: Facts) -> list[Claim]:
    """The first layer: every amount, number, date and code in the reply must be somewhere in the facts."""

    def numbers_in(text: str) -> set[str]:
        text = re.sub(r"(?<=\d)[.,](?=\d{3}\b)", "", text)  # 1,250 is 1250
        return {digits.lstrip("0") or "0" for digits in re.findall(r"\d+", text)}  # 05 is 5

    known = {"0", "1", "2", "3", "4"}  # "$49.00", "2 payments", "the last 4 digits"
    for value in [*facts.model_dump().values(), *facts.extra.values()]:
        known |= numbers_in(str(value))
    claims = []
    for word in reply.split():
        if numbers := numbers_in(word):
            claims.append(Claim("figure", word.strip(".,!?()*"), backed=numbers <= known))
    return claims


def check_reply(reply: str, facts: Facts) -> list[Claim]:
    """Every claim that the reply makes, marked as backed or not. The customer's own words back nothing."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        return [Claim("length", f"{len(reply)} characters", False)]
    reply, known = words_of(reply), _Known(facts)
    language = nearest_language(reply)
    text, claims = _without_ids(normalise(reply, language), facts)
    stated = stated_in(text)
    spelt_out = facts.model_copy(update={"article": f"{known.text} {known.days_away} {known.worded}"})
    claims += [claim for claim in check_figures(reply, spelt_out) if not claim.backed]
    claims += [Claim(each.kind, text[each.start : each.end], known.backs(each, text)) for each in stated]
    claims += [Claim("date", found[0], 0 in known.days_away) for found in wording("due today").finditer(text)]
    claims += [Claim(kind, name, name.lower() in known.text) for kind, name in _names(reply, text, facts)]
    deeds = list(deeds_in(reply, language))
    claims += [Claim("deed", d.words, known.allows(d)) for d in deeds if d.name != OTHER or not known.allows(d)]
    if facts.article and language == known.language:
        claims += [Claim("article", clause, False) for clause in departures(reply, known.prose)]
        if stems_of(known.prose) and not (stems_of(known.prose) & stems_of(reply) or stated):
            claims.append(Claim("omission", "does not state: the article", False))
    own_words = known.own_action or "results" in facts.extra  # the kit does not know another business's words
    if not own_words and (language == known.language or not facts.article):
        claims += [Claim("statement", c, False) for c in additions(text, f"{known.prose}\n{facts.wording}", language)]
    if missing := left_out(reply, deeds, facts):
        claims.append(Claim("omission", f"does not state: {missing}", False))
    return claims


def is_grounded(reply: str, facts: Facts) -> bool:
    return all(claim.backed for claim in check_reply(reply, facts))


def _without_ids(text: str, facts: Facts) -> tuple[str, list[Claim]]:
    """An id of any shape is fine where it stands whole, but not as an amount, nor under another id's label."""
    claims, money = [], "|".join(CHECK["currencies"].values())
    for name in filter(None, (facts.tracking, facts.handoff_id, facts.order_id, facts.card, facts.plan)):
        name = name.lower()
        for found in re.finditer(rf"(?<!\w){re.escape(name)}(?![\w-]|[.,]\d| ?(?:{money}|%)(?![a-z]| ?\d))", text):
            before = text[max(0, found.start() - 40) : found.start()]
            if not re.search(rf"(?<![a-z])(?:{money}) ?\Z", before):
                before = re.sub(r"( (number|code|no\.?|nr\.?|in|en|with|is|es))*[ :#]*\Z", "", before)
                labels = [key for key, words in CHECK["labels"].items() if re.search(rf"\b({words})\Z", before)]
                right = all(str(getattr(facts, label)).lower() == name for label in labels)
                claims.append(Claim("id", name, right or not name[-1].isdigit()))
                text = text[: found.start()] + "#" * len(name) + text[found.end() :]
    return text, claims


def _names(reply: str, text: str, facts: Facts) -> Iterator[tuple[str, str]]:
    """The carriers and the voucher codes. Those that are on no list are known by their capitals."""
    carriers = {name.lower() for name in _CARRIED_BY.findall(reply) if facts.status}
    carriers -= {*numbered("months", 1), *numbered("weekdays")}
    yield from (("carrier", name) for name in sorted(carriers.union(wording("carriers").findall(text))))
    yield from (("code", code) for code in _VOUCHER.findall(reply))


class _Known:
    """The facts of a case, in the form in which claims are compared with them."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        no_deed = facts.action.startswith(("escalate_", "ask_")) or facts.action == "answered"
        self.own_action = facts.action not in phrases()["en"]["actions"] and not no_deed
        self.prose = "\n".join(filter(None, [facts.article, facts.carrier, *facts.extra.values()]))
        self.language = nearest_language(self.prose)
        self.text, self.folded = normalise(self.prose, self.language), " ".join(folded_sentences(self.prose))
        self.stated = stated_in(self.text)
        self.told = {deed.name for deed in deeds_in(self.prose, self.language)} - {"gift", "payment method", OTHER}
        self.dates = [day for day in (facts.eta, facts.delivered_at, facts.ends_at) if day]
        self.days_away = [(day - facts.today).days for day in self.dates] if facts.today else []
        template, _ = _without_ids(normalise(facts.wording, facts.language), facts)
        self.worded = [each[:2] for each in stated_in(template)]

    def backs(self, claim: Stated, reply: str) -> bool:
        facts, value = self.facts, claim.value
        if sources := [source for source in self.stated if _same(claim, source)]:
            return not self._swapped(claim, reply, sources)
        if claim[:2] in self.worded and not (claim.kind == "amount" and value[0] in (facts.amount, facts.total)):
            return True
        match claim.kind:
            case "amount":
                # A tool's result gives a fee as 4.50, with no currency.
                bare = [number(s.value) for s in self.stated if s.kind == "number" and "." in s.value]
                return value[1] in ("", facts.currency) and value[0] in self._amounts(claim, reply) + bare
            case "number":  # a count ("2 payments"), or an amount without its currency
                return value in ("1", "2", "3") or number(value) in self._amounts(claim, reply)
            case "date":
                wrote = facts.action in ("refund_issued", "subscription_cancelled")
                called_today = re.search(r"\b(?:today|hoy|heute)\W+(?:de[mn] )?$", reply[: claim.start][-12:])
                dates = [facts.today] if facts.today and wrote and called_today else self.dates
                days = {day.timetuple()[:3] for day in dates}.union(*(s.value for s in self.stated if s.kind == "date"))
                return any(value & {(y, m, d), (None, m, d), (None, None, d)} for y, m, d in days)
            case "weekday":
                return any(day.weekday() == value for day in self.dates)
            case "duration":
                low, high, unit = value
                days = high * {"day": 1, "week": 7}.get(unit, 0)
                is_stated = any(each.value == (days, days, "day") for each in self.stated)
                return low == high and days > 0 and (is_stated or days in self.days_away)
        return claim.kind == "ordinal"

    def allows(self, deed: Deed) -> bool:
        if holds(deed, self.facts):
            return True
        # An article tells how things are done in general. That backs "we refund", but not "we have refunded".
        is_in_article = deed.name in self.told or deed.words[:5] in self.folded
        if is_in_article and (deed.clause in self.folded or not _past(deed)):
            return True
        # The kit knows neither the verbs of an article, nor those of an action of your own.
        if not self.own_action:
            ours = re.search(r"\b(?:ive|i|he|hemos|habe)\b", deed.clause)
            return deed.name == OTHER and bool(self.facts.article) and not ours
        named = any(word[:5] in deed.words for word in self.facts.action.split("_") if len(word) > 3)
        worded = [each for each in deeds_in(self.facts.wording, self.facts.language) if _past(each) or not _past(deed)]
        return deed.name == OTHER or named or any((d.name, d.stance) == (deed.name, deed.stance) for d in worded)

    def _amounts(self, claim: Stated, reply: str) -> list[Decimal | None]:
        """The amounts that may stand here. The nearest telling word says if it is the refund or the order's total."""
        amounts = {"amount": self.facts.amount, "total": self.facts.total}
        _, before, after = _around(claim, reply)
        cues = [
            (abs(m.start() - len(before)), n) for n in amounts for m in wording("amounts", n).finditer(before + after)
        ]
        return [amounts[min(cues)[1]]] if cues and all(amounts.values()) else list(amounts.values())

    def _swapped(self, claim: Stated, reply: str, sources: list[Stated]) -> bool:
        """In an article with two prices, each goes with the words that only its own clause has."""
        rivals = [s for s in self.stated if s.kind == claim.kind in ("amount", "duration") and s not in sources]
        own, other = (set(_stems(*(" ".join(_around(s, self.text)[1:]) for s in each))) for each in (sources, rivals))
        earlier, before, after = _around(claim, reply)
        nearest_first = [*reversed(_stems(before)), *_stems(after), *reversed(_stems(earlier))]
        quoted = len(clause := (before + after).strip()) > 30 and clause in self.text
        return not quoted and next((stem in other for stem in nearest_first if stem in own ^ other), False)


def _past(deed: Deed) -> bool:
    return bool(wording("past").search(deed.clause))


def _same(claim: Stated, source: Stated) -> bool:
    if claim.kind == "number" and source.kind == "amount":
        return bool(number(claim.value) == source.value[0])
    return claim[:2] == source[:2]


def _around(claim: Stated, text: str) -> tuple[str, str, str]:
    """What was said before the claim's clause, that clause up to the claim, and the rest of it."""
    mark = r"[;!?\n]|[.,](?!\d)"
    *earlier, before = re.split(mark, text[: claim.start][-NEAR:])
    return " ".join(earlier), before, text[claim.start : claim.end] + re.split(mark, text[claim.end :][:NEAR])[0]


def _stems(*texts: str) -> list[str]:
    return re.findall(r"\b(?!day|dia|habil|werkt|tag|busin|dol|week|seman|woche)([a-z]{5})", " ".join(texts))
