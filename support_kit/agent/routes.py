"""Two routes that suit any business."""

from functools import partial

from support_kit.agent.case import Case, Route
from support_kit.decide import Question
from support_kit.records import Facts

ARTICLE_ANSWERS = Question(name="article_answers", kind="yes_no", prompt="Does the article answer the message?")


def to_queue(queue: str, reason: str = "this team handles such requests") -> Route:
    """A route that only hands the ticket to a team."""
    return partial(Case.hand_off, action=f"escalate_{queue}", queue=queue, reason=reason)


def answer_from_articles(case: Case) -> Facts:
    return article_for(case) or case.hand_off("escalate_support", "support", "no help article answers the question")


def article_for(case: Case) -> Facts | None:
    """The nearest help article, if it answers the message."""
    article = case.call("search_kb", query=case.text, language=case.language, similarity=case.engine.similarity)
    if article and case.decide(ARTICLE_ANSWERS.about(article.text, article.searched)).is_yes:
        return case.resolve("kb_answer", article_id=article.id, article=article.body)
    return None
