"""What the small model sees of a message, and of a number in a message."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from support_kit.decide.classifier import Features
from support_kit.decide.encoder import Encoder, Floats
from support_kit.decide.glossary import Glossary
from support_kit.decide.ngrams import ngrams, word_grams
from support_kit.decide.questions import Candidate
from support_kit.files.cache import Arrays, cached, digest
from support_kit.progress import progress

MEANING_WEIGHT = 0.8  # of the embedding, beside n-grams and concepts of weight 1
BLOCK = 500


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
        return self._with(text, self.meaning(text))

    def meaning(self, text: str) -> Floats | None:
        """The feature that takes time. The encoder remembers it for a while."""
        return self.encoder.encode(text).vector if self.encoder and self.encodes(text) else None

    def read_all(self, texts: Sequence[str], label: str | None = None) -> list[Features]:
        """Embeddings are slow, so they are cached in blocks: adding rows to a set costs only the new block."""
        vectors: dict[str, Floats] = {}

        def embed(block: Sequence[str]) -> None:
            if self.encoder and (wanted := [text for text in block if self.encodes(text)]):
                name, build = digest(self.encoder.fingerprint, *wanted), partial(_embedded, self.encoder, wanted)
                stored = cached(f"embeddings-{name}", build) if len(wanted) > 100 else build()
                vectors.update(zip(wanted, stored["vectors"], strict=True))

        blocks = [texts[at : at + BLOCK] for at in range(0, len(texts), BLOCK)]
        with ThreadPoolExecutor(2) as pool:
            done = progress(pool.map(embed, blocks), label, len(blocks))
            return [
                self._with(text, vectors.get(text)) for _, block in zip(done, blocks, strict=True) for text in block
            ]

    def in_context(self, candidate: Candidate, rivals: int) -> Features:
        """The words around a candidate, nearest first. Little of the candidate itself is shown, so any ids will do."""
        before, after = candidate.before.replace("\n", " ¶ "), candidate.after.replace("\n", " ¶ ")
        left, right = f"^ {before}§".split(), f"§{after} ^".split()
        bags = [ngrams(" ".join(left[-3:]), " ".join(right[:2])), ngrams(" ".join(left[-8:-3]), " ".join(right[2:5]))]
        if self.glossary:
            bags.insert(0, self.glossary.around(candidate.before, candidate.after))
        value = candidate.value
        year = value.isdecimal() and len(value) == 4 and 1940 <= int(value) <= 2035
        return Features(tuple(bags), np.array([year, value.endswith("00"), value[0] == "0", rivals == 0]) / 2)

    def _with(self, text: str, vector: Floats | None) -> Features:
        if not self.encoder:
            return self.spelling(text)
        meaning = np.zeros(self.encoder.width, dtype=np.float32) if vector is None else MEANING_WEIGHT * vector
        return Features(self.spelling(text).bags, meaning)


@lru_cache(maxsize=128)  # a message is read for triage, and again for each follow-up question
def _spelling(glossary: Glossary | None, text: str) -> Features:
    return Features((ngrams(text), word_grams(text), *([glossary.features(text)] if glossary else [])))


def _embedded(encoder: Encoder, texts: Sequence[str]) -> Arrays:
    return {"vectors": encoder.embed(texts)}
