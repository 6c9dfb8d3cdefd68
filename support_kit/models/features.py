"""What the small model sees of a message, and of a number in a message."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from support_kit.decide.questions import Candidate
from support_kit.models.classifier import Features
from support_kit.models.encoder import Encoder, Floats
from support_kit.models.glossary import glossary
from support_kit.text.language import is_english
from support_kit.text.ngrams import ngrams, word_grams

MEANING_WEIGHT = 0.8  # of the embedding, beside n-grams and concepts of weight 1
RIVALS = 8  # enough for any message but a pasted table


class Reader(NamedTuple):
    """Turns a text into features: its n-grams and words, and its meaning if there is an encoder."""

    encoder: Encoder | None = None
    with_glossary: bool = False  # adds concepts. Other languages then skip the English encoder, which only adds noise.

    def encoder_for(self, text: str) -> Encoder | None:
        return self.encoder if (is_english(text) if self.with_glossary else text) else None

    @lru_cache(maxsize=128)  # noqa: B019  (a message is read for triage, and again for each follow-up question)
    def spelling(self, text: str) -> Features:
        """The features that cost next to nothing."""
        concepts = [glossary().features(text)] if self.with_glossary else []
        return Features((ngrams(text), word_grams(text), *concepts))

    def meaning(self, text: str) -> Floats | None:
        """The feature that takes time. The encoder remembers it for a while."""
        return encoder.encode(text).vector if (encoder := self.encoder_for(text)) else None

    def read(self, text: str) -> Features:
        return self.joined(text, self.meaning(text))

    def read_all(self, texts: Sequence[str], label: str | None = None) -> list[Features]:
        wanted = [text for text in texts if self.encoder_for(text)]
        vectors = dict(zip(wanted, self.encoder.embed(wanted, label), strict=True)) if self.encoder else {}
        return [self.joined(text, vectors.get(text)) for text in texts]

    def joined(self, text: str, vector: Floats | None) -> Features:
        if not self.encoder:
            return self.spelling(text)
        meaning = np.zeros(self.encoder.width, dtype=np.float32) if vector is None else MEANING_WEIGHT * vector
        return Features(self.spelling(text).bags, meaning)

    def in_context(self, candidate: Candidate, among: Sequence[Candidate]) -> Features:
        """The words around a candidate, nearest first. Little of the candidate itself is shown, so any ids will do."""
        before, after = candidate.before.replace("\n", " ¶ "), candidate.after.replace("\n", " ¶ ")
        left, right = f"^ {before}§".split(), f"§{after} ^".split()
        bags = [ngrams(" ".join(left[-3:]), " ".join(right[:2])), ngrams(" ".join(left[-8:-3]), " ".join(right[2:5]))]
        rivals = [each for each in among[:RIVALS] if each.value != candidate.value]
        if self.with_glossary:
            bags.insert(0, glossary().around(candidate.before, candidate.after))
            # Beside "order 7730", an unexplained number is less likely to be an order than it would be alone.
            leads = [glossary().around(rival.before, "", reach=1) for rival in rivals]
            bags.append(np.unique(np.concatenate([np.zeros(1, dtype=np.uint64), *leads])))
        value = candidate.value
        year = value.isdecimal() and len(value) == 4 and 1940 <= int(value) <= 2035
        return Features(tuple(bags), np.array([year, value.endswith("00"), value[0] == "0", not rivals]) / 2)
