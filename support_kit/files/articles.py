"""Help articles, and a folder of Markdown files read as such."""

from collections.abc import Callable, Sequence
from pathlib import Path
from unicodedata import normalize

from pydantic import Field, PrivateAttr

from support_kit.base import BadInput
from support_kit.files.markdown import title_and_text
from support_kit.files.storage import PathLike, read_text
from support_kit.files.values import Id, Label, Record


class Translation(Record):
    title: str
    body: str


class Found(str):
    """The text of the article that a search picked. How far it stood out depends on what it was picked `among`."""

    among: tuple[str, ...]


class Article(Record):
    id: Id
    title: str
    body: str
    translations: dict[Label, Translation] = Field(default_factory=dict)
    _among: tuple[str, ...] = PrivateAttr(())

    def in_language(self, language: str) -> "Article":
        """The article in that language if it has been translated, and as it is if not."""
        version = self.translations.get(language)
        return self.model_copy(update={"translations": {}, **(dict(version) if version else {})})

    def picked_from(self, articles: Sequence["Article"]) -> "Article":
        picked = self.model_copy()
        picked._among = tuple(str(article.text) for article in articles)
        return picked

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Article) and dict(self) == dict(other)  # picked or not

    @property
    def text(self) -> str:
        text = f"{self.title}\n{self.body}"
        if text not in self._among:
            return text
        found = Found(text)
        found.among = self._among
        return found


def nearest(
    articles: Sequence[Article], query: str, similarity: Callable[[str, Sequence[str]], Sequence[float]]
) -> Article | None:
    if not articles:
        return None
    scores = similarity(query, [article.text for article in articles])
    return articles[max(range(len(articles)), key=scores.__getitem__)].picked_from(articles)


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
    try:
        title, body = title_and_text(text)
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    if not body:
        raise BadInput(f"{path}: the article has no text.")
    return Article(id=name, title=title or path.stem.replace("-", " ").replace("_", " "), body=body)
