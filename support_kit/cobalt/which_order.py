"""Which of a customer's orders their words point at. `text.tags` reads the words; here they meet the orders."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

from support_kit.cobalt.store import Order
from support_kit.models.encoder import Floats
from support_kit.text.tags import Tag, plain, tags_in, values

Embed = Callable[[str], Floats]

ALIKE = 0.65  # the cosine of two names for the same goods: "floor lamp" and "arc lamp", not "yoga mat" and "bath mat"
DESCRIBES = 0.4  # a description ("the thing for boiling water") is further from a name than another name is
CLOSE = 0.08  # an item that scores within this of the best is kept too: a question is cheaper than a wrong pick
ROUGHLY = 0.12  # how far off a remembered price may be
FIRM = ("price", "day", "month", "when", "status")  # if no order has it, the customer means none of them
HINTS = ("exact", "figure")  # these only narrow


def wants_all(words: str) -> bool:
    """Whether the words say "both" or "all my orders"."""
    return ("pick", "all") in tags_in(words)


def which_orders(
    words: str, orders: Sequence[Order], today: date, current: str | None = None, embed: Embed | None = None
) -> list[Order] | None:
    """The orders (given oldest first) that fit the words, or None if the words point at no order in particular."""
    embed = cache(embed) if embed else None
    tags = tags_in(words, known=" ".join(item for order in orders for item in order.items))
    wanted: list[list[Tag]] = [[]]
    denied: list[Order] = []
    for clause in _clauses(tags):
        if clause[0] == ("break", "not"):
            denied += _fitting([clause], orders, today, current, embed) or []
        elif clause[0] == ("break", "correction"):
            wanted.append([])
        else:
            wanted[-1] += clause
    for version in reversed(wanted):  # what follows a correction replaces what came before it
        if (found := _fitting(_clauses(version), orders, today, current, embed)) is not None:
            return [order for order in found if order not in denied] or found
    if denied:
        return [order for order in orders if order not in denied]
    if embed and ("about", "thing") in tags:
        return _best(orders, _cosines(words, orders, embed), DESCRIBES) or None
    return None


def _clauses(tags: list[Tag]) -> list[list[Tag]]:
    """The tags, cut before each comma, "and" or article, so that a clause names one thing at most."""
    starts = [at for at, (kind, _) in enumerate(tags) if at == 0 or kind == "break"]
    return [tags[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]


def _fitting(
    clauses: list[list[Tag]], orders: Sequence[Order], today: date, current: str | None, embed: Embed | None
) -> list[Order] | None:
    """Goods count first. A price, a date or a status then narrows them down, or picks by itself."""
    tags = [tag for clause in clauses for tag in clause]
    named = [found for clause in clauses if (found := _by_goods(clause, orders, embed))]
    found = [order for order in orders if any(order in some for some in named)]
    if ("pick", "other") in tags:
        after = tags[tags.index(("pick", "other")) :]
        if found and not values(after, "goods") and not values(after, "word"):  # "I have the lamp. And the other one?"
            return [order for order in orders if order not in found]
        found = [order for order in found or orders if order.id != current] or found
    elif len(named) > 1:
        return found
    if not found and (values(tags, "goods") or ("pick", "other") in tags):
        return []
    pool = found or list(orders)
    for kind in FIRM + HINTS:
        if said := _meant(tags, kind):
            if fitting := [order for order in pool if said & _marks(order, tags, today)]:
                pool = found = fitting
            elif kind in FIRM and not named:
                return []
    by_price = sorted(pool, key=lambda order: order.total)
    picks = {"all": pool, "oldest": pool[:1], "second": pool[1:2], "previous": pool[-2:-1], "latest": pool[-1:]}
    picks |= {"cheapest": by_price[:1], "priciest": by_price[-1:]}
    picked = [order for pick in values(tags, "pick") for order in picks.get(pick, [])]
    return [order for order in pool if order in picked] or found or None


def _meant(tags: list[Tag], kind: str) -> set[Tag]:
    """ "Will it come tomorrow?" and "it has not come" pick nothing, unlike "the one due tomorrow"."""
    if kind == "status" and ("about", "which") not in tags:
        return set()
    if kind in ("when", "month") and set(values(tags, "about")) <= {"thing"} and not values(tags, "day"):
        return set()
    return {tag for tag in tags if tag[0] == kind}


def _marks(order: Order, tags: list[Tag], today: date) -> set[Tag]:
    """Every tag that is true of the order. After "I ordered" or "due", only that one of its dates counts."""
    total = float(order.total)
    marks = {("status", order.status), ("exact", str(int(total))), ("figure", plain(f"{total:.2f}"))}
    marks |= {("price", said) for said in values(tags, "price") if abs(int(said) - total) <= 1 + ROUGHLY * total}
    dates = {"placed": order.placed_at, "due": order.eta, "delivered": order.delivered_at}
    about = [name for name in values(tags, "about") if name in dates] or list(dates)
    for day in filter(None, (dates[name] for name in about)):
        ago = (today - day).days
        weeks = (ago - today.weekday() + 6) // 7
        months = 12 * (today.year - day.year) + today.month - day.month
        marks |= {("day", str(day.day)), ("month", str(day.month))}
        marks |= {("when", when) for when in (f"{weeks}w", f"{round(ago / 7)}x7d", f"{months}m")}
        marks |= {("when", f"{days}d") for days in range(ago - abs(ago) // 5, ago + abs(ago) // 5 + 1)}
        marks |= {("figure", plain(f"{day:{form}}")) for form in ("%d.%m", "%m.%d", "%d.%m.%Y", "%m.%d.%Y", "%F")}
        if abs(ago) <= 7:
            marks.add(("when", f"weekday{day.isoweekday()}"))
    return marks


def _by_goods(clause: list[Tag], orders: Sequence[Order], embed: Embed | None) -> list[Order]:
    """The orders with the item that the clause names best: by the glossary, or failing that by the encoder."""
    found = _best(orders, {item: _likeness(clause, item) for order in orders for item in order.items}, 0.1)
    if not found and embed and (goods := values(clause, "goods")):
        return _best(orders, _cosines(goods[-1].split(",")[0], orders, embed), ALIKE)
    return found


def _cosines(text: str, orders: Sequence[Order], embed: Embed) -> dict[str, float]:
    return {item: float(embed(text) @ embed(item)) for order in orders for item in order.items}


def _best(orders: Sequence[Order], scores: dict[str, float], least: float) -> list[Order]:
    top = max(scores.values(), default=0)
    return [order for order in orders if top >= least and any(scores[item] >= top - CLOSE for item in order.items)]


def _likeness(clause: list[Tag], item: str) -> float:
    """The same goods score most, then a kind of them ("bag" for a tote bag), then a part of the item's name."""
    tags = tags_in(f"the {item}", known=item)
    own_words = {*values(tags, "word"), *values(tags, "noun")}
    own_names = [name for names in values(tags, "goods")[-1:] for name in names.split(",")]
    score = 0.0
    for names in (said.split(",") for said in values(clause, "goods")):
        if any(own == name or own.endswith(f" {name}") for own in own_names for name in names):
            score += 1
        elif any(own_words.issuperset(name.split()) for name in names):
            score += 0.6
    if values(clause, "goods") and not score:
        return 0  # a wool blanket is no wool rug
    nouns = values(clause, "noun")
    if not score and ("about", "thing") not in clause:  # "the reading one" is a Reading lamp, and "the floor" no lamp
        nouns = [noun for noun in nouns if plain(item).endswith(f" {noun}") or plain(item) == noun]
    return score + 0.2 * len(own_words.intersection([*values(clause, "word"), *nouns]))
