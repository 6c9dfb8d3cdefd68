"""An HTML e-mail body as the text its reader saw, with quoted history as lines that begin with "> ".

Words that were struck out or hidden stand between two tildes, ~~like this~~, so that a person can still see them.
"""

import re
import warnings
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4.element import PageElement, Tag

MAX_HTML_CHARACTERS = 2_000_000  # pasted images make a short message long
MAX_HTML_TAGS = 10_000

_BLOCKS = (
    "html|body|div|p|blockquote|pre|table|tr|ul|ol|li|dl|dt|dd|h[1-6]|hr|center|section|article|header|footer|main"
)
_INLINE = (
    "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|code|tt|cite|abbr|mark|del|ins|strike|label|img|br|wbr"
    "|td|th|tbody|thead|tfoot|caption|col|colgroup|figure|figcaption|address|head|meta|link|base|xml|form|input"
)
_UNSEEN = ("style", "script", "title")
_ATTRIBUTES = r"(?:\s[^<>]*+|/)?>"
_FIRST_TAG = re.compile(
    rf"\s*<(?:!doctype|\?xml|head|meta|style|span|font|strong|em|b|i|a|br|{_BLOCKS}){_ATTRIBUTES}", re.I
)
_ANY_END = re.compile(r"</[a-z]\w{0,10}>|<(?:br|p) ?/?>", re.I)
_BLOCK_START = re.compile(rf"<(?:{_BLOCKS}){_ATTRIBUTES}", re.I)
_BLOCK_END = re.compile(rf"</(?:{_BLOCKS})>\s*+(?:<|\Z)", re.I)
_LINE_BREAK = re.compile(r"[^\s\"'`]<br ?/?>|<br ?/?>[^ \"'`.,]", re.I)  # not: I see "<br>" in your e-mails
_CHANGES_WORDS = re.compile(r"<(s|del|strike)>[^<]*+</\1>|<span style=|<input [^<>]{0,200}(checkbox|radio)", re.I)
_NOT_SHOWN = re.compile(r"line-through|display:none|visibility:hidden|mso-hide:all|opacity:0(?![.\d])")
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->|<(?:!doctype|!\[|\?xml)[^<>]*+>", re.I | re.S)
_QUOTE_CLASSES = {"gmail_quote", "yahoo_quoted", "protonmail_quote", "moz-cite-prefix"}
_OUTLOOK_HEADERS = ("divRplyFwdMsg", "appendonsend")  # Outlook puts the history after these, not inside them


def plain_text(text: str) -> str:
    """Text that merely mentions a tag, or holds `a < b`, stays as typed."""
    if not _is_html(text):
        return text
    if len(text) > MAX_HTML_CHARACTERS or text.count("<") > MAX_HTML_TAGS:
        raise ValueError(f"the HTML is over the limit of {MAX_HTML_CHARACTERS:,} characters or {MAX_HTML_TAGS:,} tags.")
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of text that looks like a URL or like XML
            page = BeautifulSoup(_tidied(text), "html.parser")
    except (ParserRejectedMarkup, ValueError):
        return text
    lines = []
    for (_, quoted), pieces in groupby(_pieces(page), key=lambda piece: piece[:2]):
        for line in "".join(piece[2] for piece in pieces).removesuffix("\n").split("\n"):
            lines.append(("> " if quoted and line.strip() else "") + " ".join(line.split()))
    return "\n".join(line for line in lines if line)


def _is_html(text: str) -> bool:
    if _CHANGES_WORDS.search(text):
        return True
    if _FIRST_TAG.match(text):
        return bool(_ANY_END.search(text))
    return "<" in text and bool(_LINE_BREAK.search(text) or (_BLOCK_START.search(text) and _BLOCK_END.search(text)))


def _tidied(html: str) -> str:
    """Escape each < that starts no known tag: the parser would drop <jo@example.com>, or all after a lone <style>."""
    html = _COMMENT.sub("", html)
    lower = html.lower()
    closed = "".join(f"|{name}" for name in _UNSEEN if lower.rfind(f"</{name}>") > lower.rfind(f"<{name}"))
    return re.sub(rf"<(?!/?(?:{_BLOCKS}|{_INLINE}{closed}|[a-z]\d?:\w{{1,30}}){_ATTRIBUTES})", "&lt;", html, flags=re.I)


def _pieces(page: "Tag") -> Iterator[tuple[int, bool, str]]:
    """Each piece of text with the number of its block, and whether it is quoted. A loop, as mail nests deeply."""
    from bs4 import Tag

    block, in_history = 0, False
    stack: list[tuple[PageElement | None, frozenset[str]]] = [(page, frozenset())]
    while stack:
        node, within = stack.pop()
        quoted = in_history or "quote" in within
        if node is None:  # the end of a block
            block += 1
        elif not isinstance(node, Tag):
            text = str(node) if "pre" in within else re.sub(r"\s+", " ", str(node))
            yield block, quoted, struck(text) if "struck" in within else text
        elif node.name not in _UNSEEN:
            in_history = in_history or (not quoted and str(node.get("id")).endswith(_OUTLOOK_HEADERS))
            if re.fullmatch(f"{_BLOCKS}|br", node.name):
                block += 1
                stack.append((None, within))
            elif node.name in ("td", "th"):
                yield block, quoted, " "
            elif node.get("type") in ("checkbox", "radio"):
                yield block, quoted, "☑ " if node.has_attr("checked") else "☐ "
            within = within.union(_kinds(node))
            stack.extend((child, within) for child in reversed(node.contents))


def _kinds(tag: "Tag") -> Iterator[str]:
    style = str(tag.get("style", "")).lower().replace(" ", "")
    if tag.name in ("s", "del", "strike") or tag.has_attr("hidden") or _NOT_SHOWN.search(style):
        yield "struck"
    if re.search(r"font-size:0(?![.\d])", style) and not tag.find(True, recursive=False):  # tags inside set their own
        yield "struck"
    if tag.name == "blockquote" or not _QUOTE_CLASSES.isdisjoint(tag.get_attribute_list("class")):
        yield "quote"
    if tag.name == "pre":
        yield "pre"


def struck(text: str) -> str:
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text.replace("~", ""))
