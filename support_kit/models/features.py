"""What the small model sees of a message, and of a number in a message."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from support_kit.decide.questions import Candidate
from support_kit.files.cache import cached, digest
from support_kit.models.classifier import Features
from support_kit.models.encoder import Encoder, Floats
from support_kit.models.glossary import Glossary
from support_kit.progress import progress
from support_kit.text.ngrams import ngrams, word_grams

MEANING_WEIGHT = 0.8  # of the embedding, beside n-grams and concepts of weight 1
BLOCK = 500
RIVALS = 8  # enough for any message but a pasted table


@dataclass(frozen=True)
class Reader:
    """Turns a text into features: its n-grams, its concepts if there is a glossary, its embedding if an encoder."""

    encoder: Encoder | None = None
    glossary: Glossary | None = None
    encodes: Callable[[str], bool] = bool  # an English encoder only adds noise to other languages

    def spelling(self, text: str) -> Features:
        """The features that cost next to nothing."""
        return _spelling(self.glossary, text)

    def read(self, text: str) -> Features:
        return self.joined(self.spelling(text), self.meaning(text))

    def meaning(self, text: str) -> Floats | None:
        """The feature that takes time. The encoder remembers it for a while."""
        return self.encoder.encode(text).vector if self.encoder and self.encodes(text) else None

    def read_all(self, texts: Sequence[str], label: str | None = None) -> list[Features]:
        wanted = [text for text in texts if self.encodes(text)]
        vectors = dict(zip(wanted, embed_all(self.encoder, wanted, label), strict=True)) if self.encoder else {}
        return [self.joined(self.spelling(text), vectors.get(text)) for text in texts]

    def in_context(self, candidate: Candidate, among: Sequence[Candidate]) -> Features:
        """The words around a candidate, nearest first. Little of the candidate itself is shown, so any ids will do."""
        before, after = candidate.before.replace("\n", " ¶ "), candidate.after.replace("\n", " ¶ ")
        left, right = f"^ {before}§".split(), f"§{after} ^".split()
        bags = [ngrams(" ".join(left[-3:]), " ".join(right[:2])), ngrams(" ".join(left[-8:-3]), " ".join(right[2:5]))]
        rivals = [each for each in among[:RIVALS] if each.value != candidate.value]
        if self.glossary:
            bags.insert(0, self.glossary.around(candidate.before, candidate.after))
            # Beside "order 7730", an unexplained number is less likely to be an order than it would be alone.
            leads = [self.glossary.around(rival.before, "", reach=1) for rival in rivals]
            bags.append(np.unique(np.concatenate([np.zeros(1, dtype=np.uint64), *leads])))
        value = candidate.value
        year = value.isdecimal() and len(value) == 4 and 1940 <= int(value) <= 2035
        return Features(tuple(bags), np.array([year, value.endswith("00"), value[0] == "0", not rivals]) / 2)

    def joined(self, spelling: Features, vector: Floats | None) -> Features:
        if not self.encoder:
            return spelling
        meaning = np.zeros(self.encoder.width, dtype=np.float32) if vector is None else MEANING_WEIGHT * vector
        return Features(spelling.bags, meaning)


@lru_cache(maxsize=128)  # a message is read for triage, and again for each follow-up question
def _spelling(glossary: Glossary | None, text: str) -> Features:
    return Features((ngrams(text), word_grams(text), *([glossary.features(text)] if glossary else [])))


def embed_all(encoder: Encoder, texts: Sequence[str], label: str | None = None) -> list[Floats]:
    """Embeddings are slow, so they are cached in blocks: adding rows to a set costs only the last block."""

    def embed(block: Sequence[str]) -> Floats:
        if len(block) <= 100:
            return encoder.embed(block)
        name = f"embeddings-{digest(encoder.fingerprint, *block)}"
        return cached(name, lambda: {"vectors": encoder.embed(block)})["vectors"]

    return [vector for at in progress(range(0, len(texts), BLOCK), label) for vector in embed(texts[at : at + BLOCK])]
