"""Which help article is nearest to a question, and does it answer it? Three things make the score.

    likeness      the mean of three cosines: to the whole article, to its closest sentence, and in spelling
    weakest word  how well the article covers the key word of the question that it covers worst
    lead          how far the article's likeness is ahead of every other's

    score = (likeness + weakest word) / 2 + lead

None of this needs training, so any help center will do. Where the model was also taught which questions an article
answers, its own opinion counts for half.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from support_kit.decide.questions import Answer
from support_kit.files.articles import Article, Found
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder, unit
from support_kit.models.features import Reader
from support_kit.text.language import nearest_language
from support_kit.text.ngrams import spelling_similarity
from support_kit.text.sentences import sentences

ANSWERED_BY = "answered_by"  # the head that is taught which article answers a question, if any does
UNRELATED = 0.15  # an article on another subject is about this alike, so a lone article leads by no more
SPELLING_ALONE = 1.5  # cosines in spelling run lower than the encoder's
KEY_WORDS = 3
LEANS_YES = 0.4  # from this score on the answer is yes, and calibration says from where to trust it

Scores = NDArray[np.float64]


def label_of(article: Article) -> str:
    """A taught article is known by its text in each language. Once edited, it is a new article."""
    return "\f".join(article.in_language(language).text for language in ("", *article.translations))


class Matcher:
    def __init__(self, reader: Reader, taught: Classifier | None = None) -> None:
        self.reader, self.taught = reader, taught
        self._vectors = lru_cache(maxsize=8)(self._embed)
        self._encoded = lru_cache(maxsize=64)(Encoder.encode_afresh)  # apart, or messages would crowd articles out

    def __reduce__(self) -> tuple[object, ...]:
        return Matcher, (self.reader, self.taught)

    def similarity(self, text: str, passages: Sequence[str]) -> list[float]:
        """A number for each passage, by which the search ranks them."""
        likeness, opinion = self.likeness(text, passages).tolist(), self._opinion(text)
        return [alike + opinion.get(passage, 0.0) for alike, passage in zip(likeness, passages, strict=True)]

    def answers(self, text: str, passage: str) -> Answer:
        """Does the passage answer the text? The confidence of a yes is the score."""
        among = passage.among if isinstance(passage, Found) else (passage,)
        others = self.likeness(text, among).tolist()
        likeness = others.pop(among.index(passage))
        lead = likeness - max([*others, UNRELATED])
        encoder = self._encoder_for(text)
        score = (likeness + (self._weakest_word(encoder, text, passage) if encoder else likeness)) / 2 + lead
        score = min(max((score + self._opinion(text).get(passage, score)) / 2, 0.0), 1.0)
        return Answer(True, score) if score >= LEANS_YES else Answer(False, 1 - score)

    def likeness(self, text: str, passages: Sequence[str]) -> Scores:
        spelling: Scores = np.array(spelling_similarity(text, passages))
        if not (encoder := self._encoder_for(text)):
            return SPELLING_ALONE * spelling
        cosines = [vectors @ encoder.encode(text).vector for vectors in self._vectors(tuple(passages))]
        whole, closest_sentence = np.array([(each[0], each[1:].max()) for each in cosines]).T
        mean: Scores = (whole + closest_sentence + spelling) / 3
        return mean

    def _weakest_word(self, encoder: Encoder, text: str, passage: str) -> float:
        """A question on engraving gifts is like an article on wrapping them, but "engrave" finds no partner there."""
        words = encoder.encode(text).words
        key_words = words[np.argsort(-np.linalg.norm(words, axis=1), kind="stable")[:KEY_WORDS]]
        partners = (unit(key_words) @ unit(self._encoded(encoder, passage).words).T).max(axis=1)
        return float(partners.min())

    def _encoder_for(self, text: str) -> Encoder | None:
        return self.reader.encoder if nearest_language(text) == "en" else None  # it knows only English

    def _opinion(self, text: str) -> dict[str, float]:
        """For each taught article, the chance that it is the one that answers."""
        chances = self.taught.probabilities(self.reader.read(text))[ANSWERED_BY] if self.taught else {}
        return {version: chance for label, chance in chances.items() if label for version in str(label).split("\f")}

    def _embed(self, passages: tuple[str, ...]) -> list[Scores]:
        """For each passage, the vector of the whole and then of each sentence. A large help center's are cached."""
        pieces = [[passage, *(sentences(passage) or [passage])] for passage in passages]
        with Reader(self.reader.encoder).meanings([piece for each in pieces for piece in each]) as vectors:
            return [np.array([next(vectors) for _ in each]) for each in pieces]
