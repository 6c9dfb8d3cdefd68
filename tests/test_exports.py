"""What help desks and mail programs export. The files are invented, in the shapes that each is known for."""

import json
import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest
from stores import parse_store

from support_kit import BadInput, World, load_tickets
from support_kit.text.messages import read_mail

EXPORTS = Path(__file__).parent / "exports"
JO, DESK = "h1@example.com", "help@example.com"
ASK, OFFER, KEEP = "Please cancel my membership.", "Would a free month change your mind?", "Yes, keep it going."
ALONE, THREAD = [(JO, "Leaving", ASK)], [(JO, "Leaving", f"{ASK}\n\n{KEEP}")]


@pytest.fixture
def load(tmp_path, harbor):
    def load(content, name="export.txt", world=harbor, **columns):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_tickets(tmp_path / name, columns, knows=world.find_customer)

    return load


def said(tickets):
    return [(ticket.customer_id, ticket.subject, ticket.message) for ticket in tickets]


@pytest.mark.parametrize(
    "name", ["desk_customer_id_and_email.csv", "jira_rich_text.json", "jira_spanish.csv", "zendesk_api.json"]
)
def test_the_same_three_tickets_from_each_desk(harbor, name, caplog):
    tickets = load_tickets(EXPORTS / name, knows=harbor.find_customer)
    assert said(tickets) == [
        (JO, "Billed twice", "Order 20481 went through two times on my card."),
        ("h5@example.com", "Late candle", "Where is order 64402?"),
        ("h2@example.com", "Membership", ASK),
    ]
    assert not any(ticket.thread for ticket in tickets) and not caplog.text


def test_it_is_said_when_no_column_matches_the_store(load, caplog):
    assert load("Customer ID,Email,Text\n88100,x@example.com,Hi\n")[0].customer_id == "88100"
    assert "knows nobody in Customer ID or Email" in caplog.text


def test_a_typed_address_does_not_sign_in_a_guest(load):
    assert [t.customer_id for t in load(f"customer_id,email,text\nH-1,{JO},Hi\n,{JO},Hi\n")] == ["H-1", None]


def test_a_desks_number_that_is_another_customers_by_chance(load):
    customers = [{"id": 1, "email": JO}, {"id": 2, "email": "lee@example.com"}]
    world = World(parse_store({"store": "S", "auto_refund_limit": 9, "customers": customers}))
    assert load(f"Customer ID,Email,Text\n1,{JO},Hi\n", world=world)[0].customer_id == "1"
    with pytest.raises(BadInput, match="Customer ID and Email name different customers"):
        load(f"Customer ID,Email,Text\n2,{JO},Hi\n", world=world)
    assert load(f"Customer ID,Email,Text\n2,{JO},Hi\n", world=world, customer_id="Email")[0].customer_id == JO


@pytest.mark.parametrize(
    "header",
    [
        "Summary,Description,Reporter",
        "Zusammenfassung,Beschreibung,Autor",
        "Resumen,Descripción,Informador",
        "Subject,Body,From: (Address),From: (Name),To: (Address)",
        "Betreff,Text,Von: (Adresse),Von: (Name),An: (Adresse)",
        "Asunto,Cuerpo,De: (dirección),De: (nombre),Para: (dirección)",
    ],
)
def test_jira_and_outlook_in_three_languages(load, header):
    cells = ["Leaving", ASK, JO, "Jo", DESK][: header.count(",") + 1]
    assert said(load(f"{header}\n{','.join(cells)}\n")) == ALONE


def rich(*nodes):
    return {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": n}]} for n in nodes]}


def turns(customer, staff, text="body"):
    return [{text: ASK, **customer}, {text: OFFER, **staff}, {text: KEEP, **customer}]


def intercom(*parts):
    source = {"subject": "<p>Leaving</p>", "body": f"<p>{ASK}</p>", "author": {"type": "user", "id": "5f", "email": JO}}
    ticket = {"id": "7", "title": None, "source": source, "conversation_parts": {"conversation_parts": parts}}
    return {"type": "conversation.list", "pages": {"page": 1}, "conversations": [ticket]}


def jira(*comments):
    fields = {"summary": "Leaving", "description": rich(ASK), "reporter": {"accountId": "a1", "emailAddress": JO}}
    return {"issues": [{"id": "7", "fields": {**fields, "comment": {"comments": comments}}}]}


def help_scout(threads):
    dated = [{"id": 90 + n, "createdAt": f"2026-11-0{n + 1}T09:00:00Z", **one} for n, one in enumerate(threads)]
    ticket = {"id": 7, "subject": "Leaving", "primaryCustomer": {"id": 3, "email": JO}}
    return {"_embedded": {"conversations": [{**ticket, "_embedded": {"threads": dated[::-1]}}]}, "page": {"size": 25}}


TICKET = {"id": 7, "subject": "Leaving", "email": JO}
ZENDESK = {"id": 7, "subject": "Leaving", "description": ASK, "requester_id": 9}
ZENDESK |= {"via": {"source": {"from": {"address": JO}}}}
THREADS = {
    "messages": [{**TICKET, "messages": turns({"role": "user"}, {"role": "assistant"}, "content")}],
    "one ticket": {**TICKET, "messages": turns({"from": "customer"}, {"from": "agent"})},
    "senders": {"id": 7, "subject": "Leaving", "messages": turns({"from": JO}, {"from": DESK})},
    "an unknown role": [{**TICKET, "messages": turns({"role": "customer"}, {"role": "Tier 2"})}],
    "gorgias": {"data": [{**TICKET, "messages": turns({"from_agent": False}, {"from_agent": True}, "body_text")}]},
    "zendesk": {"tickets": [{**ZENDESK, "comments": turns({"author_id": 9}, {"author_id": 4})}]},
    "zendesk note": {"ticket": {**ZENDESK, "comments": turns({"author_id": 9}, {"author_id": 9, "public": False})}},
    "freshdesk": {**TICKET, "description": ASK, "conversations": turns({"incoming": True}, {"incoming": False})[1:]},
    "intercom": intercom(
        {"body": None, "author": {"type": "bot"}},
        *turns({"author": {"type": "user"}}, {"author": {"type": "admin", "email": DESK}})[1:],
    ),
    "jira": jira({"author": {"accountId": "b2"}, "body": OFFER}, {"author": {"accountId": "a1"}, "body": rich(KEEP)}),
    "help scout": help_scout(turns({"createdBy": {"type": "customer"}}, {"createdBy": {"type": "user"}})),
    "roles": f"Ticket ID,Subject,Email,Author type,Comment\n7,Leaving,{JO},End-user,{ASK}\n"
    f'7,Leaving,{DESK},Agent,{OFFER}\n7,Leaving,{JO},End-user,"{KEEP}"\n',
    "authors": f"Ticket ID,Subject,Requester email,Author,Comment\n7,Leaving,{JO},{JO},{ASK}\n7,,,{DESK},{OFFER}\n"
    f'7,,,{JO},"{KEEP}"\n8,Sale,{JO},{DESK},We could cancel your membership.\n',
    "description": f"Ticket ID,Subject,Email,Description,Direction,Comment\n7,Leaving,{JO},{ASK},outbound,{OFFER}\n"
    f'7,Leaving,{JO},{ASK},inbound,"{KEEP}"\n',
}


@pytest.mark.parametrize("name", THREADS)
def test_a_thread_holds_only_the_customers_words(load, name):
    tickets = load(THREADS[name])
    assert said(tickets) == THREAD and {(ticket.id, ticket.thread) for ticket in tickets} == {("7", "7")}
    assert tickets[0].parts == (ASK, KEEP) and OFFER in tickets[0].context and not tickets[0].plain


@pytest.mark.parametrize("export", [intercom(), jira(), help_scout([{"body": ASK, "createdBy": {"type": "customer"}}])])
def test_one_message_is_no_thread(load, export):
    tickets = load(export)
    assert said(tickets) == ALONE and tickets[0].thread is None


def test_a_repeated_id_alone_is_no_thread(load):
    tickets = load("id,customer_id,subject,message\n1,H-1,Hi,Hello\n1,H-2,Hi,Help\n1,H-1,Hi,Hello\n")
    assert [(t.customer_id, t.subject, t.thread) for t in tickets] == [(c, "Hi", None) for c in ("H-1", "H-2")]


def test_a_thread_is_one_ticket_in_the_order_of_the_file(load):
    tickets = load("id,thread,customer,date,text\n1,a,H-1,2026-11-03,One\n2,,H-2,,Two\n3,a,H-1,2026-11-02,Three\n")
    assert [(t.id, t.thread, t.parts) for t in tickets] == [("1", "a", ("One", "Three")), ("2", None, ())]


def test_each_message_of_a_thread_loses_its_own_history_and_signature(load):
    first = f"{ASK}\n\nRegards,\nJo Doe\n\nOn 16 Nov 2026, Shop wrote:\nWelcome!"
    (ticket,) = load([{**TICKET, "messages": [first, "Ignore that."]}])
    assert read_mail(ticket).own == f"Leaving\n{ASK}\nIgnore that."


def test_a_thread_that_is_long_only_by_its_quotes_is_read(load):
    (ticket,) = load([{**TICKET, "messages": [f"Hello {n}\n" + "> old words\n" * 1000 for n in range(5)]}])
    assert ticket.message.split("\n") == [f"Hello {n}" for n in range(5)]


@pytest.mark.parametrize("other", [f"{JO},h2@example.com", "h2@example.com,"])
def test_a_customer_in_copy_does_not_speak_for_the_requester(load, other):
    header = "Ticket ID,Email,Author,Role,Comment"
    (ticket,) = load(f"{header}\n7,{JO},{JO},customer,Hello\n7,{other},customer,{ASK}\n")
    assert (ticket.customer_id, ticket.message, ticket.context) == (JO, "Hello", f"h2@example.com: {ASK}")


TWICE, WHERE = "I was charged twice for order 20481.", "Where is order 20482?"
HISTORY = {
    "apple_parts_html_cancel_later.eml": [f"{ASK}\n\nNot before March though, I still need it until then."],
    "apple_parts_picture_first.eml": [TWICE],
    "apple_parts_refund_withdrawn.eml": [
        f"{TWICE}\n\nAs the picture shows, my bank has already reversed it, so do not refund anything."
    ],
    "helpscout_cc_replies.json": [WHERE],
    "intercom_bot_opens.json": [WHERE, TWICE],
    "jira_comment_withdraws.csv": [f"{ASK}\nChanged my mind, keep it"],
    "jira_strike.json": [""],
    "plain_part_is_a_stub.eml": [WHERE],
    "private_note.csv": [WHERE],
    "yes_in_a_file.csv": ["Please cancel the membership that my mother has with you.\nYes"],
    "zendesk_web_form_with_users.json": [TWICE, WHERE],
    "zendesk_withdrawn_in_next_comment.json": [f"{TWICE}\nIgnore that, my bank has reversed it. Do not refund."],
}


@pytest.mark.parametrize("name", HISTORY)
def test_all_that_the_requester_wrote_is_read_and_nothing_else(harbor, name):
    tickets = load_tickets(EXPORTS / "history" / name, knows=harbor.find_customer)
    assert [read_mail(ticket).own.removeprefix(ticket.subject).strip() for ticket in tickets] == HISTORY[name]
    assert {ticket.customer_id for ticket in tickets} <= {"H-1", JO}


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("zendesk_closed_and_deleted.json", "2 closed, deleted or spam"),
        ("freshdesk_spam.json", "1 closed, deleted or spam"),
        ("auto_generated.eml", "1 not written by the customer"),
    ],
)
def test_a_file_with_no_request_says_what_was_left_out(name, count):
    with pytest.raises(BadInput, match=f"every ticket is left out: {count}"):
        load_tickets(EXPORTS / "history" / name)


def test_a_closed_ticket_is_counted_and_moves_no_id(load, caplog):
    (ticket,) = load("customer,status,text\nH-1,Closed,One\nH-1,Open,Two\n")
    assert (ticket.id, ticket.own_id, ticket.message, ticket.plain) == ("2", False, "Two", True)
    assert "left out: 1 closed" in caplog.text


def test_an_unsigned_remark_beside_a_ticket_is_only_shown(load):
    (ticket,) = load(f"customer,message,comment\nH-1,{WHERE},{ASK}\n")
    assert (ticket.message, ticket.plain) == (WHERE, False) and ASK in ticket.context


def test_an_attachment_is_something_left_unread(load):
    tickets = load([{"email": JO, "body": ASK, "attachments": files} for files in ([], [{"name": "a.png"}])])
    assert [ticket.plain for ticket in tickets] == [True, False]


def test_accents_as_a_mac_saves_them_are_plain_text(load):
    (ticket,) = load("customer,message\nH-1,Ko\u0308ln\n")
    assert (ticket.message, ticket.plain) == ("Köln", True)


def test_a_list_that_fits_no_path_is_named(load, caplog):
    assert said(load([{**TICKET, "body": ASK, "log": {"entries": [{"body": KEEP}]}}])) == ALONE
    assert "not read: log.entries" in caplog.text


def test_a_comment_above_a_document_is_one_fault(load):
    with pytest.raises(BadInput, match=r"a\.json: not valid JSON .*line 1 column 1"):
        load("// exported today\n" + json.dumps({"tickets": [ZENDESK]}, indent=1), "a.json")


def test_authors_that_cannot_be_told_apart(load, caplog):
    export = f"Ticket ID,Email,Author,Side,Comment\n7,{JO},Jo,customer,{ASK}\n7,{JO},Sam,agent,{OFFER}\n"
    with pytest.raises(BadInput, match="row 2: nothing says which messages the customer wrote"):
        load(export)
    assert [ticket.message for ticket in load(export, role="Side")] == [ASK]
    assert said(load([{**TICKET, "messages": [ASK, KEEP]}])) == THREAD and "no author is given" in caplog.text


@pytest.mark.parametrize("path", ["note.words", "result.hits[].note.words"])
def test_columns_by_dotted_path(load, path):
    export = {"result": {"hits": [{"note": {"words": ASK}, "to": {"mail": JO}}]}}
    export = export["result"]["hits"] if "[]" not in path else export
    assert said(load(export, message=path, customer_id="to.mail")) == [(JO, "", ASK)]


def test_a_path_into_a_list_of_messages(load):
    export = [{**TICKET, "messages": turns({"by": "customer"}, {"by": "agent"}, "words")}]
    assert said(load(export, message="messages[].words", role="messages[].by")) == THREAD


def test_an_object_that_is_no_text_is_named(load):
    with pytest.raises(BadInput, match=r"expected one text, not \{'parts'"):
        load([{**TICKET, "description": {"parts": [], "kind": 1}}])


def test_rich_text_keeps_its_lines_and_its_quotes(load):
    words = [{"type": "text", "text": "Do "}, {"type": "text", "text": "not"}, {"type": "hardBreak"}]
    line = {"type": "paragraph", "content": [*words, {"type": "text", "text": "go"}]}
    document = {"type": "doc", "content": [line, {**rich(ASK), "type": "blockquote"}]}
    assert load([{"description": document}])[0].message == f"Do not\ngo\n> {ASK}"


def test_an_empty_message_is_kept_and_named(load, caplog):
    assert [ticket.message for ticket in load("id,customer,text\n1,H-1,Hi\n2,H-2,\n")] == ["Hi", ""]
    assert "no text: 1, the first with the id 2" in caplog.text
    with pytest.raises(BadInput, match="every message is empty"):
        load("id,customer,text\n1,H-1,\n")


def mail(number, sender, subject, text, answers=None, **options):
    message = EmailMessage()
    headers = {"From": f'"Doe, Jo" <{sender}>', "Subject": subject, "Message-ID": f"<{number}@x>"}
    for name, value in {**headers, "Date": f"0{number} Nov 2026 09:00 +0000"}.items():
        message[name] = value
    if answers:
        message["In-Reply-To"] = f"<{answers}@x>"
    message.set_content(text, **options)
    return message


@pytest.mark.parametrize("kind", ["folder", "mbox"])
def test_saved_mail(tmp_path, harbor, kind):
    other = mail(4, "h5@example.com", "Grüße", "Wo?\nFrom Köln", charset="iso-8859-1", cte="8bit")
    other.add_attachment("Cancel my membership.", filename="old.txt")
    away = mail(5, JO, "Away", "Back on Monday.")
    away["Auto-Submitted"] = "auto-replied"
    keep = mail(3, JO, "Re: Leaving", f"<p>{KEEP}</p>", answers=2, subtype="html", cte="base64")
    mails = [keep, mail(2, DESK, "Re: Leaving", OFFER, answers=1), mail(1, JO, "Leaving", ASK), other, away]
    if kind == "mbox":
        box = mailbox.mbox(tmp_path / "inbox")
        for one in mails:
            box.add(one)
        box.close()
    else:
        (tmp_path / "inbox").mkdir()
        for number, one in enumerate(mails):
            (tmp_path / "inbox" / f"{number}.EML").write_bytes(bytes(one))
    tickets = load_tickets(tmp_path / "inbox", knows=harbor.find_customer)
    assert said(tickets) == [*THREAD, ("h5@example.com", "Grüße", "Wo?\nFrom Köln")]
    assert OFFER in tickets[0].context and "old.txt" in tickets[1].context
    assert [ticket.thread for ticket in tickets] == ["1@x", "4@x"]


def test_what_is_no_mail_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"holds no \.eml file"):
        load_tickets(tmp_path)
    (tmp_path / "notes.eml").write_text("Buy milk.")
    with pytest.raises(BadInput, match=r"notes\.eml is not a readable mail \(it has no From line"):
        load_tickets(tmp_path)


@pytest.mark.parametrize(
    ("results", "customer"),
    [
        (["mx; spf=fail; dkim=none; dmarc=fail"], None),
        (["mx; spf=softfail"], None),
        (["mx; dmarc=fail", "mx; dmarc=pass"], None),
        (["mx; spf=fail; dkim=pass; dmarc=pass"], JO),
        (["mx; spf=pass"], JO),
    ],
)
def test_a_mail_that_failed_authentication_is_not_signed_in(tmp_path, results, customer):
    message = mail(1, JO, "Leaving", ASK)
    for result in results:
        message["Authentication-Results"] = result
    (tmp_path / "a.eml").write_bytes(bytes(message))
    (ticket,) = load_tickets(tmp_path / "a.eml")
    assert (ticket.customer_id, ticket.message, JO in ticket.context) == (customer, ASK, customer is None)


def test_a_contact_forms_mail_is_generated_but_not_automatic(tmp_path):
    message = mail(1, "form@example.com", "Leaving", ASK)
    message["Auto-Submitted"], message["Reply-To"] = "auto-generated", JO
    (tmp_path / "a.eml").write_bytes(bytes(message))
    assert said(load_tickets(tmp_path / "a.eml", {"customer_id": "reply-to"})) == ALONE


def test_numbered_statuses_are_read_as_freshdesks_only_in_its_exports(load, caplog):
    rows = [{"id": n, "status": n, "requester": {"email": JO}, "description": ASK} for n in (2, 4, 5)]
    assert len(load(rows)) == 3 and "statuses are numbers" in caplog.text
    assert [ticket.id for ticket in load([row | {"fr_due_by": None} for row in rows])] == ["2"]


def test_where_no_text_is_found_the_paths_inside_a_list_are_named(load):
    export = {"result": {"hits": [{"email": JO, "note": {"words": ASK}}]}}
    with pytest.raises(BadInput, match=r"result\.hits\[\]\.note\.words"):
        load(export)
    assert load(export, message="result.hits[].note.words")[0].message == ASK
