"""Which help article is nearest to a question, and does it answer it? Three things make the score.

    likeness      the mean of three cosines: to the whole article, to its closest sentence, and in spelling
    weakest word  how well the article covers the key word of the question that it covers worst
    lead          how far the article's likeness is ahead of every other's

    score = (likeness + weakest word) / 2 + lead

None of this needs training, so any help center will do. Where the model was also taught which questions an article
answers, its own opinion counts for half, and for more where the encoder cannot help.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from support_kit.decide.questions import Answer, Question
from support_kit.files.articles import Article
from support_kit.models.classifier import Classifier
from support_kit.models.encoder import Encoder, Floats, unit
from support_kit.models.features import Reader
from support_kit.text.language import is_english
from support_kit.text.ngrams import spelling_similarity
from support_kit.text.sentences import sentences

ANSWERED_BY = Question(name="answered_by", kind="choice", prompt="Which article answers the message, if any?")
UNRELATED = 0.15  # an article on another subject is about this alike, so a lone article leads by no more
SPELLING_ALONE = 1.5  # cosines in spelling run lower than the encoder's
UNAIDED = 1.25  # with neither the encoder nor teaching, this brings Spanish and German level with English
TAUGHT_ALONE = 0.7  # spelling says little: "Versand" and "Lieferung" mean the same
KEY_WORDS = 3
LEANS_YES = 0.4  # from this score on the answer is yes, and calibration says from where to trust it


def label_of(article: Article) -> str:
    """A taught article is known by its text in each language. Once edited, it is a new article."""
    return "\f".join(article.in_language(language).text for language in ("", *article.translations))


def likeness(text: str, passages: Sequence[str], encoder: Encoder | None) -> list[float]:
    """How like the text each passage is. The search takes the one that is most alike."""
    spelling = spelling_similarity(text, passages)
    if encoder is None:
        return [SPELLING_ALONE * alike for alike in spelling]
    found = []
    for vectors, alike in zip(passage_vectors(encoder, tuple(passages)), spelling, strict=True):
        whole, *each_sentence = (vectors @ encoder.encode(text).vector).tolist()
        found.append((whole + max(each_sentence) + alike) / 3)
    return found


@lru_cache(maxsize=8)
def passage_vectors(encoder: Encoder, passages: tuple[str, ...]) -> list[Floats]:
    """For each passage, the vector of the whole and then of each sentence."""
    pieces = [[passage, *(sentences(passage) or [passage])] for passage in passages]
    vectors = iter(encoder.embed([piece for each in pieces for piece in each]))
    return [np.array([next(vectors) for _ in each]) for each in pieces]


def weakest_word(text: str, passage: str, encoder: Encoder) -> float:
    """A question on engraving gifts is like an article on wrapping them, but "engrave" finds no partner there."""
    words = encoder.encode(text).words
    key_words = words[np.argsort(-np.linalg.norm(words, axis=1), kind="stable")[:KEY_WORDS]]
    return float((unit(key_words) @ unit(encoder.encode(passage).words).T).max(axis=1).min())


@dataclass(frozen=True, eq=False)
class Matcher:
    reader: Reader
    taught: Classifier | None = None

    def similarity(self, text: str, passages: Sequence[str]) -> list[float]:
        """A number for each passage, by which the search ranks them."""
        return [alike + (chance or 0.0) for alike, chance in zip(*self.compare(text, tuple(passages)), strict=True)]

    def answers(self, text: str, passage: str, searched: tuple[str, ...] = ()) -> Answer:
        """Does the passage answer the text? The confidence of a yes is the score."""
        among = searched if passage in searched else (passage,)
        place, (alike, chances) = among.index(passage), self.compare(text, among)
        lead = alike[place] - max([*alike[:place], *alike[place + 1 :], UNRELATED])
        encoder = self.encoder_for(text)
        score = (alike[place] + (weakest_word(text, passage, encoder) if encoder else alike[place])) / 2 + lead
        if (chance := chances[place]) is not None:
            share = 0.5 if encoder else TAUGHT_ALONE
            score = (1 - share) * score + share * chance
        elif encoder is None:
            score *= UNAIDED
        score = min(max(score, 0.0), 1.0)
        return Answer(True, score) if score >= LEANS_YES else Answer(False, 1 - score)

    @lru_cache(maxsize=8)  # noqa: B019  (the search and the score both need it)
    def compare(self, text: str, passages: tuple[str, ...]) -> tuple[list[float], list[float | None]]:
        """Each passage's likeness and, if it was taught, the chance that it is the one that answers."""
        chances = self.taught.probabilities(self.reader.read(text))[ANSWERED_BY.name] if self.taught else {}
        opinion = {version: chance for label, chance in chances.items() if label for version in str(label).split("\f")}
        return likeness(text, passages, self.encoder_for(text)), [opinion.get(passage) for passage in passages]

    def encoder_for(self, text: str) -> Encoder | None:
        return self.reader.encoder if is_english(text) else None  # it knows only English
