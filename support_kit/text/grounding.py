"""The grounding check: is every fact in a reply backed by a fact of the same kind?"""

import re
from decimal import Decimal

from support_kit.files.rich_text import words_of
from support_kit.records import Claim, Facts
from support_kit.text.claims import CURRENCY, MONTHS, WEEKDAYS, Figure, figures_in, normalise, number
from support_kit.text.deeds import OTHER, Deed, deeds_in, folded_sentences, holds, left_out
from support_kit.text.language import nearest_language
from support_kit.text.paraphrase import additions, departures, stems_of
from support_kit.text.replies import phrases
from support_kit.text.words import CHECK, wording

MAX_REPLY_CHARACTERS = 4000

_MARK = re.compile(r"[;!?\n]|[.,](?!\d)")
_IS = r"( (number|code|no\.?|nr\.?|in|en|with|is|es))*[ :#]*\Z"  # what may stand between a label and its id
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
    figures, deeds = figures_in(text), list(deeds_in(reply, language))

    claims += [claim for claim in check_figures(reply, known.spelt_out) if not claim.backed]
    claims += [Claim(figure.kind, figure.words, known.backs(figure)) for figure in figures]
    claims += [Claim("date", found[0], 0 in known.days_away) for found in wording("due today").finditer(text)]
    claims += [Claim("carrier", name, name in known.text) for name in _carriers(reply, text, facts)]
    claims += [Claim("code", code, code.lower() in known.text) for code in _VOUCHER.findall(reply)]
    claims += [Claim("deed", d.words, known.allows(d)) for d in deeds if d.name != OTHER or not known.allows(d)]

    translated = facts.article and language != known.language  # then its words cannot be compared
    if facts.article and not translated:
        claims += [Claim("article", clause, False) for clause in departures(reply, known.prose)]
        if stems_of(known.prose) and not (stems_of(known.prose) & stems_of(reply) or figures):
            claims.append(Claim("omission", "does not state: the article", False))
    own_words = known.own_action or "results" in facts.extra  # the kit does not know another business's words
    if not own_words and not translated:
        claims += [Claim("statement", c, False) for c in additions(text, f"{known.prose}\n{facts.wording}", language)]
    if missing := left_out(reply, deeds, facts):
        claims.append(Claim("omission", f"does not state: {missing}", False))
    return claims


def _without_ids(text: str, facts: Facts) -> tuple[str, list[Claim]]:
    """An id of any shape is fine where it stands whole, but not as an amount, nor under another id's label."""
    claims = []
    for name in filter(None, (facts.tracking, facts.handoff_id, facts.order_id, facts.card, facts.plan)):
        name = name.lower()
        for found in re.finditer(rf"(?<!\w){re.escape(name)}(?![\w-]|[.,]\d| ?(?:{CURRENCY}|%)(?![a-z]| ?\d))", text):
            before = text[: found.start()][-40:]
            if not re.search(rf"(?<![a-z])(?:{CURRENCY}) ?\Z", before):
                labels = [label for label, words in CHECK["labels"].items() if re.search(rf"\b({words}){_IS}", before)]
                claims.append(Claim("id", name, all(str(getattr(facts, label)).lower() == name for label in labels)))
                text = text[: found.start()] + "#" * len(name) + text[found.end() :]
    return text, claims


def _carriers(reply: str, text: str, facts: Facts) -> list[str]:
    """One that is on no list is known by its capital, but "delivered by Monday" names none."""
    unlisted = {name.lower() for name in _CARRIED_BY.findall(reply) if facts.status} - {*MONTHS, *WEEKDAYS}
    return sorted(unlisted.union(wording("carriers").findall(text)))


class _Known:
    """The facts of a case, in the form in which claims are compared with them."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        no_deed = facts.action.startswith(("escalate_", "ask_")) or facts.action == "answered"
        self.own_action = facts.action not in phrases()["en"]["actions"] and not no_deed
        self.dates = [day for day in (facts.eta, facts.delivered_at, facts.ends_at) if day]
        self.days_away = [(day - facts.today).days for day in self.dates] if facts.today else []

        # The facts that are free text are read as a reply is.
        self.prose = "\n".join(filter(None, [facts.article, facts.carrier, *facts.extra.values()]))
        self.language = nearest_language(self.prose)
        self.text, self.folded = normalise(self.prose, self.language), " ".join(folded_sentences(self.prose))
        self.figures = figures_in(self.text)
        self.deeds = {deed.name for deed in deeds_in(self.prose, self.language)} - {"gift", "payment method", OTHER}

        template, _ = _without_ids(normalise(facts.wording, facts.language), facts)
        self.in_template = [(figure.kind, figure.value) for figure in figures_in(template)]
        self.spelt_out = facts.replacing(article=f"{self.text} {self.days_away} {self.in_template}")

    def backs(self, figure: Figure) -> bool:
        facts, kind, value = self.facts, figure.kind, figure.value
        if sources := [source for source in self.figures if _same(figure, source)]:
            return not self._swapped(figure, sources)
        if (kind, value) in self.in_template and not (kind == "amount" and value[0] in (facts.amount, facts.total)):
            return True
        match kind:
            case "amount":
                # A tool's result gives a fee as 4.50, with no currency.
                bare = [number(each.value) for each in self.figures if each.kind == "number" and "." in each.value]
                return value[1] in ("", facts.currency) and value[0] in self._amounts(figure) + bare
            case "number":  # a count ("2 payments"), or an amount without its currency
                return value in ("1", "2", "3") or number(value) in self._amounts(figure)
            case "date":
                wrote = facts.action in ("refund_issued", "subscription_cancelled")
                called_today = re.search(r"\b(?:today|hoy|heute)\W+(?:de[mn] )?$", figure.before[-12:])
                dates = [facts.today] if facts.today and wrote and called_today else self.dates
                days = [(day.year, day.month, day.day) for day in dates]
                days += [day for each in self.figures if each.kind == "date" for day in each.value]
                return any(value & {(y, m, d), (None, m, d), (None, None, d)} for y, m, d in days)
            case "weekday":
                return any(day.weekday() == value for day in self.dates)
            case "duration":
                low, high, unit = value
                days = high * {"day": 1, "week": 7}.get(unit, 0)
                is_stated = any(each.value == (days, days, "day") for each in self.figures)
                return low == high and days > 0 and (is_stated or days in self.days_away)
        return kind == "ordinal"

    def allows(self, deed: Deed) -> bool:
        if holds(deed, self.facts):
            return True
        # An article tells how things are done in general. That backs "we refund", but not "we have refunded".
        is_in_article = deed.name in self.deeds or deed.words[:5] in self.folded
        if is_in_article and (deed.clause in self.folded or not _past(deed)):
            return True
        # The kit knows neither the verbs of an article, nor those of an action of your own.
        if not self.own_action:
            ours = re.search(r"\b(?:ive|i|he|hemos|habe)\b", deed.clause)
            return deed.name == OTHER and bool(self.facts.article) and not ours
        named = any(word[:5] in deed.words for word in self.facts.action.split("_") if len(word) > 3)
        worded = [each for each in deeds_in(self.facts.wording, self.facts.language) if _past(each) or not _past(deed)]
        return deed.name == OTHER or named or any((d.name, d.stance) == (deed.name, deed.stance) for d in worded)

    def _amounts(self, figure: Figure) -> list[Decimal | None]:
        """The amounts that may stand here. The nearest telling word says if it is the refund or the order's total."""
        amounts = {"amount": self.facts.amount, "total": self.facts.total}
        _, before, after = _around(figure)
        cues = [(name, cue) for name in amounts for cue in wording(name, "amounts").finditer(before + after)]
        if not cues or not all(amounts.values()):
            return list(amounts.values())
        _, nearest = min((abs(cue.start() - len(before)), name) for name, cue in cues)
        return [amounts[nearest]]

    def _swapped(self, figure: Figure, sources: list[Figure]) -> bool:
        """In an article with two prices, each goes with the words that only its own clause has."""
        earlier, before, after = _around(figure)
        clause = (before + after).strip()
        if figure.kind not in ("amount", "duration") or (len(clause) > 30 and clause in self.text):
            return False
        rivals = [each for each in self.figures if each.kind == figure.kind and each not in sources]
        own, other = _stems_beside(sources), _stems_beside(rivals)
        nearest_first = [*reversed(_stems(before)), *_stems(after), *reversed(_stems(earlier))]
        return next((stem in other for stem in nearest_first if stem in own ^ other), False)


def _past(deed: Deed) -> bool:
    return bool(wording("past").search(deed.clause))


def _same(figure: Figure, source: Figure) -> bool:
    if figure.kind == "number" and source.kind == "amount":
        return bool(number(figure.value) == source.value[0])
    return (figure.kind, figure.value) == (source.kind, source.value)


def _around(figure: Figure) -> tuple[str, str, str]:
    """What was said before the figure's clause, that clause up to the figure, and the rest of it."""
    *earlier, before = _MARK.split(figure.before)
    return " ".join(earlier), before, figure.words + _MARK.split(figure.after)[0]


def _stems(text: str) -> list[str]:
    """The start of each long word that is no unit."""
    return re.findall(r"\b(?!day|dia|habil|werkt|tag|busin|dol|week|seman|woche)([a-z]{5})", text)


def _stems_beside(figures: list[Figure]) -> set[str]:
    return {stem for _, before, after in map(_around, figures) for stem in _stems(f"{before} {after}")}
