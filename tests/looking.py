"""Reading and clicking a widget as a person would, with no browser."""

from bs4 import BeautifulSoup
from ipywidgets import HTML, Button


def words(markup):
    return " ".join(BeautifulSoup(markup, "html.parser").get_text().split())


def parts(widget):
    if widget.layout.display == "none":
        return []
    return [widget, *(each for child in getattr(widget, "children", ()) for each in parts(child))]


def markup(panel):
    return " ".join(each.value for each in parts(panel.widget) if isinstance(each, HTML))


def shown(panel):
    return words(markup(panel))


def buttons(panel):
    """By the first line of their captions."""
    return {each.description.split("\n")[0]: each for each in parts(panel.widget) if isinstance(each, Button)}


def click(panel, *captions):
    for caption in captions:
        buttons(panel)[caption].click()
