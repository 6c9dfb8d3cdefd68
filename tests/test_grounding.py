import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reply_cases import CASES, facts_of, is_grounded, replies
from scripted import ticket, told

from support_kit import Facts, World, load_scenarios
from support_kit.evaluate import evaluate
from support_kit.text.grounding import check_figures, check_reply
from support_kit.text.replies import phrases, template_reply


@pytest.mark.parametrize("name", ["replies.jsonl", "replies_second.jsonl"])
def test_false_replies_are_stopped_and_true_ones_pass(name):
    passed = {True: [], False: []}
    for row in replies(name):
        passed[row["true"]].append(is_grounded(row["reply"], facts_of(row["case"], row["language"])))
    assert len(passed[False]) >= 60 and not any(passed[False])
    assert len(passed[True]) >= 60 and sum(passed[True]) >= 0.9 * len(passed[True])


DRAFTS = [json.loads(line) for line in (Path(__file__).parent / "data" / "drafts.jsonl").read_bytes().splitlines()]


def test_drafts_that_were_written_apart():
    rows = [json.loads(line) for line in (Path(__file__).parent / "data/fresh_drafts.jsonl").read_bytes().splitlines()]
    passed = [row["true"] for row in rows if is_grounded(row["reply"], Facts(**row["facts"]))]
    print(f"Of {len(rows) // 2} each, {passed.count(True)} true and {passed.count(False)} false drafts pass.")
    assert len(rows) == 140 and passed.count(True) >= 0.85 * 70 and passed.count(False) <= 0.15 * 70


def test_drafts_as_a_large_model_writes_them():
    assert len(DRAFTS) > 150
    assert [row["reply"] for row in DRAFTS if is_grounded(row["reply"], Facts(**row["facts"])) != row["true"]] == []


@pytest.mark.parametrize(
    ("case", "reply", "kind"),
    [
        ("refund", "We refunded USD 7730.", "amount"),
        ("refund", "We refunded $49 to the card ending in 7730.", "id"),
        ("refund", "Sorry about order 7730!", "omission"),
        ("refund", "We will refund $49 if you write again.", "omission"),
        ("cancelled", "To cancel, open your account page.", "omission"),
        ("returns", "Thank you for your message.", "omission"),
        ("shipped", "**Status:** _Deliv_**ered**", "deed"),
        ("shipped", "| Status |\n|---|\n| Delivered |", "deed"),
        ("shipped", "It has shipped. ~~It was delivered.~~", "deed"),
        ("shipped", "It has shipped. <!-- We owe you $20 -->", "amount"),
        ("shipped", "It has [shipped](https://example.com/x).", "code"),
        ("approval", "No worries, we have refunded $429 if that helps. HO-1001", "deed"),
        ("returns", "I have frozen and archived your profile. HO-1001", "deed"),
        ("shipped", "It has shipped. Drivers ring loudly.", "statement"),
    ],
)
def test_the_check_names_what_is_wrong(case, reply, kind):
    assert kind in [claim.kind for claim in check_reply(reply, facts_of(case)) if not claim.backed]


@pytest.mark.parametrize(
    ("case", "true", "false"),
    [
        ("refund", "We refunded $49 today, 20 November.", "We refunded $49 today, 21 November."),
        ("no_duplicate", "No duplicate.\n\n**Refund:** None", "No duplicate.\n\n**Refund:** Sent"),
        ("approval", "I wish I could say it is refunded. HO-1001", "I can say it is refunded. HO-1001"),
        ("shipped", "It arrives on 24 November.", "It arrives on 24 November by noon."),
    ],
)
def test_near_twins(case, true, false):
    assert is_grounded(true, facts_of(case)) and not is_grounded(false, facts_of(case))


def test_the_first_layer_alone_stops_a_third_of_the_false_replies_and_no_true_one():
    rows = [*replies("replies.jsonl"), *replies("replies_second.jsonl")]
    claims = [(row["true"], check_figures(row["reply"], facts_of(row["case"], row["language"]))) for row in rows]
    stopped = [true for true, found in claims if not all(claim.backed for claim in found)]
    assert not any(stopped) and len(stopped) >= sum(not row["true"] for row in rows) / 3


def test_the_templates_own_figures_and_deeds_count_as_backed():
    facts = Facts(action="slot_freed", wording="Your visit has been cancelled. You can book again within 21 days.")
    assert is_grounded("I have cancelled your visit, and you have 21 days to book again.", facts)
    assert not is_grounded("I have cancelled your visit, and you have 28 days to book again.", facts)
    assert not is_grounded("I have cancelled your visit and refunded you.", facts)


def test_a_week_is_seven_days():
    facts = Facts(action="kb_answer", article="We hold a parcel for 7 days.")
    assert is_grounded("We hold a parcel for a week.", facts) and not is_grounded("We hold it for 2 weeks.", facts)


def test_an_action_of_your_own_backs_its_own_deed_and_no_other():
    facts = Facts(action="appointment_cancelled", extra={"doctor": "Dr Okafor"})
    assert is_grounded("I have cancelled your appointment with Dr Okafor.", facts)
    assert not is_grounded("I have cancelled your appointment and refunded the deposit.", facts)


@pytest.mark.parametrize(
    "reply",
    [
        "We refunded $7730.",  # an id is no amount
        "We refunded $4274 to your card.",
        "We refunded $49. It takes 49 days.",
        "We refunded 49,00 €.",
        "We could not refund you: nothing has been refunded.",
        "We refunded $49. Our team will contact you.",
        "We refunded $49. Use the code SORRY for your next order.",
        "We refunded $49. See https://example.com/claim",
    ],
)
def test_a_fact_is_backed_only_by_one_of_its_own_kind(reply):
    assert is_grounded("We refunded $49.", facts_of("refund"))
    assert not is_grounded(reply, facts_of("refund"))


def test_an_article_backs_how_things_are_done_but_not_that_they_were():
    facts = Facts(action="kb_answer", article="Returned items are refunded within 5 days.")
    assert is_grounded("Items you return are refunded within five days.", facts)
    assert not is_grounded("We have refunded your item.", facts)


def test_every_template_passes_the_check_in_every_language(agent):
    assert all(words["actions"].keys() == phrases()["en"]["actions"].keys() for words in phrases().values())
    seen = [scored.outcome.facts for scored in evaluate(agent, load_scenarios()).scored]
    seen = [facts for facts in seen if not (facts.proposed or facts.choices)]  # those are never reworded
    assert len({facts.action for facts in seen}) >= 16
    for facts in seen:
        for language in [facts.language] if facts.article else phrases():
            spoken = facts.model_copy(update={"language": language})
            assert [claim for claim in check_reply(template_reply(spoken), spoken) if not claim.backed] == []


@pytest.mark.parametrize("language", phrases())
def test_every_status_and_every_article_passes_as_the_template_gives_it(language):
    cases = [{"action": "order_status", "order_id": "7730", "status": each} for each in phrases()["en"]["statuses"]]
    cases += [{"action": "kb_answer", "article": each.in_language(language).body} for each in World().articles]
    spoken = [Facts(language=language, **case) for case in cases]
    assert [facts for facts in spoken if not is_grounded(template_reply(facts), facts)] == []


def test_a_false_draft_is_replaced_by_a_template_that_says_what_was_done():
    agent, world = told().replacing(writer=lambda text, facts: "We have refunded the $490 you asked for."), World()
    offer, _ = agent.handle(ticket("7730 twice, you owe me $490"), world)
    outcome, _ = agent.handle(ticket("yes"), world, offer)
    assert "refunded $49.00" in outcome.reply and "reply_replaced" in outcome.flags


BITS = [*"0123456789.,/-$€ %", "nov ", "days ", "usd ", "cents", "refunded ", "not ", "seven ", "\n", "a ", "²", "٣"]


@given(st.text() | st.lists(st.sampled_from(BITS), max_size=40).map("".join), st.sampled_from(list(CASES)))
def test_no_surrounding_text_hides_a_false_amount(noise, case):
    assert not is_grounded(f"{noise}\nIt comes to $987.65 in all.\n{noise}", facts_of(case))
