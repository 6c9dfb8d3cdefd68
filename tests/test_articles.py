"""Help answers: the score, its threshold, and the rows behind both."""

import json

import pytest
from conftest import DATA
from scripted import ticket

from support_kit import World, load_tickets
from support_kit.cobalt.recipe import taught_articles
from support_kit.evaluate import evaluate
from support_kit.files.articles import Article, load_articles, nearest
from support_kit.models.examples import QUESTIONS, other_centers
from support_kit.models.features import Reader
from support_kit.models.passages import UNRELATED, Matcher, likeness

HOURS = Article(id="hours", title="Opening hours", body="We are open from 9 to 5 on weekdays.")
PARKING = Article(id="parking", title="Parking", body="Leave your car behind the building. It is free.")
ROWS = [json.loads(line) for line in QUESTIONS.read_bytes().splitlines()]


def decide(matcher, text, articles):
    found = nearest(articles, text, matcher.similarity)
    return matcher.answers(text, found.text, found.searched)


def test_questions_on_membership_get_the_right_article_or_none(agent):
    counts = evaluate(agent, load_tickets(DATA / "cobalt_questions.jsonl")).counts
    assert counts["right"] == counts["tickets"] == 3


@pytest.mark.parametrize(
    "message",
    ["Do you deliver to my town?", "Do you sell dog food?", "How much is delivery?", "Is it raining in Oslo?"],
)
def test_the_nearest_article_is_not_sent_when_it_is_no_answer(agent, harbor, message):
    assert agent.handle(ticket(message, "H-1"), harbor)[0].action in ("escalate_support", "escalate_triage")


def test_a_key_word_that_the_article_lacks_lowers_the_score(stack):
    matcher = Matcher(Reader(stack.encoder))

    text = "Is the parking insured against hail?"
    other, alike = likeness(text, [HOURS.text, PARKING.text], stack.encoder)
    answer = decide(matcher, text, [HOURS, PARKING])
    score = answer.confidence if answer.value else 1 - answer.confidence
    assert score < alike + (alike - max(other, UNRELATED)) - 0.05


def test_a_close_rival_lowers_the_confidence(stack):
    matcher, text = Matcher(Reader(stack.encoder)), "When are you open?"
    rival = Article(id="cafe", title="Opening hours of the cafe", body="The cafe is open from 10 to 4.")
    clear, close = decide(matcher, text, [HOURS, PARKING]), decide(matcher, text, [HOURS, PARKING, rival])
    assert clear.value and close.value and clear.confidence > close.confidence + 0.1


def test_a_lone_article_does_not_win_by_default(stack):
    matcher = stack.model.matcher
    assert decide(matcher, "What are your opening hours?", [HOURS]).value is True
    assert decide(matcher, "Do you close accounts that are not used?", [HOURS]).value is False


def test_without_the_encoder_spelling_decides():
    matcher = Matcher(Reader())
    assert decide(matcher, "opening hours on weekdays?", [PARKING, HOURS]).value is True
    assert decide(matcher, "Do you sell stamps?", [PARKING, HOURS]).value is False


def test_a_found_article_knows_its_rivals_and_does_not_show_them():
    found = nearest([HOURS, PARKING], "car", Matcher(Reader()).similarity)
    assert found.searched == (HOURS.text, PARKING.text)
    assert (found.model_dump(), repr(found)) == (PARKING.model_dump(), repr(PARKING))


def test_what_was_taught_holds_only_for_the_very_article(stack):
    assert taught_articles() == list(World().articles)
    edited = [article.text + " Ask us for more." for article in World().articles]
    untaught = Matcher(Reader(stack.encoder))
    assert stack.model.matcher.similarity("amex?", edited) == untaught.similarity("amex?", edited)


def test_about_half_of_the_calibration_questions_have_no_answer():
    searched = [row for row in ROWS if row["found"]]
    assert sum(not row["answered_by"] for row in searched) > 0.45 * len(searched)


def test_calibration_rows_hold_the_article_that_the_search_picks(stack):
    centers, rows = {**other_centers(), "cobalt": World().articles}, [row for row in ROWS if row["found"]][::5]
    picked = [
        nearest(
            [a.in_language(row["language"]) for a in centers[row["center"]]],
            row["text"],
            stack.model.matcher.similarity,
        )
        for row in rows
    ]
    same = sum(article.id == row["found"] for article, row in zip(picked, rows, strict=True))
    assert same >= 0.97 * len(rows), "Run: python benchmarks/pair_articles.py"


def test_an_article_holds_only_what_its_reader_sees(tmp_path):
    page = "> Costs <del>$4</del> $3.<span hidden>Or less.</span>\n\n<div>One</div><div>Two</div>\n\n- A long\n  item"
    (tmp_path / "fees.md").write_text(page)
    assert load_articles(tmp_path)[0].body == "Costs $3.\nOne\nTwo\n- A long item"
