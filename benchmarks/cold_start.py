"""Five rows for each of ten intents: python benchmarks/cold_start.py BANKING77_TRAIN.csv BANKING77_TEST.csv

Each seed draws its own intents and rows. For all the rows, use `support-kit bench intents`.
"""

import sys

import pandas as pd

from support_kit import Business, SupportStack, load_labelled, to_queue
from support_kit.decide.questions import shortlist

SEEDS, INTENTS, ROWS = range(5), 10, 5


def trial(train: pd.DataFrame, test: pd.DataFrame, seed: int) -> dict[str, float]:
    intents = list(train["intent"].drop_duplicates().sample(INTENTS, random_state=seed))
    rows = train[train["intent"].isin(intents)].groupby("intent").sample(ROWS, random_state=seed)
    routes = dict.fromkeys(intents, to_queue("support"))
    business = Business(name="Bank", intents=dict.fromkeys(intents, ""), routes=routes, training=rows)
    agent, marks = SupportStack(business=business).agent(), []
    for text, truth in test[test["intent"].isin(intents)].itertuples(index=False):
        decision = agent.engine.decide(text, agent.questions[:1])["intent"]
        menu, chance = shortlist(decision.ranked)
        marks.append(
            {
                "accepted": decision.accepted,
                "best guess right": decision.value == truth,
                "its stated chance": decision.ranked[0][1],
                "accepted or on the menu": decision.value == truth if decision.accepted else truth in menu,
                "the menu's stated chance": chance,
            }
        )
    return dict(pd.DataFrame(marks).mean())


def main() -> None:
    train, test = (pd.DataFrame(map(dict, load_labelled(path)))[["text", "intent"]] for path in sys.argv[1:3])
    trials = pd.DataFrame([trial(train, test, seed) for seed in SEEDS])
    print(trials.agg(["mean", "min", "max"]).T.round(3))


if __name__ == "__main__":
    main()
