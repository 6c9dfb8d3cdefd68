"""Ask HINT3's messages of two help centers: python benchmarks/help_answers.py HINT3.csv FOLDER

FOLDER holds Markdown articles for the mattress store, each named after the label that it answers, such as EMI.md.
Neither is part of the kit; docs/benchmarks.md says more. Every threshold is the one that the kit calibrates itself.
"""

import sys
from pathlib import Path

import pandas as pd

from support_kit import Business, SupportStack, World, answer_from_articles
from support_kit.agent.agent import SupportAgent
from support_kit.base import SCENARIOS
from support_kit.cobalt.store import load_store
from support_kit.cobalt.world import cobalt_market
from support_kit.files.articles import load_articles

HARBOR_LANE = Path(__file__).parents[1] / "tests/data/harbor_lane.json"


def articles_sent(agent: SupportAgent, world: World, customer: str, rows: pd.DataFrame) -> pd.Series:
    outcomes = (agent.handle({"customer_id": customer, "message": text}, world)[0] for text in rows["text"])
    return pd.Series([outcome.facts.article_id for outcome in outcomes], rows.index, dtype=object)


def main() -> None:
    rows, articles = pd.read_csv(sys.argv[1]), load_articles(sys.argv[2])
    mattress = rows.query("store == 'sofmattress'")
    answerable = mattress["label"].isin([article.id for article in articles]).sum()

    def report(name: str, sent: pd.Series) -> None:
        right, answers = (sent == mattress["label"]).sum(), sent.count()
        print(f"{name}: {right} of {answers} answers are the right article ({right / answers:.1%}),", end=" ")
        print(f"for {right / answerable:.1%} of the {answerable} answerable among {len(mattress)} messages")

    cobalt = SupportStack().agent()
    store = cobalt_market().model_copy(update={"articles": articles})
    report("Cobalt Market's agent", articles_sent(cobalt, World(store), "C-1002", mattress))

    # A business needs rows for its intents. Here any will do, since every message is sent to the articles.
    intents = dict.fromkeys(pd.read_csv(training := SCENARIOS / "library/training.csv")["intent"], "a question")
    routes = dict.fromkeys(intents, answer_from_articles)
    own = Business(
        name="Mattresses", intents=intents, routes=routes, articles=articles, training=training, not_labels=["hardship"]
    )
    agent = SupportStack(business=own).agent()
    agent = agent.replacing(
        engine=agent.engine.with_thresholds(agent.engine.thresholds.merged({"intent": {"model": 0}}))
    )
    report("A business of your own", articles_sent(agent, own.world(), "anyone", mattress))

    answers = articles_sent(cobalt, World(load_store(HARBOR_LANE)), "H-1", rows).count()
    print(f"Unrelated articles: {answers} of {len(rows)} messages are answered ({answers / len(rows):.1%})")


if __name__ == "__main__":
    main()
