"""Help articles, and a folder of Markdown files read as such."""

from collections.abc import Callable, Sequence
from pathlib import Path
from unicodedata import normalize

from pydantic import Field

from support_kit.base import BadInput, naming
from support_kit.files.rich_text import title_and_text
from support_kit.files.storage import PathLike, read_text
from support_kit.files.values import Id, Label, Record


class Translation(Record):
    title: str
    body: str


class Article(Record):
    id: Id
    title: str
    body: str
    translations: dict[Label, Translation] = Field(default_factory=dict)
    # Set by a search: the texts of all that it compared. How far this one stood out says whether it is an answer.
    searched: tuple[str, ...] = Field(default=(), exclude=True, repr=False)

    def in_language(self, language: str) -> "Article":
        """The article in that language if it has been translated, and as it is if not."""
        version = self.translations.get(language, self)
        return self.replacing(title=version.title, body=version.body, translations={})

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"


def nearest(
    articles: Sequence[Article], query: str, similarity: Callable[[str, Sequence[str]], Sequence[float]]
) -> Article | None:
    if not articles:
        return None
    texts = tuple(article.text for article in articles)
    scores = list(similarity(query, texts))
    return articles[scores.index(max(scores))].replacing(searched=texts)


def load_articles(folder: PathLike) -> list[Article]:
    """One article for each Markdown file, in subfolders too. Its id is its path, less the ending."""
    if not Path(folder).is_dir():
        raise BadInput(f"{folder}: there is no such folder of help articles.")
    files = [path for path in sorted(Path(folder).rglob("[!.]*")) if path.suffix.lower() in (".md", ".markdown")]
    if not files:
        raise BadInput(f"{folder}: holds no help article. Each is a Markdown file, such as opening-hours.md.")
    return [_article(path, path.relative_to(folder).with_suffix("").as_posix()) for path in files]


def _article(path: Path, name: str) -> Article:
    text = normalize("NFC", read_text(path))
    with naming(path):
        title, body = title_and_text(text)
        if not body:
            raise ValueError("the article has no text.")
    return Article(id=name, title=title or path.stem.replace("-", " ").replace("_", " "), body=body)
