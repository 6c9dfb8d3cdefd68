"""Markdown as the clean text of a reply."""

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_REPLY_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")


def words_of(markdown: str) -> str:
    """All that a message says, without its marks. Nothing is hidden: comments, code and addresses stay."""
    pieces = []
    for block in _REPLY_PARSER.parse(markdown):
        if block.type == "list_item_open" and len(block.info) > 1:  # "49. " may be more than an item's number
            pieces.append(f"{block.info} ")
        for token in block.children or [block]:
            address = "".join(f" ({value}) " for name, value in token.attrs.items() if name in ("href", "src", "title"))
            pieces.append("\n" if token.type.endswith("break") else token.content + address)
        if block.type == "fence":
            pieces.append(block.info)
        if block.type in ("td_close", "th_close"):
            pieces.append(": ")
        elif block.type in ("paragraph_close", "heading_close", "tr_close", "fence"):
            pieces.append("\n")
    return "".join(pieces).strip()


def title_and_text(markdown: str) -> tuple[str, str]:
    """The title is the front matter's, or the heading that the page opens with. Links keep their address."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(_PARSER.render(markdown), "html.parser")
    title = _stated_title(markdown)
    if (first := page.find(True)) and first.name in ("h1", "h2", "h3") and (not title or first.name == "h1"):
        heading = first.extract().get_text()
        title = title or heading
    for unseen in page.select("script, style, s"):
        unseen.extract()
    for link in page.select('a[href^="http"], a[href^="mailto:"]'):
        if (address := str(link["href"]).removeprefix("mailto:")) != link.get_text():
            link.append(f" ({address})")
    for listing in page.select("ul, ol"):
        for number, item in enumerate(listing.find_all("li", recursive=False), int(str(listing.get("start", "1")))):
            (item.find("p", recursive=False) or item).insert(0, f"{number}. " if listing.name == "ol" else "- ")
    for row in page.select("tr"):
        row.string = ", ".join(cell.get_text() for cell in row.select("td, th"))
    for paragraph in page.select("p"):
        paragraph.string = paragraph.get_text().replace("\n", " ")
    lines = (" ".join(line.split()) for line in page.get_text().split("\n"))
    return title.strip(), "\n".join(filter(None, lines))


def _stated_title(markdown: str) -> str:
    import yaml

    matter = next((token.content for token in _PARSER.parse(markdown) if token.type == "front_matter"), "")
    try:
        fields = yaml.safe_load(matter)
    except yaml.YAMLError:
        raise ValueError("the front matter, between the two --- lines, is not valid YAML.") from None
    return str(fields.get("title") or "") if isinstance(fields, dict) else ""
