"""The messages that come with the kit, and the two heads that any business may borrow from them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support_kit.base import SCENARIOS
from support_kit.models.encoder import Encoder
from support_kit.models.examples import Example
from support_kit.models.features import Reader
from support_kit.models.glossary import Glossary
from support_kit.models.recipe import Recipe, Split

GLOSSARY = SCENARIOS / "glossary.json"
LENT = ("wants_human", "injection")


def files_of(split: Split) -> list[Path]:
    return sorted((SCENARIOS / split).glob("*.jsonl"))


def rows_of(split: Split) -> list[dict[str, Any]]:
    return [json.loads(line) for path in files_of(split) for line in path.read_bytes().splitlines()]


def glossary() -> Glossary:
    return Glossary(json.loads(GLOSSARY.read_bytes()))


class Borrowed(Recipe):
    """These heads do without the encoder, which would take most of a minute over the bundled messages."""

    notice = "Training the heads for injections and requests for a person. This happens once."

    def reader(self, encoder: Encoder | None) -> Reader:
        return Reader(None, glossary())

    def files(self, split: Split) -> list[Path]:
        return [GLOSSARY, *files_of(split)]

    def bundled(self, split: Split) -> Sequence[Example]:
        rows = (row for row in rows_of(split) if split == "training" or "cancel_now" not in row)
        return [Example(row["text"], labels) for row in rows if (labels := {n: row[n] for n in LENT if n in row})]
