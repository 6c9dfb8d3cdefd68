"""Which of a customer's orders their words describe. `text.tags` reads the words, and here they meet the orders.

An answer of None means that the words describe no order ("where is it?"). An empty list means that they describe one
which the customer does not have ("where is my toaster?").
"""

from collections.abc import Callable, Sequence
from datetime import date

from support_kit.cobalt.store import Order
from support_kit.models.encoder import Floats
from support_kit.text.tags import Tag, plain, tags_in, values

Embed = Callable[[str], Floats]

DESCRIBES = 0.4  # the least cosine between a description ("the thing for boiling water") and an item's name
CLOSE = 0.08  # an item that scores within this of the best is kept too: a question is cheaper than a wrong pick
ROUGHLY = 0.12  # how far off a remembered price may be
FIRM = ("price", "day", "month", "when", "status")  # if no order has such a tag, the customer means none of them
HINTS = ("exact", "figure")  # these only narrow
OTHER = ("pick", "other")


def wants_all(words: str) -> bool:
    """Whether the words say "both" or "all my orders"."""
    return ("pick", "all") in tags_in(words)


def which_orders(
    words: str, orders: Sequence[Order], today: date, current: str | None = None, embed: Embed | None = None
) -> list[Order] | None:
    """`orders` are given oldest first, and `current` is the id of the one being talked about."""
    tags = tags_in(words, known=" ".join(item for order in orders for item in order.items))
    versions: list[list[Tag]] = [[]]  # "the tote, sorry, the skillet" has two, and the last that describes one counts
    denied: list[Order] = []
    for clause in _clauses(tags):
        if ("break", "not") in clause:
            denied += _fitting(clause, orders, today, current) or []
        elif ("break", "correction") in clause:
            versions.append([])
        else:
            versions[-1] += clause
    for version in reversed(versions):
        if (found := _fitting(version, orders, today, current)) is not None:
            return [order for order in found if order not in denied] or found
    if denied:
        return [order for order in orders if order not in denied]
    if embed and ("about", "thing") in tags:
        meaning = embed(words)
        return _best(orders, lambda item: float(meaning @ embed(item)), DESCRIBES) or None
    return None


def _clauses(tags: list[Tag]) -> list[list[Tag]]:
    """The tags, cut before each comma, "and" or article, so that a clause names one thing at most."""
    starts = [at for at, (kind, _) in enumerate(tags) if kind == "break"]
    return [tags[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]


def _fitting(tags: list[Tag], orders: Sequence[Order], today: date, current: str | None) -> list[Order] | None:
    """Goods count first. A price, a date, a status or a place in the list then narrows them, or picks by itself."""
    named = [found for clause in _clauses(tags) if (found := _by_goods(clause, orders))]
    found = [order for order in orders if any(order in some for some in named)]
    if OTHER in tags:
        after = tags[tags.index(OTHER) :]
        if found and not values(after, "goods") and not values(after, "word"):  # "I have the lamp. And the other one?"
            return [order for order in orders if order not in found]
        found = [order for order in found or orders if order.id != current] or found
    elif len(named) > 1:  # "the rug and the lamp"
        return found
    if not found and (values(tags, "goods") or OTHER in tags):
        return []
    for kind in _details(tags):
        said = {tag for tag in tags if tag[0] == kind}
        if fitting := [order for order in found or orders if said & _true_of(order, tags, today)]:
            found = fitting
        elif kind in FIRM and not named:
            return []
    return _by_place(tags, found or list(orders)) or found or None


def _by_goods(clause: list[Tag], orders: Sequence[Order]) -> list[Order]:
    return _best(orders, lambda item: _likeness(clause, item), least=0.1)


def _best(orders: Sequence[Order], score: Callable[[str], float], least: float) -> list[Order]:
    """The orders with the item that scores best."""
    scores = {order.id: max(map(score, order.items), default=0) for order in orders}
    top = max(scores.values(), default=0)
    return [order for order in orders if top >= least and scores[order.id] >= top - CLOSE]


def _likeness(clause: list[Tag], item: str) -> float:
    """The same goods score most, then a kind of them ("bag" for a tote bag), then each word of the item's name."""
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
        nouns = [noun for noun in nouns if noun in plain(item).split()[-1:]]
    return score + 0.2 * len(own_words.intersection([*values(clause, "word"), *nouns]))


def _details(tags: list[Tag]) -> list[str]:
    """The kinds of tag that the words use to point at an order."""
    about, idle = set(values(tags, "about")), set()
    if "which" not in about:  # "it has not come", unlike "the one that has not come"
        idle |= {"status"}
    if about <= {"thing"} and not values(tags, "day"):  # "will it come tomorrow?", unlike "the one due tomorrow"
        idle |= {"when", "month"}
    return [kind for kind in FIRM + HINTS if values(tags, kind) and kind not in idle]


def _true_of(order: Order, said: list[Tag], today: date) -> set[Tag]:
    """Every tag that is true of the order. After "I ordered" or "due", only that one of its dates counts."""
    total = float(order.total)
    tags = {("status", order.status), ("exact", str(int(total))), ("figure", plain(f"{total:.2f}"))}
    tags |= {("price", price) for price in values(said, "price") if abs(int(price) - total) <= 1 + ROUGHLY * total}
    dates = {"placed": order.placed_at, "due": order.eta, "delivered": order.delivered_at}
    meant = [dates[name] for name in values(said, "about") if name in dates] or list(dates.values())
    for day in filter(None, meant):
        ago = (today - day).days
        weeks, leeway = (ago - today.weekday() + 6) // 7, abs(ago) // 5
        months = 12 * (today.year - day.year) + today.month - day.month
        tags |= {("day", str(day.day)), ("month", str(day.month))}
        tags |= {("when", f"{weeks}w"), ("when", f"{round(ago / 7)}x7d"), ("when", f"{months}m")}
        tags |= {("when", f"{days}d") for days in range(ago - leeway, ago + leeway + 1)}
        tags |= {("figure", plain(f"{day:{form}}")) for form in ("%d.%m", "%m.%d", "%d.%m.%Y", "%m.%d.%Y", "%F")}
        if abs(ago) <= 7:
            tags.add(("when", f"weekday{day.isoweekday()}"))
    return tags


def _by_place(tags: list[Tag], orders: list[Order]) -> list[Order]:
    by_price = sorted(orders, key=lambda order: order.total)
    places = {"all": orders, "oldest": orders[:1], "second": orders[1:2], "previous": orders[-2:-1]}
    places |= {"latest": orders[-1:], "cheapest": by_price[:1], "priciest": by_price[-1:]}
    return [order for order in orders if any(order in places.get(place, []) for place in values(tags, "pick"))]
