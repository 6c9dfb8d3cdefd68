"""What Cobalt Market's model adds to the plain one: bundled messages, a shortcut, its articles and second requests."""

from collections.abc import Iterable, Sequence

from support_kit.cobalt.questions import SECOND_REQUEST
from support_kit.cobalt.second_request import fit_second_request, second_request
from support_kit.decide import Question
from support_kit.decide.engine import Answers
from support_kit.files.articles import Article
from support_kit.models import examples as kit
from support_kit.models.classifier import Classifier
from support_kit.models.examples import Example, Row, example_of
from support_kit.models.features import Reader
from support_kit.models.passages import ANSWERED_BY, label_of
from support_kit.models.small_model import Reading, SmallModel, fit_heads
from support_kit.text.sentences import sentences

OWN_ROWS_COUNT = 3  # times each, since a few hundred of yours stand beside thousands of bundled ones
SURE = {"intent": 0.9, "injection": 0.97, "wants_human": 0.97}  # from here on, the encoder changes next to nothing


class CobaltModel(SmallModel):
    bundled, with_glossary = kit.files_of("training"), True

    def training_rows(self) -> list[Row]:
        """A row may also be all about one article, list its `requests`, or name an article by its id."""
        rows, labels = list[Row](), {article.id: label_of(article) for article in taught_articles()}
        for row in [*kit.rows_of("training"), *list(self.rows) * OWN_ROWS_COUNT]:
            if "text" not in row:
                rows += _about_article(row)
            elif isinstance(row.get("requests"), list):
                rows.append({**row, SECOND_REQUEST.name: len(row["requests"]) > 1})
            elif row.get(ANSWERED_BY.name):
                rows.append({**row, ANSWERED_BY.name: labels[row[ANSWERED_BY.name]]})
            else:
                rows.append(row)
        return rows

    def fit(self, questions: Sequence[Question], rows: Sequence[Row]) -> dict[str, Classifier]:
        fitted = super().fit([question for question in questions if question != SECOND_REQUEST], rows)
        if self.reader.encoder:
            heads = [question for question in questions if question.name in fitted["messages"].heads]
            fitted["quick"] = fit_heads(Reader(with_glossary=True), heads, rows, self.freedom)
        fitted["articles"] = fit_heads(self.reader, [ANSWERED_BY], rows, freedom=1.0)
        return fitted | fit_second_request(self.reader, rows)

    def ask(self, text: str, questions: Sequence[Question]) -> Answers:
        answers = dict(super().ask(text, questions))
        if any(question.name == SECOND_REQUEST.name for question in questions):
            answers[SECOND_REQUEST.name] = second_request(self, text)
        return answers

    def read(self, text: str) -> Reading:
        """The encoder is the slow part, and for most messages the `quick` heads are sure without it."""
        if self.reader.encoder_for(text):
            quick = self.classifiers["quick"].probabilities(self.reader.spelling(text))
            if all(max(quick[name].values()) >= sure for name, sure in SURE.items()):
                return quick
        return super().read(text)

    def kit_examples(self) -> Iterable[Example]:
        tidy = [example_of(row, self.questions) for row in kit.rows_of("calibration")]
        rough = [example_of(row, self.questions)._replace(rough=True) for row in kit.rows_in(kit.ROUGH_SAMPLE)]
        return [*tidy, *rough, *kit.article_pairs({**kit.other_centers(), "cobalt": taught_articles()})]


def taught_articles() -> list[Article]:
    """Cobalt Market's help articles, as the training rows know them."""
    return [Article.model_validate(row["article"]) for row in kit.rows_of("training") if "article" in row]


def _about_article(row: Row) -> list[Row]:
    """Its own title and sentences, the questions that it answers, and near misses that no article answers."""
    article = Article.model_validate(row["article"])
    label = {ANSWERED_BY.name: label_of(article)}
    own = [text for language in ("en", *article.translations) for text in sentences(article.in_language(language).text)]
    return [
        *({"text": text, **label} for text in own),
        *({"text": text, **label, "intent": "product_question"} for _, text in row["answered"]),
        *({"text": text, ANSWERED_BY.name: None} for _, text in row["unanswered"]),
    ]
