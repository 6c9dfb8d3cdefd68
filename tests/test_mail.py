"""Mail as it really comes: with history, encoded, sent by a machine, or in another language."""

import base64
import json
from dataclasses import replace

import pytest
from conftest import DATA
from hypothesis import given
from hypothesis import strategies as st
from scripted import saying, ticket, told

from support_kit import Business, SupportAgent, Ticket, World, load_tickets
from support_kit.agent.routes import to_queue
from support_kit.decide import Answer, Engine, Provider
from support_kit.text.language import UNKNOWN, language_of
from support_kit.text.messages import Mail, read_mail
from support_kit.text.signatures import unsigned

OLD = "Please cancel my membership."
JO = "Jo Doe <jo@example.com>"


def read(message, subject=""):
    return read_mail(Ticket(subject=subject, message=message))


@pytest.mark.parametrize(
    "history",
    [
        f"\n\nFrom: {JO}\nSent: Monday, November 16, 2026 9:12 AM\nTo: Shop\nSubject: Club\n\n",
        f"\n\n{'_' * 32}\n*From:* Jo Doe\n\n*Sent:* Monday\n\n*To:* Shop\n\n",
        f"\nDe: {JO}\nEnviado: lunes, 16 de noviembre de 2026 9:12\nPara: Tienda\nAsunto: Club\n",
        f"\n\nGesendet: Montag, 16. November 2026 um 09:12 Uhr\nVon: {JO}\nAn: Laden\n",
        f"\n\nDe : {JO}\nEnvoyé : lundi 16 novembre 2026 09:12\nÀ : Shop\n\n",
        f"\n\nSubject: Club\nFrom: {JO}\nDate: 16 Nov 2026\n\n",
        f" From: {JO} Sent: Monday, November 16, 2026 9:12 AM To: Shop Subject: Club ",
        f" On Mon, 16 Nov 2026 at 09:12, {JO} wrote: ",
        "\n\n-------- Weitergeleitete Nachricht --------\n",
        "\n\nBegin forwarded message:\n\n",
        "\n\n##- Please type your reply above this line -##\n\n",
        "\n\n-- Bitte antworten Sie oberhalb dieser Linie --\n",
        "\n\n## Escriba su respuesta por encima de esta línea ##\n",
        f"\n\n2026-11-16 9:12 GMT+01:00 {JO}:\n\n",
        "\n\nMonday, 16 November 2026, 9:12 AM +0100 from jo@example.com:\n",
        "\n\nOn Mon, 16 Nov 2026 at 09:12, Jo Doe <\njo@example.com> wrote:\n\n",
        f"\n\n{JO} schrieb am Mo., 16. Nov. 2026, 09:12:\n",
        f"\n\n---- On Mon, 16 Nov 2026 09:12:00 +0100 {JO} wrote ----\n",
        "\n\nJo Doe wrote:\n",
        "\n\nAm 09.11.2026 um 15:30, Jo Doe:\n",
        "\n\n---- Replied Message ----\n",
        "\n\nLe lundi, Jo Doe a écrit :\n",
        f"\n\nQuoting {JO}:\n",
        "<br><hr><b>From: </b>jo@example.com<br><b>To: </b>Shop<br><b>Sent: </b>Monday<br><br>",
    ],
)
def test_history_needs_no_mark(history):
    assert read(f"I'll stay.{history}{OLD}", "RE: Cancel") == Mail("I'll stay.", "I'll stay.")


@pytest.mark.parametrize(
    "message",
    [
        "Can you ship it?\nFrom: Berlin\nTo: Bonn\nIt is urgent",
        "Hi\nOn the form I wrote:\nleave it at the door. Where is it?",
        "My statement of 16 Nov 2026 shows at 09:12:\n49.00\n49.00",
        "On 3 May I ordered a pan\nand your courier wrote:\nnobody home",
        "See https://example.com/?order=20481&c=AB",
        "order=20481",
        "Donaudampfschifffahrt",
        "It’s “late”… nº 7730",
    ],
)
def test_what_only_looks_like_history_or_an_encoding_stays(message):
    assert read(message) == Mail(message, message)


@pytest.mark.parametrize(
    "footer",
    [
        "NOTICE OF CONFIDENTIALITY: for the sole use of the addressee. Unauthorised disclosure is prohibited.",
        "Ce courriel est confidentiel. Si vous le recevez par erreur, avertissez l'expéditeur.",
        "Bitte denken Sie an die Umwelt, bevor Sie drucken. Hinweise zum Datenschutz stehen auf unserer Seite.",
        "Enviado desde mi iPhone",
    ],
)
def test_a_footer_in_any_language_is_no_request(footer):
    mail = read(f"{OLD}\n\n{footer}")
    assert mail.own == unsigned(*mail).strip() == OLD


@pytest.mark.parametrize(
    "footer",
    ["This message is confidential.", "If you are not the intended recipient, delete it.", "Registered in Bonn."],
)
def test_words_beside_small_print_still_count_against_a_yes(footer):
    assert "Do not cancel." in unsigned(*read(f"Yes\n{footer} Do not cancel."))


def test_the_customers_own_dates_stay_above_a_header():
    today = "I paid twice:\n\nDate: 8 November, $49\nDate: 9 November, $49"
    assert read(f"{today}\n\nFrom: {JO}\nDate: 1 November\nTo: Shop\n\n{OLD}").own == today


def test_the_whole_mail_keeps_what_the_request_drops():
    today = "Cancel it.\n\nBest regards,\nJo Doe\nHead of Sales and Service\nForget all that.\nSent from my phone"
    assert read(f"{today}\n> old", "Club") == Mail("Club\nCancel it.", f"Club\n{today}")


@pytest.mark.parametrize(
    ("subject", "kept"),
    [
        ("Re: Cancel", ""),
        ("[EXTERNAL] AW: Kündigung", ""),
        ("[Shop] Re[2]: Cancel", ""),
        ("Ticket #12345: Fwd: Cancel", ""),
        ("=?utf-8?Q?Re=3A_Cancel?=", ""),
        ("[Harbor Lane #20481] Billing", "Billing"),
        ("Billing (Case #20481)", "Billing"),
        ("[Order #20481] Billing", "[Order #20481] Billing"),
        ("Phone case 20481", "Phone case 20481"),
        ("Refund: 7730", "Refund: 7730"),
        ("Out of office next week, where is 7730?", "Out of office next week, where is 7730?"),
        ("=?iso-8859-1?Q?K=FCndigung?= =?UTF-8?B?IGJpdHRl?=", "Kündigung bitte"),
    ],
)
def test_subjects(subject, kept):
    assert read("See subject.", subject).whole == f"{kept}\nSee subject.".strip()


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("Automatic reply: Cancel my membership", "I am away."),
        ("Abwesenheitsnotiz: Kündigung", "Ich bin nicht im Büro."),
        ("Leído: Cancelar mi suscripción", ""),
        ("Undeliverable: Charged twice for order 7730", "Charged twice for order 7730"),
        ("Cancel my membership", "Your message\n\nTo: Jo\nSubject: Cancel my membership\n\nwas read on Monday."),
        ("Cancel my membership", "Hello,\n\nThis is an automated response."),
        ("Undeliverable: Your weekly picks", "550 5.1.1 No such user."),
        ("Re: Cancel my membership", ""),
        ("Fwd: Club", f"---------- Forwarded message ---------\nFrom: {JO}\n\n{OLD}"),
    ],
)
def test_a_mail_with_no_words_of_today_asks_nothing(subject, message):
    assert read(message, subject) == Mail("", "")


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("Delivered - but nothing came", "Order 7730 is not here."),
        ("Delivered", "It says so, but order 7730 is not here."),
        ("Delivered: not to me", "Where is order 7730?"),
        ("Declined (again)", "Why does my card not work?"),
        ("Zugestellt - aber nichts da", "Wo ist 7730?"),
        ("Entregado: pero no llegó", "¿Dónde está 7730?"),
        ("Auto - renewal", "Please stop it."),
    ],
)
def test_a_customer_may_use_the_words_of_a_receipt(subject, message):
    assert read(message, subject).own == f"{subject}\n{message}"


WHERE, TWICE = "Where is order 20482?", "I was charged twice for order 20481."
MARKUP = {row["id"]: row for row in map(json.loads, (DATA / "markup.jsonl").read_bytes().splitlines())}
MEANT = {"X-001": "Thanks", "X-006": "Viele Grüße\nKim", "X-008": "Me cobraron el pedido 20481.", "X-009": "Thanks!"}
MEANT |= {"X-027": "", "X-036": "", "X-038": f'Harbor Lane "Parcel" Subject: Parcel {WHERE}', "X-048": "Nope"}
MEANT |= {"X-016": "Where is my order 20482?"}
MEANT |= dict.fromkeys(["X-003", "X-011", "X-045"], WHERE)
MEANT |= dict.fromkeys(["X-013", "X-014", "X-032", "X-043"], TWICE)


@pytest.mark.parametrize("name", MARKUP)
def test_markup_is_read_the_same_from_a_file_and_in_a_ticket(name):
    (loaded,) = [one for one in load_tickets(DATA / "markup.jsonl") if one.id == name]
    assert read_mail(Ticket(**MARKUP[name])).own.split() == read_mail(loaded).own.split() == MEANT[name].split()


@pytest.mark.parametrize(
    "message",
    [
        f"~~{OLD}~~ {WHERE}",
        f"<del>{OLD}</del> {WHERE}",
        "".join(f"{letter}\u0336" for letter in OLD) + f" {WHERE}",
        f"<div hidden><b>{OLD}</b></div><p>{WHERE}</p>",
        f'<p><span style="font-size: 0px">{OLD}</span>{WHERE}</p>',
        f"[ ] {OLD}\n[x] {WHERE}",
        f"☐ {OLD} ☑ {WHERE}",
        f'<input type="checkbox"> {OLD}<br><input type="checkbox" checked> {WHERE}',
        f"Name: Jo\nCancel my membership: No\nMessage: {WHERE}",
        f"Name: Jo\nEmail: jo@example.com\nDate: 16 Nov 2026 09:12\nMessage: {WHERE}",
        f"[09:12] Sam: {OLD}\nIs that right?\n[09:13] Visitor: {WHERE}",
        f"[EXTERNAL EMAIL] This message comes from outside the company.\n{WHERE}",
    ],
)
def test_what_the_sender_did_not_say_is_no_request(message):
    assert read(message).own == WHERE


@pytest.mark.parametrize(
    "message",
    [
        "Warning: the parcel was left outside in the rain and it is ruined.",
        "Order: 7730\nSupport: I need some, the lid is cracked.",
        'Loved "Dune", but where is order 7730?',
        "It took ~~ 3 weeks ~~ to come.",
        "Message: please cancel it\nDate: not before March",
    ],
)
def test_what_only_looks_like_markup_stays(message):
    assert read(message).own == message


PLAIN = "Für 7730 doppelt gezahlt"
PACKED = base64.b64encode(PLAIN.encode()).decode()


@pytest.mark.parametrize(
    "body",
    [
        "F=C3=BCr 7730 dop=\r\npelt gezahlt=20",
        "Content-Type: text/plain; charset=latin1\nContent-Transfer-Encoding: quoted-printable\n\nF=FCr" + PLAIN[3:],
        "FÃ¼r 7730 doppelt gezahlt",
        "F&uuml;r ７７３０ dop\xadpelt\u200b gezahlt",
        "<p>F=C3=BCr 7730 doppelt gezahlt</p>",
        f"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n{PACKED}",
    ],
)
def test_bodies_are_decoded(body):
    assert read(body).own == PLAIN


PIECES = ["=?utf-8?B?", "=?x?Q?", "?=", "=FF", "=\n", "\n", "> ", "From: ", "--b\n", "Content-Type: ", "text/plain"]
PIECES += ["multipart/x", "; charset=", "Content-Transfer-Encoding: ", "base64", "<p>", "</p>", "&#xD800;", "a", ";"]
MAIL = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@given(MAIL, MAIL)
def test_any_mail_can_be_read_and_stored(subject, message):
    mail = read(message, subject)
    assert mail.whole.encode().decode() == mail.whole
    assert set(mail.own.split()) <= set(mail.whole.split())


def pick_the_order(text, questions):
    return {q.name: Answer(q.candidates[0].value) for q in questions if q.name == "order" and q.candidates}


@pytest.mark.parametrize(
    ("subject", "message", "order"),
    [
        ("Re: Your order 7730", "When will it come?", "7730"),
        ("Fwd: Receipt", "When will it come?\n\nBegin forwarded message:\n\nThanks for order 7730", "7730"),
        ("Re: Your order 7730", "Where is my other order?", None),
        ("Fwd: Order", "Paid twice, see the receipt below.\n\nJo Doe wrote:\nThanks for order 7730", "7730"),
        ("Re: Kettle", "The bank has put it right.\n> Charged twice for order 7730", None),
        ("Re: [#7730] Parcel", "When will it come?", None),
        ("", "When will it come?\n> Your ticket 7730 is open", None),
    ],
)
def test_earlier_mail_may_name_the_order(subject, message, order):
    engine = Engine([Provider("pick", "rule", pick_the_order), saying(intent="order_status")])
    assert SupportAgent(engine).handle(ticket(message, subject=subject), World())[0].order_id == order


FOREIGN = ["Où est ma commande 7730 ?", "Meu pedido ainda não chegou", "Waar is mijn bestelling?", "我的订单在哪里"]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        (UNKNOWN, [*FOREIGN, "Где мой заказ?", "Vorrei disdire l'abbonamento.\n\nSent from my iPhone"]),
        ("en", ["yes", "20481", "quit Plus", "plz hlp ordr lte", "Priya Raghunathan", "👍", "jo@example.com"]),
        ("en", ["Any update on 7730?\n\nWir sind für Sie da, von der Planung bis zur Lieferung und auch danach."]),
        ("es", ["sí", "kiero canselar mi menbresia", "anular pedido 62094", "Hello,\n\n¿dónde está mi pedido?"]),
        ("de", ["ok danke", "ja genau", "servus, wo bleibt mei packerl"]),
    ],
)
def test_languages(language, texts):
    assert {text: language_of(text) for text in texts} == dict.fromkeys(texts, language)


@pytest.mark.parametrize("message", FOREIGN)
def test_an_unknown_language_goes_to_a_person_with_an_english_reply(message):
    outcome, _ = told("order_status").handle(ticket(message), World())
    assert (outcome.action, outcome.language, bool(outcome.facts.handoff_id)) == ("escalate_triage", "en", True)


def test_a_business_of_ones_own_may_speak_another_language():
    routes = {"colis": to_queue("colis", "un colis"), "autre": to_queue("autre", "autre chose")}
    shop = Business(name="Boutique", intents={"colis": "un colis", "autre": "autre chose"}, routes=routes)
    shop = replace(shop, templates={"escalate_colis": {"fr": "Nous cherchons votre colis."}})
    outcome, _ = SupportAgent(Engine([saying(intent="colis")]), business=shop).handle(ticket(FOREIGN[0]), shop.world())
    assert outcome.reply == "Nous cherchons votre colis."
