"""HTML, Jira's documents and Markdown as the text that their reader saw. Quoted history begins with "> ".

Words that were struck out or hidden stand between two tildes, ~~like this~~, so that a person can still see them.
"""

import re
import warnings
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from support_kit.files.values import to_text

MAX_HTML_CHARACTERS = 2_000_000  # pasted images make a short message long
MAX_HTML_TAGS = 10_000

_BLOCKS = "html|body|div|p|blockquote|pre|table|tr|ul|ol|li|h[1-6]|hr|br"
_HTML = re.compile(
    rf"</(?:{_BLOCKS})>\s*+(?:<|\Z)|\A\s*<(?:{_BLOCKS})[ >]|</(?:span|font|s|del|strike)>|[^\s\"'`]<br ?/?>|<input ",
    re.I,
)
_NO_TAG = re.compile(r"<(?![/!?]?[a-z][\w:-]*+(?:\s[^<>]*+|/)?>|!--(?:(?!<!--|-->).)*+-->|!\[[ie])", re.I | re.S)
_NOT_SHOWN = re.compile(r"line-through|display:none|visibility:hidden|mso-hide:all|opacity:0(?![.\d])")
_ARTICLES = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_REPLIES = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")


def text_of(cell: object) -> str:
    is_document = isinstance(cell, dict) and cell.get("type") == "doc"
    return to_text(_from_jira(cell)) if is_document else plain_text(to_text(cell))


def _from_jira(node: Any) -> str:
    """Jira keeps a text as a tree of paragraphs, lists and quotes."""
    if not isinstance(node, dict) or not isinstance(node.get("content", []), list):
        raise ValueError(f"expected a part of a rich text, not {str(node)[:40]}.")
    if "content" not in node:
        text = str(node.get("text", "\n" if node.get("type") == "hardBreak" else " "))
        return _struck(text) if "'strike'" in str(node.get("marks")) else text
    mark = "> " if node.get("type") == "blockquote" else "☐ " if "TODO" in str(node.get("attrs")) else ""
    return "".join(f"{mark}{line}\n" for line in "".join(map(_from_jira, node["content"])).splitlines())


def _struck(text: str) -> str:
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text.replace("~", ""))


def plain_text(text: str) -> str:
    """A message that may be HTML. Text that merely mentions a tag, or holds `a < b`, stays as typed."""
    if not (_HTML.search(text) and re.search(r"<[A-Za-z]", text)):
        return text
    if len(text) > MAX_HTML_CHARACTERS or text.count("<") > MAX_HTML_TAGS:
        raise ValueError(f"the HTML is over the limit of {MAX_HTML_CHARACTERS:,} characters or {MAX_HTML_TAGS:,} tags.")
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of text that looks like a URL or like XML
            return _shown(BeautifulSoup(_NO_TAG.sub("&lt;", text), "html.parser"))  # or it would drop <jo@example.com>
    except ParserRejectedMarkup:
        return text


def _shown(page: Any) -> str:
    from bs4.element import NavigableString

    lines = [""]
    inside = {id(page): set[str]()}  # for each tag, what it and the tags around it do to their text
    for node in page.descendants:
        around = inside[id(node.parent)]
        if _is_block(node) or _is_block(node.previous_sibling):
            lines.append("> " if "blockquote" in around or node.name == "blockquote" else "")
        if node.name:
            hiding = {"hidden"} if _is_hidden(node) else set()
            inside[id(node)] = around | hiding | ({node.name} & {"blockquote", "pre", "title"})
            if node.get("type") in ("checkbox", "radio"):
                lines[-1] += "☑ " if node.has_attr("checked") else "☐ "
            lines[-1] += " " if node.name in ("td", "th") else ""
        elif type(node) is NavigableString and "title" not in around:  # no comment, script or style sheet
            words = str(node) if "pre" in around else re.sub(r"\s+", " ", node)
            lines[-1] += _struck(words) if "hidden" in around else words
    return "\n".join(" ".join(line.split()) for line in "\n".join(lines).split("\n") if line.strip("> "))


def _is_block(node: Any) -> bool:
    return bool(node and re.fullmatch(_BLOCKS, node.name or ""))


def _is_hidden(tag: Any) -> bool:
    style = str(tag.get("style", "")).lower().replace(" ", "")
    tiny = re.search(r"font-size:0(?![.\d])", style) and not tag.find(True, recursive=False)  # inner tags set their own
    return bool(tag.name in ("s", "del", "strike") or tag.has_attr("hidden") or _NOT_SHOWN.search(style) or tiny)


def title_and_text(markdown: str) -> tuple[str, str]:
    """A help article. Its title is the front matter's, or the heading that it opens with. Links keep their address."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(_ARTICLES.render(markdown), "html.parser")
    title = _stated_title(markdown)
    if (first := page.find(True)) and first.name in ("h1", "h2", "h3") and (not title or first.name == "h1"):
        heading = first.extract().get_text()
        title = title or heading
    for unseen in page.find_all(_is_hidden):
        unseen.extract()
    for quote in page.select("blockquote"):  # in an article it is no history
        quote.unwrap()
    for link in page.select('a[href^="http"], a[href^="mailto:"]'):
        if (address := str(link["href"]).removeprefix("mailto:")) != link.get_text():
            link.append(f" ({address})")
    for listing in page.select("ul, ol"):
        for number, item in enumerate(listing.find_all("li", recursive=False), int(str(listing.get("start", "1")))):
            (item.find("p", recursive=False) or item).insert(0, f"{number}. " if listing.name == "ol" else "- ")
    for row in page.select("tr"):
        row.string = ", ".join(cell.get_text() for cell in row.select("td, th"))
    return title.strip(), _shown(page)


def _stated_title(markdown: str) -> str:
    import yaml

    matter = next((token.content for token in _ARTICLES.parse(markdown) if token.type == "front_matter"), "")
    try:
        fields = yaml.safe_load(matter)
    except yaml.YAMLError:
        raise ValueError("the front matter, between the two --- lines, is not valid YAML.") from None
    return str(fields.get("title") or "") if isinstance(fields, dict) else ""


def words_of(markdown: str) -> str:
    """All that a reply says, without its marks. Nothing is hidden: comments, code and addresses stay."""
    pieces = []
    for block in _REPLIES.parse(markdown):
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
