"""An HTML message as the text its reader saw. Quoted history begins with "> ".

Words that were struck out or hidden stand between two tildes, ~~like this~~, so that a person can still see them.
"""

import re
import warnings
from typing import Any

MAX_HTML_CHARACTERS = 2_000_000  # pasted images make a short message long
MAX_HTML_TAGS = 10_000

_BLOCKS = "html|body|div|p|blockquote|pre|table|tr|ul|ol|li|h[1-6]|hr|br"
_HTML = re.compile(
    rf"</(?:{_BLOCKS})>\s*+(?:<|\Z)|\A\s*<(?:{_BLOCKS})[ >]|</(?:span|font|s|del|strike)>|[^\s\"'`]<br ?/?>|<input ",
    re.I,
)
_NO_TAG = re.compile(r"<(?![/!?]?[a-z][\w:-]*+(?:\s[^<>]*+|/)?>|!--(?:(?!<!--|-->).)*+-->|!\[[ie])", re.I | re.S)
_NOT_SHOWN = re.compile(r"line-through|display:none|visibility:hidden|mso-hide:all|opacity:0(?![.\d])")


def plain_text(text: str) -> str:
    """Text that merely mentions a tag, or holds `a < b`, stays as typed."""
    if not (_HTML.search(text) and re.search(r"<[A-Za-z]", text)):
        return text
    if len(text) > MAX_HTML_CHARACTERS or text.count("<") > MAX_HTML_TAGS:
        raise ValueError(f"the HTML is over the limit of {MAX_HTML_CHARACTERS:,} characters or {MAX_HTML_TAGS:,} tags.")
    from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
    from bs4.element import NavigableString

    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of text that looks like a URL or like XML
            page = BeautifulSoup(_NO_TAG.sub("&lt;", text), "html.parser")  # or it would drop <jo@example.com>
    except ParserRejectedMarkup:
        return text
    lines = [""]
    inside = {id(page): set[str]()}  # for each tag, what it and the tags around it do to their text
    for node in page.descendants:
        around = inside[id(node.parent)]
        if _is_block(node) or _is_block(node.previous_sibling):
            lines.append("> " if "blockquote" in around or getattr(node, "name", "") == "blockquote" else "")
        if isinstance(node, Tag):
            inside[id(node)] = around | _hiding(node) | ({node.name} & {"blockquote", "pre", "title"})
            if node.get("type") in ("checkbox", "radio"):
                lines[-1] += "☑ " if node.has_attr("checked") else "☐ "
            lines[-1] += " " if node.name in ("td", "th") else ""
        elif type(node) is NavigableString and "title" not in around:  # no comment, script or style sheet
            words = str(node) if "pre" in around else re.sub(r"\s+", " ", node)
            lines[-1] += struck(words) if "hidden" in around else words
    return "\n".join(" ".join(line.split()) for line in "\n".join(lines).split("\n") if line.strip("> "))


def _is_block(node: Any) -> bool:
    return bool(node and re.fullmatch(_BLOCKS, node.name or ""))


def _hiding(tag: Any) -> set[str]:
    style = str(tag.get("style", "")).lower().replace(" ", "")
    tiny = re.search(r"font-size:0(?![.\d])", style) and not tag.find(True, recursive=False)  # inner tags set their own
    is_hidden = tag.name in ("s", "del", "strike") or tag.has_attr("hidden") or _NOT_SHOWN.search(style) or tiny
    return {"hidden"} if is_hidden else set()


def struck(text: str) -> str:
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text.replace("~", ""))


def rich_text(node: Any) -> str:
    """Jira keeps a text as a tree of paragraphs, lists and quotes."""
    if not isinstance(node, dict) or not isinstance(node.get("content", []), list):
        raise ValueError(f"expected a part of a rich text, not {str(node)[:40]}.")
    if "content" not in node:
        text = str(node.get("text", "\n" if node.get("type") == "hardBreak" else " "))
        return struck(text) if "'strike'" in str(node.get("marks")) else text
    mark = "> " if node.get("type") == "blockquote" else "☐ " if "TODO" in str(node.get("attrs")) else ""
    return "".join(f"{mark}{line}\n" for line in "".join(map(rich_text, node["content"])).splitlines())
