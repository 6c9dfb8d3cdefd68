"""Picking a customer's order from their words."""

from datetime import date

import pytest

from support_kit.cobalt.store import Order
from support_kit.cobalt.which_order import wants_all, which_orders
from support_kit.models.encoder import load_encoder

TODAY = date(2026, 11, 20)  # a Friday


def order(name, items, total, status, placed, **dates):
    return Order(id=name, customer_id="C", items=items, total=total, status=status, placed_at=f"2026-{placed}", **dates)


HOME = [
    order("rug", "Wool rug", "210.00", "delivered", "10-28", delivered_at="2026-11-03"),
    order("pan", "Cast-iron skillet", "58.00", "delayed", "11-10", eta="2026-11-26"),
    order("lamp", "Floor lamp", "135.00", "shipped", "11-16", eta="2026-11-23"),
    order("tote", ["Canvas tote", "Scented candles"], "18.50", "processing", "11-19"),
]
OUTDOORS = [
    order(name, item, "40", "shipped", "11-10")
    for name, item in {
        "boots": "Trailblazer hiking boots (size 42)",
        "jacket": "Waterproof rain jacket",
        "bag": "Down sleeping bag",
        "head": "LED headlamp",
        "charger": "USB-C charger",
        "hat": "Merino hat",
        "kettle": "Electric kettle",
        "slack": "Slackline",
        "phones": "Noise-cancelling headphones",
        "watch": "GPS watch",
    }.items()
]
ALL = "rug pan lamp tote"


def picked(words, orders=HOME, **options):
    found = which_orders(words, orders, TODAY, **options)
    return None if found is None else " ".join(order.id for order in found)


def cases(table):
    return pytest.mark.parametrize(("words", "expected"), [(w, ids) for ids, said in table.items() for w in said])


@pytest.fixture(scope="module", params=["encoder", "no encoder"])
def embed(request):
    return (lambda text: load_encoder().encode(text).vector) if request.param == "encoder" else None


@cases(
    {
        "rug": ["the carpet", "la alfombra", "wo bleibt mein Wollteppich?", "RUG!!", "die Teppiche", "la de lana"],
        "pan": ["the cast iron one", "my skilet", "the frying pan", "la sartén", "die Gusseisenpfanne", "sarten"],
        "lamp": [
            "the big standing light",
            "floorlamp",
            "and the lmap?",
            "my lamp has not arrived",
            "Stehlampe",
            "la lampara",
        ],
        "tote": ["the bag", "kerze", "las velas", "die Duftkerzen", "the candels", "der Beutel"],
        "rug lamp": ["the rug and the lamp", "lamp + rug", "Lampe und Teppich", "I got the rug but not the lamp"],
        "": ["where is my toaster", "the wool blanket", "¿y mi bicicleta?", "the sofa I ordered yesterday"],
    }
)
def test_goods(words, expected, embed):
    assert picked(words, embed=embed) == expected


@cases(
    {
        "boots": ["my shoes", "las botas", "die Wanderschuhe", "the trailblazers"],
        "jacket": ["the coat", "el chubasquero", "meine Jacke", "the waterproof one", "die Jacke hat ein Loch"],
        "bag": ["el saco de dormir", "Schlafsack", "sleepign bag"],
        "head": ["the head torch", "die Stirnlampe", "the lamp"],
        "charger": ["my charger", "el cargador", "Ladegerät"],
        "hat": ["my hat", "hat", "die Mütze", "el gorro"],
        "slack": ["the slakline", "die Slackline"],
        "phones": ["los cascos", "Kopfhoerer", "my headphnes"],
        None: ["I was charged twice", "man hat mir zweimal abgebucht", "watch out", "I am cancelling my membership"],
    }
)
def test_other_goods(words, expected, embed):
    assert picked(words, OUTDOORS, embed=embed) == expected


@cases(
    {
        "tote": ["like 18 bucks", "the 18.50 one", "el de 18,50 €", "eighteen dollars", "the cheap one", "the 18 one"],
        "lamp": ["$135", "it was about 130 dollars", "die für 135 Euro", "the lamp, you took $270"],
        "": ["the $900 one"],
    }
)
def test_price(words, expected):
    assert picked(words) == expected


@cases(
    {
        "lamp": ["the one due on the 23rd", "el del 16 de noviembre", "vom 16.11.", "nov 23", "I ordered it on monday"],
        "tote": ["the one from yesterday", "lo que pedí ayer", "gestern bestellt", "yesterday"],
        "pan": ["what I ordered last week", "el pedido de la semana pasada", "die von letzter Woche"],
        "rug": ["the october one", "ordered three weeks ago", "bought it last month"],
        "": ["the one I ordered on the 23rd", "my order from March", "the one from 3 March"],
        None: ["will it arrive tomorrow?", "I need it by the 23rd", "I called yesterday", "may I ask", "the 2nd time"],
    }
)
def test_date(words, expected):
    assert picked(words) == expected


@cases(
    {
        "tote": ["the last one", "my most recent order", "el último", "meine letzte Bestellung"],
        "rug": ["the first one", "el más antiguo", "the delivered one", "el que ya llegó", "die gelieferte"],
        "lamp": ["the one before last", "die vorletzte"],
        "pan": ["the one that's late", "el pedido retrasado"],
        "pan lamp tote": ["whichever hasn't come yet", "el que no ha llegado", "die, die noch nicht da ist"],
        ALL: ["all my orders", "both", "todos mis pedidos", "alle meine Bestellungen"],
    }
)
def test_place_and_status(words, expected):
    assert picked(words) == expected


@cases(
    {
        "rug pan tote": ["and the other one?", "¿y el otro?", "und die andere?", "not that one"],
        "rug": ["not that one, the rug"],
        None: ["I wrote the other day", "refund the other charge", "el otro día", "die andere Abbuchung"],
    }
)
def test_the_other_one(words, expected):
    assert picked(words, current="lamp") == expected


@cases(
    {
        "pan": ["the tote, sorry I mean the skillet", "not the lamp, the cast iron one", "the pan not the lamp"],
        "rug": ["nicht die Kerze, der Teppich", "no la vela, la alfombra", "la vela no, la alfombra", "no the rug"],
        "lamp": ["the lamp, sorry to bother you", "ich habe nicht die Lampe bekommen", "la lámpara no la he recibido"],
        "rug pan tote": ["not the lamp", "all my orders except the lamp"],
    }
)
def test_corrections_and_denials(words, expected):
    assert picked(words) == expected


@pytest.mark.parametrize(
    "words",
    [
        *("where's my stuff", "I was charged twice", "when will it arrive?", "it hasn't arrived", "one moment"),
        *("first of all, hello", "this is the last time", "it was left on the floor", "order 7730", "that one"),
        *(
            "¿dónde está mi pedido?",
            "me han cobrado dos veces",
            "wo ist mein Paket",
            "Guten Morgen",
            "",
            "🙂",
            "9" * 5000,
        ),
    ],
    ids=lambda words: words[:30],
)
def test_words_that_point_at_no_order(words, embed):
    assert picked(words, current="lamp", embed=embed) is None


def test_a_description_needs_the_encoder(embed):
    assert picked("the thing that boils water", OUTDOORS, embed=embed) == ("kettle" if embed else None)


def test_other_goods_with_a_like_name_are_not_picked(embed):
    assert picked("my dry bag has a split seam", OUTDOORS, embed=embed) == ""


def test_two_of_a_kind_are_both_kept_until_the_words_part_them():
    lamps = [*HOME, order("desk", "Desk lamp", "30", "delivered", "11-19")]
    assert picked("the lamp", lamps) == "lamp desk"
    assert picked("die Tischlampe", lamps) == "desk"
    assert picked("the lamp for 30 dollars", lamps) == "desk"


def test_a_customer_without_orders():
    assert picked("the lamp", []) == ""
    assert picked("hello", []) is None


def test_wants_all():
    assert all(map(wants_all, ["both please", "check all of them", "los dos", "beide"]))
    assert not any(map(wants_all, ["that's all", "both charges are the same", "alles klar", "the lamp"]))
