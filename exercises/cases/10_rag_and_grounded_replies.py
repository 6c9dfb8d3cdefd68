"""Lesson 10: measuring a search, knowing when to send nothing, and checking one more kind of fact."""

from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import cheaper, compare
from support_kit.course.lessons import agent_after, course_tickets

THRESHOLD = 1.0


def agent_with(article_to_send):
    def route(case):
        articles = {each.id: each.in_language(case.language) for each in case.world.articles}
        likeness = case.engine.similarity(case.text, [article.text for article in articles.values()])
        name = article_to_send(dict(zip(articles, likeness, strict=True)), THRESHOLD)
        if name is None:
            return case.hand_off("escalate_support", "support", "no help article answers the question")
        return case.resolve("kb_answer", article_id=name, article=articles[name].body)

    agent = agent_after(8)  # it has no LLM, so no recording is needed
    return agent.replacing(routes={**agent.routes, "product_question": route})


def on_tickets(article_to_send):
    always_sends = agent_with(lambda likeness, threshold: max(likeness, key=likeness.get))
    return compare(always_sends, agent_with(article_to_send), course_tickets(), "a lower cost", cheaper)


FIRST, SECOND, NONE = (["a", "b", "c"], "a"), (["a", "b", "c"], "b"), (["a", "b", "c"], None)
RECALL = [
    Trial(([FIRST, (["a", "b", "c"], "c")], 1), 0.5, (1, "Return the share that is found among the first `k`.")),
    Trial(([FIRST, SECOND], 2), 1.0, (0.5, "Look at all of the first `k` articles.")),
    Trial(([FIRST, SECOND], 1), 0.5, (1.0, "Look no further than the first `k` articles.")),
    Trial(([FIRST, NONE], 1), 1.0, (0.5, "Leave out the questions that no article answers.")),
]
SEND = [
    Trial(({"a": 0.75, "b": 0.25}, 0.5), "a", ("b", "The best article has the highest likeness.")),
    Trial(({"a": 0.25, "b": 0.125}, 0.5), None, ("a", "Below the threshold, return None.")),
    Trial(({"a": 0.5, "b": 0.125}, 0.75), "a", (None, "Add the lead to the likeness.")),
    Trial(({"a": 0.125, "b": 0.5}, 0.75), "b", (None, "The best article need not come first in the dict.")),
    Trial(({"a": 0.5, "b": 0.0, "c": 0.4}, 0.75), None, ("a", "The lead is over the second best.")),
    Trial(({"a": 0.5, "b": 0.25}, 0.75), "a", (None, "A score of exactly the threshold is enough.")),
]
DURATIONS = [
    Trial(("It takes 9 days.", "Allow 4 days."), ["9 days"], (["9 day"], "Keep the s, as the reply spells it.")),
    Trial(("It takes 4 days.", "Allow 4 days."), [], (["4 days"], "A duration that is in the article is backed.")),
    Trial(("It takes 4 hours.", "Allow 4 days."), ["4 hours"], ([], "The unit matters as well as the number.")),
    Trial(("It takes 4 days.", "Allow 14 days."), ["4 days"], ([], "Compare whole durations, not pieces of text.")),
    Trial(("It takes 3 weeks.", "Allow 21 days."), [], (["3 weeks"], "Turn both into hours before you compare.")),
    Trial(("It takes 1 day.", "No."), ["1 day"], ([], "The unit may have no s.")),
    Trial(("It takes 9 Days.", "No."), ["9 Days"], ([], "Allow capitals."), (["9 days"], "Keep the reply's spelling.")),
    Trial(("A 60-day trial.", "No."), ["60-day"], ([], "Allow a hyphen.")),
    Trial(("In 9 days or 2 days.", "No."), ["9 days", "2 days"], (["2 days", "9 days"], "Keep the reply's order.")),
    Trial(("We sell 2 daybeds.", "No."), [], (["2 day"], "The unit must be a whole word.")),
]

EXERCISES = (
    Exercise("recall_at", RECALL),
    Exercise("article_to_send", SEND, goal=on_tickets),
    Exercise("unbacked_durations", DURATIONS),
)
