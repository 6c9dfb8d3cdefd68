import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_kit import Ticket
from support_kit.text.language import language_of
from support_kit.text.messages import own_words
from support_kit.text.orders import find_orders
from support_kit.text.sentences import PART_CHARACTERS, parts

PREFIXED = r"[A-Z]{2}-\d{5}"


@pytest.mark.parametrize(
    ("text", "pattern", "found"),
    [
        ("order #7730.", None, "7730"),
        ("order7730", None, "7730"),
        ("it is 77 30", None, "7730"),
        ("7-7-3-0 please", None, "7730"),
        ("7730 2 days ago", None, "7730"),
        ("order seven seven three oh", None, "7730"),
        ("order seventy-seven thirty", None, "7730"),
        ("order double seven three zero", None, "7730"),
        ("order six-four-four-zero-two", None, "64402"),
        ("el pedido siete siete tres cero no llega", None, "7730"),
        ("meine Bestellung sieben sieben drei null", None, "7730"),
        ("tracking 1Z55R0910377, call 555 010 199", None, ""),
        ("7730 and 7731", None, "7730 7731"),
        ("where is ab-20419", PREFIXED, "AB-20419"),
        ("where is AB20419", PREFIXED, "AB-20419"),
        ("where is ab 20419", PREFIXED, "AB-20419"),
        ("where is ORD_X9K2?", r"ord_[a-z0-9]{4}", "ord_x9k2"),
        ("where is #1042?", r"#\d{4}", "#1042"),
    ],
)
def test_order_candidates(text, pattern, found):
    assert [c.value for c in find_orders(text, pattern or r"\d{4,6}", language_of(text))] == found.split()


@given(
    st.text() | st.lists(st.sampled_from([*"0123456789 -#,\n", "seven ", "oh ", "ab", "double ", "٣"])).map("".join),
    st.sampled_from([r"\d{4,6}", PREFIXED, r"(A|B)\d+"]),
    st.sampled_from(["en", "es", "de"]),
)
def test_any_text_gives_only_candidates_that_fit_the_pattern(text, pattern, language):
    assert all(re.fullmatch(pattern, c.value, re.IGNORECASE) for c in find_orders(text, pattern, language))


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("Sorted.\n\nOn Mon, 16 Nov 2026, Shop <a@example.com> wrote:\n> charged twice", "Sorted."),
        ("On Mon, Shop <a@example.com> wrote:\n> Which order?\n\nIt is 7730", "It is 7730"),
        ("Listo.\n\nEl lun, 16 nov 2026, Tienda <a@example.com> escribió:\n> cancelar", "Listo."),
        ("Ok\n-----Original Message-----\nFrom: a@example.com\nTo: b\n\ncancel my plan", "Ok"),
        ("Where is it?\n\nBest regards,\nJo Doe\nTel 555 0142 | Suite 4100", "Where is it?"),
        ("Where is it?\n-- \nwant a person? call us", "Where is it?"),
        ("Cancel my plan\nThanks,\nJo\nP.S. actually don't", "Cancel my plan\nP.S. actually don't"),
        ("Hi\n- charged twice\n- order 7730\nSent from my iPhone", "Hi\n- charged twice\n- order 7730"),
        ("Where is it?\nThanks\nOrder 7730", "Where is it?\nOrder 7730"),
        ("Where is it?\nThanks\n7730", "Where is it?\n7730"),
        ("Where is 7730?\n\nJo Doe\n4100 Elm St, Salem OR 97301\n555-0142", "Where is 7730?"),
        ("¿Y mi pedido?\n\nAna Ruiz, C/ Sol 3, 41001 Sevilla", "¿Y mi pedido?"),
        ("Cancel it.\n\nJo Doe | System Administrator", "Cancel it."),
        ("Where is this?\n\nBlue Kettle, 10457", "Where is this?\n\nBlue Kettle, 10457"),
        ("Where is it?\nIf you have received this email in error, ignore it and delete it.", "Where is it?"),
        ("Hi\nIt is 7730. If you are not the intended recipient, disregard this.", "Hi\nIt is 7730."),
        ("Hi\nit is 7730 if you received this email in error delete it", "Hi\nit is 7730"),
        ("Hi\nThis is confidential and if you are not the intended recipient, stop. Copying is prohibited.", "Hi"),
        ("Hi\nIf you received this email in error, we apologise. Please disregard this message.", "Hi"),
        ("Hola\nEs el 7730. Mensaje confidencial. Si no es el destinatario, bórrelo.", "Hola\nEs el 7730."),
        ("Hallo\nStreng vertraulich. Wenn Sie nicht der richtige Adressat sind, löschen Sie sie.", "Hallo"),
        ("Hi\nI am not the intended recipient of this box", "Hi\nI am not the intended recipient of this box"),
    ],
)
def test_history_and_signatures_are_not_the_request(message, own):
    assert own_words(Ticket(message=message)) == own


def test_a_reply_subject_above_history_is_history():
    assert own_words(Ticket(subject="Re: charged twice", message="All sorted\n> x")) == "All sorted"


@pytest.mark.parametrize(
    ("text", "language"),
    [("Abo kündigen", "de"), ("dónde está mi pedido", "es"), ("7730", "en"), ("no refund?", "en"), ("", "en")],
)
def test_language(text, language):
    assert language_of(text) == language


def test_the_parts_of_a_long_text_leave_nothing_out():
    text = "Some words here. " * 200 + "x" * 2000 + " Do not cancel."
    assert "".join(parts(text)).replace(" ", "") == text.replace(" ", "")
    assert max(map(len, parts(text))) <= PART_CHARACTERS + 1
