"""After changing the search or its training rows, note again what the search finds: python benchmarks/pair_articles.py

The calibration questions keep their article in the file, so that every machine asks an LLM about the same pairs.
"""

import json

from support_kit import SupportStack, World
from support_kit.files.articles import nearest
from support_kit.models.examples import QUESTIONS, other_centers


def main() -> None:
    model, centers = SupportStack().model, {**other_centers(), "cobalt": World().articles}
    rows = [json.loads(line) for line in QUESTIONS.read_bytes().splitlines()]
    for row in rows:
        articles = [article.in_language(row["language"]) for article in centers[row["center"]]]
        intents = model.read(row["text"])["intent"]
        searched = intents["product_question"] == max(intents.values())
        found = nearest(articles, row["text"], model.matcher.similarity) if searched else None
        row["found"] = found.id if found else None
    QUESTIONS.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
